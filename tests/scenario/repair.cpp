// Faults on a running fabric, and devices that are sick.
#include "tests/lab/inspection.hpp"
#include "tests/lab/sa_client.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"
#include "topology/builder.hpp"

namespace weft {
namespace {

using Entries = std::map<std::pair<NodeId, Lid>, std::uint8_t>;

Entries entries_of(const Lab& lab) {
    Entries entries;
    for (const PortRef from : lab.fabric().end_ports())
        for (const PortRef to : lab.fabric().end_ports())
            if (const Lid lid = lab.fabric()[to].lid(); from.number == 0)
                entries[{from.node, lid}] = lab.network.forward(from.node, lid);
    return entries;
}

/// Whether, with these entries, a packet would use the cable at `port`.
bool crosses(const Lab& lab, const Entries& entries, NodeId from, Lid lid, PortRef port) {
    for (PortRef at{from, 0}; at && lab.as_built[at.node].is_switch(); at = lab.as_built[at].peer) {
        at.number = entries.at({at.node, lid});
        if (at == port || lab.as_built[at].peer == port) return true;
    }
    return false;
}

/// Checks the promises of the safe order after every Set.
void watch(Lab& lab, std::string& violations) {
    lab.network.on_set([&](NodeId, SmpAttribute, std::uint32_t) {
        const Inspection inspection(lab.network, lab.managers.front().port);
        if (violations.empty())
            violations = inspection.forwarding_loop() + inspection.credit_loop(sls_of(lab.network, nullptr));
    });
}

TEST_CASE("only the routes that broke move, and the first tables come back with the link") {
    Lab lab("fat-tree3:radix=4");
    lab.bring_up();
    const Entries before = entries_of(lab);
    std::vector<PortRef> trunks;
    for (NodeId node = 0; node < lab.fabric().nodes.size(); ++node)
        for (const PortRef port : lab.fabric().linked_ports(node))
            if (lab.fabric().is_trunk(port)) trunks.push_back(port);
    const PortRef cut = trunks.at(GENERATE(0, 21, 63));
    std::string violations;
    watch(lab, violations);

    lab.network.cut(cut);
    lab.run_for(11s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    for (const auto& [where, port] : entries_of(lab))
        if (port != before.at(where)) CHECK(crosses(lab, before, where.first, where.second, cut));
    lab.restore(cut);
    lab.run_until_quiet();
    CHECK(entries_of(lab) == before);
    CHECK_THAT(violations, Catch::Matchers::Equals(""));
}

TEST_CASE("a change of engine is written without a loop of either kind") {
    Lab lab("torus:size=4x4,hosts=1");
    ManagerHost& sm = lab.bring_up(lab_settings({"updn"}));
    std::string violations;
    watch(lab, violations);
    sm.settings = lab_settings({"nue"});
    sm.reload();
    lab.run_until_quiet();
    CHECK_THAT(sm->status().summary, contains("routed by nue"));
    CHECK_THAT(sm.log.text, contains("pausing some routes") && !contains("disruptive"));
    CHECK_THAT(violations + lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("routes to a host go and come with it, and no other route moves") {
    Lab lab(kWideTree);
    lab.bring_up();
    const Entries before = entries_of(lab);
    const Lid lid = lab.lid("node7");
    lab.cut("node7", 1);
    lab.run_until_quiet();
    CHECK(lab.network.forward(lab.node("spine1"), lid) == kNoPort);
    lab.restore("node7", 1);
    lab.run_until_quiet();
    CHECK(entries_of(lab) == before);
}

TEST_CASE("a switch that reboots is programmed before its links are armed") {
    Lab lab(kWideTree);
    lab.bring_up();
    const NodeId spine = lab.node("spine1");
    bool armed_too_soon = false;
    lab.network.on_set([&](NodeId node, SmpAttribute, std::uint32_t) {
        const bool is_armed = lab.fabric()[PortRef{spine, 1}].state() >= PortState::armed;
        armed_too_soon |= node == spine && is_armed && lab.network.forward(spine, lab.lid("node17")) == kNoPort;
    });
    lab.network.conditions().trap_loss = GENERATE(0, 1);
    lab.network.reboot(spine);
    lab.run_for(25s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(!armed_too_soon);
}

TEST_CASE("field case: a leaf is absent at start and returns; a chain of switches appears while a link flaps") {
    FabricBuilder builder;
    std::vector<NodeId> switches;
    for (const auto* name : {"spine0", "spine1", "leaf0", "leaf1", "leaf2", "chain0", "chain1", "chain2"})
        switches.push_back(builder.add_switch(name, 8));
    for (const unsigned leaf : {2, 3, 4})
        for (const unsigned spine : {0, 1}) builder.connect(switches[leaf], switches[spine]);
    for (const unsigned next : {5, 6, 7}) builder.connect(switches[next], switches[next == 5 ? 3 : next - 1]);
    for (const unsigned holder : {2, 3, 4, 7})
        builder.connect(builder.add_host("node" + std::to_string(holder)), switches[holder]);
    Lab lab(builder.finish());
    lab.network.conditions().training_time = 100ms;
    lab.network.power_off(lab.node("leaf2"));
    lab.cut("chain0", 1);
    lab.bring_up();
    lab.network.power_on(lab.node("leaf2"));
    lab.restore("chain0", 1);
    for (int flap = 0; flap < 5; ++flap) {
        lab.cut("leaf1", 1);
        lab.restore("leaf1", 1);
        lab.run_for(101ms);
    }
    lab.run_for(11s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(lab.managers[0]->status().snapshot->end_ports().size() == 12);
}

TEST_CASE("field case: a cable is moved in the middle of a sweep") {
    Lab lab(kWideTree);
    lab.network.conditions().training_time = 0s;
    lab.start_manager();
    const unsigned smps = GENERATE(range(20, 700, 45));
    lab.clock.run_until([&] { return lab.counters().gets + lab.counters().sets >= smps; }, 1s);
    lab.network.plug(lab.port("node4", 1), lab.port("leaf4", 1));
    lab.network.plug(lab.port("node12", 1), lab.port("leaf1", 2));
    lab.run_for(12s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK_THAT(lab.managers[0].log.text, !contains("duplicate"));
}

TEST_CASE("two hosts that have changed places are up after the reload that finds them") {
    Lab lab(kWideTree);
    ManagerHost& sm = lab.bring_up();
    lab.network.conditions().trap_loss = 1;
    lab.network.conditions().training_time = 0s;
    lab.network.plug(lab.port("node4", 1), lab.port("leaf4", 1));
    lab.network.plug(lab.port("node12", 1), lab.port("leaf1", 2));
    lab.run_for(10ms);
    sm.reload();
    lab.run_for(500ms);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK_THAT(sm.log.text, !contains("left out") && !contains("somebody else"));
    const Fabric& model = sm->status().snapshot->fabric();
    for (const Node& node : lab.fabric().nodes) CHECK(model[model.find(node.guid)].description == node.description);
}

TEST_CASE("a reroute does not end the retries of a host that was left out") {
    Lab lab(kWideTree);
    lab.behaviour("node4").silent = true;
    ManagerHost& sm = lab.start_manager();
    lab.run_for(30s);
    lab.behaviour("node4").silent = false;
    sm->reroute();
    lab.run_for(5s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("field case: two hosts share a GUID") {
    Lab lab(kWideTree);
    Fabric& hardware = lab.network.mutable_fabric();
    hardware[lab.node("node10")].info = hardware[lab.node("node4")].info;
    hardware[lab.node("node10")].guid = hardware[lab.node("node4")].guid;
    hardware[lab.end_port("node10")].guid = hardware[lab.end_port("node4")].guid;
    const ManagerHost& sm = lab.bring_up();
    CHECK_THAT(sm.log.text, contains("duplicate GUID") && contains("leaf1 port 2") && contains("leaf3 port 2"));
    CHECK_THAT(lab.faults({lab.lid("node4") ? "node10" : "node4"}), Catch::Matchers::Equals(""));
}

TEST_CASE("field case: an unknown M_Key, a silent host, and a spine that takes no Sets") {
    Lab lab(kWideTree);
    Attribute& locked = lab.network.mutable_fabric()[lab.end_port("node5")].info;
    locked.set_wide(IB_PORT_MKEY_F, 0xbad);
    locked.set(IB_PORT_MKEY_PROT_BITS_F, GENERATE(1, 2));
    lab.behaviour("node8").silent = true;
    const bool is_mute = GENERATE(false, true);
    (is_mute ? lab.behaviour("spine1").ignores_sets : lab.behaviour("spine1").refuses_sets) = true;
    ManagerHost& sm = lab.bring_up();
    CHECK_THAT(lab.faults({"node5", "node8", "spine1"}), Catch::Matchers::Equals(""));
    CHECK(sm->status().problems.size() == 3);
    CHECK_THAT(sm.log.text, contains("switch spine1 does not take"));

    const auto timeouts_in = [&](Duration length) {
        const auto before = sm->status().smps.timeouts;
        lab.run_for(length);
        return sm->status().smps.timeouts - before;
    };
    const auto at_first = timeouts_in(1min);
    CHECK(timeouts_in(1min) < at_first);
    sm.settings.subnet_timeout = 12;
    sm.reload();
    lab.run_until_quiet();
    CHECK(lab.fabric()[lab.end_port("node3")].info[IB_PORT_SUBN_TIMEOUT_F] == 12);

    lab.behaviour("spine1") = {};
    lab.run_for(2min);
    CHECK_THAT(lab.faults({"node5", "node8"}), Catch::Matchers::Equals(""));
}

TEST_CASE("a running switch that falls silent is routed around and taken back") {
    Lab lab(kWideTree);
    const ManagerHost& sm = lab.bring_up();
    lab.behaviour("spine0").silent = true;
    lab.run_for(20s);
    CHECK_THAT(lab.faults({"spine0"}), Catch::Matchers::Equals(""));
    CHECK_THAT(sm.log.text, contains("switch spine0 does not answer"));
    lab.behaviour("spine0").silent = false;
    lab.run_for(70s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("field case: a thousand traps, one naming a port that does not exist") {
    Lab lab(kWideTree);
    Settings settings = lab_settings();
    settings.babbling_port_policy = GENERATE(false, true);
    const ManagerHost& sm = lab.bring_up(settings);
    const std::size_t lines_before = sm.log.count("");
    const PortRef noisy = lab.port("leaf2", 4);
    const auto is_used = [&] {
        return std::ranges::any_of(
            entries_of(lab), [&](const auto& e) { return e.first.first == noisy.node && e.second == noisy.number; });
    };
    lab.network.raise_trap(lab.port("leaf2", 200), 129);
    for (int trap = 0; trap < 1000; ++trap) {
        lab.network.raise_trap(noisy, 129 + trap % 3);
        lab.run_for(10ms);
    }
    CHECK(lab.network.unrepressed_traps() == 0);
    CHECK(!is_used());
    CHECK(lab.fabric()[noisy].state() == (settings.babbling_port_policy ? PortState::down : PortState::active));
    CHECK(sm.log.count("") - lines_before < 12);
    lab.run_for(15min);
    CHECK(is_used() != settings.babbling_port_policy);
}

TEST_CASE("field case: a link flaps a thousand times", "[long]") {
    Lab lab(kWideTree);
    lab.network.conditions().training_time = 20ms;
    const ManagerHost& sm = lab.bring_up();
    const Entries before = entries_of(lab);
    std::uint64_t lft_sets = 0;
    for (int flap = 0; flap < 1000; ++flap) {
        if (flap == 3) lft_sets = lab.counters().lft_sets;
        lab.cut("leaf2", 4);
        lab.run_for(30ms);
        lab.restore("leaf2", 4);
        lab.run_for(70ms);
    }
    CHECK(lab.counters().lft_sets == lft_sets);
    CHECK(sm.log.count("") < 60);
    CHECK(sm.log.count("flaps") == 1);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    lab.run_for(15min);
    CHECK(entries_of(lab) == before);
}

TEST_CASE("a flapping link that is the only way keeps its routes") {
    Lab lab("fat-tree:leaves=2,spines=1,hosts=2");
    const ManagerHost& sm = lab.bring_up();
    for (int flap = 0; flap < 4; ++flap) {
        lab.cut("leaf1", 3);
        lab.restore("leaf1", 3);
        lab.run_for(3s);
    }
    CHECK(sm.log.count("flaps") == 1);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("field case: the operator can tell which engine is in effect, and why") {
    Lab lab("torus:size=5x5,hosts=1");
    Settings settings = lab_settings({"ftree", "minhop", "updn"});
    settings.allow_credit_loops = GENERATE(false, true);
    const ManagerHost& sm = lab.bring_up(settings);
    const Status status = sm->status();
    CHECK_THAT(sm.log.text, contains("routing engine ftree passed over"));
    if (settings.allow_credit_loops) {
        CHECK_THAT(sm.log.text, contains("minhop can deadlock"));
        CHECK_THAT(status.problems.at(0).text, contains("can deadlock"));
        CHECK_THAT(lab.faults(), contains("credit loop"));
    } else {
        CHECK_THAT(sm.log.text, contains("routing with updn") && contains("rooted at sw-"));
        CHECK_THAT(status.passed_over.at(1).reason, contains("credit loop") && contains("sw-"));
        CHECK(status.snapshot->tables()->roots.size() == 1);
        CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    }
}

TEST_CASE("a list of GUIDs from another fabric is pointed out") {
    Lab lab(kWideTree);
    Settings settings = lab_settings();
    settings.routing.options.push_back({"root_guid_file", "roots.txt", "0x1234", {0x1234}});
    CHECK_THAT(lab.bring_up(settings)->status().problems.at(0).text, contains("none of the GUIDs in roots.txt"));
}

TEST_CASE("a switch whose table is too small is named and left out") {
    Lab lab(kWideTree);
    lab.network.mutable_fabric()[lab.node("spine2")].switch_info.set(IB_SW_LINEAR_FDB_CAP_F, 8);
    const ManagerHost& sm = lab.bring_up();
    CHECK_THAT(sm.log.text, contains("switch spine2 is left out"));
    CHECK_THAT(lab.faults({"spine2"}), Catch::Matchers::Equals(""));
}

}  // namespace
}  // namespace weft
