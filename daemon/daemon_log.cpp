#include "daemon/daemon_log.hpp"

#include <fcntl.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <cstring>

#include "base/error.hpp"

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

DaemonLog::DaemonLog(std::string destination, unsigned flags) : destination_(std::move(destination)), flags_(flags) {
    std::FILE* stream = destination_ == "stderr" ? stderr : stdout;
    if (destination_ != "stdout" && destination_ != "-" && destination_ != "stderr") {
        file_ = open_file();
        stream = file_.get();
    }
    using StreamSink = spdlog::sinks::stdout_sink_base<spdlog::details::console_mutex>;
    logger_ = std::make_unique<spdlog::logger>("weftd", std::make_shared<StreamSink>(stream));
    logger_->set_pattern("%b %d %H:%M:%S %f [%t] %v");
}

DaemonLog::~DaemonLog() = default;

DaemonLog::File DaemonLog::open_file() const {
    File file(std::fopen(destination_.c_str(), "ae"), std::fclose);
    if (!file) fail("cannot open the log {}: {}; choose another with -f", destination_, std::strerror(errno));
    return file;
}

bool DaemonLog::wants(Level level) const { return level == Level::milestone || (flags_ & flag_of(level)) != 0; }

void DaemonLog::write(Level level, std::string_view text) {
    const std::string line = fmt::format("{:#04x} -> {}{}", flag_of(level), label_of(level), text);
    logger_->log(spdlog::level::info, spdlog::string_view_t(line));
    if (level == Level::milestone && is_file()) print_line(stdout, std::string(text));
}

void DaemonLog::announce(Level level, std::string_view text) {
    write(level, text);
    if (is_file()) print_line(stderr, fmt::format("weftd: {}{}", label_of(level), text));
}

void DaemonLog::reopen() {
    if (!is_file()) return;
    try {
        // Swapping the descriptor under the stream needs no lock against other threads.
        const File fresh = open_file();
        if (dup3(fileno(fresh.get()), fileno(file_.get()), O_CLOEXEC) < 0)
            fail("cannot reopen the log {}: {}", destination_, std::strerror(errno));
        (*this)(Level::info, "log reopened");
    } catch (const Error& error) {
        announce(Level::warning, error.what());
    }
}

}  // namespace weft
