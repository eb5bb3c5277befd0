#pragma once

#include <atomic>
#include <cstdio>
#include <memory>
#include <mutex>

#include "config/settings.hpp"
#include "events/history.hpp"

namespace spdlog {
class logger;
}

namespace weft {

/// The log, in OpenSM's line format. Any thread may write to it, and every line is flushed.
class DaemonLog final : public EventSink {
public:
    /// Throws an Error if `log_file` cannot be opened.
    DaemonLog(const Settings& settings, bool uses_syslog);
    ~DaemonLog() override;

    bool wants(Level level) const override;
    void write(const Event& event) override;
    /// For whoever started us: whatever the flags, and also on standard error if the log is a file.
    void announce(EventKind kind, const std::string& text);

    std::shared_ptr<const EventHistory> events() const { return events_; }
    bool is_file() const { return file_ != nullptr; }
    /// Takes the settings that a reload can change.
    void follow(const Settings& settings);
    /// If the path cannot be opened, says so and stays with the old file.
    void reopen();

private:
    using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;
    File open_file() const;
    void empty_file_at_limit();

    std::string destination_;
    bool uses_syslog_;
    std::atomic<unsigned> flags_;
    std::atomic<std::size_t> most_bytes_;
    std::mutex prefix_mutex_;
    std::string prefix_;
    File file_{nullptr, std::fclose};
    std::unique_ptr<spdlog::logger> logger_;
    std::shared_ptr<EventHistory> events_ = std::make_shared<EventHistory>();
};

}  // namespace weft
