// What Linux and real devices do, where that differs from the plainest reading of the specification.
#include "tests/lab/sa_client.hpp"
#include "tests/scenario/devices.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

void on_all_devices(Lab& lab, bool sim::Behaviour::*habit) {
    for (NodeId node = 0; node < lab.fabric().nodes.size(); ++node) lab.network.behaviour(node).*habit = true;
}

TEST_CASE("the Set that names a new manager tells the host to register again, also on an enhanced port 0") {
    Lab lab(kTree);
    Node& leaf = lab.network.mutable_fabric()[lab.node("leaf1")];
    leaf.switch_info.set(IB_SW_ENHANCED_PORT0_F, 1);
    leaf.ports[0].info.set(IB_PORT_CAPMASK_F, leaf.ports[0].info[IB_PORT_CAPMASK_F] | capability::kClientReregister);
    lab.bring_up().kill();
    bool asks_the_dead = false;
    lab.network.on_set([&](NodeId, SmpAttribute, std::uint32_t) {
        for (const PortRef port : {lab.end_port("node4"), lab.end_port("leaf1")})
            asks_the_dead |=
                lab.fabric()[port].info[IB_PORT_SMLID_F] == lab.lid("node7") && lab.network.reregistrations(port) == 0;
    });
    lab.start_manager("node7");
    lab.run_until_quiet();
    CHECK(!asks_the_dead);
    CHECK(lab.network.reregistrations(lab.end_port("node4")) == 1);
    CHECK(lab.network.reregistrations(lab.end_port("leaf1")) == 1);
}

TEST_CASE("after another manager every LFT block is written once, which ends adaptive routing") {
    Lab lab("fat-tree:leaves=4,spines=2,hosts=20");
    ManagerHost& sm = lab.bring_up();
    sm.stop();
    leave_foreign_tops(lab);
    for (NodeId node = 0; node < lab.fabric().nodes.size(); ++node)
        if (lab.fabric()[node].is_switch()) lab.network.enable_adaptive_routing(node);
    const auto entries = all_entries(lab);
    const auto sets = lab.counters().lft_sets;
    if (GENERATE(false, true)) sm.store.files.clear();
    for (int start = 0; start < 2; ++start) {
        sm.start();
        lab.run_until_quiet();
        CHECK(lab.counters().lft_sets - sets == 6 * 2);
    }
    for (NodeId node = 0; node < lab.fabric().nodes.size(); ++node) CHECK(!lab.network.is_adaptive(node));
    CHECK((all_entries(lab) == entries));
}

TEST_CASE("a device that refuses QoS tables is activated, with one warning") {
    Lab lab(kTree);
    const std::string device = GENERATE("leaf0", "spine1", "node4");
    const bool refuses_maps = GENERATE(false, true);
    lab.behaviour(device).refuses_sl2vl = refuses_maps;
    lab.behaviour(device).refuses_vl_arbitration = !refuses_maps;
    Settings settings = lab_settings();
    settings.qos = true;
    settings.suppress_sl2vl_mad_status_errors = GENERATE(false, true);
    ManagerHost& sm = lab.bring_up(settings);
    CHECK_THAT(problems_of(sm) + lab.faults(), Catch::Matchers::Equals(""));
    const auto sets = lab.counters().sets;
    sm.reload();
    lab.run_for(2min);
    CHECK(lab.counters().sets == sets);
    CHECK(sm.log.count("refuse some") == (refuses_maps && settings.suppress_sl2vl_mad_status_errors ? 0 : 1));
    CHECK(sm->status().problems.empty());
}

