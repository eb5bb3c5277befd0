// weftctl's command line, and how it waits for a daemon.
#include <thread>

#include "tests/service/host.hpp"

namespace weft {

TEST_CASE_METHOD(Host, "weftctl help COMMAND shows help, and only the first operand is a command") {
    bring_up();
    for (const Words& words :
         {Words{"help", "drain"}, Words{"--json", "help", "drain"}, Words{"drain", "node0", "-h"}}) {
        Process& help = ctl(words);
        CHECK(help.exit_status() == 0);
        CHECK_THAT(help.out(), contains("Usage: weftctl drain") && contains("--force") && contains("-g, --guid GUID"));
    }
    CHECK_THAT(ctl({"help"}).out(), contains("Usage: weftctl COMMAND"));
    check_refusal(ctl({"leaf0", "drain"}), "unknown command 'leaf0'");
    check_refusal(ctl({"--simulation", "drain", "help"}), "'help'");
    CHECK(ask({"drains"})["drains"].empty());
}

TEST_CASE_METHOD(Host, "weftctl takes flags anywhere, and leaves operands and weftd's flags as they are") {
    CHECK(ask({"--topology", "pair", "nodes"}) == ask({"nodes", "--topology=ring:size=9", "--topology", "pair"}));
    CHECK_THAT(ctl({"links", "--topology", kFabric, "[1-4]"}).err(), contains("'[1-4]'"));
    CHECK_THAT(ctl({"links", "--topology", kFabric, "--", "--json"}).err(), contains("'--json'"));
    const Json checked = ask({"check-config", "-F", config, "-p7", "--topology", kFabric, "-R", "updn", "--lmc=1"});
    CHECK_THAT(checked["effects"][0].get<std::string>(), contains("priority 7, with 2 LIDs"));
    CHECK(checked["routing"]["engine"] == "updn");
}

TEST_CASE_METHOD(Host, "with --json an error of weftctl is JSON, with the same exit status") {
    const auto check = [&](const Words& words, int status, const std::string& cause) {
        Process& plain = ctl(words);
        CHECK(plain.exit_status() == status);
        CHECK(plain.out().empty());
        Process& json = ctl(Words{"--json"} + words);
        CHECK(json.exit_status() == status);
        CHECK_THAT(Json::parse(json.out()).at("error").get<std::string>(), contains(cause));
    };
    check({}, 2, "give a command");
    check({"stats\xff"}, 2, "unknown command");
    check({"status", "--force"}, 2, "unknown flag '--force'");
    check({"status", "--socket"}, 2, "--socket");
    check({"undrain"}, 2, "usage: weftctl undrain");
    check({"check-config", "--no-such-flag"}, 2, "unknown flag");
    check({"status", "--socket", path() + "/absent"}, 1, "cannot talk to weftd");
    bring_up();
    check({"--simulation", "drain", "nobody"}, 1, "'nobody'");
}

TEST_CASE_METHOD(Host, "an order waits for its turn and its answer after a question has given up") {
    const std::string full = path() + "/full";
    const std::string slow = path() + "/slow";
    const Socket full_listener = Socket::listening_at(full);
    const Socket slow_listener = Socket::listening_at(slow);
    const Socket in_backlog = Socket::connected_to(full);
    Process& queued = start({WEFT_CTL, "--socket", full, "drain", "leaf0"});
    std::vector<Process*> orders{&queued};
    std::list<Socket> accepted;
    for (const Words& order : {Words{"drain", "leaf0"}, Words{"undrain", "--all"}, Words{"port", "reset", "leaf0:1"},
                               Words{"partition", "remove", "blue"}}) {
        orders.push_back(&start(Words{WEFT_CTL, "--socket", slow} + order));
        accepted.push_back(slow_listener.accept());
    }
    Process& question = start({WEFT_CTL, "--socket", slow, "status"});
    const Socket unanswered = slow_listener.accept();
    std::this_thread::sleep_for(std::chrono::seconds(30));
    check_refusal(question, "did not answer within 30 seconds");

    full_listener.accept();
    accepted.push_back(full_listener.accept());
    for (Socket& client : accepted) {
        REQUIRE_FALSE(client.receive_through("\n").empty());
        client.send("{\"error\":\"late answer\"}\n");
    }
    for (Process* order : orders) check_refusal(*order, "late answer");
}

}  // namespace weft
