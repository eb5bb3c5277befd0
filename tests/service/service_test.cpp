// weftd and weftctl as an operator and systemd meet them.
#include <sys/stat.h>

#include "tests/service/host.hpp"

namespace weft {
namespace {

TEST_CASE_METHOD(Host, "--version and --help") {
    Process& version = start({WEFT_DAEMON, "--version"});
    CHECK(version.exit_status() == 0);
    CHECK_THAT(version.out(), contains("Weft "));
    CHECK(start({WEFT_DAEMON, "--help"}).says("-R, --routing_engine LIST"));
    CHECK_THAT(ctl({"--help"}).out(), contains("path FROM TO"));
}

TEST_CASE_METHOD(Host, "--once exits with the result of the sweep") {
    Process& good = simulate({"-o", "-D", "0", "-f", path() + "/log"});
    CHECK(good.exit_status() == 0);
    CHECK_THAT(good.out(), contains("SUBNET UP"));
    CHECK_THAT(content_of(path() + "/log"),
               contains("auto tables configured on all switches") && contains("SUBNET UP") && !contains("0x02 ->"));
    CHECK(fs::exists(cache + "/simulation/guid2lid"));
    CHECK_FALSE(fs::exists(cache + "/guid2lid"));
    CHECK(simulate({"-o", "-R", WEFT_STAND_IN_ENGINE ",no_fallback"}).exit_status() == 1);
}

TEST_CASE_METHOD(Host, "--once waits for the virtual ports") {
    config = write("opensm.conf", "virtual_ports TRUE\npartition_config_file (null)\n");
    const Words flags{"-o", "--simulate", "fat-tree:leaves=2,spines=1,hosts=2,vports=2"};
    CHECK(simulate(flags).exit_status() == 0);
    // Three switches, four hosts and eight virtual ports, each with a blank line.
    CHECK(std::ranges::count(content_of(cache + "/simulation/guid2lid"), '\n') == 2 * 15);
}

TEST_CASE_METHOD(Host, "bad input gives one message and no sweep") {
    check_refusal(simulate({"--no-such-flag"}), "unknown flag '--no-such-flag'");
    check_refusal(simulate({"-p", "16"}), "from 0 to 15");
    check_refusal(simulate({"-F", write("opensm.conf", "\nlmc nine\n")}), "opensm.conf:2: lmc");
    check_refusal(simulate({"-f", path() + "/absent/log"}), "cannot open the log");
    check_refusal(simulate({"-g", "0xdead"}), "0x000000000000dead");
    check_refusal(simulate({"--simulate", write("fabric.ibnd", "no fabric\n")}), "fabric.ibnd");
    check_refusal(simulate({"-R", "ftre"}), "'ftre'");
    check_refusal(simulate({"-R", write("broken.so", "no engine")}), "broken.so");
}

TEST_CASE_METHOD(Host, "systemd hears of every stage") {
    Socket systemd = play_systemd();
    environment.emplace_back("WATCHDOG_USEC=150000");
    Process& daemon = simulate();
    for (const char* text : {"READY=1", "STATUS=master, subnet up", "WATCHDOG=1", "WATCHDOG=1"})
        CHECK_THAT(systemd.receive_through(text), contains(text));
    daemon.signal(SIGHUP);
    CHECK_THAT(systemd.receive_through("READY=1"), contains("RELOADING=1\nMONOTONIC_USEC="));
    const std::string socket = socket_path();
    daemon.signal(GENERATE(SIGTERM, SIGINT));
    CHECK_FALSE(systemd.receive_through("STOPPING=1").empty());
    CHECK(daemon.exit_status() == 0);
    CHECK_FALSE(fs::exists(socket));
}

TEST_CASE_METHOD(Host, "an engine that never returns holds up neither weftctl nor SIGTERM") {
    Process& daemon = simulate({"--plugin_directory", fs::path(WEFT_STAND_IN_ENGINE).parent_path(), "-R", "useless",
                                "--engine_options", "hang=1"});
    REQUIRE(daemon.says("engine: hanging"));
    CHECK(ask({"status"})["subnet_up"] == false);
    daemon.signal(SIGTERM);
    CHECK(daemon.exit_status() == 0);
}

TEST_CASE_METHOD(Host, "a reload takes good settings and survives bad ones") {
    Process& daemon = bring_up({"-p", "5"});
    write("weft.yaml", "routing_engine: updn\nsm_priority: 1\nlmc: 2\n");
    daemon.signal(SIGHUP);
    CHECK(daemon.says("lmc only changes at a restart"));
    CHECK(daemon.says("updn tables configured on all switches"));

    write("weft.yaml", "routing_engine: ftree\nsm_sl: 99\n");
    daemon.signal(SIGHUP);
    CHECK(daemon.says(
        "weft.yaml:2: sm_sl: expected a number from 0 to 15, not '99' in 'sm_sl: 99'; keeping the old settings"));
    write("weft.yaml", "routing_engine: absent\n");
    daemon.signal(SIGHUP);
    CHECK(daemon.says("unknown routing engine 'absent'"));
    const Json status = ask({"status"});
    CHECK(status["routing"]["engine"] == "updn");
    CHECK(status["priority"] == 5);
}

TEST_CASE_METHOD(Host, "a reload that hangs on its file holds up neither orders, the next reload nor SIGTERM") {
    Process& daemon = bring_up();
    fs::remove(config);
    REQUIRE(mkfifo(config.c_str(), 0600) == 0);
    daemon.signal(SIGHUP);
    CHECK(ask({"partition", "add", "A", "--pkey", "1", "node1"})["in_force"] == true);
    CHECK(eventually(
        [&] { return ask({"status"})["problems"].dump().find("a reload has waited") != std::string::npos; }));
    fs::remove(config);
    write("weft.yaml", "sm_priority: 9\npartition_config_file: ~\n");
    daemon.signal(SIGHUP);
    CHECK(eventually([&] { return ask({"status"})["priority"] == 9; }));
    daemon.signal(SIGTERM);
    CHECK(daemon.exit_status() == 0);
}

TEST_CASE_METHOD(Host, "a reload refuses a file that has become empty or has gone") {
    config = write(GENERATE("weft.yaml", "opensm.conf"), "");
    const std::string name = fs::path(config).filename();
    Process& daemon = bring_up({"-P", path() + "/none"});
    const auto reload = [&](const std::string& outcome) {
        const std::size_t seen = daemon.out().size();
        daemon.signal(SIGHUP);
        CHECK(eventually([&] { return daemon.out().find(outcome, seen) != std::string::npos; }));
        return ask({"status"})["priority"];
    };
    CHECK(reload("configuration read from") == 0);
    write(name, name == "weft.yaml" ? "sm_priority: 9\n" : "sm_priority 9\n");
    CHECK(reload("configuration read from") == 9);
    for (const char* nothing : {"", " \t\r\n\n", "\xef\xbb\xbf\r\n"}) {
        write(name, nothing);
        CHECK(reload(name + " has become empty") == 9);
    }
    fs::remove(config);
    CHECK(reload("keeping the old settings") == 9);
    write(name, "# The defaults will do.\n");
    CHECK(reload("configuration read from") == 0);
}

TEST_CASE_METHOD(Host, "SIGUSR1 reopens the log") {
    const std::string log = path() + "/log";
    Process& daemon = bring_up({"-f", log});
    fs::rename(log, log + ".1");
    daemon.signal(SIGUSR1);
    CHECK(eventually([&] { return !content_of(log).empty(); }));
    daemon.signal(SIGTERM);
    CHECK(daemon.exit_status() == 0);
    CHECK_THAT(content_of(log), contains("Exiting SM"));
    CHECK_THAT(content_of(log + ".1"), contains("SUBNET UP") && !contains("Exiting SM"));
}

TEST_CASE_METHOD(Host, "the socket and the lock") {
    Process& first = bring_up();
    const std::string socket = socket_path();
    CHECK(fs::status(socket).permissions() == fs::perms(0660));
    check_refusal(simulate(), "another weftd is running");
    CHECK(ask({"status", "--socket", socket})["state"] == "master");
    first.signal(SIGKILL);
    first.exit_status();
    REQUIRE(fs::is_socket(socket));
    check_refusal(ctl({"status"}), "no weftd is listening");

    SECTION("a stale socket is replaced") {
        bring_up();
        CHECK(ask({"status"})["subnet_up"] == true);
    }
    SECTION("one that cannot be bound is only a warning") {
        fs::remove(socket);
        fs::create_directory(socket);
        CHECK(bring_up().says("warning: cannot listen on " + socket));
    }
}

TEST_CASE_METHOD(Host, "the cache directory may have a long path") {
    cache += "/" + std::string(200, 'x');
    bring_up();
    CHECK(ask({"status"})["subnet_up"] == true);
}

TEST_CASE_METHOD(Host, "without OSM_CACHE_DIR a simulation has a private directory") {
    cache.clear();
    const std::string directory = path() + "/weft-simulation-" + std::to_string(geteuid());
    bring_up();
    CHECK(fs::status(directory).permissions() == fs::perms::owner_all);
    CHECK(ask({"status", "--simulation"})["subnet_up"] == true);
    fs::permissions(directory, fs::perms::all);
    check_refusal(simulate(), "yours alone");
    check_refusal(ctl({"status", "--simulation"}), "yours alone");
}

TEST_CASE_METHOD(Host, "weftctl shows the subnet") {
    bring_up({"-l", "1"});
    const Json status = ask({"status"});
    CHECK(status["fabric"] == Json{{"switches", 6}, {"adapters", 8}, {"routers", 0}, {"links", 16}});
    CHECK(ask({"nodes"})["nodes"].size() == 14);
    const Json route = ask({"path", "node0", "node7"});
    REQUIRE(route["hops"].size() == 3);
    CHECK(route["hops"][0]["name"] == "leaf0");
    CHECK(route["hops"][2]["name"] == "leaf3");
    CHECK(route["sl"] == 0);
    CHECK(route["mtu"] == 4096);
    const int second_lid = route["destination"]["lid"].get<int>() + 1;
    CHECK(ask({"path", route["source"]["guid"], std::to_string(second_lid)})["destination"]["lid"] == second_lid);

    const Process& text = ctl({"status"});
    CHECK_THAT(text.out(), contains("6 switches, 8 adapters"));
    CHECK_THAT(text.err(), contains("this is the simulation"));
    CHECK(ctl({"--simulation", "status"}).err().empty());
    CHECK_THAT(ctl({"nodes"}).out(), contains("leaf3 port"));
    CHECK_THAT(ctl({"path", "node0", "spine1"}).out(), contains("2 switches, SL 0"));
    check_refusal(ctl({"path", "node0", "nobody", "--simulation"}), "'nobody'");
    check_refusal(ctl({"path", "node0"}), "usage: weftctl path FROM TO");
    check_refusal(ctl({"stats"}), "unknown command");
}

TEST_CASE_METHOD(Host, "weftctl has the master sweep and reroute") {
    bring_up();
    const std::string order = GENERATE("sweep", "reroute");
    // Bringing the subnet up is one sweep, and confirming its links another.
    const auto reaches_sweep = [&](int count) {
        for (int tries = 0; tries < 500; ++tries)
            if (ask({"status"})["sweeps"] == count) return true;
        return false;
    };
    REQUIRE(reaches_sweep(2));
    CHECK(ask({order})["started"] == true);
    CHECK(reaches_sweep(3));
    CHECK(ask({"status"})["routing"]["proof"]["credit_loop"].is_null());
}

TEST_CASE_METHOD(Host, "weftctl tells daemons apart by GUID") {
    bring_up();
    const std::string other = ask({"path", "node0", "node7"})["destination"]["guid"];
    bring_up({"-g", other});
    check_refusal(ctl({"status"}), "several daemons");
    CHECK(ask({"-g", other, "status"})["port"]["guid"] == other);
}

TEST_CASE_METHOD(Host, "bad and stuck clients harm nobody") {
    Process& daemon = bring_up();
    const auto answer_to = [&](const std::string& request) {
        Socket client = Socket::connected_to(socket_path());
        client.send(request + "\n");
        return Json::parse(client.receive_through("\n")).value("error", "");
    };
    CHECK_THAT(answer_to("status"), contains("JSON object"));
    CHECK_THAT(answer_to(R"({"command":"dance"})"), contains("unknown command"));
    CHECK_THAT(answer_to(R"({"command":"path","from":1})"), contains("\"from\""));
    CHECK_THAT(answer_to(std::string(70000, ' ')), contains("65536 bytes"));
    std::list<Socket> silent;
    for (int i = 0; i < 300; ++i) silent.push_back(Socket::connected_to(socket_path()));
    CHECK(ask({"status"})["subnet_up"] == true);
    daemon.signal(SIGTERM);
    CHECK(daemon.exit_status() == 0);
}

TEST_CASE_METHOD(Host, "the first RDMA device is Ethernet or has no QP0: the next port is bound") {
    Socket systemd = play_systemd();
    Process& daemon = start_on_stand_in_device(GENERATE(Words{}, Words{"UMAD_VIRTUAL_FUNCTION=1"}));
    REQUIRE_FALSE(systemd.receive_through("READY=1").empty());
    CHECK_THAT(daemon.out(), contains("umad: opened mlx5_1 port 1") && !contains("mlx5_0"));
    CHECK(ask({"status"})["port"]["device"] == "mlx5_1");
    daemon.signal(SIGTERM);
    CHECK(daemon.exit_status() == 0);
}

TEST_CASE_METHOD(Host, "a port with IsSMdisabled is refused when it is named") {
    write("weft.yaml", "guid: 0xf1\n");
    check_refusal(start_on_stand_in_device({"UMAD_VIRTUAL_FUNCTION=1"}), "IsSMdisabled");
}

TEST_CASE_METHOD(Host, "registering the SMP class is refused: one message with device, port and errno") {
    Process& daemon = start_on_stand_in_device({"UMAD_REFUSAL=" + std::to_string(EINVAL)});
    check_refusal(daemon, "mlx5_1 port 1: cannot register for SMPs: Invalid argument (errno 22)");
}

}  // namespace
}  // namespace weft