TEST_CASE("a switch that refuses the maps on which the proof rests carries no routes") {
    Lab lab("torus:size=5x5,hosts=1");
    lab.behaviour("sw-2-2").refuses_sl2vl = true;
    lab.behaviour("node3").refuses_sl2vl = true;
    const ManagerHost& sm = lab.start_manager("", lab_settings({"torus-2QoS", "no_fallback"}));
    lab.run_for(500ms);
    CHECK_THAT(problems_of(sm), contains("switch sw-2-2 does not take a Set of SL") && !contains("node3"));
    CHECK_THAT(lab.faults({"sw-2-2"}), Catch::Matchers::Equals(""));
}

TEST_CASE("a switch gets its maps pair by pair if it refuses wildcards, and none without IsSLMappingSupported") {
    Lab lab(kTree);
    Attribute& info = lab.network.mutable_fabric()[lab.end_port("leaf2")].info;
    info.set(IB_PORT_CAPMASK_F, info[IB_PORT_CAPMASK_F] & ~capability::kSlMapping);
    lab.network.mutable_fabric()[lab.node("leaf1")].switch_info.set(IB_SW_OPT_SLTOVL_MAPPING_F, 1);
    lab.network.filter([&](PortRef, PortRef to, Mad& mad) {
        if (to.node == lab.node("leaf1") && mad.is_smp() && mad.smp_attribute() == SmpAttribute::sl2vl &&
            (mad.modifier() & kAllInputPorts))
            mad.set(IB_MAD_ATTRMOD_F, 0xffff);
        return true;
    });
    Settings settings = lab_settings();
    settings.qos = true;
    const ManagerHost& sm = lab.bring_up(settings);
    CHECK(lab.network.vl(lab.node("leaf1"), 1, 4, 3) == 3);
    CHECK(lab.network.vl(lab.node("leaf2"), 1, 4, 3) == 0);
    CHECK(sm.log.count("refuse") == 0);
}

