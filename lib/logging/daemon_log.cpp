#include "logging/daemon_log.hpp"

namespace weft {

DaemonLog::DaemonLog(const Settings& settings, bool uses_syslog)
    : text_(settings, uses_syslog, [history = history_](const Event& event) { history->add(event); }) {}

void DaemonLog::write(const Event& event) {
    if (event.kind.level <= Level::info) history_->add(event);
    if (text_.wants(event.kind.level)) text_.write(event);
}

void DaemonLog::announce(EventKind kind, const std::string& text) {
    const Event event{kind, text};
    history_->add(event);
    text_.announce(event);
}

}  // namespace weft
