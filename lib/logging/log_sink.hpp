#pragma once

#include <spdlog/details/null_mutex.h>
#include <spdlog/sinks/base_sink.h>

#include <atomic>
#include <functional>
#include <mutex>

#include "config/settings.hpp"
#include "events/event.hpp"

namespace weft {

/// Does all of the log's I/O, on spdlog's thread: the file, its size limit, reopening, and the copies elsewhere.
/// Its own public functions are for any thread, and never wait for that I/O.
class LogSink final : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
public:
    /// spdlog's level of a message says where it goes. `log_flags` has been applied before.
    static constexpr auto kLogOnly = spdlog::level::info;
    static constexpr auto kAlsoStdoutAndSyslog = spdlog::level::warn;
    static constexpr auto kAlsoStderr = spdlog::level::err;
    static constexpr auto kOnlyIfReopened = spdlog::level::debug;

    /// `overruns` counts the lines that the queue has dropped. `on_event` hears of the log's own problems.
    /// Throws an Error if `log_file` cannot be opened.
    LogSink(const Settings& settings, bool uses_syslog, std::function<std::size_t()> overruns,
            std::function<void(const Event&)> on_event);
    LogSink(const LogSink&) = delete;
    LogSink& operator=(const LogSink&) = delete;
    ~LogSink() override;

    /// The bit of `log_flags` that a level belongs to.
    static unsigned flag_of(Level level);
    /// An event as it goes through spdlog's queue, which carries only text.
    std::string message_for(const Event& event) const;

    bool is_file() const { return is_file_; }
    void follow(const Settings& settings);
    /// Takes effect with the next message. The request is not queued, since the queue could drop it.
    void request_reopen() { wants_reopen_ = true; }
    std::uint64_t messages_handled() const { return handled_; }
    /// By the queue, or by a write that failed.
    std::uint64_t lines_dropped() const { return overruns_() + failed_writes_; }

private:
    void sink_it_(const spdlog::details::log_msg& message) override;
    /// Nothing is buffered.
    void flush_() override {}

    bool log_is_journal() const { return !is_file_ && (path_ == "stderr" ? is_stderr_journal_ : is_stdout_journal_); }
    void open_at_start(bool keeps_content);
    void reopen();
    void empty_at_size_limit();
    void report_dropped_lines();
    bool write_line(const spdlog::details::log_msg& message);
    /// To the log and wherever else its level says. False if the log has not taken it.
    bool deliver(spdlog::details::log_msg message);
    bool write_own(const Event& event, spdlog::level::level_enum destination);
    void write_copies(spdlog::level::level_enum destination, std::string_view text, bool is_in_journal);
    std::string syslog_line(std::string_view text);

    const std::string path_;
    const bool is_file_;
    const bool uses_syslog_;
    /// Whether systemd's journal takes these two streams.
    const bool is_stdout_journal_;
    const bool is_stderr_journal_;
    const std::function<std::size_t()> overruns_;
    const std::function<void(const Event&)> on_event_;

    std::atomic<std::size_t> most_bytes_ = 0;
    std::atomic<bool> wants_reopen_ = false;
    std::atomic<std::uint64_t> handled_ = 0;
    std::atomic<std::uint64_t> failed_writes_ = 0;
    /// Never held during I/O.
    std::mutex prefix_mutex_;
    std::string syslog_prefix_;

    /// -1 while a FIFO has had no reader.
    int descriptor_ = -1;
    bool was_reopened_ = false;
    std::uint64_t drops_reported_ = 0;
};

}  // namespace weft
