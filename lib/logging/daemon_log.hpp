#pragma once

#include "events/history.hpp"
#include "logging/text_log.hpp"

namespace weft {

/// Hands each of the daemon's events to its two views: the text log, and the history behind `weftctl events`.
/// Any thread may write to it, and none waits for I/O.
class DaemonLog final : public EventSink {
public:
    /// Throws an Error if `log_file` cannot be opened.
    DaemonLog(const Settings& settings, bool uses_syslog);

    /// `log_flags` thin the log, and not the history.
    bool wants(Level level) const override { return level <= Level::info || text_.wants(level); }
    void write(const Event& event) override;
    /// For whoever started us: whatever the flags, and also on standard error if the log is a file.
    void announce(EventKind kind, const std::string& text);

    const std::shared_ptr<EventHistory>& events() const { return history_; }
    bool is_file() const { return text_.is_file(); }
    std::uint64_t lines_dropped() const { return text_.lines_dropped(); }
    void follow(const Settings& settings) { text_.follow(settings); }
    void reopen() { text_.reopen(); }
    /// Waits a few seconds at most. Call it before an exit that runs no destructors.
    void flush() const { text_.flush(); }

private:
    std::shared_ptr<EventHistory> history_ = std::make_shared<EventHistory>();
    TextLog text_;
};

}  // namespace weft
