#include "routing/host/engine.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <thread>

#include "base/heap.hpp"
#include "base/text.hpp"

namespace weft::routing {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> shared_objects(const std::vector<std::string>& directories) {
    std::vector<fs::path> all;
    for (const std::string& directory : directories) {
        std::set<fs::path> sorted;
        std::error_code unreadable;
        for (const auto& entry : fs::directory_iterator(directory, unreadable))
            if (entry.path().extension() == ".so") sorted.insert(entry.path());
        all.insert(all.end(), sorted.begin(), sorted.end());
    }
    return all;
}

std::string locate(const std::string& word, const std::vector<std::string>& directories) {
    if (word.find('/') != std::string::npos) return word;
    for (const fs::path& file : shared_objects(directories))
        if (lower_case(file.stem().string()) == lower_case(word)) return file;
    const std::vector<std::string> names = available_engines(directories);
    if (names.empty()) fail("unknown routing engine {}: there are none in {}", quote(word), join(directories, ", "));
    fail("unknown routing engine {}; available: {}", quote(word), join(names, ", "));
}

const weft_engine* find_entry(void* library, const std::string& path) {
    const auto function = reinterpret_cast<decltype(&weft_engine_entry)>(dlsym(library, "weft_engine_entry"));
    if (!function) fail("{} is not a routing engine: it does not export weft_engine_entry", path);
    const weft_engine* entry = function();
    if (!entry) fail("routing engine {}: weft_engine_entry returned nothing", path);
    if (entry->abi_version != WEFT_ABI_VERSION)
        fail("routing engine {} was built for ABI version {}, but this is version {}: rebuild it", path,
             entry->abi_version, WEFT_ABI_VERSION);
    constexpr std::size_t kFirstSize = offsetof(weft_engine, check_options) + sizeof(entry->check_options);
    if (entry->size < kFirstSize) fail("routing engine {}: set `size` to sizeof(struct weft_engine)", path);
    if (!entry->name || !*entry->name) fail("routing engine {} has no name", path);
    if (!entry->route) fail("routing engine {} has no route function", path);
    return entry;
}

}  // namespace

struct Engine::Calls {
    std::mutex mutex;
    std::condition_variable has_changed;
    unsigned running = 0;
    /// Those of the running calls that have been given up.
    std::atomic<unsigned> overdue = 0;
};

std::shared_ptr<Engine::Calls> Engine::calls_of(const weft_engine* entry) {
    static std::mutex mutex;
    static std::map<const weft_engine*, std::shared_ptr<Calls>> all;
    const std::scoped_lock lock(mutex);
    return all.try_emplace(entry, std::make_shared<Calls>()).first->second;
}

Engine::Engine(const std::string& word, const std::vector<std::string>& directories) {
    const std::string path = locate(word, directories);
    // A hung call, or a thread that the engine started, may outlive us, so its code stays mapped.
    const std::unique_ptr<void, int (*)(void*)> library(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE),
                                                        dlclose);
    if (!library) fail("cannot load routing engine {}: {}", quote(word), printable(dlerror()));
    entry_ = find_entry(library.get(), path);
    name_ = printable(entry_->name);
    calls_ = calls_of(entry_);
}

bool Engine::is_reentrant() const {
    constexpr std::size_t kSizeWithFlag = offsetof(weft_engine, is_reentrant) + sizeof(entry_->is_reentrant);
    return entry_->size >= kSizeWithFlag && entry_->is_reentrant != 0;
}

bool Engine::is_hung() const { return calls_->overdue > 0; }

int Engine::run(Call call, std::chrono::seconds deadline) const {
    std::unique_lock lock(calls_->mutex);
    // The call before ours has a deadline of its own.
    calls_->has_changed.wait(lock, [this] { return calls_->running == 0 || is_reentrant() || is_hung(); });
    if (is_hung()) throw EngineHangs("it hangs: it has still not returned from an earlier call");
    struct Progress {
        std::optional<int> result;
        bool is_overdue = false;
    };
    const auto progress = std::make_shared<Progress>();
    const auto started = std::chrono::steady_clock::now();
    std::thread thread([progress, call = std::move(call), entry = entry_, calls = calls_] {
        const int result = call(*entry);
        const std::scoped_lock guard(calls->mutex);
        progress->result = result;
        --calls->running;
        if (progress->is_overdue) --calls->overdue;
        calls->has_changed.notify_all();
    });
    ++calls_->running;
    calls_->has_changed.wait_for(lock, deadline, [&] { return progress->result.has_value(); });
    if (!progress->result) {
        progress->is_overdue = true;
        ++calls_->overdue;
        calls_->has_changed.notify_all();
        thread.detach();
        throw EngineHangs(
            fmt::format("it hangs: it has not returned within {} s; see routing_timeout", deadline.count()));
    }
    lock.unlock();
    thread.join();
    release_heap_if_long(std::chrono::steady_clock::now() - started);
    return *progress->result;
}

std::vector<std::string> available_engines(const std::vector<std::string>& directories) {
    std::set<std::string> names;
    for (const fs::path& file : shared_objects(directories)) names.insert(file.stem());
    return {names.begin(), names.end()};
}

}  // namespace weft::routing
