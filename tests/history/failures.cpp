#include <sys/resource.h>

#include <csignal>
#include <future>

#include "history/compression.hpp"
#include "history/database.hpp"
#include "history/inbox.hpp"
#include "history/naming.hpp"
#include "tests/history/diary.hpp"

namespace weft {
namespace {

namespace fs = std::filesystem;

/// While it lives, no file of this process can grow past `bytes`.
class FullDisk {
public:
    explicit FullDisk(rlim_t bytes) {
        getrlimit(RLIMIT_FSIZE, &before_);
        const rlimit limit{bytes, before_.rlim_max};
        setrlimit(RLIMIT_FSIZE, &limit);
    }
    ~FullDisk() {
        setrlimit(RLIMIT_FSIZE, &before_);
        std::signal(SIGXFSZ, handler_);
    }

private:
    rlimit before_{};
    sighandler_t handler_ = std::signal(SIGXFSZ, SIG_IGN);
};

/// Holds up the thread that first logs to it.
struct StuckLog final : EventSink {
    bool wants(Level /*level*/) const override { return true; }
    void write(const Event& event) override {
        texts += event.text + "\n";
        if (std::exchange(has_stuck, true)) return;
        stuck.set_value();
        release.get_future().wait();
    }

    std::promise<void> stuck;
    std::promise<void> release;
    bool has_stuck = false;
    std::string texts;
};

void run_sql(const std::string& path, const std::string& sql) {
    SQLite::Database(path, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE).exec(sql);
}

}  // namespace

TEST_CASE_METHOD(Diary, "a full disk is reported once, and recording goes on when there is room again") {
    status.summary = "before";
    say("before");
    record();
    {
        const FullDisk full(0);
        status.summary = "meanwhile";
        say("meanwhile");
        for (int i = 0; i < 3; ++i) record(1min);
    }
    CHECK_THAT(problems(), contains("cannot keep the history in " + options.path));
    CHECK(log.events.size() == 1);
    CHECK(texts() == "before;");

    status.summary = "after";
    record(1min);
    CHECK(problems().empty());
    CHECK(log.events.size() == 2);
    CHECK(texts() == "before;meanwhile;");
    CHECK(reader().at(kNewYear + 2min, status)->problems == std::vector{Problem{"not_recorded", history::kUnrecorded}});
    CHECK(summary_at(kNewYear) == "before");
    CHECK(summary_at(status.time) == "after");
}

TEST_CASE_METHOD(Diary, "a disk that fills at any point costs only what was being written") {
    const rlim_t room = GENERATE(0, 5000, 40'000, 150'000, 400'000);
    {
        const FullDisk full(room);
        for (int i = 0; i < 20; ++i) count(1000, 1min);
    }
    CHECK_THAT(problems(), contains("cannot keep the history"));
    status.summary = "after";
    count(1000, 1min);
    count(1000, 1min, 9);
    CHECK(problems().empty());
    CHECK(summary_at(status.time) == "after");
    CHECK(reader().sums({})->ports.at(place(0))[perf::kSymbolErrors] == 9);
}

TEST_CASE_METHOD(Diary, "on a disk that is nearly full the history stops growing, and keeps the latest", "[long]") {
    options.keeps_free = UINT64_MAX;
    for (int batch = 0; batch < 30; ++batch) {
        for (int i = 0; i < 100; ++i) say(std::string(2000, 'x'));
        record(1s);
    }
    CHECK(bytes_on_disk() <= 4 * kMebibyte);
    CHECK(reader().events({.most = 1}).at(0).number == events_said);
    CHECK_THAT(problems(), contains("its disk is nearly full"));
    CHECK(log.events.size() == 1);
}

TEST_CASE_METHOD(Diary, "a reader that never ends stops the recording, so that the log does not outgrow the limit",
                 "[long]") {
    limit(30, 4);
    record();
    {
        history::Database reading = history::open_for_reading(options.path);
        reading.exec("BEGIN; SELECT * FROM events");
        for (int i = 0; i < 20 && problems().empty(); ++i) {
            say(std::string(500'000, 'x'));
            record(1s);
        }
        CHECK_THAT(problems(), contains("a reader does not let go"));
        CHECK(bytes_on_disk() < 5 * kMebibyte);
    }
    record(1s);
    CHECK(problems().empty());
    CHECK(bytes_on_disk() <= 4 * kMebibyte);
}

TEST_CASE_METHOD(Diary, "a folder that cannot be written costs the history until it can") {
    const std::string obstacle = folder.write("folder", "");
    options.path = obstacle + "/history.db";
    say("early");
    record();
    CHECK_THAT(problems(), contains(options.path));
    CHECK_THROWS_AS(reader().span(), Error);
    fs::remove(obstacle);
    record();
    CHECK(problems().empty());
    CHECK(texts() == "early;");
    CHECK((fs::status(options.path).permissions() & fs::perms::others_all) == fs::perms::none);
}

TEST_CASE_METHOD(Diary, "a file that is removed under the daemon is made again") {
    record();
    fs::remove(options.path);
    say("later");
    record(1s);
    CHECK(texts() == "later;");
    CHECK(problems().empty());
}

TEST_CASE_METHOD(Diary, "a damaged or foreign file is set aside, and the history starts anew") {
    say("old");
    record();
    recorder.reset();
    const std::string whole = bytes_of_file(options.path);
    SECTION("text") { folder.write("history.db", std::string(5000, 'x')); }
    SECTION("cut short") { folder.write("history.db", whole.substr(0, whole.size() / 2)); }
    SECTION("overwritten") {
        folder.write("history.db", whole.substr(0, 8192) + std::string(whole.size() - 8192, 'x'));
    }
    SECTION("of another program") { run_sql(options.path, "PRAGMA application_id = 5"); }
    SECTION("with a trigger") { run_sql(options.path, "CREATE TRIGGER t AFTER INSERT ON events BEGIN SELECT 1; END"); }
    SECTION("with a bad moment") { run_sql(options.path, "UPDATE moments SET data = substr(data, 1, 20)"); }
    const std::string damaged = bytes_of_file(options.path);

    say("new");
    record(1s);
    record(1s);
    CHECK(texts() == "new;");
    CHECK((bytes_of_file(options.path + ".damaged") == damaged));
    CHECK_THAT(problems(), contains("remove " + options.path + ".damaged"));
    CHECK(log.events.size() == 1);
    fs::remove(options.path + ".damaged");
    record(1s);
    CHECK(problems().empty());
}

TEST_CASE_METHOD(Diary, "damage that only a query meets is dealt with too") {
    count(100, 0s);
    count(100, 1min);
    run_sql(options.path, "UPDATE blocks SET data = substr(data, 1, 500) || zeroblob(4) || substr(data, 505)");
    CHECK_THROWS_WITH(reader().sums({}), contains("cannot read the history"));
    count(100, 1min);
    count(100, 1min);
    CHECK(reader().sums({})->period.since == kNewYear + 2min);
    CHECK(fs::exists(options.path + ".damaged"));
}

TEST_CASE_METHOD(Diary, "a file of a later format is left as it is") {
    record();
    recorder.reset();
    run_sql(options.path, "PRAGMA user_version = 2; DROP TABLE jobs");
    const std::string later = bytes_of_file(options.path);
    say("lost");
    record(1s);
    CHECK_THAT(problems(), contains("format 2 is from a later release"));
    CHECK_THROWS_AS(reader().span(), Error);
    recorder.reset();
    CHECK((bytes_of_file(options.path) == later));
    CHECK(log.events.size() == 1);
}

TEST_CASE_METHOD(Diary, "a writer that is stuck holds nobody up, and what waits for it is bounded") {
    StuckLog stuck;
    options.events = &stuck;
    folder.write("history.db", std::string(5000, 'x'));
    open();
    stuck.stuck.get_future().wait();
    std::vector<std::weak_ptr<const policy::Steering>> handed_over;
    for (int i = 0; i < 100; ++i) {
        status.steering = std::make_shared<const policy::Steering>();
        handed_over.emplace_back(status.steering);
        status.summary = std::to_string(i);
        recorder->offer(status);
    }
    for (std::size_t i = 0; i < history::Inbox::kMostEvents + 3; ++i) say("");
    CHECK(std::ranges::count_if(handed_over, [](const auto& each) { return !each.expired(); }) ==
          history::Inbox::kMostStatuses);
    CHECK(!recorder->finish(1ms));

    stuck.release.set_value();
    CHECK(recorder->finish(10min));
    CHECK_THAT(stuck.texts, contains("the history lacks 3 events"));
    CHECK(summary_at(status.time) == "99");
    recorder.reset();
}

TEST_CASE("daemons that share a folder keep their histories apart, and each finds its own from another port") {
    using Kind = history::Owner::Kind;
    const TemporaryDirectory folder;
    const auto start = [&](const history::Owner& owner, const std::string& text) {
        auto diary = std::make_unique<Diary>();
        diary->options = history::options_for(owner, Settings{}, folder.path());
        diary->options.keeps_free = 0;
        diary->say(text);
        diary->record();
        return diary;
    };
    CHECK(start({Kind::takes_any_port, 1, {1, 2, 3}}, "any")->texts() == "any;");
    CHECK(start({Kind::names_its_ports, 1, {1, 2}}, "named")->texts() == "named;");
    CHECK(start({Kind::names_its_ports, 3, {3}}, "third")->texts() == "third;");
    CHECK(start({Kind::simulated, 1, {}}, "simulated")->texts() == "simulated;");
    CHECK(start({Kind::takes_any_port, 3, {1, 2, 3}}, "moved")->texts() == "any;moved;");

    const auto running = start({Kind::names_its_ports, 2, {1, 2}}, "spare");
    CHECK(start({Kind::names_its_ports, 4, {4, 1}}, "other")->texts() == "other;");
    CHECK_THAT(start({Kind::names_its_ports, 1, {1}}, "intruder")->problems(), contains("another daemon is using it"));
    CHECK(running->texts() == "named;spare;");
}

}  // namespace weft
