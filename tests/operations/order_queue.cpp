// An order is checked against the live model and the orders before it, and answered when the devices hold it.
#include "tests/operations/desk.hpp"

namespace weft {
namespace {

struct OrderDesk : Desk {
    using Desk::Desk;

    bool holds(const char* host, std::uint16_t key) const {
        return std::ranges::count(lab.network.pkeys(lab.end_port(host)), key) > 0;
    }
    bool is_active(const char* name, unsigned port) const {
        return lab.fabric()[lab.port(name, port)].state() == PortState::active;
    }
    /// Runs no further than to the answer.
    Json await(const std::shared_ptr<const Json>& answer) {
        REQUIRE(lab.clock.run_until([&] { return !answer->is_null(); }, 10min));
        return *answer;
    }
    std::shared_ptr<const Json> add(unsigned pkey, const char* members) {
        return send(sm, "partition",
                    {{"action", "add"},
                     {"name", fmt::format("job{}", pkey)},
                     {"pkey", std::to_string(pkey)},
                     {"members", members}});
    }
};

TEST_CASE_METHOD(OrderDesk, "orders that take each uplink of a leaf in turn leave it the last") {
    const std::string action = GENERATE("disable", "reset", "drain");
    const bool is_at_once = GENERATE(false, true);
    CAPTURE(action, is_at_once);
    lab.network.conditions().training_time = 20s;
    std::vector<std::shared_ptr<const Json>> answers;
    for (const char* link : {"leaf3:4", "leaf3:5", "leaf3:6"}) {
        answers.push_back(send(sm, action == "drain" ? "drain" : "port", {{"action", action}, {"link", link}}));
        if (!is_at_once) await(answers.back());
    }
    CHECK_THAT(await(answers[2]).dump(), contains("3 hosts would be cut off"));
    CHECK((answers[0]->at("in_force") == true && answers[1]->at("in_force") == true));
    CHECK((is_active("leaf3", 4) == (action == "drain") && is_active("leaf3", 6)));
    CHECK(route(lab.end_port("node9"), lab.end_port("node1")).at(0) == lab.port("leaf3", 6));
}

TEST_CASE_METHOD(OrderDesk, "an order sees a cable that has failed without a trap") {
    for (const char* name : {"leaf3", "spine0", "spine1"}) lab.behaviour(name).sends_traps = false;
    lab.cut("leaf3", 4);
    lab.cut("leaf3", 5);
    CHECK_THAT(says("port", {{"action", "disable"}, {"link", "leaf3:6"}}), contains("would be cut off"));
    CHECK(is_active("leaf3", 6));
}

TEST_CASE_METHOD(OrderDesk, "64 partitions at once are each answered when the port has the key, in a few sweeps") {
    const std::uint64_t sweeps = sm->status().sweeps;
    std::vector<std::shared_ptr<const Json>> answers;
    for (unsigned pkey = 1; pkey <= 64; ++pkey) answers.push_back(add(pkey, pkey <= 32 ? "node1" : "node2"));
    const auto twice = add(64, "node3");
    const auto taken = send(sm, "partition", {{"action", "add"}, {"name", "other"}, {"pkey", "64"}});
    for (unsigned pkey = 1; pkey <= 64; ++pkey) {
        CHECK(await(answers[pkey - 1]).at("in_force") == true);
        CHECK(holds(pkey <= 32 ? "node1" : "node2", 0x8000 | pkey));
    }
    CHECK((await(twice).at("in_force") == true && holds("node3", 0x8040)));
    CHECK_THAT(await(taken).dump(), contains("has the P_Key 0x0040 already"));
    CHECK(sm->status().sweeps - sweeps < 8);
}

TEST_CASE_METHOD(OrderDesk, "a key that is given and taken at once is on the port when the first order is answered") {
    const auto given = add(1, "node1");
    const auto taken = send(sm, "partition", {{"action", "remove"}, {"name", "1"}, {"members", GENERATE("", "node1")}});
    CHECK((await(given).at("in_force") == true && holds("node1", 0x8001)));
    CHECK((await(taken).at("in_force") == true && !holds("node1", 0x8001)));
}

TEST_CASE_METHOD(OrderDesk, "a partition is not in force while a port lacks its key, or keeps it") {
    await(add(1, "node1,node2"));
    sim::Behaviour& sick = lab.behaviour("node2");
    bool& fault = sick.*GENERATE(&sim::Behaviour::silent, &sim::Behaviour::refuses_sets, &sim::Behaviour::forgets_sets);
    fault = true;
    const bool adds = GENERATE(false, true);
    const Json answer =
        await(adds ? add(2, "node1,node2") : send(sm, "partition", {{"action", "remove"}, {"name", "1"}}));
    const std::uint16_t key = adds ? 0x8002 : 0x8001;
    CHECK((holds("node1", key) == adds && holds("node2", key) != adds));
    CHECK(answer.at("in_force") == false);
    REQUIRE(answer.at("failures").size() == 1);
    CHECK_THAT(answer["failures"].dump(), contains("node2"));
    fault = false;
    lab.run_for(2min);
    CHECK(holds("node2", key) == adds);
}

TEST_CASE("a partition for which a port has no room is not in force") {
    Lab plain(kWideTree);
    Fabric fabric = plain.as_built;
    fabric[plain.node("node2")].info.set(IB_NODE_PARTITION_CAP_F, 2);
    OrderDesk site(fabric);
    CHECK(site.await(site.add(1, "node2")).at("in_force") == true);
    CHECK_THAT(site.await(site.add(2, "node2")).at("failures").dump(),
               contains("lacks 0x8002, as its P_Key table is full"));
}

std::string last_verdict(const ManagerHost& manager) {
    std::string verdict;
    for (const Event& event : manager.log.events)
        for (const auto& [name, value] : event.fields)
            if (name == "result") verdict = value;
    return verdict;
}

TEST_CASE_METHOD(OrderDesk, "an order is answered only once it is on disk, or says that it is not") {
    lab.clock.set_work_time(WorkQueue::storage, 2s);
    const Time start = lab.clock.now();
    CHECK(await(add(1, "node1")).at("in_force") == true);
    CHECK(lab.clock.now() - start >= 2s);
    sm.store.is_full = GENERATE(false, true);
    if (!sm.store.is_full) lab.clock.set_work_time(WorkQueue::storage, 1h);
    CHECK_THAT(await(add(2, "node1")).dump(), contains("a restart would undo it"));
    CHECK(last_verdict(sm) == "unstored");
}

TEST_CASE_METHOD(OrderDesk, "a refusal that repeats the client's words is recorded as a refusal") {
    CHECK_THAT(says("drain", {{"link", "done, but a restart would undo it"}}), contains("would undo it"));
    CHECK(last_verdict(sm) == "refused");
}

TEST_CASE_METHOD(OrderDesk, "an order that has waited too long is refused, and never runs") {
    lab.clock.set_work_time(WorkQueue::routing, 4min);
    sm->reroute();
    lab.run_for(1s);
    CHECK_THAT(await(add(1, "node1")).dump(), contains("nothing was changed"));
    lab.run_for(10min);
    CHECK(!holds("node1", 0x8001));
}

TEST_CASE_METHOD(OrderDesk, "a switch that does not take a port order fails it") {
    for (const char* name : {"leaf3", "spine0"})
        lab.behaviour(name).*GENERATE(&sim::Behaviour::refuses_sets, &sim::Behaviour::forgets_sets) = true;
    const Json answer = await(send(sm, "port", {{"action", "disable"}, {"link", "leaf3:4"}}));
    CHECK(is_active("leaf3", 4));
    CHECK((answer.is_string() || (answer.at("in_force") == false && answer.at("failures").size() == 1)));
}

TEST_CASE_METHOD(OrderDesk, "a link that a sick switch still routes over is not called drained") {
    lab.behaviour("leaf3").*
        GENERATE(&sim::Behaviour::silent, &sim::Behaviour::refuses_sets, &sim::Behaviour::forgets_sets) = true;
    const char* link = GENERATE("leaf3:5", "spine1");
    CHECK_THAT(await(send(sm, "drain", {{"link", link}})).dump(), contains("is not drained"));
    const Json forced = await(send(sm, "drain", {{"link", link}, {"force", true}}));
    CHECK((forced.at("routes") != 0 && forced.at("failures").size() == 1));
    for (const char* host : {"node0", "node1", "node2"}) {
        const std::optional<Path> path =
            sm->status().snapshot->path(sm->status().snapshot->by_lid(lab.lid("node9")), lab.lid(host));
        REQUIRE(path);
        CHECK(path->hops.front().out == route(lab.end_port("node9"), lab.end_port(host)).at(0).number);
    }
}

TEST_CASE_METHOD(OrderDesk,
                 "a link is enabled by the name by which it was disabled, or the answer names the other end") {
    ask("port", {{"action", "disable"}, {"link", "leaf3:4"}});
    REQUIRE(lab.fabric()[lab.port("leaf3", 4)].info[IB_PORT_PHYS_STATE_F] != physical::kDisabled);
    sm.start();
    lab.run_until_quiet();
    const bool forgets = GENERATE(false, true);
    if (forgets) ask("forget", {{"all", true}});
    const std::string answer = says("port", {{"action", "enable"}, {"link", "leaf3:4"}});
    CHECK(is_active("leaf3", 4) == !forgets);
    if (forgets) CHECK_THAT(answer, contains("enable one of: spine0"));
}

TEST_CASE_METHOD(OrderDesk, "a manager that stops tells each order whether it was taken") {
    const auto taken = send(sm, "drain", {{"link", "leaf3:4"}});
    const auto waiting = add(1, "node1");
    REQUIRE(lab.clock.run_until([&] { return !sm->status().steering->drained.empty(); }, 1s));
    sm.stop();
    CHECK_THAT(taken->dump(), contains("has been taken"));
    CHECK_THAT(waiting->dump(), contains("nothing was changed"));
    sm.start();
    lab.run_until_quiet();
    CHECK((sm->status().steering->drained.size() == 1 && !holds("node1", 0x8001)));
}

TEST_CASE_METHOD(OrderDesk, "a drain of a port without a cable says so") {
    CHECK(ask("drain", {{"link", "leaf3:5"}}).at("has_cable") == true);
    lab.cut("leaf3", 4);
    CHECK(ask("drain", {{"link", "leaf3:4"}}).at("has_cable") == false);
}

}  // namespace
}  // namespace weft
