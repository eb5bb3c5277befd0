// From a cold fabric to Active.
#include "tests/lab/sa_client.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"
#include "topology/builder.hpp"

namespace weft {
namespace {

/// node0 - sw0 - sw1 - ... - node1, with a rate for each cable between switches.
FabricBuilder chain(const std::vector<std::string>& rates, const std::string& host_rate = "4xHDR") {
    FabricBuilder builder(rate_named(host_rate));
    NodeId last = builder.add_switch("sw0", 8);
    builder.connect(builder.add_host("node0"), last);
    for (const std::string& rate : rates) {
        const NodeId next = builder.add_switch("sw" + std::to_string(builder.cabling().nodes.size() - 1), 8);
        builder.connect(last, next, rate_named(rate));
        last = next;
    }
    builder.connect(builder.add_host("node1"), last);
    return builder;
}

TEST_CASE("every kind of fabric comes up without a failed or rejected SMP") {
    const std::string topology =
        GENERATE("pair", "fat-tree:leaves=1,spines=0,hosts=5", "fat-tree:leaves=6,spines=4,trunk=2",
                 "fat-tree3:radix=6", "torus:size=4x3x3", "mesh:size=4x4", "random:switches=20,degree=4");
    INFO(topology);
    Lab lab(topology);
    const ManagerHost& sm = lab.bring_up();
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(sm.log.count("SUBNET UP") == 1);
    CHECK(sm.log.count("tables configured on all switches") == 1);
    CHECK(lab.counters().rejections == 0);
    CHECK(sm->status().smps.timeouts == 0);
}

TEST_CASE("what an earlier manager left behind is overwritten") {
    Lab lab(kTree, GENERATE(1, 2, 3));
    lab.network.scramble();
    lab.bring_up();
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    for (const PortRef port : lab.fabric().end_ports())
        CHECK(
            std::ranges::any_of(lab.network.pkeys(port), [](auto key) { return (key | kFullMember) == kDefaultPKey; }));
}

TEST_CASE("a lossy, busy fabric comes up") {
    Lab lab(kTree, GENERATE(1, 2, 3));
    lab.network.conditions() = {.loss = 0.03, .repeat = 0.03, .reorder = 0.1, .missing_timeout_notice = 0.5};
    lab.behaviour("spine0").busy_replies = 5;
    lab.bring_up();
    lab.run_for(15s);
    lab.run_until_quiet();
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("the manager may run on a switch") {
    Lab lab(kTree);
    lab.start_manager("spine1");
    lab.run_until_quiet();
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(ask_sa(lab, "node4", path_between(lab, "node4", "node9")).records.size() == 1);
}

TEST_CASE("routers, dual-port adapters, aggregation nodes and base ports 0 get LIDs and routes") {
    FabricBuilder builder;
    const NodeId a =
        builder.add({.type = NodeType::switch_node, .description = "a", .ports = 9, .enhanced_port0 = false});
    const NodeId b = builder.add_switch("b", 9);
    const NodeId dual = builder.add_host("dual", 2);
    builder.connect(dual, a);
    builder.connect(dual, b);
    builder.connect(a, b);
    builder.connect(builder.add({.type = NodeType::router, .description = "router"}), b);
    builder.connect({builder.add_host("Mellanox Technologies Aggregation Node"), 1}, {b, 9});
    builder.set_local({dual, 2});
    Lab lab(builder.finish());
    const ManagerHost& sm = lab.bring_up();
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(sm->status().snapshot->end_ports().size() == 6);
    CHECK_THAT(sm->status().summary, contains("2 switches, 3 hosts"));
}

TEST_CASE("field case: the daemon starts before its port has a link") {
    Lab lab(kTree);
    lab.cut("node0", 1);
    Settings settings = lab_settings();
    settings.sweep_interval = 0;
    const ManagerHost& sm = lab.start_manager("node0", settings);
    lab.run_for(30s);
    CHECK(sm.log.count("waiting for a link") == 1);
    CHECK_THAT(sm->status().summary, contains("waiting for a link"));
    lab.restore("node0", 1);
    lab.run_for(5s);
    CHECK(sm.log.count("SUBNET UP") == 1);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("field case: registering for SMPs is refused") {
    Lab lab(kTree);
    lab.start_manager("node0");
    CHECK_THROWS_WITH(lab.start_manager("node0"), contains("port 1") && contains("errno"));
    CHECK(lab.counters().gets == 0);
}

TEST_CASE("field case: NDR links whose speed shows only with modifier bit 31") {
    Lab lab(chain({"4xNDR"}, "4xNDR").finish());
    for (const auto* name : {"sw0", "sw1", "node0", "node1"}) lab.behaviour(name).hides_extended_speed = true;
    lab.bring_up();
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    const SaResponse path = ask_sa(lab, "node0", path_between(lab, "node0", "node1"));
    CHECK(mtu_bytes(path[path_record::kMtu]) == 4096);
    CHECK(path[path_record::kRate] == 21);
}

TEST_CASE("field case: links of 5, 10 and 30 Gb/s on one path") {
    Lab lab(chain({"4xSDR", "1xDDR", "12xSDR"}).finish());
    lab.bring_up();
    const SaResponse path = ask_sa(lab, "node0", path_between(lab, "node0", "node1"));
    CHECK(path[path_record::kRate] == 5);
    CHECK(mtu_bytes(path[path_record::kMtu]) == 2048);
}

TEST_CASE("FDR10 is read from the vendor attribute, unless that is forbidden") {
    Lab lab(chain({"4xFDR10"}).finish());
    Settings settings = lab_settings();
    settings.fdr10 = GENERATE(0, 1);
    const auto snapshot = lab.bring_up(settings)->status().snapshot;
    const NodeId sw0 = snapshot->fabric().find(lab.fabric()[lab.node("sw0")].guid);
    CHECK(snapshot->fabric().rate({sw0, 2}).text() == (settings.fdr10 ? "4xFDR10" : "4xQDR"));
}

TEST_CASE("field case: cables from a switch to itself, and ports with LID 0 or 65535") {
    FabricBuilder builder = chain({"4xHDR"});
    builder.connect({0, 5}, {0, 6});
    builder.set_lid({1, 1}, 65535);
    builder.set_lid({0, 0}, 65535);
    Lab lab(builder.finish());
    lab.bring_up();
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("valid LIDs are kept, a clash is resolved, and both are remembered") {
    FabricBuilder builder = chain({"4xHDR"});
    builder.set_lid({0, 0}, 700);
    builder.set_lid({1, 1}, 40);
    builder.set_lid({3, 1}, 40);
    Lab lab(builder.finish());
    ManagerHost& sm = lab.bring_up();
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(lab.lid("sw0") == 700);
    CHECK(lab.lid("node0") == 40);
    CHECK_THAT(sm.store.files["guid2lid"],
               contains(fmt::format("{:#018x} 0x02bc 0x02bc\n\n", lab.fabric()[lab.end_port("sw0")].guid)));

    const Lid moved = lab.lid("node1");
    sm.kill();
    for (const auto* name : {"sw0", "sw1", "node0", "node1"}) lab.network.reboot(lab.node(name));
    lab.run_until_quiet();
    sm.start();
    lab.run_until_quiet();
    CHECK(std::array{lab.lid("sw0"), lab.lid("node0"), lab.lid("node1")} == std::array<Lid, 3>{700, 40, moved});
}

TEST_CASE("guid2lid is read as people save it, and a damaged line is named") {
    Lab lab(kTree);
    ManagerHost& sm = lab.add_manager();
    sm.store.files["guid2lid"] = fmt::format("\xef\xbb\xbf{:#X}\t0x0123 0x0123\r\n\r\n0x12 0x5\r\n0x77 0x0001 0x0001",
                                             lab.fabric()[lab.end_port("node5")].guid);
    sm.start();
    lab.run_until_quiet();
    CHECK(lab.lid("node5") == 0x123);
    CHECK_THAT(sm.log.text, contains("guid2lid:3:"));
    CHECK(!sm->status().snapshot->by_lid(1));
    CHECK_THAT(sm.store.files["guid2lid"], contains("0x0000000000000077 0x0001 0x0001"));
}

TEST_CASE("a silent device is named, the rest comes up, and it joins once it answers") {
    const std::string name = GENERATE("node7", "spine1");
    Lab lab(kTree);
    lab.behaviour(name).silent = true;
    const ManagerHost& sm = lab.bring_up();
    CHECK_THAT(lab.faults({name}), Catch::Matchers::Equals(""));
    CHECK(sm.log.count("SUBNET UP") >= 1);
    CHECK_THAT(sm.log.text, contains(name == "node7" ? "behind leaf2 port 2" : "behind leaf0 port 5"));
    lab.behaviour(name).silent = false;
    lab.run_for(10s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(sm->status().problems.empty());
}

TEST_CASE("devices beyond 63 hops are named, and the rest comes up") {
    Lab lab(chain(std::vector<std::string>(63, "4xHDR")).finish());
    const ManagerHost& sm = lab.bring_up();
    CHECK_THAT(sm.log.text, contains("more than 63 hops"));
    CHECK_THAT(sm->status().summary, contains("subnet up: 63 switches"));
}

TEST_CASE("a hostile description stays one line of text") {
    FabricBuilder builder = chain({});
    builder.connect(builder.add_host("evil\nSUBNET\x1b[2J"), 0);
    Lab lab(builder.finish());
    const ManagerHost& sm = lab.bring_up();
    lab.cut("sw0", 3);
    lab.run_until_quiet();
    CHECK_THAT(sm.log.text, contains("evil\\x0aSUBNET\\x1b[2J port 1"));
}

TEST_CASE("a fabric that needs more LIDs than a subnet has says so, and the part that fits runs") {
    Lab lab("fat-tree:leaves=13,spines=1,hosts=30");
    Settings settings = lab_settings();
    settings.lmc = 7;
    const ManagerHost& sm = lab.bring_up(settings);
    std::vector<PortRef> running = lab.fabric().end_ports();
    std::erase_if(running, [&](PortRef port) { return port.number == 0 || !lab.fabric().is_running(port); });
    // The first 128 LIDs hold LID 0 and the switches.
    CHECK(running.size() == 383);
    CHECK(sm->status().subnet_up);
    CHECK(sm.log.count("the subnet is out of LIDs, so 7 ports are left out") == 1);
    const auto snapshot = sm->status().snapshot;
    for (const PortRef port : running) CHECK(snapshot->path(snapshot->fabric().local, lab.fabric()[port].lid() + 127));
}

}  // namespace
}  // namespace weft
