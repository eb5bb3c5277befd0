#include "logging/log_sink.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>

#include "base/text.hpp"
#include "logging/journal.hpp"

namespace weft {
namespace {

constexpr std::string_view kAfterFlag = " -> ";
/// Sites filter and alert on this tag.
constexpr const char* kSyslogTag = "OpenSM";

/// Without stdio, whose locks a blocked write would hold against the exit.
bool write_all(int descriptor, std::string_view text) {
    while (!text.empty()) {
        const ssize_t count = ::write(descriptor, text.data(), text.size());
        if (count >= 0) {
            text.remove_prefix(count);
        } else if (errno == EAGAIN) {
            pollfd output{descriptor, POLLOUT, 0};
            poll(&output, 1, -1);
        } else if (errno != EINTR) {
            return false;
        }
    }
    return true;
}

int open_for_appending(const std::string& path, int more_flags) {
    for (;;) {
        const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | more_flags, 0666);
        if (descriptor >= 0 || errno != EINTR) return descriptor;
    }
}

std::string cannot_open_log(const std::string& path, int error) {
    return fmt::format("cannot open the log {}: {}; choose another with -f", path, std::strerror(error));
}

/// What follows the time and the thread in an event's line.
std::string payload_of(const Event& event) {
    const Level level = event.kind.level;
    std::string_view label;
    if (level == Level::error) label = "error: ";
    if (level == Level::warning) label = "warning: ";
    return fmt::format("{:#04x}{}{}{}", LogSink::flag_of(level), kAfterFlag, label, event.text);
}

/// Undoes `LogSink::message_for`, and leaves the payload.
std::vector<std::string> take_journal_fields(std::string_view& message) {
    std::vector<std::string> fields;
    for (;;) {
        const std::string_view field = message.substr(0, message.find('\n'));
        message.remove_prefix(field.size() + 1);
        if (field.empty()) return fields;
        fields.emplace_back(field);
    }
}

}  // namespace

LogSink::LogSink(const Settings& settings, bool uses_syslog, std::function<std::size_t()> overruns,
                 std::function<void(const Event&)> on_event)
    : path_(settings.log_file),
      is_file_(path_ != "stdout" && path_ != "-" && path_ != "stderr"),
      uses_syslog_(uses_syslog),
      is_stdout_journal_(is_journal(STDOUT_FILENO)),
      is_stderr_journal_(is_journal(STDERR_FILENO)),
      overruns_(std::move(overruns)),
      on_event_(std::move(on_event)) {
    follow(settings);
    set_pattern("%b %d %H:%M:%S %f [%t] %v");
    if (uses_syslog) openlog(kSyslogTag, LOG_PID, LOG_USER);
    if (is_file_)
        open_at_start(settings.accum_log_file);
    else
        descriptor_ = path_ == "stderr" ? STDERR_FILENO : STDOUT_FILENO;
}

LogSink::~LogSink() {
    if (is_file_ && descriptor_ >= 0) close(descriptor_);
}

unsigned LogSink::flag_of(Level level) {
    switch (level) {
        case Level::error:
        case Level::warning: return 0x01;
        case Level::info: return 0x02;
        case Level::verbose: return 0x04;
        case Level::debug: return 0x08;
        default: return 0x80;
    }
}

/// A line for each field of the journal, whose values are printable, then an empty line, and then the payload.
std::string LogSink::message_for(const Event& event) const {
    const bool is_for_journal =
        log_is_journal() || ((is_stdout_journal_ || is_stderr_journal_) && event.kind.level <= Level::info);
    return (is_for_journal ? join(journal_fields(event), "\n") + "\n\n" : "\n") + payload_of(event);
}

void LogSink::follow(const Settings& settings) {
    most_bytes_ = settings.log_max_size * kMebibyte;
    const std::scoped_lock lock(prefix_mutex_);
    syslog_prefix_ = settings.log_prefix.empty() ? "" : printable(settings.log_prefix) + ": ";
}

/// Opening a FIFO waits for a reader, so that is left to spdlog's thread.
void LogSink::open_at_start(bool keeps_content) {
    descriptor_ = open_for_appending(path_, O_NONBLOCK);
    if (descriptor_ >= 0) {
        if (!keeps_content) std::ignore = ftruncate(descriptor_, 0);
        return;
    }
    const int error = errno;
    std::error_code unknown;
    if (error != ENXIO || !std::filesystem::is_fifo(path_, unknown)) throw Error(cannot_open_log(path_, error));
}

