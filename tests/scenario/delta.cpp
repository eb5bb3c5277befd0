// What discovery says has changed.
#include "discover/discovery.hpp"
#include "state/state.hpp"
#include "tests/lab/lab.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

/// Discovery alone, on a fabric that a manager has left running.
struct Onlooker {
    Onlooker() {
        lab.bring_up().stop();
        transport.emplace(lab.network, lab.as_built.local);
        smps.emplace(*transport, lab.clock);
        transport->open({.smp =
                             [this](const Message& message) {
                                 if (message.timed_out || Mad::from(message.mad).is_response()) smps->receive(message);
                             },
                         .only_watches = true});
        REQUIRE(look().is_first_look);
    }

    Task observe(Delta& delta) {
        const SweepContext context{fabric,     Held(fabric), *smps,  lab.clock,
                                   quarantine, state.keys(), events, std::make_shared<const Settings>()};
        Scope scope{Depth::poll};
        const Observation seen = co_await discover(fabric, context, transport->local_port().guid, true, scope);
        delta = seen.delta;
    }
    Delta look() {
        lab.run_for(10s);
        Delta delta;
        Task task = observe(delta);
        task.start();
        REQUIRE(lab.clock.run_until([&] { return !task.running(); }, 1min));
        return delta;
    }
    std::set<Guid> guids(std::initializer_list<const char*> names) const {
        std::set<Guid> result;
        for (const char* name : names) result.insert(lab.as_built[lab.node(name)].guid);
        return result;
    }

    Lab lab{kTree};
    NoEvents events;
    MemoryFiles files;
    State state{files, 1, lab.clock, events};
    std::optional<sim::SimTransport> transport;
    std::optional<SmpClient> smps;
    Fabric fabric;
    Quarantine quarantine{fabric, lab.clock, events, [](const Quarantine::Case&, unsigned) {}};
};

TEST_CASE_METHOD(Onlooker, "the Delta names the cables, hosts and switches that have changed, and no others") {
    CHECK(look().empty());

    lab.cut("leaf2", 4);
    Delta delta = look();
    CHECK(delta.only_lost_cables());
    CHECK(delta.lost_trunks() == std::vector{std::min(lab.as_built.place(lab.port("leaf2", 4)),
                                                      lab.as_built.place(lab.as_built[lab.port("leaf2", 4)].peer))});
    CHECK(delta.ports_down == guids({"leaf2", "spine0"}));

    lab.restore("leaf2", 4);
    delta.merge(look());
    CHECK((delta.cables.size() == 2 && delta.lost_trunks().empty() && delta.changed == guids({"leaf2", "spine0"})));

    lab.cut("node4", 1);
    delta = look();
    CHECK((delta.removed == guids({"node4"}) && delta.added.empty() && !delta.only_lost_cables()));
    lab.restore("node4", 1);
    CHECK(look().added == guids({"node4"}));

    lab.network.mutable_fabric()[lab.node("leaf1")].switch_info.set(IB_SW_LINEAR_FDB_TOP_F, 0);
    CHECK(look().reset == guids({"leaf1"}));
}

}  // namespace
}  // namespace weft
