#include "daemon/reloader.hpp"

#include "plan/router_settings.hpp"

namespace weft {

struct Reloader::Result {
    config::Configuration configuration;
    std::shared_ptr<const routing::Router> engines;
    std::optional<ReloadGuard> guard;
    /// Empty if all could be loaded.
    std::string error;
};

void Reloader::start(const Settings& running) {
    is_another_due_ = is_loading_;
    if (is_loading_) return;
    is_loading_ = true;
    const auto result = std::make_shared<Result>();
    const auto load = [result, running, guard = guard_, &command_line = command_line_] {
        try {
            result->configuration = guard.reload(command_line, running);
            result->guard.emplace(result->configuration.file);
            result->engines = load_engines(result->configuration.settings);
        } catch (const Error& error) {
            result->error = error.what();
        }
    };
    scheduler_.offload(WorkQueue::reload, load, [this, result, running] { finish(*result, running); });
}

void Reloader::finish(Result& result, Settings running) {
    is_loading_ = false;
    try {
        if (!result.error.empty()) throw Error(result.error);
        hooks_.loaded(result.configuration, result.engines);
        guard_ = *result.guard;
        running = result.configuration.settings;
    } catch (const Error& error) {
        hooks_.failed(error.what());
    }
    if (is_another_due_) start(running);
}

}  // namespace weft