TEST_CASE("an SL2VL Set for all ports gets long_transaction_timeout") {
    Lab lab(kTree);
    lab.network.mutable_fabric()[lab.node("leaf1")].switch_info.set(IB_SW_OPT_SLTOVL_MAPPING_F, 1);
    lab.behaviour("leaf1").wildcard_sl2vl_time = 2500ms;
    Settings settings = lab_settings();
    settings.qos = true;
    settings.long_transaction_timeout = 3000;
    const ManagerHost& sm = lab.bring_up(settings);
    CHECK(sm->status().smps.timeouts == 0);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a port whose PortInfo its switch will not give counts as down, and is named") {
    Lab lab(kWideTree);
    const bool is_running = GENERATE(false, true);
    ManagerHost& sm = is_running ? lab.bring_up() : lab.start_manager();
    const unsigned port = GENERATE(2, 4, 6);
    CAPTURE(is_running, port);
    lab.behaviour("leaf3").failing_port = port;
    if (is_running) sm->sweep();
    for (int look = 0; look < 3; ++look) {
        lab.run_for(37s);
        REQUIRE(sm->status().problems.size() == 1);
        CHECK_THAT(problems_of(sm), contains(fmt::format("leaf3 port {} counts as down", port)));
        CHECK(sm->status().lost_links.empty());
        for (const char* host : {"node9", "node11"})
            CHECK((delivers(lab, "node1", host) && delivers(lab, host, "node16")));
    }
    lab.behaviour("leaf3") = {};
    lab.run_for(70s);
    CHECK_THAT(problems_of(sm) + lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a switch that takes no block above its top shows no stale route once the top has risen") {
    Lab lab("fat-tree:leaves=4,spines=2,hosts=20");
    on_all_devices(lab, &sim::Behaviour::needs_top_before_blocks);
    for (const unsigned port : {21, 22})
        for (const char* leaf : {"leaf2", "leaf3"}) lab.cut(leaf, port);
    const ManagerHost& sm = lab.bring_up();
    lab.network.set_forward(lab.node("leaf1"), 100, 21);
    for (const unsigned port : {21, 22})
        for (const char* leaf : {"leaf2", "leaf3"}) lab.restore(leaf, port);
    lab.run_until_quiet();
    CHECK_THAT(problems_of(sm) + lab.faults(), Catch::Matchers::Equals(""));
    CHECK(lab.network.forward(lab.node("leaf1"), 100) == kNoPort);
    CHECK(sm.log.count("does not take") == 0);
}

TEST_CASE("devices that change MTU and VLs only together with Down come up") {
    Lab lab(kTree);
    const std::string device = GENERATE("node4", "node0", "leaf2", "all");
    CAPTURE(device);
    if (device == "all")
        on_all_devices(lab, &sim::Behaviour::needs_down_for_mtu_and_vls);
    else
        lab.behaviour(device).needs_down_for_mtu_and_vls = true;
    const ManagerHost& sm = lab.start_manager();
    lab.run_for(30s);
    CHECK_THAT(problems_of(sm) + lab.faults(), Catch::Matchers::Equals(""));
    CHECK(lab.fabric()[lab.end_port("node4")].info[IB_PORT_NEIGHBOR_MTU_F] == 5);
}

TEST_CASE("a LinearFDBTop above the unicast LIDs counts as 0") {
    Lab lab(kTree);
    if (GENERATE(false, true)) lab.bring_up().kill();
    Attribute& info = lab.network.mutable_fabric()[lab.node("leaf1")].switch_info;
    info.set(IB_SW_LINEAR_FDB_TOP_F, 0xffff);
    info.set(IB_SW_STATE_CHANGE_F, 1);
    lab.bring_up();
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(lab.counters().rejections == 0);
}

TEST_CASE("the LFT's entry for LID 0 is no drift") {
    Lab lab(kTree);
    on_all_devices(lab, &sim::Behaviour::garbles_lid_0);
    ManagerHost& sm = lab.bring_up();
    const auto sets = lab.counters().lft_sets;
    sm.start();
    lab.run_for(2min);
    CHECK(lab.counters().lft_sets == sets);
    CHECK_THAT(problems_of(sm) + lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a manager that starts represses no trap with a wrong M_Key") {
    Lab lab(kTree);
    Settings settings = lab_settings();
    settings.m_key = 0x51;
    settings.m_key_protection_level = 2;
    ManagerHost& sm = lab.bring_up(settings);
    sm.stop();
    sm.start();
    lab.network.raise_trap(lab.port("leaf2", 0), trap::kLinkStateChange);
    lab.run_for(5s);
    for (const PortRef port : lab.fabric().end_ports()) CHECK(lab.fabric()[port].info[IB_PORT_MKEY_VIOL_F] == 0);
    CHECK(lab.network.unrepressed_traps() == 0);
}

TEST_CASE("fdr10 1 enables FDR10 at both ends, also on Bull's devices") {
    Lab lab("fat-tree:leaves=2,spines=1,hosts=2,rate=4xFDR10");
    const PortRef host = lab.end_port("node3");
    const PortRef leaf = lab.as_built[host].peer;
    if (GENERATE(false, true))
        for (const PortRef end : {host, leaf})
            lab.network.mutable_fabric()[end.node].info.set(IB_NODE_VENDORID_F, 0x119f);
    for (const PortRef end : {host, leaf}) lab.network.disable_fdr10(end);
    Settings settings = lab_settings();
    settings.fdr10 = GENERATE(0, 1, 2);
    lab.bring_up(settings);
    for (const PortRef end : {host, leaf}) CHECK(lab.network.fdr10_enabled(end) == (settings.fdr10 == 1));
}

TEST_CASE("an adapter's arbitration is written without a port number") {
    Lab lab(kTree);
    on_all_devices(lab, &sim::Behaviour::rejects_arbitration_port);
    Settings settings = lab_settings();
    settings.qos = true;
    lab.bring_up(settings);
    CHECK(lab.counters().rejections == 0);
    CHECK(lab.network.vl_arbitration(lab.end_port("node4"), 1) != Attribute{});
}

}  // namespace
}  // namespace weft
