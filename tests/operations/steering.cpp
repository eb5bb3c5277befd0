#include "model/hosts.hpp"
#include "tests/lab/members.hpp"
#include "tests/operations/desk.hpp"

namespace weft {
namespace {

/// The host pairs that are lost, and those that cross the link or switch.
std::pair<unsigned, unsigned> lost_and_crossing(const Desk& desk, PortRef subject) {
    const Fabric& fabric = desk.lab.fabric();
    std::pair<unsigned, unsigned> counts;
    const std::vector<PortRef> hosts = host_ports(fabric);
    for (const PortRef from : hosts) {
        for (const PortRef to : hosts) {
            const std::vector<PortRef> exits = desk.route(from, to);
            counts.first += exits.empty();
            counts.second += from != to && std::ranges::any_of(exits, [&](PortRef exit) {
                                 return subject.number == 0 ? exit.node == subject.node
                                                            : exit == subject || fabric[exit].peer == subject;
                             });
        }
    }
    return counts;
}

TEST_CASE("a failing cable is found, drained, replaced and brought back, and no host pair is ever cut off") {
    Desk desk(kWideTree, counting_settings({GENERATE("auto", "ftree", "updn")}));
    const PortRef bad = desk.lab.port("leaf2", 5);
    const unsigned usual = lost_and_crossing(desk, bad).second;
    unsigned sets = 0;
    unsigned lost = 0;
    desk.lab.network.on_set([&](NodeId, SmpAttribute, std::uint32_t) {
        ++sets;
        lost += lost_and_crossing(desk, bad).first;
    });
    desk.lab.network.set_error_rate(bad, 5);
    desk.lab.run_for(25s);
    CHECK(desk.ask("doctor")["findings"][0]["advice"] ==
          "weftctl drain leaf2:5, reseat or replace the cable, then weftctl undrain leaf2:5");
    const Json users = desk.ask("who-uses", {{"link", "leaf2:5"}}).at("directions");
    CHECK(users[0]["pairs"].get<unsigned>() + users[1]["pairs"].get<unsigned>() == usual);

    desk.ask("drain", {{"link", "leaf2:5"}});
    CHECK(lost_and_crossing(desk, bad).second == 0);
    CHECK(desk.ask("drains")["drains"][0]["routes"] == 0);
    desk.lab.network.cut(bad);
    desk.lab.run_until_quiet();
    desk.lab.restore(bad);
    desk.lab.run_for(30s);
    CHECK(lost_and_crossing(desk, bad).second == 0);
    desk.ask("undrain", {{"link", "spine1:3"}});
    CHECK(lost_and_crossing(desk, bad).second == usual);
    CHECK(desk.ask("doctor")["findings"][0]["severity"] == "note");
    CHECK(sets > 0);
    CHECK(lost == 0);
    CHECK_THAT(desk.lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a drained switch carries nothing, also after a restart, and can be replaced") {
    Desk desk;
    const PortRef spine = desk.lab.port("spine1", 0);
    const unsigned usual = lost_and_crossing(desk, spine).second;
    CHECK(desk.ask("who-uses", {{"link", "spine1"}})["directions"][0]["pairs"] == usual);
    desk.ask("drain", {{"link", "spine1"}});
    CHECK(lost_and_crossing(desk, spine) == std::pair{0U, 0U});
    CHECK(desk.ask("drains")["drains"][0]["routes"] == 0);
    desk.sm.kill();
    const auto lft_sets = desk.lab.counters().lft_sets;
    desk.sm.start();
    desk.lab.run_until_quiet();
    CHECK(desk.lab.counters().lft_sets == lft_sets);

    desk.lab.network.power_off(spine.node);
    desk.lab.run_until_quiet();
    CHECK_THAT(desk.says("drains"), contains("which is absent"));
    desk.lab.network.power_on(spine.node);
    desk.lab.run_for(1min);
    CHECK(lost_and_crossing(desk, spine) == std::pair{0U, 0U});
    CHECK(desk.sm->status().settled);
    desk.ask("undrain", {{"link", "spine1"}});
    CHECK(lost_and_crossing(desk, spine) == std::pair{0U, usual});
    CHECK_THAT(desk.lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("what would cut hosts off is refused, unless it is forced") {
    Desk desk(kTree);
    desk.ask("drain", {{"link", "leaf2:4"}});
    CHECK_THAT(desk.says("drain", {{"link", "leaf2:5"}}), contains("3 hosts would be cut off: node6"));
    CHECK_THAT(desk.says("drain", {{"link", "spine1"}}), contains("3 hosts would be cut off"));
    CHECK_THAT(desk.says("drain", {{"link", "leaf0"}, {"force", true}}), contains("the manager is attached"));
    CHECK_THAT(desk.says("drain", {{"link", "node7"}}), contains("a host's only way"));
    CHECK_THAT(desk.says("drain", {{"link", "leaf"}}), contains("similar: leaf0"));
    CHECK_THAT(desk.says("undrain", {{"link", "leaf1:4"}}), contains("is not drained"));
    CHECK_THAT(desk.says("port", {{"action", "disable"}, {"link", "node7"}}), contains("1 host would be cut off"));
    CHECK(desk.ask("drains")["drains"].size() == 1);
    CHECK(desk.ask("drain", {{"link", "leaf3"}, {"force", true}})["hosts_cut_off"] == 3);
    CHECK(desk.route(desk.lab.end_port("node0"), desk.lab.end_port("node9")).empty());
    desk.ask("undrain", {{"all", true}});
    CHECK_THAT(desk.lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a drain gives way where the engine needs the link") {
    Desk desk("torus:size=6x5,hosts=1",
              GENERATE(lab_settings({"torus-2QoS", "no_fallback"}), lab_settings({"torus-2QoS"})));
    const auto routes = [&] {
        std::vector<bool> carry;
        const Json drains = desk.ask("drains").at("drains");
        for (const Json& drain : drains) carry.push_back(drain["routes"] != 0);
        CHECK(desk.sm->status().snapshot->tables()->engine == "torus-2QoS");
        CHECK_THAT(desk.lab.faults(), Catch::Matchers::Equals(""));
        return carry;
    };
    desk.ask("drain", {{"link", "sw-2-2:2"}});
    CHECK_THAT(desk.says("drain", {{"link", "sw-4-2:2"}}), contains("is not drained, as its routes cannot be moved"));
    CHECK(routes() == std::vector{false});
    CHECK(desk.ask("drain", {{"link", "sw-4-2:2"}, {"force", true}}).at("routes") != 0);
    CHECK(desk.ask("drain", {{"link", "sw-4-2:2"}}).at("failures").size() == 1);
    CHECK(routes() == std::vector{false, true});
    desk.lab.cut("sw-4-2", 2);
    desk.lab.run_until_quiet();
    CHECK(routes() == std::vector{true, false});
}

TEST_CASE("a port is disabled at the end that stays within reach") {
    Desk desk("fat-tree:leaves=2,spines=1,hosts=2");
    const Json done = desk.ask("port", {{"action", "disable"}, {"link", "leaf1:3"}, {"force", true}});
    desk.lab.run_for(1min);
    CHECK(desk.lab.fabric()[desk.lab.port("leaf1", 3)].state() == PortState::down);
    CHECK(done["operand"] == "spine0:2");
    CHECK_THAT(desk.says("doctor"), contains("weftctl port enable spine0:2") && contains("has gone down"));
    desk.ask("port", {{"action", "enable"}, {"link", done["operand"]}});
    CHECK_THAT(desk.lab.faults(), Catch::Matchers::Equals(""));
    CHECK(desk.ask("links")["dead"].empty());
    CHECK_THAT(desk.says("port", {{"action", "enable"}, {"link", "spine0:2"}}), contains("up already"));
    desk.sm.log.text.clear();
    desk.ask("port", {{"action", "reset"}, {"link", "node3"}, {"force", true}});
    CHECK(desk.sm.log.count("link up: leaf1 port 2") == 1);
    CHECK_THAT(desk.lab.faults(), Catch::Matchers::Equals(""));
}

bool holds_key(const Desk& desk, const char* host, std::uint16_t pkey) {
    return std::ranges::count(desk.lab.network.pkeys(desk.lab.end_port(host)), pkey) == 1;
}

TEST_CASE("field case: one member is added to a partition on a live fabric") {
    Desk desk;
    desk.ask("partition", {{"action", "add"}, {"name", "red"}, {"pkey", "0x30"}, {"members", "node[1-2]"}});
    std::set<std::pair<NodeId, unsigned>> written;
    desk.lab.network.on_set([&](NodeId node, SmpAttribute attribute, std::uint32_t modifier) {
        written.emplace(node, attribute == SmpAttribute::pkey_table ? modifier >> 16 : 1000);
    });
    desk.ask("partition", {{"action", "add"}, {"name", "red"}, {"members", "node7"}, {"limited", true}});
    CHECK(written == std::set<std::pair<NodeId, unsigned>>{{desk.lab.node("node7"), 0}, {desk.lab.node("leaf2"), 2}});
    CHECK(holds_key(desk, "node7", 0x30));
    CHECK(holds_key(desk, "node2", 0x8030));
}

TEST_CASE("an order or a reload that arrives while a sweep is looking is not lost") {
    Settings settings = lab_settings();
    settings.sweep_interval = 0;
    Desk desk(kWideTree, settings);
    desk.lab.network.raise_trap(desk.lab.port("leaf3", 0), 128);
    const auto gets = desk.lab.counters().gets;
    desk.lab.clock.run_until([&] { return desk.lab.counters().gets > gets; }, 1s);
    if (GENERATE(false, true)) {
        add_partition(desk.sm.settings, desk.lab, 0x8030, {desk.lab.end_port("node2")});
        desk.sm.reload();
        desk.lab.run_until_quiet();
    } else {
        desk.ask("partition", {{"action", "add"}, {"name", "red"}, {"pkey", "0x30"}, {"members", "node2"}});
    }
    CHECK(holds_key(desk, "node2", 0x8030));
}

TEST_CASE("partition changes outlast a reload and a restart, and a standby keeps its own for a takeover") {
    Desk desk;
    ManagerHost& standby = desk.lab.start_manager("node9");
    desk.lab.run_until_quiet();
    for (ManagerHost* manager : {&desk.sm, &standby}) {
        desk.ask(*manager, "partition",
                 {{"action", "add"}, {"name", "red"}, {"pkey", "0x30"}, {"members", "node[1-3]"}, {"ipoib", true}});
        desk.ask(*manager, "partition", {{"action", "remove"}, {"name", "0x30"}, {"members", "node3"}});
        desk.ask(*manager, "drain", {{"link", "leaf2:5"}});
    }
    const auto check = [&] {
        desk.lab.run_for(10s);
        CHECK(holds_key(desk, "node2", 0x8030));
        CHECK(!holds_key(desk, "node3", 0x8030));
        CHECK(lost_and_crossing(desk, desk.lab.port("leaf2", 5)) == std::pair{0U, 0U});
    };
    desk.sm.reload();
    check();
    desk.sm.stop();
    check();
    CHECK(standby.is_master());
    desk.sm.start();
    check();
    REQUIRE(desk.sm.is_master());
    CHECK_THAT(desk.says("groups"), contains("ff12:401b:8030::ffff:ffff"));
    CHECK(desk.ask("managers")["managers"][1]["state"] == "standby");
    CHECK_THAT(desk.says("partition", {{"action", "add"}, {"name", "rde"}, {"members", "node1"}}),
               contains("there are: red (0x0030)"));
    CHECK_THAT(desk.says("partition", {{"action", "add"}, {"name", "blue"}, {"pkey", "0x8030"}}),
               contains("has the P_Key 0x0030 already"));
    CHECK_THAT(desk.says("partition", {{"action", "remove"}, {"name", "0x7fff"}}), contains("cannot be removed"));
    desk.ask("partition", {{"action", "remove"}, {"name", "RED"}});
    CHECK(!holds_key(desk, "node2", 0x8030));
}

TEST_CASE("multicast keeps off a drained link or switch, and reaches every member") {
    Desk desk;
    Members members(desk.lab);
    for (const PortRef host : host_ports(desk.lab.fabric())) members.join(host, Gid::broadcast(kDefaultPKey));
    desk.lab.run_for(1s);
    for (const char* spine : {"spine0", "spine1"}) {
        desk.ask("drain", {{"link", spine}});
        // Whatever still crossed it would now be lost, until the manager hears of it.
        desk.lab.network.power_off(desk.lab.node(spine));
        CHECK_THAT(members.faults(), Catch::Matchers::Equals(""));
        desk.lab.run_until_quiet();
    }
}

}  // namespace
}  // namespace weft
