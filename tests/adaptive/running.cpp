// Adaptive routing on devices that do what is assumed, judged by what they hold.
#include "mad/adaptive.hpp"
#include "sim/client.hpp"
#include "tests/adaptive/site.hpp"

namespace weft {
namespace {

using Catch::Matchers::Equals;

TEST_CASE_METHOD(AdaptiveSite, "with the key, a leaf spreads over all its uplinks, from cold or on a running fabric") {
    const bool is_running = GENERATE(false, true);
    ManagerHost& sm = lab.bring_up(is_running ? lab_settings() : adaptive_settings());
    const auto entries = all_entries(lab);
    if (is_running) {
        CHECK(lab.counters().vendor_sets + lab.counters().vendor_gets == 0);
        bool is_lost = false;
        lab.network.on_set([&](NodeId, SmpAttribute, std::uint32_t) { is_lost |= !delivers(lab, "node0", "node8"); });
        sm.settings.adaptive_routing = true;
        reload(sm);
        lab.network.on_set({});
        CHECK(!is_lost);
    }
    CHECK_THAT(faults() + problems_of(sm), Equals(""));
    CHECK(adaptive_switches() == 6);
    CHECK(told_hosts() == 9);
    CHECK(choices("leaf0", "node8") == Bytes{4, 5, 6});
    CHECK(spread_sls("leaf0", "node8") == 0xffff);
    CHECK(choices("leaf0", "leaf2").size() == 1);
    CHECK(lab.network.adaptive_tables(lab.node("leaf0")).excluded_transports == 0x5);
    CHECK((all_entries(lab) == entries));
    CHECK(is_at_rest(sm));
    CHECK(adaptive_switches() == 6);
}

TEST_CASE_METHOD(AdaptiveSite, "the modes and masks are honoured, also at a reload") {
    ManagerHost& sm = lab.bring_up(adaptive_settings());
    const sim::AdaptiveTables& leaf = lab.network.adaptive_tables(lab.node("leaf0"));
    CHECK(leaf.has_fast_recovery);
    for (const unsigned sls : {0x0003U, 0x0006U}) {
        sm.settings.ar_sl_mask = sls;
        sm.settings.ar_transport_mask = 0x2;
        sm.settings.shield_mode = 0;
        reload(sm);
        CHECK(spread_sls("leaf0", "node8") == sls);
        CHECK(lab.network.reordered_sls(lab.end_port("node8")) == sls);
    }
    CHECK(leaf.excluded_transports == 0xd);
    CHECK(!leaf.has_fast_recovery);

    sm.settings.ar_mode = 0;
    sm.settings.ar_sl_mask = 0xffff;
    sm.settings.shield_mode = 1;
    reload(sm);
    CHECK(spread_sls("leaf0", "node8") == 0);
    CHECK(choices("leaf0", "node8").size() == 3);
    CHECK(told_hosts() == 0);

    sm.settings.shield_mode = 0;
    reload(sm);
    CHECK(adaptive_switches() == 0);
    CHECK_THAT(faults() + problems_of(sm), Equals(""));
}

TEST_CASE_METHOD(AdaptiveSite, "a host that needs order gets it, and a switch without the feature gets static tables") {
    lab.behaviour("node8").lacks_vendor_attributes = true;
    lab.behaviour("leaf1").lacks_vendor_attributes = true;
    ManagerHost& sm = lab.bring_up(adaptive_settings());
    CHECK_THAT(faults() + problems_of(sm), Equals(""));
    CHECK(adaptive_switches() == 5);
    CHECK(spread_sls("leaf0", "node8") == 0);
    CHECK(spread_sls("leaf0", "node7") == 0xffff);
    CHECK(choices("leaf1", "node7").size() == 1);
    sm.settings.enable_ar_by_device_cap = false;
    reload(sm);
    CHECK(spread_sls("leaf0", "node8") == 0xffff);
}

TEST_CASE("a cable that fails changes groups, and only the entries whose static port it was") {
    AdaptiveSite site("fat-tree:leaves=4,spines=4,hosts=8,adaptive=1");
    Lab& lab = site.lab;
    ManagerHost& sm = lab.bring_up(adaptive_settings());
    const auto entries_of = [&](std::string_view name) { return lab.network.adaptive_tables(lab.node(name)).entries; };
    const auto before = entries_of("leaf0");
    const auto standard_sets = lab.counters().lft_sets;
    const PortRef cable = lab.port("leaf3", 9);
    const std::uint8_t to_that_spine = 9;
    lab.network.cut(cable);
    lab.run_for(200ms);
    CHECK_THAT(site.faults(), Equals(""));
    CHECK(site.choices("leaf0", "node31") == Bytes{10, 11, 12});
    CHECK(site.choices("leaf0", "node8") == Bytes{9, 10, 11, 12});
    const auto after = entries_of("leaf0");
    unsigned changes = 0;
    for (std::size_t lid = 1; lid < before.size(); ++lid) {
        changes += after.at(lid) != before[lid];
        CHECK(after.at(lid).group == before[lid].group);
        CHECK((after.at(lid) == before[lid] || before[lid].port == to_that_spine));
    }
    CHECK(changes > 0);

    lab.restore(cable);
    lab.run_until_quiet();
    CHECK(site.choices("leaf0", "node31") == Bytes{9, 10, 11, 12});
    CHECK(lab.counters().lft_sets == standard_sets);
    CHECK_THAT(site.faults() + problems_of(sm), Equals(""));
}

TEST_CASE("a cable that was out when the fabric was routed joins every group once it is in") {
    const std::string engine = GENERATE("auto", "ftree", "updn", "minhop");
    CAPTURE(engine);
    AdaptiveSite site("fat-tree:leaves=5,spines=3,hosts=6,adaptive=1");
    Lab& lab = site.lab;
    lab.cut("leaf4", 7);
    lab.bring_up(adaptive_settings({engine}));
    CHECK(site.choices("leaf0", "node29") == Bytes{8, 9});
    lab.restore("leaf4", 7);
    lab.run_for(5s);
    for (unsigned leaf = 0; leaf < 5; ++leaf) {
        for (unsigned host = 0; host < 30; ++host) {
            if (host / 6 == leaf) continue;
            const sim::AdaptiveTables& tables = lab.network.adaptive_tables(lab.node(fmt::format("leaf{}", leaf)));
            CHECK(tables.masks.at(tables.entries.at(lab.lid(fmt::format("node{}", host))).group).count() == 3);
        }
    }
    CHECK_THAT(site.faults(), Equals(""));
}

TEST_CASE_METHOD(AdaptiveSite, "a switch or host that reboots is put back on adaptive routing") {
    const ManagerHost& sm = lab.bring_up(adaptive_settings());
    lab.network.reboot(lab.node(GENERATE("spine1", "leaf2", "node8")));
    lab.run_for(15s);
    CHECK_THAT(faults() + problems_of(sm), Equals(""));
    CHECK(adaptive_switches() == 6);
    CHECK(told_hosts() == 9);
    CHECK(choices("leaf2", "node0") == Bytes{4, 5, 6});
    CHECK(spread_sls("leaf0", "node8") == 0xffff);
}

TEST_CASE_METHOD(AdaptiveSite, "a restart and a failover write no table") {
    ManagerHost& sm = lab.bring_up(adaptive_settings());
    lab.cut("leaf1", 5);
    lab.run_for(5s);
    const bool has_standby = GENERATE(false, true);
    if (has_standby) lab.start_manager("node7", adaptive_settings());
    lab.run_for(25s);
    const auto before = lab.counters();
    referee.catch_up();
    sm.kill();
    if (!has_standby) sm.start();
    lab.run_for(70s);
    const ManagerHost& master = lab.managers.back();
    REQUIRE(master.is_master());
    CHECK(master.log.count("from the copy") == (has_standby ? 1 : 0));
    CHECK(lab.counters().vendor_sets + lab.counters().lft_sets == before.vendor_sets + before.lft_sets);
    CHECK(choices("leaf0", "node4") == Bytes{4, 6});
    CHECK_THAT(faults() + problems_of(master), Equals(""));
}

TEST_CASE_METHOD(AdaptiveSite, "a switch of ours whose ARInfo gets lost at a restart is not taken for a static one") {
    ManagerHost& sm = lab.bring_up(adaptive_settings());
    sm.stop();
    const auto sets = lab.counters().lft_sets;
    lab.behaviour("leaf1").silent_on_vendor_attributes = true;
    sm.start();
    lab.run_for(1200ms);
    lab.behaviour("leaf1") = {};
    lab.run_for(20s);
    CHECK(lab.counters().lft_sets == sets);
    CHECK(choices("leaf1", "node8") == Bytes{4, 5, 6});
    CHECK_THAT(faults() + problems_of(sm), Equals(""));
}

TEST_CASE_METHOD(AdaptiveSite, "a manager without the key takes the switches off, and keeps the static routes") {
    ManagerHost& sm = lab.bring_up(adaptive_settings());
    const auto entries = all_entries(lab);
    const bool needs_ar_info = GENERATE(false, true);
    lab.behaviour("leaf1").lft_set_leaves_ar_on = needs_ar_info;
    sm.stop();
    sm.settings.adaptive_routing = false;
    const auto adaptive_sets = lab.counters().adaptive_sets;
    sm.start();
    lab.run_until_quiet();
    CHECK(adaptive_switches() + told_hosts() == 0);
    CHECK(lab.counters().adaptive_sets - adaptive_sets == (needs_ar_info ? 1 : 0));
    CHECK((all_entries(lab) == entries));
    CHECK_THAT(faults() + problems_of(sm), Equals(""));
    CHECK(is_at_rest(sm));
}

TEST_CASE_METHOD(AdaptiveSite, "so does one that may send no vendor SMP, although the standard LFT looks right") {
    for (const NodeId id : lab.fabric().node_ids()) lab.network.behaviour(id).keeps_standard_lft = true;
    ManagerHost& sm = lab.bring_up();
    sm.settings.adaptive_routing = true;
    reload(sm);
    REQUIRE(adaptive_switches() == 6);
    sm.stop();
    sm.settings.adaptive_routing = false;
    sm.settings.fdr10 = 0;
    const auto before = lab.counters();
    sm.start();
    lab.run_until_quiet();
    CHECK(adaptive_switches() == 0);
    CHECK(lab.counters().vendor_gets + lab.counters().vendor_sets == before.vendor_gets + before.vendor_sets);
    CHECK_THAT(faults(), Equals(""));
}

TEST_CASE_METHOD(AdaptiveSite, "a switch that stays on whatever is set gets static entries, and is named") {
    ManagerHost& sm = lab.bring_up(adaptive_settings());
    lab.behaviour("leaf1").lft_set_leaves_ar_on = true;
    lab.behaviour("leaf1").forgets_ar_info = true;
    sm.settings.adaptive_routing = false;
    reload(sm);
    CHECK(choices("leaf1", "node8").size() == 1);
    CHECK_THAT(problems_of(sm), contains("leaf1 stays on adaptive routing"));
    lab.cut("leaf1", 4);
    lab.run_for(5s);
    CHECK_THAT(faults(), Equals(""));
    CHECK(is_at_rest(sm));
}

TEST_CASE_METHOD(AdaptiveSite, "a fabric that NVIDIA's manager has left on adaptive routing keeps its static routes") {
    ManagerHost& sm = lab.bring_up();
    sm.stop();
    sm.store.files.clear();
    leave_foreign_tops(lab);
    const int model = GENERATE(0, 1, 2);
    for (const NodeId id : lab.fabric().node_ids()) {
        lab.network.behaviour(id).has_two_sub_groups = model == 1;
        lab.network.behaviour(id).is_on_by_hashing = model == 2;
        if (lab.fabric()[id].is_switch()) lab.network.enable_adaptive_routing(id);
    }
    const auto entries = all_entries(lab);
    sm.settings.adaptive_routing = GENERATE(false, true);
    sm.start();
    lab.run_until_quiet();
    CHECK((all_entries(lab) == entries));
    CHECK(adaptive_switches() == (sm.settings.adaptive_routing ? 6 : 0));
    CHECK(told_hosts() == (sm.settings.adaptive_routing ? 9 : 0));
    CHECK(choices("leaf0", "node8").size() == (sm.settings.adaptive_routing ? 3 : 1));
    CHECK_THAT(faults() + problems_of(sm), Equals(""));
}

TEST_CASE("the read-back finds a mode, group or entry that has changed, and it is put back") {
    AdaptiveSite site;
    Lab& lab = site.lab;
    const ManagerHost& sm = lab.bring_up(adaptive_settings());
    sim::AdaptiveTables& tables = lab.network.mutable_adaptive_tables(lab.node("leaf1"));
    sim::AdaptiveEntry& entry = tables.entries.at(lab.lid("node8"));
    switch (GENERATE(0, 1, 2, 3)) {
        case 0: tables.masks.at(entry.group).set(1); break;
        case 1: entry.state = sim::AdaptiveEntry::State::fixed; break;
        case 2: tables.excluded_transports = 0; break;
        default: tables = {};
    }
    lab.run_for(2min);
    CHECK(sm.log.count("the table of switch leaf1 has changed") == 1);
    CHECK(site.choices("leaf1", "node8") == Bytes{4, 5, 6});
    CHECK(site.spread_sls("leaf1", "node8") == 0xffff);
    CHECK(tables.excluded_transports == 0x5);
    CHECK_THAT(lab.faults(), Equals(""));
}

TEST_CASE_METHOD(AdaptiveSite, "the read-back finds an OOOSLMask that somebody else has changed, and it is put back") {
    ManagerHost& sm = lab.bring_up(adaptive_settings());
    sm.settings.adaptive_routing = GENERATE(true, false);
    reload(sm);
    const PortRef host = lab.end_port("node8");
    const std::uint16_t wanted = sm.settings.adaptive_routing ? 0xffff : 0;
    Attribute info;
    kReorderedSls.write(info.bytes, 0x00ff);
    const auto attribute = static_cast<std::uint16_t>(SmpAttribute::mellanox_port_info);
    Mad set = Mad::request(MadClass::lid_routed, Method::set, attribute, host.number);
    set.set_smp_data(info);
    sim::Client stranger(lab.network, lab.end_port("node4"));
    REQUIRE_FALSE(stranger.send({lab.lid("node8")}, set.bytes, {100ms, 0}, [](const Message&) {}));
    lab.run_for(1ms);
    REQUIRE(lab.network.reordered_sls(host) == 0x00ff);
    lab.run_for(2min);
    CHECK(sm.log.count("the OOOSLMask of node8 mlx5_0 port 1 has changed") == 1);
    CHECK(lab.network.reordered_sls(host) == wanted);
    CHECK_THAT(lab.faults(), Equals(""));
}

TEST_CASE_METHOD(AdaptiveSite, "a host that keeps no Set for a while is told of the SLs when it has recovered") {
    Settings settings = adaptive_settings();
    settings.adaptive_routing = GENERATE(true, false);
    ManagerHost& sm = lab.bring_up(settings);
    lab.behaviour("node8").forgets_sets = true;
    sm.settings.adaptive_routing = !settings.adaptive_routing;
    sm.reload();
    lab.run_for(5s);
    lab.behaviour("node8").forgets_sets = false;
    lab.run_for(70s);
    CHECK(told_hosts() == (sm.settings.adaptive_routing ? 9 : 0));
    CHECK_THAT(faults() + problems_of(sm), Equals(""));
}

TEST_CASE_METHOD(AdaptiveSite, "a host that reboots between being told and being armed is told again") {
    bool has_rebooted = false;
    lab.network.filter([&](PortRef, PortRef to, Mad& mad) {
        const bool arms = to == lab.end_port("node8") && mad.is_smp() && mad.method() == Method::set &&
                          mad.smp_attribute() == SmpAttribute::port_info &&
                          state_of(mad.smp_data()) == PortState::armed;
        if (!arms || has_rebooted) return true;
        has_rebooted = true;
        lab.network.reboot(to.node);
        return false;
    });
    lab.bring_up(adaptive_settings());
    REQUIRE(has_rebooted);
    CHECK(told_hosts() == 9);
    CHECK_THAT(faults(), Equals(""));
}

}  // namespace
}  // namespace weft
