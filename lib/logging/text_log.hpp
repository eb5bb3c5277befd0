#pragma once

#include <atomic>
#include <functional>
#include <memory>

#include "config/settings.hpp"
#include "events/event.hpp"

namespace spdlog {
class logger;
namespace details {
class thread_pool;
}
}  // namespace spdlog

namespace weft {

class LogSink;

/// Events as lines in OpenSM's format. Any thread may write one, and none waits for it: lines go through spdlog's queue
/// to a LogSink. A full queue drops its oldest line.
class TextLog final : public EventSink {
public:
    /// Room for a line about each port of a large subnet, which the first sweep writes in one burst.
    static constexpr std::size_t kQueuedLines = 16384;

    /// `on_event` hears of the log's own problems on spdlog's thread, which may outlive this object if it is blocked.
    /// Throws an Error if `log_file` cannot be opened.
    TextLog(const Settings& settings, bool uses_syslog, std::function<void(const Event&)> on_event);
    TextLog(const TextLog&) = delete;
    TextLog& operator=(const TextLog&) = delete;
    /// Flushes.
    ~TextLog() override;

    bool wants(Level level) const override;
    void write(const Event& event) override;
    /// Also on standard error, if the log is a file.
    void announce(const Event& event);

    bool is_file() const;
    std::uint64_t lines_dropped() const;
    /// Takes the settings that a reload can change.
    void follow(const Settings& settings);
    /// If the path cannot be opened, says so and stays with the old file.
    void reopen();
    /// Waits until the queue is written, for a few seconds at most. False if lines are left.
    bool flush() const;

private:
    std::atomic<unsigned> flags_;
    std::atomic<std::uint64_t> messages_queued_ = 0;
    std::shared_ptr<spdlog::details::thread_pool> queue_;
    std::shared_ptr<LogSink> sink_;
    std::shared_ptr<spdlog::logger> logger_;
};

}  // namespace weft
