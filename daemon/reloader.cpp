#include "daemon/reloader.hpp"

#include <thread>

#include "plan/router_settings.hpp"

namespace weft {
namespace {

constexpr std::chrono::seconds kLongestReload = 5s;
constexpr unsigned kMostThreads = 16;

}  // namespace

struct Reloader::Result {
    config::Configuration configuration;
    std::shared_ptr<const routing::Router> engines;
    std::optional<ReloadGuard> guard;
    /// Empty if all could be loaded.
    std::string error;
};

void Reloader::start(const Settings& running) {
    if (!awaited_) return load(running);
    next_ = running;
    replace_if_hung();
}

void Reloader::replace_if_hung() {
    if (!next_ || patience_.running() || *threads_ >= kMostThreads) return;
    load(*std::exchange(next_, std::nullopt));
}

/// A read that hangs cannot be ended, so each reload has a thread that can be left behind.
void Reloader::load(const Settings& running) {
    awaited_ = std::make_shared<Result>();
    patience_.start(kLongestReload, [this] { replace_if_hung(); });
    ++*threads_;
    std::thread([this, result = awaited_, running, guard = guard_, threads = threads_] {
        try {
            result->configuration = guard.reload(command_line_, running);
            result->guard.emplace(result->configuration.file);
            result->engines = load_engines(result->configuration.settings);
        } catch (const std::exception& error) {
            result->error = error.what();
        }
        scheduler_.post([this, result] {
            if (result == awaited_) finish(*result);
        });
        --*threads;
    }).detach();
}

void Reloader::finish(Result& result) {
    awaited_ = nullptr;
    patience_.stop();
    try {
        if (!result.error.empty()) throw Error(result.error);
        hooks_.loaded(result.configuration, result.engines);
        guard_ = *result.guard;
        if (next_) next_ = result.configuration.settings;
    } catch (const Error& error) {
        hooks_.failed(error.what());
    }
    if (next_) load(*std::exchange(next_, std::nullopt));
}

std::string Reloader::problem() const {
    if (!awaited_ || patience_.running()) return {};
    return fmt::format(
        "a reload has waited for more than {} s for a file or an engine, so the old settings are in force",
        kLongestReload.count());
}

}  // namespace weft
