// A standby must follow the master, also if another standby outranks it.
#include "tests/lab/lab.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

ManagerHost& start_with_rank(Lab& lab, std::string_view host, unsigned priority, unsigned sweep_interval) {
    Settings settings = lab_settings();
    settings.sm_priority = priority;
    settings.sweep_interval = sweep_interval;
    ManagerHost& manager = lab.start_manager(host, settings);
    lab.run_for(15s);
    return manager;
}

/// A host that leaves gives the master's state a new version.
void check_that_it_follows(Lab& lab, const ManagerHost& master, const ManagerHost& standby) {
    REQUIRE(master.is_master());
    CHECK(standby.log.count("standing by for the subnet manager on " + lab.fabric().name(master.port)) == 1);
    lab.cut("node11", 1);
    lab.run_for(3s);
    const std::vector<PeerManager> peers = master->status().peers;
    const auto peer = std::ranges::find(peers, lab.fabric()[standby.port].guid, &PeerManager::guid);
    REQUIRE(peer != peers.end());
    CHECK(peer->state == SmState::standby);
    CHECK(peer->changes_behind == 0U);
}

TEST_CASE("a third manager follows the subnet when its master hands over") {
    Lab lab(kTree);
    const unsigned sweep_interval = GENERATE(10, 0);
    start_with_rank(lab, "node0", 5, sweep_interval);
    const ManagerHost& third = start_with_rank(lab, "node4", 1, sweep_interval);
    const ManagerHost& heir = start_with_rank(lab, "node7", 9, sweep_interval);
    check_that_it_follows(lab, heir, third);
}

TEST_CASE("a third manager finds an heir that is slow to take over") {
    Lab lab(kTree);
    ManagerHost& first = start_with_rank(lab, "node0", 9, 0);
    const ManagerHost& heir = start_with_rank(lab, "node7", 5, 0);
    const ManagerHost& third = start_with_rank(lab, "node4", 1, 0);
    lab.network.filter([&](PortRef from, PortRef to, Mad&) { return from != first.port || to != heir.port; });
    first->hand_over({.heir = lab.fabric()[heir.port].guid, .answer = [](const HandoverOutcome&) {}});
    lab.run_for(500ms);
    REQUIRE(!first.is_master());
    REQUIRE(!heir.is_master());
    lab.network.filter({});
    lab.run_for(3s);
    check_that_it_follows(lab, heir, third);
}

TEST_CASE("a third manager finds an heir on a host that was silent when it first looked") {
    Lab lab(kTree);
    start_with_rank(lab, "node0", 5, 10);
    lab.behaviour("node7").silent = true;
    const ManagerHost& third = start_with_rank(lab, "node4", 1, 10);
    lab.behaviour("node7").silent = false;
    lab.run_for(70s);
    const ManagerHost& heir = start_with_rank(lab, "node7", 9, 10);
    check_that_it_follows(lab, heir, third);
}

}  // namespace
}  // namespace weft
