// Virtual ports start, stop and move, and the fabric under them changes.
#include "tests/virtual_ports/cloud.hpp"

namespace weft {
namespace {

TEST_CASE("virtual ports come up with LIDs of their own, or with borrowed ones") {
    Cloud cloud;
    cloud.sm.settings.lmc = GENERATE(0, 2);
    cloud.sm.settings.virt_max_ports_in_process = cloud.sm.settings.lmc;
    cloud.start();
    CHECK(cloud.running().size() == 12);
    const std::uint16_t index = cloud.add("node3", {.description = "borrower", .needs_lid = false});
    CHECK_THAT(cloud.faults() + cloud.problems(), Catch::Equals(""));
    const EndPort* port = cloud.sm->status().snapshot->end_port_table().by_guid(cloud.guest("node3", index).guid);
    REQUIRE(port);
    CHECK(port->lids.first == cloud.lab.lid("node3"));
    CHECK(cloud.sm.log.count("borrower (virtual port 3 of node3") == 1);
    CHECK(cloud.lab.network.unrepressed_traps() == 0);
}

TEST_CASE("one that comes or goes costs SMPs to its host, its switch port and one LFT block a switch") {
    Cloud cloud;
    cloud.define("Default : ALL, SELF=full; Blue=1 : 0xabc=full;");
    cloud.sm.settings.sweep_interval = 0;
    cloud.start();
    const auto routes = cloud.sm->status().routing;
    const NodeId host = cloud.lab.node("node3");
    std::map<NodeId, unsigned> gets;
    cloud.lab.network.watch([&](const sim::ServedSmp& smp) { gets[smp.entry.node] += smp.is_set() ? 0 : 1; });
    for (const bool comes : {true, false}) {
        cloud.sets.clear();
        gets.clear();
        if (comes) cloud.add("node3", {.guid = 0xabc});
        if (!comes) cloud.remove("node3", 3);
        CHECK(cloud.faults().empty());
        const std::multiset<NodeId> lfts = cloud.sent(SmpAttribute::lft);
        CHECK(lfts.size() == 5);
        CHECK(std::set(lfts.begin(), lfts.end()).size() == 5);
        CHECK(cloud.sent(SmpAttribute::pkey_table) == std::multiset{cloud.lab.node("leaf1")});
        CHECK(cloud.sets.size() == (comes ? 9 : 7));
        CHECK(gets[host] <= (comes ? 20 : 8));
        // A sweep begins with a look at our own port.
        CHECK(gets[cloud.sm.port.node] == 1);
        for (const auto& [node, count] : gets) CHECK((count == 0 || node == host || node == cloud.sm.port.node));
    }
    CHECK(cloud.sm->status().routing == routes);
}

TEST_CASE("routes, P_Keys and the SA are ready before a virtual port is made Active") {
    Cloud cloud;
    cloud.define("Default : ALL, SELF=full; Blue=1 : 0xabc=full;");
    cloud.start();
    unsigned activations = 0;
    const PortRef host = cloud.lab.end_port("node3");
    cloud.lab.network.watch([&](const sim::ServedSmp& smp) {
        if (!smp.is_set() || smp.request.smp_attribute() != SmpAttribute::vport_info) return;
        ++activations;
        CHECK(cloud.keys("node3", 3) == PKeys{0x7fff, 0x8001});
        CHECK(bad_virtual_ports(cloud.lab.network, Inspection(cloud.lab.network, host)).empty());
        CHECK(cloud.sm->status().snapshot->by_lid(cloud.guest("node3", 3).lid));
    });
    cloud.add("node3", {.guid = 0xabc});
    CHECK(activations == 1);
}

TEST_CASE("a poll makes up for lost traps") {
    Cloud cloud;
    cloud.start();
    cloud.lab.behaviour("node3").sends_traps = false;
    cloud.lab.behaviour("node3").state_change_never_shows = GENERATE(false, true);
    const Lid lid = cloud.remove("node3", 1).lid;
    cloud.lab.network.add_virtual_port(cloud.lab.end_port("node3"), {}, 200);
    cloud.wait(11s);
    CHECK(cloud.faults().empty());
    CHECK(cloud.lab.network.forward(cloud.lab.node("spine0"), lid) == kNoPort);
}

TEST_CASE("trap 1144 brings a new description") {
    Cloud cloud;
    cloud.start();
    cloud.lab.network.rename_virtual_port(cloud.lab.end_port("node3"), 2, "vm7");
    cloud.wait(100ms);
    const auto snapshot = cloud.sm->status().snapshot;
    const EndPort* port = snapshot->end_port_table().by_guid(cloud.guest("node3", 2).guid);
    REQUIRE(port);
    CHECK(port->virtual_port->description == "vm7");
}

TEST_CASE("a GUID that moves keeps its LID and partitions, in either order of the news") {
    Cloud cloud;
    const sim::VirtualFunction machine = cloud.guest("node1", 1);
    cloud.define(fmt::format("Default : ALL, SELF=full; Blue=1 : {:#x}=full;", machine.guid));
    cloud.sm.settings.sweep_interval = 0;
    cloud.start();
    const auto before = cloud.running();
    SECTION("it leaves first") {
        cloud.remove("node1", 1);
        cloud.add("node4", machine);
    }
    SECTION("it arrives first") {
        cloud.add("node4", machine);
        CHECK(cloud.guest("node4", 3).state == PortState::init);
        cloud.remove("node1", 1);
    }
    SECTION("its leaving is never reported") {
        cloud.lab.behaviour("node1").sends_traps = false;
        cloud.remove("node1", 1);
        cloud.add("node4", machine);
    }
    CHECK_THAT(cloud.faults() + cloud.problems(), Catch::Equals(""));
    CHECK(cloud.running() == before);
    CHECK(cloud.facing_keys("node1") == std::set<std::uint16_t>{0x7fff});
}

TEST_CASE("a GUID that has moved keeps its LID when the old route comes back with a host that is slow to answer") {
    Cloud cloud;
    cloud.start();
    const auto before = cloud.running();
    const std::vector<PortRef> uplinks{cloud.lab.port("leaf2", 3), cloud.lab.port("leaf2", 4)};
    for (const PortRef uplink : uplinks) cloud.lab.network.cut(uplink);
    cloud.wait(3s);
    const sim::VirtualFunction machine = cloud.remove("node4", 1);
    const std::uint16_t index = cloud.add("node1", machine);
    REQUIRE(cloud.guest("node1", index).lid == machine.lid);
    REQUIRE(cloud.lab.network.forward(cloud.lab.node("leaf2"), machine.lid) == 1);

    cloud.lab.behaviour("node4").silent_on_vendor_attributes = true;
    const std::string master = GENERATE("the same", "restarted", "a stranger");
    INFO(master);
    if (master != "the same") cloud.sm.kill();
    for (const PortRef uplink : uplinks) cloud.lab.restore(uplink);
    cloud.lab.run_for(2s);
    if (master == "restarted") cloud.sm.start();
    if (master == "a stranger") cloud.lab.add_manager("node2", cloud.sm.settings).start();
    cloud.lab.run_for(2s);
    CHECK(cloud.running() == before);
    CHECK(cloud.lab.network.forward(cloud.lab.node("leaf0"), machine.lid) == 2);
    CHECK(cloud.lab.network.forward(cloud.lab.node("leaf2"), machine.lid) != 1);
    cloud.lab.behaviour("node4").silent_on_vendor_attributes = false;
    cloud.wait(20s);
    CHECK(cloud.running() == before);
    CHECK(cloud.faults().empty());
}

TEST_CASE("virtual ports come back after a reboot or a bounce, and keep their routes through repairs") {
    Cloud cloud;
    cloud.define("Default : ALL, SELF=full; Guests=1 : ALL_VCAS=full;");
    cloud.start();
    const auto before = cloud.running();
    const auto check = [&] {
        cloud.wait(3s);
        CHECK_THAT(cloud.faults() + cloud.problems(), Catch::Equals(""));
        CHECK(cloud.running() == before);
    };
    cloud.lab.network.reboot(cloud.lab.node("node2"));
    check();
    cloud.lab.network.cut(cloud.lab.end_port("node3"));
    cloud.lab.restore(cloud.lab.end_port("node3"));
    check();
    cloud.lab.network.reboot(cloud.lab.node("leaf2"));
    check();
    cloud.lab.network.power_off(cloud.lab.node("spine0"));
    check();
    cloud.lab.network.power_on(cloud.lab.node("spine0"));
    check();
    cloud.lab.network.cut(cloud.lab.fabric().linked_ports(cloud.lab.node("leaf1")).back());
    check();
}

TEST_CASE("guid2lid keeps the LIDs of virtual ports through a power cut") {
    Cloud cloud;
    cloud.start();
    cloud.remove("node1", 1);
    const auto before = cloud.running();
    cloud.sm.stop();
    for (const NodeId node : cloud.lab.fabric().node_ids()) cloud.lab.network.reboot(node);
    cloud.wait(3s);
    cloud.start();
    CHECK(cloud.running() == before);
}

TEST_CASE("a frozen switch is not made part of a loop by a virtual port that moves") {
    Cloud cloud;
    cloud.start();
    cloud.lab.behaviour("leaf1").ignores_sets = true;
    const sim::VirtualFunction machine = cloud.remove("node2", 1);
    cloud.wait(5s);
    const std::uint16_t index = cloud.add("node4", machine);
    CHECK(cloud.guest("node4", index).state == PortState::active);
    CHECK(cloud.guest("node4", index).lid != machine.lid);
    CHECK(Inspection(cloud.lab.network, cloud.sm.port).forwarding_loop().empty());
    cloud.lab.behaviour("leaf1").ignores_sets = false;
    cloud.wait(1min);
    CHECK_THAT(cloud.faults() + cloud.problems(), Catch::Equals(""));
}

}  // namespace
}  // namespace weft
