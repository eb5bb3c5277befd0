// The windows and timeouts of SmpClient, against the simulated kernel and devices.
#include "transport/smp_client.hpp"

#include "tests/unit/sim/bench.hpp"

namespace weft::sim {
namespace {

struct ClientBench : Bench {
    ClientBench() {
        transport.close();
        transport.open({[this](const Message& message) { client.receive(message); }});
    }

    static Target target(NodeId node) { return {route_to(node), node}; }
    OnReply counting() {
        return [this](const Reply& reply) { ++(reply.ok() ? answered : failed); };
    }
    void ask_node(const Target& to, int times) {
        for (int count = 0; count < times; ++count) batch.get(to, SmpAttribute::node_info, 0, counting());
    }
    /// They lie behind a port without a cable.
    void ask_silent_devices(unsigned devices) {
        for (unsigned device = 0; device < devices; ++device) ask_node({route({1, 4}), 100 + device}, 4);
    }
    void finish() {
        REQUIRE(clock.run_until([&] { return batch.idle(); }, 60s));
    }

    SmpClient client{transport, clock};
    Batch batch{client};
    unsigned answered = 0;
    unsigned failed = 0;
};

TEST_CASE_METHOD(ClientBench, "An SL2VL Set with a wildcard gets the long timeout, and its switch to itself") {
    network.mutable_fabric()[kSwitch1].switch_info.set(IB_SW_OPT_SLTOVL_MAPPING_F, 1);
    network.behaviour(kSwitch1).wildcard_sl2vl_time = 900ms;
    client.set_limits(GENERATE(SmpLimits{32, 4, {200ms, 3}, 1000ms}, SmpLimits{32, 4, {1000ms, 3}, 100ms}));
    ask_node(target(kSwitch1), 1);
    for (const std::uint32_t wildcard : {kAllInputPorts, kAllOutputPorts})
        batch.set(target(kSwitch1), SmpAttribute::sl2vl, wildcard, {}, counting());
    ask_node(target(kSwitch1), 2);
    ask_node(target(kSwitch2), 10);
    clock.run_for(10ms);
    CHECK(answered == 11);
    finish();
    CHECK(failed == 0);
    CHECK(network.counters(kSwitch1).sets == 2);
    CHECK(network.counters(kSwitch1).gets == 3);
}

TEST_CASE_METHOD(ClientBench, "No more SMPs are under way than the kernel sends, so none is given up unsent") {
    client.set_limits({GENERATE(32U, 1000U, ~0U)});
    ask_silent_devices(300);
    ask_node(target(kSwitch1), 4);
    clock.run_for(700ms);
    CHECK(client.counters().gets == 128);
    finish();
    CHECK(answered == 4);
}

TEST_CASE_METHOD(ClientBench, "A hundred silent devices leave room for one that answers") {
    ask_silent_devices(100);
    ask_node(target(kSwitch1), 100);
    clock.run_for(150ms);
    CHECK(answered == 100);
}

}  // namespace
}  // namespace weft::sim
