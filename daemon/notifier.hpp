#pragma once

#include <string>

#include "base/scheduler.hpp"

namespace weft {

/// Keeps systemd informed. Without systemd it does nothing.
class Notifier {
public:
    /// The watchdog is fed from the loop, so that a loop that hangs is noticed.
    explicit Notifier(Scheduler& scheduler);

    void ready(const std::string& status);
    void status(const std::string& status);
    void reloading();
    void stopping();

private:
    void feed_watchdog(Duration interval);

    Timer watchdog_;
    std::string status_;
};

}  // namespace weft
