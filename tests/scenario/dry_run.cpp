// A dry run beside a master, and the keys that set the election aside.
#include "dry_run/dry_run_transport.hpp"
#include "tests/lab/members.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

std::string rehearse(Lab& lab, const ManagerHost& master, Settings settings) {
    settings.ignore_other_sm = true;
    sim::SimTransport real(lab.network, master.port);
    DryRunTransport transport(real, lab.clock);
    MemoryLog log(lab.clock);
    MemoryFiles store = master.store;
    const auto before = lab.counters();
    const Manager manager({transport, lab.clock, lab.clock, log, store, {}}, settings);
    REQUIRE(lab.clock.run_until([&] { return manager.idle(); }, 5s));
    CHECK(manager.status().subnet_up);
    CHECK(lab.counters().sets == before.sets);
    CHECK(lab.counters().traps_sent == before.traps_sent);
    return describe_writes(transport, *manager.status().snapshot, 1000);
}

TEST_CASE("a dry run sends no Set, and tells what a real one would change") {
    Lab lab(kTree);
    Settings settings = lab_settings();
    settings.m_key = 0x51;
    settings.m_key_protection_level = 2;
    const ManagerHost& master = lab.bring_up(settings);
    CHECK_THAT(
        rehearse(lab, master, settings),
        contains("LIDs: 0 change, 0 are new\nRoutes to hosts: 0 table entries move, 0 are new") && !contains("\n  "));

    settings.m_key = 0x5ec2e7;
    settings.subnet_timeout = 16;
    add_partition(settings, lab, 0x8001, {lab.end_port("node4")});
    lab.network.set_forward(lab.node("leaf1"), lab.lid("node0"), kNoPort);
    const std::string report = rehearse(lab, master, settings);
    CHECK_THAT(report, contains("0 table entries move, 1 are new") && contains("P_Keys: 1 hosts") &&
                           contains("Mkey, SubnetTimeout 18 -> 16") && !contains("5ec2e7") && !contains("6210279"));
}

TEST_CASE("an inactive manager leaves the subnet alone, and one that ignores others takes it") {
    Lab lab(kTree);
    Settings settings = lab_settings();
    settings.sm_inactive = true;
    const ManagerHost& inactive = lab.bring_up(settings);
    CHECK(inactive->status().state == SmState::not_active);
    CHECK(lab.counters().sets == 0);

    settings = lab_settings();
    settings.sm_priority = 9;
    lab.start_manager("node4", settings);
    lab.run_until_quiet();
    settings.sm_priority = 0;
    settings.ignore_other_sm = true;
    const ManagerHost& intruder = lab.start_manager("node7", settings);
    lab.run_for(5s);
    CHECK(intruder.is_master());
}

}  // namespace
}  // namespace weft
