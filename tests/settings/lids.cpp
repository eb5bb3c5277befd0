#include "tests/settings/site.hpp"

namespace weft {
namespace {

constexpr Lid kStrayLid = 100;
constexpr Lid kRememberedLid = 200;

/// A running fabric without a manager, in which node4 has a LID far above the others.
void leave_stray_lid(Lab& lab) {
    ManagerHost& earlier = lab.add_manager("node1");
    earlier.store.files["guid2lid"] =
        fmt::format("{:#x} {} {}\n", lab.as_built[lab.end_port("node4")].guid, kStrayLid, kStrayLid);
    earlier.start();
    lab.run_until_quiet();
    earlier.kill();
    REQUIRE(lab.lid("node4") == kStrayLid);
}

ManagerHost& start_remembering_node4(Lab& lab, const std::string& lines) {
    ManagerHost& sm = lab.add_manager("", configured(lines));
    sm.store.files["guid2lid"] =
        fmt::format("{:#x} {} {}\n", lab.as_built[lab.end_port("node4")].guid, kRememberedLid, kRememberedLid);
    sm.start();
    lab.run_until_quiet();
    return sm;
}

std::vector<Lid> lids_held(const Lab& lab) {
    std::vector<Lid> lids;
    for (const PortRef port : lab.fabric().end_ports()) lids.push_back(lab.fabric()[port].lid());
    return lids;
}

TEST_CASE("honor_guid2lid_file puts a remembered LID before the one that a running port has") {
    for (const auto& [lines, lid] : {std::pair{"", kStrayLid}, {"honor_guid2lid_file TRUE", kRememberedLid}}) {
        CAPTURE(lines);
        Lab lab(kTree);
        leave_stray_lid(lab);
        const Lid bystander = lab.lid("node5");
        start_remembering_node4(lab, lines);
        CHECK(lab.lid("node4") == lid);
        CHECK(lab.lid("node5") == bystander);
        CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    }
}

TEST_CASE("a standby remembers the LIDs in use, so honor_guid2lid_file changes none at a takeover") {
    Lab lab(kTree);
    leave_stray_lid(lab);
    ManagerHost& master = lab.start_manager("node7", configured("sm_priority 9"));
    lab.run_until_quiet();
    const std::vector<Lid> before = lids_held(lab);
    const ManagerHost& standby = start_remembering_node4(lab, "honor_guid2lid_file TRUE");
    master.kill();
    lab.run_for(10s);
    CHECK(standby.is_master());
    CHECK(lids_held(lab) == before);
}

TEST_CASE("reassign_lids numbers the ports from 1, whatever they hold and guid2lid says") {
    for (const char* lines : {"reassign_lids TRUE", "reassign_lids TRUE\nhonor_guid2lid_file TRUE"}) {
        CAPTURE(lines);
        Lab lab(kTree);
        leave_stray_lid(lab);
        ManagerHost& sm = start_remembering_node4(lab, lines);
        const std::vector<Lid> assigned = lids_held(lab);
        CHECK(lab.lid("node0") == 1);
        CHECK(std::ranges::max(assigned) == assigned.size());
        CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));

        // Numbering again would close the gap that this host leaves.
        const Lid last = lab.lid("node11");
        lab.cut("node1", 1);
        reload_with(lab, sm, lines);
        CHECK(lab.lid("node11") == last);
    }
}

TEST_CASE("reassign_lids does nothing at a reload") {
    Lab lab(kTree);
    leave_stray_lid(lab);
    bring_up_with(lab, Given::by_reload, "reassign_lids TRUE");
    CHECK(lab.lid("node4") == kStrayLid);
}

TEST_CASE("lmc_esp0 gives 2^lmc LIDs to an enhanced port 0, and one to a base port 0") {
    for (const Given given : kBothWays) {
        for (const auto& [lines, lmc] : {std::pair{"", 0U}, {"lmc_esp0 TRUE", 2U}}) {
            CAPTURE(given, lines);
            Fabric fabric = Lab(kTree).as_built;
            const PortRef base = Lab(kTree).end_port("leaf2");
            fabric[base.node].switch_info.set(IB_SW_ENHANCED_PORT0_F, 0);
            set_state(fabric[base].info, PortState::active);
            Lab lab(fabric);
            bring_up_with(lab, given, lines, "lmc 2");
            CHECK(lab.fabric()[lab.end_port("leaf1")].info[IB_PORT_LMC_F] == lmc);
            CHECK(lab.fabric()[base].info[IB_PORT_LMC_F] == 0);
            CHECK(lab.network.forward(lab.node("leaf1"), lab.lid("leaf1") + (1U << lmc) - 1) == 0);
            CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
        }
    }
}

}  // namespace
}  // namespace weft
