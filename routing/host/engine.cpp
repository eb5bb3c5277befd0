#include "routing/host/engine.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <mutex>
#include <set>

#include "base/text.hpp"

namespace weft::routing {
namespace {

namespace fs = std::filesystem;

/// The ABI promises one call at a time, and two Engines may share one shared object.
std::mutex engine_calls;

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

Engine::Engine(const std::string& word, const std::vector<std::string>& directories) {
    const std::string path = locate(word, directories);
    // Worker threads that an engine started may outlive it, so its code must stay mapped.
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library) fail("cannot load routing engine {}: {}", quote(word), printable(dlerror()));
    library_.reset(library, dlclose);
    entry_ = find_entry(library, path);
    name_ = printable(entry_->name);
}

void Engine::check(const weft_options& options) const {
    if (!entry_->check_options) return;
    std::array<char, 1024> cause{};
    const std::scoped_lock lock(engine_calls);
    if (entry_->check_options(&options, cause.data(), cause.size() - 1) != 0)
        fail("routing engine {} refuses its options: {}", name_, cause[0] ? printable(cause.data()) : "no cause given");
}

bool Engine::route(const weft_fabric& fabric, const weft_options& options, const weft_previous* previous,
                   weft_routing& result) const {
    const std::scoped_lock lock(engine_calls);
    return entry_->route(&fabric, &options, previous, &result) == 0;
}

std::vector<std::string> available_engines(const std::vector<std::string>& directories) {
    std::set<std::string> names;
    for (const fs::path& file : shared_objects(directories)) names.insert(file.stem());
    return {names.begin(), names.end()};
}

}  // namespace weft::routing
