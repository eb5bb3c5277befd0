// What init scripts and operators rely on from OpenSM.
#include <regex>

#include "tests/service/host.hpp"

namespace weft {
namespace {

TEST_CASE_METHOD(Host, "-B returns once the daemon runs, or with its failure") {
    const std::string pidfile = path() + "/weftd.pid";
    const Words flags{"-B", "--pidfile", pidfile, "-f", path() + "/log"};
    REQUIRE(simulate(flags).exit_status() == 0);
    const pid_t daemon = std::stoi(content_of(pidfile));
    CHECK(eventually([&] { return ask({"status"})["subnet_up"] == true; }));
    Process& second = simulate(flags);
    CHECK(second.exit_status() == 1);
    CHECK_FALSE(second.err().empty());
    CHECK(std::stoi(content_of(pidfile)) == daemon);
    kill(daemon, SIGTERM);
    CHECK(eventually([&] { return !fs::exists(pidfile); }));
}

TEST_CASE_METHOD(Host, "under systemd, daemon TRUE is ignored, and changes of state go to syslog") {
    config = write("opensm.conf", "daemon TRUE\nlog_prefix rack7\npartition_config_file (null)\n");
    Socket systemd = play_systemd();
    Process& daemon = start_on_stand_in_device();
    CHECK_FALSE(systemd.receive_through("READY=1").empty());
    CHECK(daemon.says("syslog: rack7: Entering DISCOVERING state"));
    daemon.signal(SIGTERM);
    CHECK(daemon.exit_status() == 0);
    CHECK_THAT(daemon.out(), contains("Exiting SM"));
}

TEST_CASE_METHOD(Host, "the log is emptied by -e, and at log_max_size") {
    const std::string old_lines(1U << 20, '\n');
    for (const auto& [flags, keeps] : {std::pair{Words{}, true}, {Words{"-e"}, false}, {Words{"-L", "1"}, false}}) {
        const std::string log = write("log", old_lines);
        CHECK(simulate(Words{"-o", "-f", log} + flags).exit_status() == 0);
        CHECK((fs::file_size(log) > old_lines.size()) == keeps);
        CHECK(content_of(log).find("SUBNET UP") != std::string::npos);
    }
}

TEST_CASE_METHOD(Host, "the loopback console shows and steers") {
    const Process& daemon = bring_up({"-q", "loopback", "-C", "0"});
    const std::string log = daemon.out();
    std::smatch port;
    REQUIRE(std::regex_search(log, port, std::regex("console on loopback port ([0-9]+)")));
    // With console_port 0 the kernel chooses, in place of the default.
    CHECK(port[1].str() != "10000");
    Socket console = Socket::connected_to_loopback(std::stoi(port[1]));
    const auto type = [&](const std::string& line) {
        console.send(line + "\r\n");
        return console.receive_through("$ ");
    };
    console.receive_through("$ ");
    CHECK_THAT(type("status"), contains("SM State             : Master"));
    CHECK_THAT(type("querylid 1"), contains("node0"));
    CHECK_THAT(type("portstatus ca"), contains("8 active"));
    CHECK_THAT(type("lidbalance leaf1"), contains("Port 3: 3\nPort 4: 3\n"));
    CHECK_THAT(type("priority 99"), contains("from 0 to 15"));
    CHECK_THAT(type("frobnicate"), contains("not found"));
    type("priority 7");
    daemon.signal(SIGHUP);
    CHECK(ask({"status"})["priority"] == 7);
    type("sweep off");
    CHECK_THAT(type("dump_conf"), contains("sweep_interval 0") && !contains("sm_key"));
    CHECK_THAT(ask({"status"})["problems"].dump(), contains("sweeping off"));
    CHECK_THAT(ctl({"doctor"}).out(), contains("sweeping off"));
    type("sweep on");
    CHECK(ask({"status"})["problems"].empty());
    CHECK_THAT(type("dump_conf"), contains("sweep_interval 10"));
    CHECK_THAT(type("POST / HTTP/1.1\r\n\r\npriority 1"), Catch::Matchers::Equals(""));
    CHECK(ask({"status"})["priority"] == 7);
}

TEST_CASE_METHOD(Host, "the local console reads standard input") {
    Process& daemon = start({"/bin/sh", "-c", "exec \"$@\" <" + write("input", "version\n"), "sh", WEFT_DAEMON, "-F",
                             config, "--simulate", kFabric, "-q", "local", "-f", path() + "/log"});
    CHECK(daemon.says("\nOpenSM $ "));
    CHECK(daemon.says("SUBNET UP"));
}

TEST_CASE_METHOD(Host, "mapped names are shown, and both names are understood") {
    const std::string guid = (bring_up(), ask({"path", "node1", "node0"})["hops"][0]["guid"]);
    cache += "2";
    config = write("opensm.conf", "node_name_map_name " + write("map", guid + " \"rack 7 top\"\n"));
    bring_up();
    CHECK(ask({"path", "node1", "leaf0"})["destination"]["name"] == "rack 7 top");
}

TEST_CASE_METHOD(Host, "check-config says what will happen, and what does not fit") {
    const std::string partitions = write("partitions.conf", "Default=0x7fff,ipoib,rate=17:ALL=full;\nblue=1:0x99;\n");
    const Words check{"check-config", "-F", config, "-P", partitions, "-R", "ftree"};
    CHECK(ask(check)["warnings"].empty());
    const Json report = ask(check + Words{"--topology", "fat-tree:leaves=4,spines=2,rate=4xEDR"});
    CHECK(report["routing"]["engine"] == "ftree");
    CHECK_THAT(report["effects"].dump(), contains("partition 'blue'") && contains("200 Gb/s"));
    CHECK_THAT(report["warnings"].dump(), contains("1 of 1 GUIDs") && contains("8 ports, such as node0"));
    CHECK(ctl(check + Words{"-R", "ftree,no_fallback", "--topology", "torus:size=5x5"}).exit_status() == 1);
    write("partitions.conf", "\nblue=1 ALL;\n");
    check_refusal(ctl(check), "partitions.conf:2");
}

TEST_CASE_METHOD(Host, "field case: two instances on two ports share one cache directory") {
    Process& first = bring_up({"--dump_files_dir", path()});
    Process& second = start({WEFT_DAEMON, "-F", config, "--dump_files_dir", path(), "--simulate",
                             write("other.ibnd",
                                   "Switch 2 \"S-0000000000000100\" # \"other\"\n[1] \"H-0000000000000200\"[1](201)\n\n"
                                   "Ca 1 \"H-0000000000000200\" # \"guest\"\n[1](201) \"S-0000000000000100\"[1]\n")});
    REQUIRE(second.says("SUBNET UP"));
    for (Process* daemon : {&first, &second}) {
        daemon->signal(SIGTERM);
        CHECK(daemon->exit_status() == 0);
    }
    CHECK_THAT(content_of(cache + "/simulation/guid2lid"), contains("0x0000000000000201 ") && contains("0x0002c911"));
    CHECK_THAT(first.out() + second.out(), !contains("warning"));
}

TEST_CASE_METHOD(Host, "field case: a vendor's file starts, and says what will not be done") {
    config =
        write("opensm.conf",
              "virt_enabled 2\nsharp_enabled 2\nrouting_engine ar_updn\nhbf_seed 0x1\npartition_config_file (null)\n");
    const std::string log = bring_up().out();
    for (const char* said : {"virtual ports are not set up", "SHARP is not switched on", "using updn for ar_updn",
                             "'hbf_seed'", "updn tables configured"})
        CHECK_THAT(log, contains(said));
}

TEST_CASE_METHOD(Host, "-c needs no device, and --dry-run leaves no file") {
    CHECK(start({WEFT_DAEMON, "-F", config, "-p", "3", "-c", path() + "/out.conf"}).exit_status() == 0);
    CHECK_THAT(content_of(path() + "/out.conf"), contains("\nsm_priority 3\n"));
    Process& trial = simulate({"--dry-run"});
    CHECK(trial.exit_status() == 0);
    CHECK_THAT(trial.out(), contains("LIDs: 0 change, 14 are new") && !contains("SUBNET UP"));
    CHECK(!fs::exists(cache));
}

}  // namespace
}  // namespace weft
