// A fabric that is up: later sweeps, traps, settings and other managers.
#include "tests/lab/sa_client.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"
#include "topology/builder.hpp"

namespace weft {
namespace {

Settings without_periodic_sweeps() {
    Settings settings = lab_settings();
    settings.sweep_interval = 0;
    return settings;
}

TEST_CASE("a trap has a lost link routed around, and is repressed") {
    Lab lab(kTree);
    const ManagerHost& sm = lab.bring_up(without_periodic_sweeps());
    const auto before = lab.counters();
    lab.cut("leaf1", 5);
    lab.run_for(100ms);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(lab.counters().sets - before.sets < 20);
    CHECK(sm.log.count("link down: ") == 1);
    lab.restore("leaf1", 5);
    lab.run_until_quiet();
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(lab.network.unrepressed_traps() == 0);
}

TEST_CASE("the periodic sweep finds what no trap reported") {
    Lab lab(kTree);
    lab.bring_up();
    lab.network.conditions().trap_loss = 1;
    lab.cut("leaf1", 4);
    lab.run_for(11s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a master whose own leaf reboots does not wait for the periodic sweep") {
    Lab lab(kTree);
    Settings settings = lab_settings();
    settings.sweep_interval = 600;
    lab.bring_up(settings);
    lab.network.conditions().training_time = GENERATE(as<Duration>(), 100ms, 2s);
    lab.network.reboot(lab.node("leaf0"));
    lab.run_for(5s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("with sweep_interval 0 an idle manager sends nothing") {
    Lab lab(kTree);
    const ManagerHost& sm = lab.bring_up(without_periodic_sweeps());
    const SmpCounters before = sm->status().smps;
    lab.run_for(1h);
    CHECK(sm->status().smps.gets + sm->status().smps.sets == before.gets + before.sets);
}

TEST_CASE("field case: a reload on a steady fabric writes nothing") {
    Lab lab(kTree);
    Settings settings = lab_settings();
    settings.qos = GENERATE(false, true);
    ManagerHost& sm = lab.bring_up(settings);
    const auto before = lab.counters();
    sm.reload();
    lab.run_for(60s);
    CHECK(sm.log.count("SUBNET UP") == 2);
    CHECK(lab.counters().gets > before.gets);
    CHECK(lab.counters().sets == before.sets);
}

TEST_CASE("a reload with a missing engine keeps the old settings") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up();
    sm.settings = lab_settings({"nonesuch"});
    sm.settings.sm_priority = 9;
    CHECK_THROWS_WITH(sm.reload(), contains("nonesuch"));
    CHECK(sm->status().priority == 0);
    CHECK(sm->status().subnet_up);
}

TEST_CASE("ports get the configured values, and a change of VLs restarts the links") {
    Lab lab(kTree);
    Settings settings = lab_settings();
    settings.subnet_prefix = 0xfec0000000000007;
    settings.subnet_timeout = 15;
    settings.packet_life_time = 17;
    ManagerHost& sm = lab.bring_up(settings);
    const Attribute& host = lab.fabric()[lab.end_port("node4")].info;
    CHECK(host.wide(IB_PORT_GID_PREFIX_F) == 0xfec0000000000007);
    CHECK(host[IB_PORT_SUBN_TIMEOUT_F] == 15);
    CHECK(host[IB_PORT_OPER_VLS_F] == 4);
    CHECK(lab.fabric()[lab.port("leaf1", 1)].info[IB_PORT_HOQ_LIFE_F] == 0x10);
    CHECK(lab.fabric()[lab.port("leaf1", 4)].info[IB_PORT_HOQ_LIFE_F] == 0x12);
    CHECK(lab.fabric()[lab.node("leaf1")].switch_info[IB_SW_LIFE_TIME_F] == 17);

    sm.settings.max_op_vls = 2;
    sm.reload();
    lab.run_for(60s);
    CHECK(host[IB_PORT_OPER_VLS_F] == 2);
    CHECK(sm->status().smps.timeouts == 0);
    CHECK(sm.log.count("restarted links") == 1);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("SL2VL and arbitration are written only with qos") {
    Lab lab(kTree);
    const NodeId leaf = lab.node("leaf1");
    const bool is_optimised = GENERATE(false, true);
    lab.network.mutable_fabric()[leaf].switch_info.set(IB_SW_OPT_SLTOVL_MAPPING_F, is_optimised);
    unsigned map_sets = 0;
    lab.network.on_set([&](NodeId node, SmpAttribute attribute, std::uint32_t) {
        map_sets += node == leaf && attribute == SmpAttribute::sl2vl;
    });
    Settings settings = lab_settings();
    settings.qos_all.sl2vl = {0, 1, 2, 3, 9, 15};
    settings.qos_ca.sl2vl = {0, 5};
    settings.qos_all.vlarb_low = {{1, 128}, {2, 64}};
    settings.qos_swe.high_limit = 6;
    ManagerHost& sm = lab.bring_up(settings);
    CHECK(map_sets == 0);

    sm.settings.qos = true;
    sm.reload();
    lab.run_until_quiet();
    CHECK(map_sets == (is_optimised ? 1 : 36));
    CHECK(lab.network.vl(leaf, 1, 4, 3) == 3);
    CHECK(lab.network.vl(leaf, 1, 4, 4) == 1);
    CHECK(lab.network.vl(leaf, 1, 4, 5) == 15);
    CHECK(lab.network.vl(lab.node("node4"), 0, 1, 1) == 5);
    const Attribute low = lab.network.vl_arbitration({leaf, 4}, 1);
    CHECK(Bytes(low.bytes.begin(), low.bytes.begin() + 6) == Bytes{1, 128, 2, 64, 0, 0});
    CHECK(lab.fabric()[PortRef{leaf, 4}].info[IB_PORT_VL_HIGH_LIMIT_F] == 6);
    CHECK(ask_sa(lab, "node0", path_between(lab, "node0", "node4").with(path_record::kSl, 5)).status ==
          status::kNoRecords);
    CHECK(ask_sa(lab, "node0", path_between(lab, "node0", "node4").with(path_record::kSl, 3))[path_record::kSl] == 3);
}

TEST_CASE("a second manager stays standby and writes nothing") {
    Lab lab(kTree);
    const ManagerHost& first = lab.bring_up([] {
        Settings settings = lab_settings();
        settings.sm_priority = 5;
        return settings;
    }());
    const ManagerHost& second = lab.start_manager("node7");
    lab.run_for(60s);
    CHECK(second->status().state == SmState::standby);
    CHECK(second->status().smps.sets == 0);
    REQUIRE(first->status().peers.size() == 1);
    CHECK(first->status().peers[0].state == SmState::standby);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("short and malformed MADs are counted and dropped") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up();
    const Mad trap = Mad::request(MadClass::lid_routed, Method::trap, 2);
    Mad newer = trap;
    newer.set(IB_MAD_CLASSVER_F, 9);
    const Mad query = Mad::request(MadClass::administration, Method::get, 0x35);
    for (const Bytes& bytes :
         {Bytes(trap.bytes.begin(), trap.bytes.begin() + 30), Bytes(newer.bytes.begin(), newer.bytes.end()),
          Bytes(query.bytes.begin(), query.bytes.begin() + 40), Bytes{}})
        sm.transport().inject({{}, bytes});
    lab.run_until_quiet();
    CHECK(sm->status().smps.malformed == 4);
    CHECK(sm->status().traps == 0);
}

TEST_CASE("no known device gets more SMPs at once than its window") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up();
    for (NodeId node = 0; node < lab.fabric().nodes.size(); ++node) lab.network.behaviour(node).vl15_buffer = 1;
    const auto [on_wire, per_device, overflows] =
        GENERATE(table<unsigned, unsigned, bool>({{32, 2, false}, {2, 8, false}, {32, 8, true}}));
    sm.settings.max_wire_smps = on_wire;
    sm.settings.max_smps_per_device = per_device;
    const auto before = lab.counters();
    sm.reload();
    lab.run_until_quiet();
    CHECK((lab.counters().vl15_drops > before.vl15_drops) == overflows);
}

}  // namespace
}  // namespace weft
