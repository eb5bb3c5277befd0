#include "tests/sharing/pair.hpp"

namespace weft {
namespace {

Lid sm_lid_of(const ManagerPair& site, std::string_view host) {
    return site.lab.fabric()[site.lab.end_port(host)].info[IB_PORT_SMLID_F];
}

TEST_CASE("a handover moves nothing, and the subnet stays there whatever the priorities") {
    const bool has_secret = GENERATE(false, true);
    ManagerPair site(has_secret ? with_secret : ManagerPair::Configure());
    site.start_both();
    site.partition(site.first, "add", "A", "node1,node4", "0x10");
    unsigned table_sets = 0;
    site.lab.network.on_set([&](NodeId, SmpAttribute attribute, std::uint32_t) {
        table_sets += attribute == SmpAttribute::lft || attribute == SmpAttribute::sl2vl;
    });
    CHECK(site.hand_over(site.first, "node9").at("name") == "node9 mlx5_0 port 1");
    site.lab.run_for(2min);
    CHECK(sm_lid_of(site, "node5") == site.lab.lid("node9"));
    CHECK(table_sets == 0);
    CHECK(site.holds("node4", 0x8010));

    site.start(site.first);
    site.lab.run_for(2min);
    CHECK(sm_lid_of(site, "node5") == site.lab.lid("node9"));
    CHECK_THAT(problems_of(site.first) + problems_of(site.second), Catch::Matchers::Equals(""));

    CHECK(site.hand_over(site.second, "").at("name") == "node0 mlx5_0 port 1");
    site.settle();
    CHECK(sm_lid_of(site, "node5") == site.lab.lid("node0"));
    CHECK_THAT(site.lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a handover is refused with the cause") {
    ManagerPair site(
        [](Settings& settings, const Lab& lab) { add_partition(settings, lab, 0x8001, {lab.end_port("node1")}); });
    const auto refusal = [&](ManagerHost& manager, const char* node) { return site.hand_over(manager, node).dump(); };
    site.start(site.first);
    CHECK_THAT(refusal(site.first, ""), contains("no standby is ready"));
    site.start(site.second);
    CHECK_THAT(refusal(site.first, ""), contains("node9 mlx5_0 port 1 is not one that this manager trusts"));
    CHECK_THAT(refusal(site.first, "node3"), contains("no subnet manager runs on 'node3'"));
    CHECK_THAT(refusal(site.first, "node0"), contains("is the master already"));
    CHECK_THAT(refusal(site.second, "node0"), contains("not the master"));
    CHECK(site.first.is_master());
}

TEST_CASE("a handover to a standby that has just died leaves the subnet with a master") {
    ManagerPair site;
    site.start_both();
    site.second.transport().freeze();
    CHECK_THAT(site.hand_over(site.first, "node9").dump(), contains("cannot hand over to node9"));
    site.lab.run_for(5s);
    CHECK(site.first.is_master());
    CHECK(site.first->status().subnet_up);
}

TEST_CASE("a master that is stopping hands over, and gets the subnet back by rank when it returns") {
    ManagerPair site(
        [](Settings& settings, const Lab& lab) { add_partition(settings, lab, 0x8001, {lab.end_port("node1")}); });
    site.start_both();
    std::optional<HandoverOutcome> outcome;
    site.first->hand_over({.is_leaving = true, .answer = [&](const HandoverOutcome& result) { outcome = result; }});
    site.lab.run_for(500ms);
    CHECK(sm_lid_of(site, "node5") == site.lab.lid("node9"));
    site.lab.run_for(5s);
    REQUIRE(outcome);
    CHECK(outcome->refusal.empty());
    CHECK(site.second.is_master());
    site.start(site.first);
    CHECK(sm_lid_of(site, "node5") == site.lab.lid("node0"));
}

TEST_CASE("master_sm_priority keeps the subnet from a manager that returns, unless that outranks it too") {
    ManagerPair site;
    const unsigned as_master = GENERATE(5, 14);
    site.second.settings.master_sm_priority = as_master;
    site.start_both();
    REQUIRE(site.first.is_master());
    site.first.kill();
    site.settle();
    CHECK(site.second->status().priority == as_master);
    site.start(site.first);
    CHECK(sm_lid_of(site, "node5") == site.lab.lid(as_master == 14 ? "node9" : "node0"));
    CHECK(site.second->status().priority == (as_master == 14 ? 14 : 0));
}

TEST_CASE("managers shows each one's version, and how far its copy is behind") {
    ManagerPair site;
    site.start_both();
    Json managers = site.ask(site.first, "managers").at("managers");
    CHECK(managers[1].at("version") == managers[0].at("version"));
    CHECK(managers[1].at("changes_behind") == 0);

    site.lab.clock.set_work_time(WorkQueue::queries, 10s);
    site.lab.cut("spine0", 2);
    site.lab.run_for(1s);
    for (ManagerHost* asked : {&site.first, &site.second}) {
        managers = site.ask(*asked, "managers").at("managers");
        CHECK(managers[asked == &site.first ? 1 : 0].at("changes_behind") > 0);
    }
}

}  // namespace
}  // namespace weft
