// Devices that do otherwise than is assumed.
#include "dry_run/dry_run_transport.hpp"
#include "dry_run/survey.hpp"
#include "tests/adaptive/site.hpp"

namespace weft {
namespace {

using Catch::Matchers::Equals;
using Subject = sim::NamedQuirk::Subject;

/// What Weft says of those that it cannot cope with.
const std::map<std::string_view, std::string_view> kComplaints{
    {"silent_on_vendor_attributes", "no switch offers it"},
    {"lacks_vendor_attributes", "no switch offers it"},
    {"forgets_ar_info", "did not keep a Set of ARInfo (byte 3 is"},
    {"forgets_ar_masks", "did not keep a Set of ARInfo"},
    {"forgets_groups", "did not keep a Set of ARGroupTable"},
    {"has_fewer_groups", "did not keep a Set of ARGroupTable"},
    {"forgets_ar_lft", "did not keep a Set of ARLinearForwardingTable"},
    {"lacks_ar_masks", "cannot keep some transports in order"},
    {"forgets_reordered_sls", "did not keep the SLs that reorder"},
    {"extended_port_info_retrains", "did not keep the SLs that reorder"},
    {"extended_port_info_flips_bit", "did not keep the SLs that reorder"},
    {"lacks_general_info", ""}};

void try_quirk(const sim::NamedQuirk& quirk, bool is_running) {
    INFO(quirk.name << (is_running ? ", on a running fabric" : ", from cold"));
    AdaptiveSite site;
    Lab& lab = site.lab;
    for (const NodeId id : lab.fabric().node_ids()) lab.network.behaviour(id).*quirk.flag = true;
    ManagerHost& sm = lab.bring_up(is_running ? lab_settings() : adaptive_settings());
    const auto entries = all_entries(lab);
    sm.settings.adaptive_routing = true;
    sm.reload();
    lab.run_for(20s);
    CHECK_THAT(site.faults(), Equals(""));
    CHECK(sm->status().subnet_up);
    CHECK((all_entries(lab) == entries));
    CHECK(site.is_at_rest(sm));
    const auto complaint = kComplaints.find(quirk.name);
    if (complaint == kComplaints.end()) {
        CHECK(site.spread_sls("leaf0", "node8") == 0xffff);
        CHECK_THAT(problems_of(sm), Equals(""));
        return;
    }
    CHECK_THAT(problems_of(sm), contains(std::string(complaint->second)));
    CHECK(site.spread_sls("leaf0", "node8") == 0);
    if (quirk.subject != Subject::adaptive_switch) return;
    CHECK(site.adaptive_switches() + site.told_hosts() == 0);
    const auto was_tried = [&](NodeId id) { return lab.network.counters(id).vendor_sets > 0; };
    CHECK(std::ranges::count_if(lab.fabric().node_ids(), was_tried) <= 1);
}

TEST_CASE("Weft copes with each contrary model, or backs out after one device and names it", "[long]") {
    for (const sim::NamedQuirk& quirk : sim::all_quirks())
        for (const bool is_running : {false, true})
            if (quirk.subject != Subject::virtual_ports) try_quirk(quirk, is_running);
}

TEST_CASE_METHOD(AdaptiveSite, "one odd device of a model that works is left static, and the rest are not") {
    ManagerHost& sm = lab.bring_up(adaptive_settings());
    lab.behaviour("leaf1").forgets_groups = true;
    lab.behaviour("node8").*GENERATE(&sim::Quirks::forgets_reordered_sls, &sim::Quirks::extended_port_info_retrains) =
        true;
    lab.network.reboot(lab.node("leaf1"));
    lab.network.reboot(lab.node("node8"));
    lab.run_for(30s);
    CHECK_THAT(faults(), Equals(""));
    CHECK(adaptive_switches() == 5);
    CHECK(spread_sls("leaf0", "node8") == 0);
    CHECK(spread_sls("leaf0", "node7") == 0xffff);
    CHECK_THAT(problems_of(sm), contains("leaf1 did not keep a Set of ARGroupTable") && contains("for node8"));
    CHECK(is_at_rest(sm));

    lab.behaviour("leaf1") = {};
    for (const bool is_on : {false, true}) {
        sm.settings.adaptive_routing = is_on;
        reload(sm);
    }
    CHECK(adaptive_switches() == 6);
}

TEST_CASE("a cable that fails at any Set while switches are put on costs no switch its place", "[long]") {
    for (unsigned moment = 1; moment < 90; moment += 4) {
        INFO(moment);
        AdaptiveSite site;
        Lab& lab = site.lab;
        ManagerHost& sm = lab.bring_up();
        unsigned sets = 0;
        lab.network.on_set([&](NodeId, SmpAttribute, std::uint32_t) {
            if (++sets == moment) lab.cut("leaf0", 4);
        });
        sm.settings.adaptive_routing = true;
        sm.reload();
        lab.run_for(20s);
        REQUIRE(sets >= moment);
        CHECK_THAT(site.faults() + problems_of(sm), Equals(""));
        CHECK(site.adaptive_switches() == 6);
        CHECK(site.told_hosts() == 9);
        CHECK(site.choices("leaf1", "node0") == Bytes{5, 6});
    }
}

TEST_CASE("a survey tells what each device supports and where a layout looks wrong, with Gets alone") {
    Lab lab("fat-tree:leaves=2,spines=2,hosts=2,adaptive=1,vports=2");
    lab.behaviour("node3").vport_index_in_low_bits = true;
    lab.behaviour("spine1").lacks_vendor_attributes = true;
    ManagerHost& sm = lab.bring_up(adaptive_settings());
    const auto sets = lab.counters().sets;
    sim::SimTransport real(lab.network, sm.port);
    DryRunTransport transport(real, lab.clock);
    SmpClient smps(transport, lab.clock);
    transport.open({.smp = [&](const Message& message) { smps.receive(message); }});
    const auto snapshot = sm->status().snapshot;
    TaskFor<Survey> task = survey_devices(snapshot->fabric(), smps, lab.clock);
    task.start();
    REQUIRE(lab.clock.run_until([&] { return !task.running(); }, 5s));
    const Survey survey = task.await_resume();
    CHECK(survey.adaptive_switches == 3);
    const auto answer_of = [&](const std::string& name) {
        for (const auto& [answer, names] : survey.answers)
            if (std::ranges::any_of(names, [&](const std::string& one) { return one.starts_with(name); }))
                return answer;
        return std::string();
    };
    CHECK_THAT(answer_of("leaf0"), contains("ARInfo: on") && contains("static port 0, as expected"));
    CHECK_THAT(answer_of("spine1"), contains("ARInfo: status 0x000c"));
    CHECK_THAT(answer_of("node2"), contains("OOOSLMask 0xffff") && contains("indexes up to 2") && !contains("NOT"));
    CHECK_THAT(answer_of("node3"), contains("index 1 has the port's GUID, WHICH IS NOT EXPECTED"));
    CHECK(lab.counters().sets == sets);
}

TEST_CASE("entries that a switch has kept from its last time on reorder nothing when it is put on again") {
    AdaptiveSite site;
    const bool refuses = GENERATE(true, false);
    site.lab.behaviour("leaf1").refuses_ar_lft_while_off = refuses;
    site.lab.behaviour("leaf1").drops_ar_lft_while_off = !refuses;
    ManagerHost& sm = site.lab.bring_up(adaptive_settings());
    sm.settings.adaptive_routing = false;
    site.reload(sm);
    REQUIRE(site.told_hosts() == 0);
    sm.settings.adaptive_routing = true;
    site.reload(sm);
    CHECK(site.spread_sls("leaf1", "node0") == 0xffff);
    CHECK_THAT(site.faults(), Catch::Equals(""));
}

TEST_CASE("routes that a switch has kept in the table that was not in force never carry a packet") {
    AdaptiveSite site("torus:size=6,hosts=1,adaptive=1");
    Lab& lab = site.lab;
    const auto quirk = GENERATE(&sim::Quirks::keeps_standard_lft, &sim::Quirks::drops_ar_lft_while_off,
                                &sim::Quirks::refuses_ar_lft_while_off);
    const bool ends_adaptive = quirk != &sim::Quirks::keeps_standard_lft;
    for (const NodeId id : lab.fabric().node_ids()) lab.network.behaviour(id).*quirk = true;
    Settings settings = lab_settings({"updn"});
    settings.adaptive_routing = ends_adaptive;
    // The routes fill several blocks of either table.
    settings.lmc = 4;
    ManagerHost& sm = lab.bring_up(settings);
    sm.settings.adaptive_routing = !ends_adaptive;
    site.reload(sm);
    // Half of the ring now sends the other way round.
    const PortRef on_switch = lab.fabric()[lab.end_port("node1")].peer;
    lab.cut(lab.fabric()[on_switch.node].name(), 2);
    lab.run_for(20s);
    const auto entries = all_entries(lab);
    sm.settings.adaptive_routing = ends_adaptive;
    site.reload(sm);
    CHECK_THAT(site.faults() + problems_of(sm), Equals(""));
    CHECK(site.adaptive_switches() == (ends_adaptive ? 6 : 0));
    CHECK((all_entries(lab) == entries));
    CHECK(site.is_at_rest(sm));
}

TEST_CASE("a top that was lowered comes back after a lost manager or a silent switch") {
    AdaptiveSite site;
    Lab& lab = site.lab;
    lab.behaviour("leaf1").drops_ar_lft_while_off = true;
    ManagerHost& sm = lab.bring_up();
    const auto is_lowered = [&] { return lab.fabric()[lab.node("leaf1")].switch_info[IB_SW_LINEAR_FDB_TOP_F] == 0; };
    sm.settings.adaptive_routing = true;
    sm.reload();
    REQUIRE(lab.clock.run_until(is_lowered, 5s));
    const bool restarts = GENERATE(true, false);
    if (restarts) {
        sm.kill();
        sm.start();
    }
    lab.behaviour("leaf1").silent = !restarts;
    lab.run_for(5s);
    lab.behaviour("leaf1").silent = false;
    lab.run_for(70s);
    CHECK_THAT(site.faults() + problems_of(sm), Equals(""));
    CHECK(site.adaptive_switches() == 6);
}

TEST_CASE("a further SL is not spread to a host that cannot be told of it") {
    AdaptiveSite site("fat-tree:leaves=3,spines=3,hosts=1,adaptive=1");
    Settings settings = adaptive_settings();
    settings.ar_sl_mask = 0x1;
    ManagerHost& sm = site.lab.bring_up(settings);
    const bool is_silent = GENERATE(true, false);
    site.lab.behaviour("node2").silent = is_silent;
    site.lab.behaviour("node2").refuses_sets = !is_silent;
    sm.settings.ar_sl_mask = 0xff;
    sm.start();
    site.lab.run_for(20s);
    REQUIRE(site.lab.network.reordered_sls(site.lab.end_port("node2")) == 0x1);
    CHECK(site.spread_sls("leaf0", "node1") == 0xff);
    CHECK(site.spread_sls("leaf0", "node2") == 0);
    site.referee.catch_up();
    CHECK_THAT(site.referee.violation(), Catch::Equals(""));
}

}  // namespace
}  // namespace weft
