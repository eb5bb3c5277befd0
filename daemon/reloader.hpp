#pragma once

#include "base/scheduler.hpp"
#include "config/reload_guard.hpp"

namespace weft {

/// Reads the configuration again and loads its engines, off the loop: a file may hang, and an engine may be busy.
class Reloader {
public:
    struct Hooks {
        /// May throw an Error to refuse them.
        std::function<void(config::Configuration, std::shared_ptr<const routing::Router>)> loaded;
        std::function<void(const std::string& cause)> failed;
    };

    /// `file` is the one that is in force.
    Reloader(const config::CommandLine& command_line, std::optional<std::string> file, Scheduler& scheduler,
             Hooks hooks)
        : command_line_(command_line), guard_(std::move(file)), scheduler_(scheduler), hooks_(std::move(hooks)) {}

    /// However many come while one is under way, one more follows it.
    void start(const Settings& running);

private:
    struct Result;
    void finish(Result& result, Settings running);

    const config::CommandLine& command_line_;
    ReloadGuard guard_;
    Scheduler& scheduler_;
    Hooks hooks_;
    bool is_loading_ = false;
    bool is_another_due_ = false;
};

}  // namespace weft
