#include <fcntl.h>
#include <unistd.h>

#include "tests/service/host.hpp"

namespace weft {
namespace {

/// Without the files beside them.
Words history_files_in(const std::string& folder) {
    Words paths;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
        if (entry.path().extension() == ".db") paths.push_back(entry.path());
    return paths;
}

std::ptrdiff_t subnets_up(Host& host) {
    const Json events = host.ask({"events"})["events"];
    return std::count_if(events.begin(), events.end(), [](const Json& event) { return event["text"] == "SUBNET UP"; });
}

}  // namespace

TEST_CASE_METHOD(Host, "the history outlives kill -9, and a simulation's has a name of its own") {
    write("weft.yaml", content_of(config) + "history_dir: " + path() + "/past\n");
    Process& first = bring_up();
    const std::string moment = ask({"status"})["time"].dump();
    REQUIRE(eventually([&] { return ctl({"links", "--at", moment}).out().find("spine1") != std::string::npos; }));
    first.signal(SIGKILL);
    first.exit_status();

    bring_up();
    CHECK(subnets_up(*this) == 2);
    CHECK_THAT(ctl({"links", "--at", moment}).out(), contains("spine1"));
    REQUIRE(history_files_in(path()).size() == 1);
    CHECK_THAT(history_files_in(path()).front(), contains("/past/weft-history-simulated-"));
}

TEST_CASE_METHOD(Host, "a reload turns the history on, and a dry run keeps none") {
    const std::string settings = content_of(config);
    CHECK(simulate({"--dry-run"}).exit_status() == 0);
    write("weft.yaml", settings + "history_days: 0\n");
    Process& daemon = bring_up();
    CHECK(ask({"events"})["kept"] == false);
    CHECK(history_files_in(path()).empty());
    write("weft.yaml", settings);
    daemon.signal(SIGHUP);
    CHECK(eventually([&] { return ask({"events"})["kept"] == true; }));
    CHECK(history_files_in(path()).size() == 1);
}

TEST_CASE_METHOD(Host, "a daemon whose history cannot be written runs, and says so") {
    write("weft.yaml", content_of(config) + "history_dir: " + write("file", "") + "/past\n");
    Process& daemon = bring_up();
    CHECK(daemon.says("cannot keep the history"));
    CHECK_THAT(ask({"status"})["problems"].dump(), contains("cannot keep the history"));
    CHECK(subnets_up(*this) == 1);
    daemon.signal(SIGTERM);
    CHECK(daemon.exit_status() == 0);
}

TEST_CASE_METHOD(Host, "a daemon whose history hangs runs, and exits", "[long]") {
    REQUIRE(simulate({"--once"}).exit_status() == 0);
    // Whoever else opens a file waits for its lease to be given up.
    const auto handler = std::signal(SIGIO, SIG_IGN);
    const int leased = ::open((history_files_in(path()).at(0) + ".lock").c_str(), O_RDONLY | O_CLOEXEC);
    if (fcntl(leased, F_SETLEASE, F_RDLCK) == 0) {
        Process& daemon = bring_up();
        CHECK(subnets_up(*this) == 1);
        daemon.signal(SIGTERM);
        CHECK(daemon.exit_status() == 0);
        CHECK_THAT(daemon.out(), contains("cannot store the latest history"));
    } else {
        WARN("this file system has no leases");
    }
    ::close(leased);
    std::signal(SIGIO, handler);
}

}  // namespace weft
