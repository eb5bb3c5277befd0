// A log that blocks or fails.
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <future>
#include <thread>

#include "logging/daemon_log.hpp"
#include "tests/service/host.hpp"

namespace weft {
namespace {

std::string make_fifo(const std::string& path) {
    REQUIRE(mkfifo(path.c_str(), 0600) == 0);
    return path;
}

/// Opens the FIFO as a reader that never reads, and fills it. Returns the descriptor.
int clog_fifo(const std::string& path) {
    const int descriptor = open(path.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC);
    while (::write(descriptor, "\n", 1) == 1) {
    }
    return descriptor;
}

}  // namespace

TEST_CASE_METHOD(Host, "a log that blocks holds up neither the manager nor the exit") {
    const std::string log = make_fifo(path() + "/log");
    const bool has_reader = GENERATE(false, true);
    const int reader = has_reader ? clog_fifo(log) : -1;
    Process& daemon = simulate({"-f", log});
    REQUIRE(eventually([&] {
        return ctl({"status", "--json"}).out().find("\"subnet_up\": true") != std::string::npos;
    }));
    daemon.signal(SIGUSR1);
    CHECK(ask({"drain", "spine0"})["routes"] == 0);
    CHECK_THAT(ctl({"events"}).out(), contains("SUBNET UP"));
    daemon.signal(SIGTERM);
    CHECK(daemon.exit_status() == 0);
    if (has_reader) close(reader);
}

TEST_CASE_METHOD(Host, "a full log queue drops its oldest lines, and says how many") {
    constexpr std::size_t kLines = TextLog::kQueuedLines + 500;
    Settings settings;
    settings.log_file = make_fifo(path() + "/log");
    std::optional<DaemonLog> log(std::in_place, settings, false);
    for (std::size_t line = 1; line <= kLines; ++line) log->emit(event::kRouting, "line {}", line);
    const std::uint64_t dropped = log->lines_dropped();
    // spdlog's thread may have taken one line before it blocked.
    CHECK((dropped == 499 || dropped == 500));

    auto reader = std::async(std::launch::async, content_of, settings.log_file);
    log.reset();
    const std::string text = reader.get();
    CHECK_THAT(text.substr(0, 500), contains("; " + std::to_string(dropped) + " lines were dropped"));
    CHECK(std::ranges::count(text, '\n') == static_cast<std::ptrdiff_t>(kLines - dropped + 1));
    CHECK(text.ends_with("line " + std::to_string(kLines) + "\n"));
}

TEST_CASE("lines that a full disk refuses count as dropped") {
    Settings settings;
    settings.log_file = "/dev/full";
    DaemonLog log(settings, false);
    for (int line = 0; line < 3; ++line) log.emit(event::kRouting, "line {}", line);
    log.flush();
    CHECK(log.lines_dropped() == 3);
}

TEST_CASE_METHOD(Host, "an exit waits for a slow log, even if it abandons a hung engine") {
    const bool engine_hangs = GENERATE(false, true);
    const std::string log = make_fifo(path() + "/log");
    const Words hang{"--plugin_directory",
                     fs::path(WEFT_STAND_IN_ENGINE).parent_path(),
                     "-R",
                     "useless",
                     "--engine_options",
                     "hang=1"};
    Process& daemon = simulate(Words{"-f", log} + (engine_hangs ? hang : Words{}));
    REQUIRE(eventually([&] { return ctl({"status"}).exit_status() == 0; }));
    if (engine_hangs) REQUIRE(daemon.says("engine: hanging"));
    daemon.signal(SIGTERM);
    std::this_thread::sleep_for(std::chrono::seconds(1));
    const int reader = open(log.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    CHECK(daemon.exit_status() == 0);
    std::string text(1U << 16, '\0');
    text.resize(std::max<ssize_t>(0, read(reader, text.data(), text.size())));
    close(reader);
    CHECK_THAT(text, contains("Entering DISCOVERING state") && contains("Exiting SM"));
}

TEST_CASE_METHOD(Host, "a failed start is in the log") {
    const std::string log = path() + "/log";
    CHECK(simulate({"-f", log, "--pidfile", path() + "/absent/pid"}).exit_status() == 1);
    CHECK_THAT(content_of(log), contains("error: cannot write " + path() + "/absent/pid"));
}

TEST_CASE_METHOD(Host, "a log that cannot be reopened stays with the old file") {
    fs::create_directory(path() + "/logs");
    Process& daemon = bring_up({"-f", path() + "/logs/log"});
    fs::rename(path() + "/logs", path() + "/moved");
    daemon.signal(SIGUSR1);
    CHECK(eventually([&] { return daemon.err().find("weftd: warning: cannot open the log") != std::string::npos; }));
    CHECK_THAT(ctl({"events"}).out(), contains("cannot open the log"));
    daemon.signal(SIGTERM);
    CHECK(daemon.exit_status() == 0);
    CHECK_THAT(content_of(path() + "/moved/log"), contains("Exiting SM") && !contains("log reopened"));
}

}  // namespace weft
