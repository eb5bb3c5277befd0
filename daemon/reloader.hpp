#pragma once

#include <atomic>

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

    /// However many come while one is under way, one more follows it. One that hangs is given up for that.
    void start(const Settings& running);
    /// Empty unless a reload hangs.
    std::string problem() const;
    /// Some thread is still loading, and would use the scheduler when it is done.
    bool is_busy() const { return *threads_ > 0; }

private:
    struct Result;
    void load(const Settings& running);
    void finish(Result& result);
    void replace_if_hung();

    const config::CommandLine& command_line_;
    ReloadGuard guard_;
    Scheduler& scheduler_;
    Hooks hooks_;
    /// Of the reload under way, or null.
    std::shared_ptr<Result> awaited_;
    /// The running settings, while another reload is due.
    std::optional<Settings> next_;
    /// It runs until the reload under way counts as hung.
    Timer patience_{scheduler_};
    std::shared_ptr<std::atomic<unsigned>> threads_ = std::make_shared<std::atomic<unsigned>>(0);
};

}  // namespace weft
