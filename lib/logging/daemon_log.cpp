#include "logging/daemon_log.hpp"

#include <fcntl.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <sys/stat.h>
#include <syslog.h>
#include <unistd.h>

#include <cstring>

#include "base/text.hpp"

namespace weft {
namespace {

unsigned flag_of(Level level) {
    switch (level) {
        case Level::error:
        case Level::warning: return 0x01;
        case Level::info: return 0x02;
        case Level::verbose: return 0x04;
        case Level::debug: return 0x08;
        default: return 0x80;
    }
}

std::string_view label_of(Level level) {
    if (level == Level::error) return "error: ";
    return level == Level::warning ? "warning: " : "";
}

void print_line(std::FILE* stream, const std::string& text) {
    std::fputs((text + '\n').c_str(), stream);
    std::fflush(stream);
}

}  // namespace

DaemonLog::DaemonLog(const Settings& settings, bool uses_syslog)
    : destination_(settings.log_file), uses_syslog_(uses_syslog) {
    follow(settings);
    // Sites filter and alert on this tag.
    if (uses_syslog) openlog("OpenSM", LOG_PID, LOG_USER);
    std::FILE* stream = destination_ == "stderr" ? stderr : stdout;
    if (destination_ != "stdout" && destination_ != "-" && destination_ != "stderr") {
        file_ = open_file();
        stream = file_.get();
        if (!settings.accum_log_file) std::ignore = ftruncate(fileno(stream), 0);
    }
    using StreamSink = spdlog::sinks::stdout_sink_base<spdlog::details::console_mutex>;
    logger_ = std::make_unique<spdlog::logger>("weftd", std::make_shared<StreamSink>(stream));
    logger_->set_pattern("%b %d %H:%M:%S %f [%t] %v");
}

DaemonLog::~DaemonLog() = default;

void DaemonLog::follow(const Settings& settings) {
    flags_ = settings.log_flags;
    most_bytes_ = settings.log_max_size * kMebibyte;
    const std::scoped_lock lock(prefix_mutex_);
    prefix_ = settings.log_prefix.empty() ? "" : printable(settings.log_prefix) + ": ";
}

void DaemonLog::empty_file_at_limit() {
    struct stat status {};
    if (!is_file() || most_bytes_ == 0 || fstat(fileno(file_.get()), &status) != 0) return;
    if (static_cast<std::size_t>(status.st_size) >= most_bytes_ && ftruncate(fileno(file_.get()), 0) == 0)
        logger_->log(spdlog::level::info,
                     spdlog::string_view_t("0x01 -> the log had reached log_max_size, and was emptied"));
}

DaemonLog::File DaemonLog::open_file() const {
    File file(std::fopen(destination_.c_str(), "ae"), std::fclose);
    if (!file) fail("cannot open the log {}: {}; choose another with -f", destination_, std::strerror(errno));
    return file;
}

bool DaemonLog::wants(Level level) const { return level == Level::milestone || (flags_ & flag_of(level)) != 0; }

void DaemonLog::write(const Event& event) {
    const Level level = event.kind.level;
    const std::string& text = event.text;
    const std::string line = fmt::format("{:#04x} -> {}{}", flag_of(level), label_of(level), text);
    empty_file_at_limit();
    logger_->log(spdlog::level::info, spdlog::string_view_t(line));
    if (level <= Level::info) events_->add(event);
    if (level != Level::milestone) return;
    if (is_file()) print_line(stdout, std::string(text));
    const std::scoped_lock lock(prefix_mutex_);
    if (uses_syslog_) syslog(LOG_INFO, "%s%s", prefix_.c_str(), std::string(text).c_str());
}

void DaemonLog::announce(EventKind kind, const std::string& text) {
    write({kind, text});
    if (is_file()) print_line(stderr, fmt::format("weftd: {}{}", label_of(kind.level), text));
}

void DaemonLog::reopen() {
    if (!is_file()) return;
    try {
        // Swapping the descriptor under the stream needs no lock against other threads.
        const File fresh = open_file();
        if (dup3(fileno(fresh.get()), fileno(file_.get()), O_CLOEXEC) < 0)
            fail("cannot reopen the log {}: {}", destination_, std::strerror(errno));
        emit(event::kDaemon.at(Level::info), "log reopened");
    } catch (const Error& error) {
        announce(event::kDaemon.at(Level::warning), error.what());
    }
}

}  // namespace weft