void LogSink::sink_it_(const spdlog::details::log_msg& message) {
    if (descriptor_ < 0) descriptor_ = open_for_appending(path_, 0);
    const bool wants_reopen = wants_reopen_.exchange(false);
    if (wants_reopen) reopen();
    empty_at_size_limit();
    report_dropped_lines();
    if (message.level != kOnlyIfReopened || was_reopened_) {
        const bool is_written = deliver(message);
        if (!is_written) ++failed_writes_;
    }
    ++handled_;
}

void LogSink::reopen() {
    const int fresh = open_for_appending(path_, O_NONBLOCK);
    was_reopened_ = fresh >= 0;
    if (was_reopened_) {
        if (descriptor_ >= 0) close(descriptor_);
        descriptor_ = fresh;
        on_event_({event::kDaemon.at(Level::info), "log reopened"});
        return;
    }
    const Event problem{event::kDaemon.at(Level::warning), cannot_open_log(path_, errno)};
    on_event_(problem);
    write_own(problem, kAlsoStderr);
}

void LogSink::empty_at_size_limit() {
    const std::size_t most_bytes = most_bytes_;
    struct stat status {};
    if (!is_file_ || most_bytes == 0 || fstat(descriptor_, &status) != 0) return;
    if (static_cast<std::size_t>(status.st_size) < most_bytes || ftruncate(descriptor_, 0) != 0) return;
    write_line({"", kLogOnly, "0x01 -> the log had reached log_max_size, and was emptied"});
}

void LogSink::report_dropped_lines() {
    const std::uint64_t dropped = lines_dropped();
    if (dropped == drops_reported_) return;
    const Event notice{
        event::kDaemon.at(Level::warning),
        fmt::format("the log could not be written for a while; {} lines were dropped", dropped - drops_reported_)};
    const bool is_written = write_own(notice, kLogOnly);
    if (!is_written) return;
    drops_reported_ = dropped;
    on_event_(notice);
}

bool LogSink::write_line(const spdlog::details::log_msg& message) {
    spdlog::memory_buf_t line;
    formatter_->format(message, line);
    return write_all(descriptor_, {line.data(), line.size()});
}

bool LogSink::deliver(spdlog::details::log_msg message) {
    std::string_view payload(message.payload.data(), message.payload.size());
    std::vector<std::string> fields = take_journal_fields(payload);
    message.payload = {payload.data(), payload.size()};
    const std::string_view text = payload.substr(payload.find(kAfterFlag) + kAfterFlag.size());
    // Syslog leads to the journal too, so one entry stands for both.
    const bool is_for_syslog = message.level == kAlsoStdoutAndSyslog && uses_syslog_;
    const bool is_in_journal =
        !fields.empty() && send_to_journal(std::move(fields), is_for_syslog ? kSyslogTag : "weftd",
                                           is_for_syslog ? syslog_line(text) : std::string(text));
    const bool is_written = (is_in_journal && log_is_journal()) || write_line(message);
    write_copies(message.level, text, is_in_journal);
    return is_written;
}

bool LogSink::write_own(const Event& event, spdlog::level::level_enum destination) {
    return deliver({"", destination, message_for(event)});
}

void LogSink::write_copies(spdlog::level::level_enum destination, std::string_view text, bool is_in_journal) {
    if (destination == kAlsoStderr && is_file_ && !(is_in_journal && is_stderr_journal_))
        write_all(STDERR_FILENO, fmt::format("weftd: {}\n", text));
    if (destination != kAlsoStdoutAndSyslog) return;
    if (is_file_ && !((is_in_journal || uses_syslog_) && is_stdout_journal_))
        write_all(STDOUT_FILENO, fmt::format("{}\n", text));
    if (uses_syslog_ && !is_in_journal) syslog(LOG_INFO, "%s", syslog_line(text).c_str());
}

std::string LogSink::syslog_line(std::string_view text) {
    const std::scoped_lock lock(prefix_mutex_);
    return syslog_prefix_ + std::string(text);
}

}  // namespace weft
