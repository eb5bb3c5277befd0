// Healthy hosts that a manager cannot see, or cannot route.
#include "tests/lab/sa_client.hpp"
#include "tests/scenario/devices.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

std::size_t lost_pairs(const Lab& lab, unsigned hosts) {
    std::size_t lost = 0;
    for (unsigned from = 0; from < hosts; ++from)
        for (unsigned to = 0; to < hosts; ++to)
            lost += !delivers(lab, fmt::format("node{}", from), fmt::format("node{}", to));
    return lost;
}

TEST_CASE("a restart or takeover keeps the routes and LIDs that lead into a silent device") {
    Lab lab(kSmallTree);
    lab.cut("node47", 1);
    lab.cut("node8", 1);
    const Settings settings = lab_settings({GENERATE("ftree", "minhop")});
    ManagerHost& first = lab.bring_up(settings);
    const std::string device = GENERATE("leaf3", "leaf7", "node20");
    const bool restarts = GENERATE(false, true);
    CAPTURE(device, restarts);
    const auto before = all_entries(lab);
    lab.behaviour(device).silent = true;
    first.kill();
    if (restarts) first.start();
    const ManagerHost& sm = restarts ? first : lab.start_manager("node13", settings);
    lab.run_for(15s);
    CHECK((all_entries(lab) == before));
    CHECK(sm->status().subnet_up);
    CHECK(!sm->status().problems.empty());

    // A new host gets none of those LIDs, and a repair mends those routes too.
    lab.restore("node8", 1);
    lab.run_for(5s);
    lab.cut("leaf1", 7);
    lab.run_for(5s);
    for (unsigned to = 0; to < 47; ++to) CHECK(delivers(lab, "node7", fmt::format("node{}", to)));
    CHECK_THAT(loops_in(lab), Catch::Matchers::Equals(""));
    lab.behaviour(device).silent = false;
    lab.run_for(70s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("routes into a silent switch go when its links do") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up();
    const Lid lid = lab.lid("node7");
    lab.behaviour("leaf2").silent = true;
    sm.start();
    lab.run_for(15s);
    lab.cut("leaf2", 4);
    lab.run_for(5s);
    CHECK(delivers(lab, "node1", "node7"));
    lab.cut("leaf2", 5);
    lab.run_for(5s);
    CHECK(lab.network.forward(lab.node("leaf0"), lid) == kNoPort);
}

TEST_CASE("a new master that no engine serves gives the paths of the tables in force") {
    Lab lab("torus:size=6x5,hosts=1");
    Settings settings = lab_settings({"torus-2QoS", "no_fallback"});
    settings.sm_priority = 9;
    ManagerHost& first = lab.bring_up(settings);
    const std::string successor = GENERATE("standby", "newcomer", "restart");
    const Duration between_cuts = GENERATE(0s, 1s);
    CAPTURE(successor, between_cuts.count());
    settings.sm_priority = 0;
    if (successor == "standby") lab.start_manager("node7", settings);
    lab.run_for(5s);
    const auto answers = [&] {
        std::vector<int> sls;
        for (const char* from : {"node0", "node14", "node16", "node29"})
            for (unsigned to = 0; to < 30; ++to) {
                const std::string name = fmt::format("node{}", to);
                const SaResponse path = ask_sa(lab, from, path_between(lab, from, name));
                if (path.answered && path.status == 0) CHECK(delivers(lab, from, name));
                sls.push_back(!path.answered ? -2 : path.status == 0 ? static_cast<int>(path[path_record::kSl]) : -1);
            }
        return sls;
    };
    lab.cut("sw-2-2", 2);
    lab.run_for(between_cuts);
    lab.cut("sw-4-2", 2);
    lab.run_for(11s);
    REQUIRE(!first->status().subnet_up);
    const std::vector<int> before = answers();
    REQUIRE(std::ranges::max(before) > 0);
    const auto entries = all_entries(lab);

    first.kill();
    if (successor == "restart") first.start();
    if (successor == "newcomer") lab.start_manager("node7", settings);
    lab.run_for(10s);
    const std::vector<int> after = answers();
    std::size_t served = 0;
    for (std::size_t i = 0; i < before.size(); ++i) {
        // A host may have lost its way to either manager.
        if (before[i] == -2 || after[i] == -2) continue;
        CHECK(after[i] == before[i]);
        served += after[i] >= 0;
    }
    CHECK(served > 60);
    CHECK((all_entries(lab) == entries));

    lab.restore("sw-2-2", 2);
    lab.restore("sw-4-2", 2);
    lab.run_for(15s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("hosts beyond the longest directed route are a problem, and come back with the shorter way") {
    Lab lab("torus:size=80,hosts=1");
    Settings settings = lab_settings({"updn"});
    settings.sweep_interval = 0;
    const ManagerHost& sm = lab.bring_up(settings);
    lab.run_for(3s);
    CHECK_THAT(problems_of(sm), contains("get no path, as their routes pass more than 64 switches"));
    const PortRef cable = lab.as_built.linked_ports(lab.as_built[sm.port].peer.node).back();
    REQUIRE(lab.as_built.is_trunk(cable));
    lab.network.cut(cable);
    for (int look = 0; look < 3; ++look) {
        lab.run_for(100s);
        CHECK_THAT(problems_of(sm), contains("more than 63 hops away"));
    }
    lab.restore(cable);
    lab.run_for(10s);
    CHECK_THAT(problems_of(sm), !contains("hops away"));
    CHECK(sm->status().snapshot->end_ports().size() == 160);
    CHECK(lost_pairs(lab, 80) == 0);
}

TEST_CASE("a switch that keeps rebooting is named, and its cables are not blamed") {
    Lab lab(kSmallTree);
    lab.network.conditions().training_time = GENERATE(1ms, 2000ms);
    const ManagerHost& sm = lab.bring_up();
    const std::string device = GENERATE("spine0", "spine2", "leaf3");
    for (int reboot = 0; reboot < 3; ++reboot) {
        CHECK(sm->status().problems.empty());
        lab.network.reboot(lab.node(device));
        lab.run_for(8s);
    }
    CHECK_THAT(problems_of(sm), contains("switch " + device + " keeps going down"));
    CHECK(sm->status().problems.size() == 1);
    CHECK(sm.log.count("flaps") == 0);
    lab.run_for(1min);
    CHECK_THAT(problems_of(sm) + lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a switch that loses its power costs one timeout and no cable is blamed, even if only one trap arrives") {
    Lab lab(kSmallTree);
    const ManagerHost& sm = lab.bring_up();
    for (const char* leaf : {"leaf1", "leaf2", "leaf3", "leaf4", "leaf5", "leaf6", "leaf7"})
        lab.behaviour(leaf).sends_traps = false;
    lab.network.power_off(lab.node("spine2"));
    lab.run_for(1200ms);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(sm.log.count("cable") == 0);
}

}  // namespace
}  // namespace weft
