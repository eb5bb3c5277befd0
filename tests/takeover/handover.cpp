// The old master answers until its hosts know the new one.
#include "tests/takeover/common.hpp"

namespace weft {
namespace {

TEST_CASE("no path query is lost in a handover") {
    Lab lab(kTree);
    const bool has_tenants = GENERATE(false, true);
    const bool has_stood_by = GENERATE(false, true);
    CAPTURE(has_tenants, has_stood_by);
    const Settings settings = has_tenants ? with_tenants(lab, {"node4", "node9"}) : lab_settings();
    ManagerHost& first = lab.bring_up(of_rank(5, settings));
    lab.clock.set_work_time(WorkQueue::urgent, 300ms);
    Asker asker(lab, "node4", "node9");
    lab.start_manager("node11", of_rank(has_stood_by ? 1 : 9, settings));
    if (has_stood_by) {
        lab.run_for(3s);
        first->hand_over({.answer = [](const HandoverOutcome&) {}});
    }
    lab.run_for(4s);
    CHECK(asker.manager == lab.lid("node11"));
    CHECK(asker.lost + asker.refused == 0);
    CHECK(asker.longest_gap() < 5ms);
    CHECK(lab.network.reregistrations(lab.end_port("node4")) == 1);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a master that is stopped stays until its hosts know the new one") {
    Lab lab(kTree);
    ManagerHost& first = lab.bring_up(of_rank(5));
    lab.start_manager("node11", of_rank(1));
    lab.run_for(3s);
    lab.clock.set_work_time(WorkQueue::urgent, 2s);
    const Asker asker(lab, "node4", "node9", 1ms);
    bool may_exit = false;
    first->hand_over({.is_leaving = true, .answer = [&](const HandoverOutcome&) { may_exit = true; }});
    REQUIRE(lab.clock.run_until([&] { return may_exit; }, 4s));
    first.stop();
    lab.run_for(5s);
    CHECK(asker.manager == lab.lid("node11"));
    CHECK(asker.lost + asker.refused == 0);
}

TEST_CASE("the old master acknowledges no join, and falls silent when its hosts have gone") {
    Lab lab(kTree);
    const ManagerHost& first = lab.bring_up(of_rank(5));
    lab.clock.set_work_time(WorkQueue::urgent, 5s);
    lab.start_manager("node11", of_rank(9));
    REQUIRE(lab.clock.run_until([&] { return !first.is_master(); }, 10s));
    sim::Client host(lab.network, lab.end_port("node4"));
    const Address old_master = host.administrator();
    const SaRequest join = join_request(gid_of(lab, "node4"), Gid::broadcast(kDefaultPKey));
    CHECK(!ask_sa(lab, host, old_master, join).answered);
    // Nobody asks for a while, but the hosts still name it.
    lab.run_for(3s);
    CHECK(ask_sa(lab, host, old_master, path_between(lab, "node4", "node9")).records.size() == 1);
    lab.run_for(15s);
    CHECK(!ask_sa(lab, host, old_master, path_between(lab, "node4", "node9")).answered);
    CHECK(ask_sa(lab, "node4", join).records.size() == 1);
}

TEST_CASE("a host that is never told of the new master is not served from an old snapshot for ever") {
    Lab lab(kTree);
    lab.bring_up(of_rank(5));
    Settings settings = of_rank(9);
    settings.no_clients_rereg = true;
    const Asker asker(lab, "node4", "node9", 100ms);
    lab.start_manager("node11", settings);
    lab.run_for(25s);
    CHECK(asker.lost == 0);
    lab.run_for(15s);
    CHECK(asker.longest_gap() > 5s);
}

TEST_CASE("a master that takes the subnet back while it still answers records joins again") {
    Lab lab(kTree);
    const ManagerHost& first = lab.bring_up(of_rank(5));
    ManagerHost& second = lab.start_manager("node11", of_rank(9));
    REQUIRE(lab.clock.run_until([&] { return second.is_master(); }, 10s));
    second.kill();
    lab.run_for(3s);
    REQUIRE(first.is_master());
    Members members(lab);
    for (const auto* name : {"node4", "node9"}) members.join(lab.end_port(name), ip_group(1));
    lab.run_for(1min);
    CHECK_THAT(members.faults(), Catch::Matchers::Equals(""));
    CHECK(ask_sa(lab, "node4", path_between(lab, "node4", "node9")).records.size() == 1);
}

}  // namespace
}  // namespace weft
