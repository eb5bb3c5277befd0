// Another manager, or the same with other settings, finds virtual ports running.
#include "tests/operations/desk.hpp"
#include "tests/virtual_ports/cloud.hpp"

namespace weft {
namespace {

constexpr const char* kGuestsApart = "Default : ALL, SELF=full; Guests=1 : ALL_VCAS=full;";

std::size_t disturbances(const Cloud& cloud) {
    return cloud.changes_of({SmpAttribute::lft, SmpAttribute::vport_info, SmpAttribute::vport_pkey_table});
}

TEST_CASE("a restart or takeover leaves virtual ports running as they are") {
    Cloud cloud;
    cloud.define("Default : ALL=full; Guests=1 : ALL_VCAS=full;");
    cloud.start();
    const auto before = cloud.running();
    ManagerHost& other = cloud.lab.add_manager("node5", cloud.sm.settings);
    other.settings.sm_priority = 1;
    const std::string way = GENERATE("restart", "stranger", "standby", "handover");
    INFO(way);
    if (way == "standby" || way == "handover") other.start();
    cloud.wait(4s);
    cloud.sets.clear();
    if (way == "handover") Desk::send(cloud.sm, "handover", {{"node", "node5"}});
    if (way != "handover") cloud.sm.kill();
    if (way == "restart") cloud.sm.start();
    if (way == "stranger") other.start();
    cloud.wait(20s);
    const ManagerHost& master = way == "restart" ? cloud.sm : other;
    REQUIRE(master.is_master());
    CHECK(cloud.running() == before);
    CHECK(disturbances(cloud) + cloud.changes_of({SmpAttribute::pkey_table}) == 0);
    CHECK(master->status().snapshot->end_port_table().all().size() == 11 + 12);
    CHECK((cloud.guest("node3", 1).reregistrations > 0) ==
          (cloud.lab.network.reregistrations(cloud.lab.end_port("node3")) > 0));
    if (way != "restart") CHECK(cloud.guest("node3", 1).reregistrations > 0);
    if (way == "standby") CHECK(other.log.count("from the copy of the last master's state") == 1);
    cloud.add("node3");
    CHECK(cloud.faults().empty());
}

TEST_CASE("a host that is slow at a takeover keeps its virtual ports, and nobody can take them meanwhile") {
    Cloud cloud;
    const sim::VirtualFunction victim = cloud.guest("node3", 1);
    cloud.define(fmt::format("Default : ALL, SELF=full; Blue=1 : {:#x}=full;", victim.guid));
    cloud.start();
    const auto before = cloud.running();
    cloud.sm.stop();
    cloud.lab.behaviour("node3").silent_on_vendor_attributes = true;
    cloud.lab.network.add_virtual_port(cloud.lab.end_port("node1"), victim);
    cloud.sets.clear();
    cloud.sm.start();
    cloud.lab.run_for(500ms);
    CHECK(cloud.sm->status().subnet_up);
    cloud.lab.behaviour("node3").silent_on_vendor_attributes = false;
    cloud.wait(5s);
    CHECK(cloud.running() == before);
    CHECK(cloud.guest("node1", 3).state == PortState::init);
    CHECK(disturbances(cloud) + cloud.changes_of({SmpAttribute::pkey_table}) == 0);
    CHECK(cloud.guest("node3", 1).reregistrations > 0);
}

TEST_CASE("a restart beside a silent spine leaves virtual ports running") {
    Cloud cloud;
    cloud.start();
    const auto before = cloud.running();
    cloud.sm.stop();
    cloud.lab.behaviour(GENERATE("spine0", "spine1")).silent = true;
    cloud.sets.clear();
    cloud.sm.start();
    cloud.lab.run_for(10s);
    REQUIRE(cloud.sm->status().subnet_up);
    CHECK(cloud.running() == before);
    CHECK(cloud.changes_of({SmpAttribute::vport_info, SmpAttribute::vport_pkey_table}) == 0);
    CHECK_THAT(cloud.problems(), !Catch::Contains("left out"));
}

TEST_CASE("a manager without the key sets nothing, opens nothing, and gives no virtual port's LID away") {
    Cloud cloud;
    cloud.define(kGuestsApart);
    cloud.lab.network.power_off(cloud.lab.node("node4"));
    cloud.start();
    const auto before = cloud.running();
    unsigned asked = 0;
    cloud.lab.network.watch([&](const sim::ServedSmp& smp) {
        asked += smp.request.smp_attribute() >= SmpAttribute::virtualization_info ? 1 : 0;
    });
    Settings settings = cloud.sm.settings;
    settings.virtual_ports = GENERATE(false, true);
    settings.virt_enabled = settings.virtual_ports ? 0 : 2;
    SECTION("after a reload") {
        cloud.sm.settings = settings;
        cloud.reload();
    }
    SECTION("with no memory of them") {
        cloud.sm.kill();
        cloud.lab.start_manager("node5", settings);
    }
    cloud.wait(11s);
    cloud.lab.network.power_on(cloud.lab.node("node4"));
    cloud.wait(11s);
    CHECK(cloud.lab.faults().empty());
    CHECK(cloud.running() == before);
    for (const auto& [guid, held] : before) CHECK(held.first != cloud.lab.lid("node4"));
    CHECK(cloud.facing_keys("node3") == std::set<std::uint16_t>{0x7fff});
    CHECK(asked == 0);
    CHECK(cloud.lab.managers.back().log.count("of virtual ports lose their routes") == 1);
}

TEST_CASE("a host that shows a virtual port's LID at a restart does not get it") {
    Cloud cloud;
    cloud.start();
    const auto before = cloud.running();
    cloud.sm.stop();
    cloud.lab.network.mutable_fabric()[cloud.lab.end_port("node5")].info.set(IB_PORT_LID_F,
                                                                             cloud.guest("node3", 1).lid);
    cloud.start();
    CHECK(cloud.running() == before);
    CHECK(cloud.faults().empty());
}

TEST_CASE("virt_enabled 1 switches virtual ports off, and 2 brings them back") {
    Cloud cloud;
    cloud.define(kGuestsApart);
    cloud.start();
    const auto before = cloud.running();
    cloud.sm.settings.virt_enabled = 1;
    cloud.reload();
    for (const PortRef host : host_ports(cloud.lab.fabric())) CHECK(!cloud.lab.network.is_virtualized(host));
    CHECK(cloud.facing_keys("node3") == std::set<std::uint16_t>{0x7fff});
    CHECK(cloud.lab.faults().empty());
    cloud.sm.settings.virt_enabled = 2;
    cloud.reload();
    CHECK(cloud.running() == before);
    CHECK(cloud.faults().empty());
}

}  // namespace
}  // namespace weft
