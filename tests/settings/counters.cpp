#include "perf/readings.hpp"
#include "tests/settings/site.hpp"

namespace weft {
namespace {

constexpr const char* kCounting = "perfmgr TRUE\nperfmgr_sweep_time_s 10\n";

TEST_CASE("the perfmgr keys decide which queries a round sends") {
    struct Case {
        const char* lines;
        const char* device;
        unsigned attribute;
        /// In 30 s, which by default is three rounds.
        std::size_t queries;
    };
    // A leaf has five cables. The agent of leaf2 redirects.
    const std::vector<Case> cases{
        {"", "node4", IB_GSI_PORT_COUNTERS, 3},
        {"perfmgr_sweep_time_s 5", "node4", IB_GSI_PORT_COUNTERS, 6},
        {"perfmgr_ignore_cas TRUE", "node4", IB_GSI_PORT_COUNTERS, 0},
        {"perfmgr_ignore_cas TRUE", "leaf1", IB_GSI_PORT_COUNTERS, 15},
        {"", "leaf1", IB_GSI_PORT_COUNTERS_EXT, 15},
        {"perfmgr_query_cpi FALSE", "leaf1", IB_GSI_PORT_COUNTERS_EXT, 0},
        {"perfmgr_query_cpi FALSE", "leaf1", CLASS_PORT_INFO, 0},
        {"perfmgr_query_cpi FALSE", "leaf1", IB_GSI_PORT_COUNTERS, 15},
        {"", "leaf2", IB_GSI_PORT_COUNTERS_EXT, 15},
        {"perfmgr_redir FALSE", "leaf2", IB_GSI_PORT_COUNTERS_EXT, 0},
    };
    for (const Given given : kBothWays) {
        for (const Case& one : cases) {
            CAPTURE(given, one.lines, one.device, one.attribute);
            Lab lab(kTree);
            lab.behaviour("leaf2").counter_qp = 77;
            bring_up_with(lab, given, one.lines, kCounting);
            const WireTap tap(lab, MadClass::performance);
            lab.run_for(30s);
            CHECK(tap.sent_to(one.device, one.attribute).size() == one.queries);
        }
    }
}

TEST_CASE("perfmgr_redir switched on by a reload brings the 64-bit counters of an agent that redirects") {
    Lab lab(kTree);
    lab.behaviour("leaf2").counter_qp = 77;
    bring_up_with(lab, Given::by_reload, "perfmgr_redir TRUE", std::string(kCounting) + "perfmgr_redir FALSE");
    const WireTap tap(lab, MadClass::performance);
    lab.run_for(30s);
    CHECK(tap.sent_to("leaf2", IB_GSI_PORT_COUNTERS_EXT).size() == 15);
}

TEST_CASE("perfmgr_max_outstanding_queries limits the devices that are read at once, to at most 64") {
    for (const auto& [limit, devices] : {std::pair{3, 3U}, {0, 64U}, {70, 64U}}) {
        CAPTURE(limit);
        Lab lab("fat-tree:leaves=4,spines=1,hosts=18");
        WireTap tap(lab, MadClass::performance);
        tap.drops = true;
        lab.bring_up(configured(fmt::format("{}perfmgr_max_outstanding_queries {}", kCounting, limit)));
        CHECK(tap.devices_in_first_burst() == devices);
    }
}

TEST_CASE("without perfmgr_rm_nodes, the counters of a node that has left are kept") {
    for (const auto& [lines, is_kept] : {std::pair{"", false}, {"perfmgr_rm_nodes FALSE", true}}) {
        CAPTURE(lines);
        Lab lab(kTree);
        const ManagerHost& sm = bring_up_with(lab, Given::at_start, lines, kCounting);
        lab.cut("node4", 1);
        lab.run_for(25s);
        CHECK(sm->status().counters->ports.contains(lab.fabric().place(lab.end_port("node4"))) == is_kept);
    }
}

TEST_CASE("the perfmgr keys decide which errors and congestion are logged") {
    struct Case {
        const char* lines;
        const char* words;
        bool is_logged;
    };
    // The uplinks are asked for half as much again as they can carry, so XmitWait rises by 5,000,000 in a round.
    const std::vector<Case> cases{
        {"", "symbol errors", true},
        {"perfmgr_log_errors FALSE", "symbol errors", false},
        {"", "is congested", false},
        {"perfmgr_xmit_wait_log TRUE", "leaf1 port 5 is congested", true},
        {"perfmgr_xmit_wait_log TRUE", "leaf1 port 1 is congested", false},
        {"perfmgr_xmit_wait_log TRUE\nperfmgr_xmit_wait_threshold 4900000", "is congested", true},
        {"perfmgr_xmit_wait_log TRUE\nperfmgr_xmit_wait_threshold 5100000", "is congested", false},
    };
    for (const Case& one : cases) {
        CAPTURE(one.lines, one.words);
        Lab lab("fat-tree:leaves=4,spines=2,hosts=4");
        const ManagerHost& sm = bring_up_with(lab, Given::at_start, one.lines, kCounting);
        lab.network.conditions().load = 1;
        lab.network.set_error_rate(lab.port("leaf2", 5), 10);
        lab.run_for(35s);
        CHECK((sm.log.count(one.words) > 0) == one.is_logged);
    }
}

}  // namespace
}  // namespace weft
