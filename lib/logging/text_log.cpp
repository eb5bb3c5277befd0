#include "logging/text_log.hpp"

#include <spdlog/async_logger.h>
#include <spdlog/details/thread_pool.h>

#include <thread>

#include "base/scheduler.hpp"
#include "logging/log_sink.hpp"

namespace weft {

TextLog::TextLog(const Settings& settings, bool uses_syslog, std::function<void(const Event&)> on_event)
    : flags_(settings.log_flags),
      queue_(std::make_shared<spdlog::details::thread_pool>(kQueuedLines, 1)),
      sink_(std::make_shared<LogSink>(
          settings, uses_syslog, [queue = queue_.get()] { return queue->overrun_counter(); }, std::move(on_event))),
      logger_(std::make_shared<spdlog::async_logger>("weftd", sink_, queue_,
                                                     spdlog::async_overflow_policy::overrun_oldest)) {
    logger_->set_level(spdlog::level::trace);
}

TextLog::~TextLog() {
    // Destroying the queue joins its thread, which must not hang the exit if it is blocked.
    if (!flush()) std::thread([queue = std::move(queue_)] {}).detach();
}

bool TextLog::wants(Level level) const { return level == Level::milestone || (flags_ & LogSink::flag_of(level)) != 0; }

void TextLog::write(const Event& event) {
    ++messages_queued_;
    const auto destination = event.kind.level == Level::milestone ? LogSink::kAlsoStdoutAndSyslog : LogSink::kLogOnly;
    logger_->log(destination, spdlog::string_view_t(sink_->message_for(event)));
}

void TextLog::announce(const Event& event) {
    ++messages_queued_;
    logger_->log(LogSink::kAlsoStderr, spdlog::string_view_t(sink_->message_for(event)));
}

bool TextLog::is_file() const { return sink_->is_file(); }

std::uint64_t TextLog::lines_dropped() const { return sink_->lines_dropped(); }

void TextLog::follow(const Settings& settings) {
    flags_ = settings.log_flags;
    sink_->follow(settings);
}

void TextLog::reopen() {
    if (!is_file()) return;
    sink_->request_reopen();
    ++messages_queued_;
    const std::string payload = sink_->message_for({event::kDaemon.at(Level::info), "log reopened"});
    logger_->log(LogSink::kOnlyIfReopened, spdlog::string_view_t(payload));
}

bool TextLog::flush() const {
    constexpr Duration kFlushPatience = 3s;
    const auto deadline = std::chrono::steady_clock::now() + kFlushPatience;
    const std::uint64_t queued = messages_queued_;
    while (sink_->messages_handled() + queue_->overrun_counter() < queued) {
        if (std::chrono::steady_clock::now() > deadline) return false;
        std::this_thread::sleep_for(1ms);
    }
    return true;
}

}  // namespace weft
