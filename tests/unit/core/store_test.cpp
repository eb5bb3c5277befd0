// The store as it ships: on the daemon's scheduler, with real threads.
#include "state/store.hpp"

#include <atomic>
#include <future>

#include "realtime/asio_scheduler.hpp"
#include "state/memory_files.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

struct SickDisk final : MemoryFiles {
    void update(const std::string& name, const Edit& edit) override {
        has_recovered.wait();
        ++writes;
        if (is_full) fail("{}: No space left on device", name);
        MemoryFiles::update(name, edit);
    }

    std::promise<void> recover;
    std::shared_future<void> has_recovered = recover.get_future();
    std::atomic<unsigned> writes = 0;
    std::atomic<bool> is_full = false;
};

struct StoreBench {
    void save(const std::string& name, const std::string& text) {
        store.save(name, [text, token = edits](const TextFile&) { return text; });
    }
    void run_until_written() {
        const auto keep_running = boost::asio::make_work_guard(io);
        while (store.is_busy()) io.run_one();
    }

    SickDisk disk;
    EventList events;
    /// Each edit that is kept holds a copy.
    std::shared_ptr<int> edits = std::make_shared<int>();
    boost::asio::io_context io;
    AsioScheduler scheduler{io};
    Store store{disk, scheduler, events, [] {}};
};

TEST_CASE_METHOD(StoreBench, "a hung disk blocks no caller, and only the latest edit of each file waits for it") {
    for (int i = 0; i <= 10000; ++i) save(i % 2 == 0 ? "even" : "odd", std::to_string(i));
    CHECK(store.is_busy());
    CHECK(edits.use_count() <= 5);
    disk.recover.set_value();
    run_until_written();
    CHECK(disk.files == std::map<std::string, std::string>{{"even", "10000"}, {"odd", "9999"}});
    CHECK(disk.writes <= 4);
}

TEST_CASE_METHOD(StoreBench, "what cannot be stored is reported once, and written with the next edit or at the end") {
    disk.recover.set_value();
    disk.is_full = true;
    for (const char* text : {"old", "new"}) {
        save("orders", text);
        run_until_written();
    }
    CHECK(store.error() == "orders: No space left on device");
    REQUIRE(events.events.size() == 1);
    CHECK(events.events.front().kind.name == "storage_problem");
    disk.is_full = false;
    if (GENERATE(false, true)) {
        CHECK(store.flush().get().empty());
    } else {
        save("other", "");
        run_until_written();
        CHECK(store.error().empty());
    }
    CHECK(disk.files["orders"] == "new");
}

}  // namespace
}  // namespace weft
