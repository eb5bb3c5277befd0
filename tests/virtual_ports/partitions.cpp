// The P_Keys of virtual ports, and of the switch ports before them.
#include "mad/virtualization.hpp"
#include "sim/client.hpp"
#include "tests/operations/desk.hpp"
#include "tests/virtual_ports/cloud.hpp"

namespace weft {
namespace {

using KeySet = std::set<std::uint16_t>;

std::string two_tenants(Guid blue, Guid red) {
    return fmt::format("Default : ALL, SELF=full; Blue=1 : {:#x}=full; Red=2, indx0 : {:#x};", blue, red);
}

TEST_CASE("each virtual port has its own keys at stable indexes, and its switch port has them all") {
    Cloud cloud;
    const std::string tenants = two_tenants(cloud.guest("node1", 1).guid, cloud.guest("node1", 2).guid);
    cloud.define(tenants + "Old=3 : ALL_VCAS; Kept=4 : ALL_CAS;");
    cloud.start();
    CHECK(cloud.keys("node1", 1) == PKeys{0x7fff, 0x8001, 3, 4});
    CHECK(cloud.keys("node1", 2) == PKeys{2, 0x7fff, 3, 4});
    CHECK(Cloud::trimmed(cloud.lab.network.pkeys(cloud.lab.end_port("node1"))) == PKeys{0x7fff, 4});
    CHECK(cloud.facing_keys("node1") == KeySet{0x7fff, 0x8001, 2, 3, 4});
    cloud.define(tenants + "Kept=4 : ALL_CAS; New=5 : ALL_VCAS;");
    cloud.reload();
    CHECK(cloud.keys("node1", 1) == PKeys{0x7fff, 0x8001, 0, 4, 5});
    CHECK(cloud.keys("node2", 1) == PKeys{0x7fff, 0, 4, 5});
    CHECK(cloud.facing_keys("node1") == KeySet{0x7fff, 0x8001, 2, 4, 5});
    CHECK(cloud.faults().empty());
}

TEST_CASE("a key is taken from every port, virtual or physical, before another gets it") {
    Cloud cloud;
    const PortRef host = cloud.lab.end_port("node5");
    const std::array guids{cloud.guest("node4", 1).guid, cloud.guest("node1", 1).guid, cloud.lab.fabric()[host].guid};
    const auto holders = [&] {
        return std::ranges::count(cloud.keys("node4", 1), 0x8001) + std::ranges::count(cloud.keys("node1", 1), 0x8001) +
               std::ranges::count(cloud.lab.network.pkeys(host), 0x8001);
    };
    cloud.lab.network.watch([&](const sim::ServedSmp& smp) {
        if (smp.is_set() && holders() > 1) FAIL_CHECK("two ports hold the key");
    });
    cloud.start();
    for (const std::size_t next : {0, 1, 2, 0}) {
        cloud.define(two_tenants(guids.at(next), 0xabc));
        cloud.reload();
        CHECK(holders() == 1);
    }
    CHECK(cloud.keys("node4", 1) == PKeys{0x7fff, 0x8001});
}

TEST_CASE("a switch port that is full goes on enforcing, and keeps the keys that are in use") {
    Cloud cloud;
    std::string policy = two_tenants(0xdef, cloud.guest("node1", 1).guid) + "Late=0x7000 : 0xdef;";
    for (unsigned pkey = 3; pkey < 60; ++pkey) policy += fmt::format("P{0}={0} : 0xabc;", pkey);
    cloud.define(policy);
    cloud.start();
    cloud.add("node1", {.guid = 0xdef});
    const PKeys before = cloud.keys("node1", 3);
    cloud.add("node1", {.guid = 0xabc});
    CHECK(cloud.faults().empty());
    CHECK(cloud.keys("node1", 3) == before);
    CHECK(cloud.keys("node1", 4).size() > 20);
    CHECK(enforces_partitions(cloud.lab.fabric(), cloud.lab.fabric()[cloud.lab.end_port("node1")].peer));
    CHECK(cloud.sm.log.count("and its virtual ports; the first left out") == 1);
}

TEST_CASE("an order reaches a virtual port, also one that starts later") {
    Cloud cloud;
    cloud.define("Default : ALL, SELF=full;");
    cloud.start();
    const std::string members = fmt::format("{:#018x},0xabcdef", cloud.guest("node1", 1).guid);
    const auto added =
        Desk::send(cloud.sm, "partition", {{"action", "add"}, {"name", "blue"}, {"pkey", "1"}, {"members", members}});
    cloud.wait(1s);
    INFO(added->dump());
    CHECK(cloud.keys("node1", 1) == PKeys{0x7fff, 0x8001});
    CHECK(cloud.keys("node4", cloud.add("node4", {.guid = 0xabcdef})) == PKeys{0x7fff, 0x8001});
    Desk::send(cloud.sm, "partition", {{"action", "remove"}, {"name", "blue"}});
    cloud.wait(1s);
    CHECK(cloud.keys("node4", 3) == PKeys{0x7fff});
    CHECK(cloud.facing_keys("node4") == KeySet{0x7fff});
}

TEST_CASE("a manager without a policy adopts the keys of virtual ports") {
    Cloud cloud;
    const std::string tenants = fmt::format("Default : ALL=full, ALL_VCAS=limited; Blue=1, indx0 : {:#x}=full, {:#x};",
                                            cloud.guest("node1", 1).guid, cloud.guest("node4", 2).guid);
    cloud.define(GENERATE(true, false) ? tenants : "Default : ALL=full, ALL_VCAS=limited;");
    cloud.sm.settings.no_partition_enforcement = GENERATE(false, true);
    cloud.start();
    const auto before = cloud.running();
    cloud.sm.kill();
    Settings settings = cloud.sm.settings;
    settings.partitions = nullptr;
    cloud.lab.start_manager("node5", settings);
    cloud.wait(1s);
    CHECK(cloud.running() == before);
    CHECK(cloud.keys("node1", cloud.add("node1")) == PKeys{0x7fff});
    CHECK(Cloud::trimmed(cloud.lab.network.pkeys(cloud.lab.end_port("node1"))) == PKeys{0xffff});
    CHECK(cloud.faults().empty());
}

TEST_CASE("the poll puts back a virtual port's LID and P_Keys") {
    Cloud cloud;
    cloud.define("Default : ALL, SELF=full; A=1 : ALL_VCAS; B=2 : ALL_VCAS;");
    cloud.start();
    cloud.lab.behaviour("node3").refuses_vport_state_0 = GENERATE(false, true);
    const auto before = cloud.running();
    sim::Client tool(cloud.lab.network, cloud.lab.end_port("node3"));
    const auto write = [&](SmpAttribute attribute, const Attribute& data) {
        Mad mad = Mad::directed({}, Method::set, attribute, vport_modifier(1));
        mad.set_smp_data(data);
        tool.send({kPermissiveLid, 0}, mad.bytes, {1s, 0}, [](const Message&) {});
    };
    Attribute keys;
    pkey_slot(0).write(keys.bytes, 0xffff);
    pkey_slot(1).write(keys.bytes, 2);
    write(SmpAttribute::vport_pkey_table, keys);
    Attribute info;
    vport_info::kState.write(info.bytes, static_cast<unsigned>(PortState::active));
    vport_info::kLid.write(info.bytes, cloud.guest("node1", 1).lid);
    write(SmpAttribute::vport_info, info);
    cloud.wait(10ms);
    REQUIRE(cloud.guest("node3", 1).lid == cloud.guest("node1", 1).lid);
    cloud.wait(70s);
    CHECK(cloud.running() == before);
    CHECK(cloud.sm.log.count("has changed behind our back") == 2);
}

}  // namespace
}  // namespace weft
