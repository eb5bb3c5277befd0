#include "tools/weftctl/route_progress.hpp"

#include <unistd.h>

#include <condition_variable>
#include <cstdio>
#include <mutex>

namespace weft::ctl {
namespace {

constexpr const char* kClearLine = "\r\033[K";

void tick(const std::stop_token& stop, const std::string& step) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    unsigned seconds = 0;
    while (!sleeper.wait_for(lock, stop, std::chrono::seconds(1), [&] { return stop.stop_requested(); }))
        std::fprintf(stderr, "%s%s: %u s", kClearLine, step.c_str(), ++seconds);
    if (seconds > 0) std::fputs(kClearLine, stderr);
}

}  // namespace

Progress::Progress(std::string step) {
    if (isatty(STDERR_FILENO)) ticker_ = std::jthread(tick, std::move(step));
}

}  // namespace weft::ctl
