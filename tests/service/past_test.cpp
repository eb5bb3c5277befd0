// The past through the real programs, and in systemd's journal.
#include <unistd.h>

#include "base/text.hpp"
#include "tests/service/host.hpp"

namespace weft {
namespace {

std::vector<std::string> lines_with(const std::string& text, const std::string& wanted) {
    std::vector<std::string> lines;
    for (const std::string_view line : split(text, "\n"))
        if (line.find(wanted) != std::string_view::npos) lines.emplace_back(line);
    return lines;
}

/// Standard output passes for the journal, and the stand-in prints each entry there.
Process& start_under_journal(Host& host, const Words& flags) {
    const char* script =
        R"sh(export JOURNAL_STREAM=$(/usr/bin/stat -Lc %d:%i /proc/$$/fd/1); LD_PRELOAD=$0 exec "$@")sh";
    host.environment.emplace_back("ASAN_OPTIONS=verify_asan_link_order=0");
    return host.start(Words{"/bin/sh", "-c", script, WEFT_STAND_IN_UMAD, WEFT_DAEMON, "-F", host.config} + flags);
}

}  // namespace

TEST_CASE_METHOD(Host, "weftctl shows and follows the events of earlier runs, in the user's time zone") {
    config = write("weft.yaml", content_of(config) + "log_flags: 1\nhistory_dir: " + path() + "\n");
    Process& first = bring_up();
    environment.emplace_back("TZ=EAST-9");
    Process& follower = start({WEFT_CTL, "--simulation", "events", "--follow", "--kind", "order_result"});
    ask({"drain", "leaf1:4"});
    REQUIRE(follower.says("ordered drain"));
    follower.signal(SIGSTOP);
    ask({"undrain", "--all"});
    first.signal(SIGTERM);
    REQUIRE(first.exit_status() == 0);
    follower.signal(SIGCONT);
    REQUIRE(eventually([&] { return follower.err().find("trying again") != std::string::npos; }));
    environment.back() = "TZ=WEST+7";
    bring_up();
    environment.back() = "TZ=EAST-9";
    ask({"sweep"});
    REQUIRE(follower.says("ordered sweep"));

    const std::string printed = ctl({"events", "--kind", "order_result"}).out();
    CHECK(follower.out() == printed);
    REQUIRE(lines_with(printed, fmt::format("(uid {}, pid ", getuid())).size() == 3);
    const std::string time = printed.substr(0, printed.find("  "));
    const Json drain = ask({"events", "--since", time, "--until", time, "--kind", "order_result"})["events"].at(0);
    CHECK(drain["fields"]["order"] == "drain");
    CHECK(drain["ports"][0] == 4);
    CHECK(lines_with(ctl({"events"}).out(), "SUBNET UP").size() >= 2);
    CHECK_THAT(ctl({"status", "--at", time}).err(), contains("As of " + time));
    check_refusal(ctl({"--simulation", "errors", "--since", "noon"}), "'noon' is not a time");
    check_refusal(ctl({"nodes", "--topology", "pair", "--at", "1h"}), "only a daemon has a history");
}

TEST_CASE_METHOD(Host, "under systemd, each event is one entry of the journal, with its fields") {
    const std::string log = GENERATE("stdout", "file");
    Process& daemon = start_under_journal(*this, {"--simulate", kFabric, "-f", log == "file" ? path() + "/log" : log});
    REQUIRE(daemon.says("SUBNET UP"));
    const Json drain = ask({"drain", "leaf1:4"});
    ctl({"drain", "x\nPRIORITY=0"});
    daemon.signal(SIGTERM);
    REQUIRE(daemon.exit_status() == 0);
    const std::string out = daemon.out();
    CHECK(lines_with(out, "journal: ").size() == lines_with(out, "").size());
    CHECK(lines_with(out, "Entering MASTER state").size() == 1);
    const std::vector<std::string> orders = lines_with(out, "|WEFT_KIND=order_result|");
    REQUIRE(orders.size() == 2);
    const std::string guid = drain["guid"];
    CHECK_THAT(orders[0], contains("|WEFT_GUID=" + guid + "|") && contains("|WEFT_RESULT=done|") &&
                              contains(fmt::format("|WEFT_PORT={}:{}|", guid, drain["port"].get<int>())));
    CHECK_THAT(orders[1], contains("|WEFT_ASKED=link=x\\x0aPRIORITY=0|") && !contains("|PRIORITY=0"));
    if (log == "file") CHECK(lines_with(content_of(path() + "/log"), " ordered drain ").size() == 2);
}

TEST_CASE_METHOD(Host, "under systemd, a change of state keeps syslog's tag and prefix") {
    Process& daemon = start_under_journal(*this, {"-f", path() + "/log", "--log_prefix", "rack7"});
    REQUIRE(daemon.says("Entering DISCOVERING state"));
    daemon.signal(SIGTERM);
    REQUIRE(daemon.exit_status() == 0);
    const std::vector<std::string> lines = lines_with(daemon.out(), "Entering DISCOVERING state");
    REQUIRE(lines.size() == 1);
    CHECK_THAT(lines[0], contains("|MESSAGE=rack7: Entering") && contains("|SYSLOG_IDENTIFIER=OpenSM|"));
}

TEST_CASE_METHOD(Host, "weftctl takes back a job's ID as it prints it, and no number that is no time") {
    bring_up();
    ask({"job", "start", "caf\u00e9\n", "--hosts", "node1"});
    CHECK_THAT(ctl({"jobs"}).out(), contains(R"(caf\xc3\xa9\x0a)"));
    CHECK(ask({"job", "end", R"(caf\xc3\xa9\x0a)"})["was_running"] == true);
    CHECK_THAT(ctl({"job", "end", "\xff"}).err(), contains("is not UTF-8"));
    CHECK_THAT(ctl({"events", "--since", "20270101"}).err(), contains("'20270101' is not a time"));
}

}  // namespace weft
