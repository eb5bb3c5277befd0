#include "daemon/notifier.hpp"

#include <systemd/sd-daemon.h>

#include "base/text.hpp"

namespace weft {
namespace {

void notify(const std::string& message) { sd_notify(0, message.c_str()); }

}  // namespace

Notifier::Notifier(Scheduler& scheduler) : watchdog_(scheduler) {
    std::uint64_t microseconds = 0;
    if (sd_watchdog_enabled(0, &microseconds) > 0) feed_watchdog(std::chrono::microseconds(microseconds) / 3);
}

void Notifier::feed_watchdog(Duration interval) {
    watchdog_.start(interval, [this, interval] {
        notify("WATCHDOG=1");
        feed_watchdog(interval);
    });
}

void Notifier::ready(const std::string& status) {
    status_ = status;
    notify("READY=1\nSTATUS=" + printable(status));
}

void Notifier::status(const std::string& status) {
    if (status == status_) return;
    status_ = status;
    notify("STATUS=" + printable(status));
}

void Notifier::reloading() {
    const auto now = std::chrono::steady_clock::now().time_since_epoch();
    notify(fmt::format("RELOADING=1\nMONOTONIC_USEC={}", now / 1us));
}

void Notifier::stopping() {
    watchdog_.stop();
    notify("STOPPING=1");
}

}  // namespace weft
