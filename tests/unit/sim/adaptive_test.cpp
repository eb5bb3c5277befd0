#include "tests/unit/sim/vendor_bench.hpp"
#include "topology/topology.hpp"

namespace weft::sim {
namespace {

/// In block 1 of the AR LFT, at byte 16.
constexpr Lid kSpreadLid = lid_of(kHost1.node);
static_assert(kSpreadLid == 20);

struct AdaptiveBench : Bench {
    AdaptiveBench() : Bench(ring_with({.adaptive = true, .groups = 8})) { activate(); }

    /// Switch 0 reaches host 1 by port 2, and by port 3 the long way round. Group 3 has both.
    void program(unsigned state, ByteValues info) {
        REQUIRE(set_id(*this, kSwitch0, 0xff20, 0, info) == status::kOk);
        REQUIRE(set_id(*this, kSwitch0, 0xff21, 1, {{63, 0x0c}}) == status::kOk);
        REQUIRE(set_id(*this, kSwitch0, 0xff23, 1, {{1, 1}, {16, state << 6}, {17, 2}, {19, 3}}) == status::kOk);
    }
    /// Of 32 SMPs to host 1 over switch 0.
    unsigned count_detours() {
        network.set_forward(kSwitch2, kSpreadLid, kNoPort);
        unsigned lost = 0;
        for (int tries = 0; tries < 32; ++tries) {
            answers.clear();
            REQUIRE_FALSE(send(lid_routed_get(SmpAttribute::node_info), {kSpreadLid}, {10ms, 0}));
            clock.run_for(20ms);
            lost += answers.at(0).timed_out;
        }
        return lost;
    }
};

TEST_CASE("a switch says what adaptive routing it has, and a proposal changes nothing") {
    AdaptiveBench bench;
    CHECK(get_id(bench, kSwitch0, 0xff17, 4) == with_bytes({{3, 0x04}}));
    CHECK(get_id(bench, kSwitch0, 0xff20) == with_bytes({{0, 0x68}, {3, 0x08}, {7, 8}, {11, 2}}));
    bench.network.behaviour(kSwitch0).has_two_sub_groups = true;
    CHECK(get_id(bench, kSwitch0, 0xff20).bytes[7] == 4);
    const Mad proposal = smp(kSwitch0, Method::get, SmpAttribute::ar_info, 1U << 31, with_bytes({{3, 1}}));
    CHECK(bench.ask(proposal).smp_data().bytes[7] == 8);
    CHECK_FALSE(bench.network.is_adaptive(kSwitch0));
}

TEST_CASE("a switch refuses groups and settings beyond what it has") {
    AdaptiveBench bench;
    CHECK(set_id(bench, kSwitch0, 0xff20, 0, {{3, 0x10}}) == status::kInvalidValue);
    CHECK(set_id(bench, kSwitch0, 0xff20, 0, {{2, 1}, {3, 1}}) == status::kInvalidValue);
    CHECK(set_id(bench, kSwitch0, 0xff20, 0, {{3, 1}, {6, 0x80}}) == status::kInvalidValue);
    CHECK(set_id(bench, kSwitch0, 0xff21, 4, {}) == status::kInvalidValue);
    CHECK(set_id(bench, kSwitch0, 0xff21, 0x3000, {}) == status::kInvalidValue);
    CHECK(set_id(bench, kSwitch0, 0xff21, 0, {{31, 0x20}}) == status::kInvalidValue);
    CHECK(set_id(bench, kSwitch0, 0xff23, 0, {{3, 8}}) == status::kInvalidValue);
}

TEST_CASE("a free entry takes any port of its group, on the SLs and transports that are not excluded") {
    AdaptiveBench bench;
    bench.program(1, {{3, 1}, {6, 0x30}});
    CHECK(bench.network.choices(kSwitch0, kSpreadLid) == Bytes{2, 3});
    CHECK(bench.network.spread_sls(kSwitch0, kSpreadLid) == 0xffff);
    const unsigned detours = bench.count_detours();
    CHECK((detours > 0 && detours < 32));

    bench.program(1, {{0, 0x10}, {3, 1}, {6, 0x30}, {9, 0x02}});
    CHECK(bench.network.spread_sls(kSwitch0, kSpreadLid) == 0x0002);
    CHECK(bench.count_detours() == 0);
    bench.program(1, {{3, 1}, {6, 0x30}, {15, 1}});
    CHECK(bench.count_detours() == 0);
    bench.program(1, {{3, 1}, {6, 0x20}});
    CHECK(bench.network.choices(kSwitch0, kSpreadLid) == Bytes{2});
}

TEST_CASE("a static entry uses its group only for fast recovery") {
    AdaptiveBench bench;
    const bool recovers = GENERATE(false, true);
    bench.program(2, {{3, recovers ? 0x11 : 0x01}, {6, 0x30}});
    CHECK(bench.network.choices(kSwitch0, kSpreadLid).size() == (recovers ? 2 : 1));
    CHECK(bench.network.spread_sls(kSwitch0, kSpreadLid) == 0);
    CHECK(bench.count_detours() == 0);
    bench.network.set_forward(kSwitch2, kSpreadLid, 3);
    bench.network.set_forward(kSwitch1, lid_of(kHost0.node), 2);
    bench.network.cut({kSwitch0, 2});
    CHECK(bench.network.choices(kSwitch0, kSpreadLid) == (recovers ? Bytes{3} : Bytes{2}));
    CHECK(bench.status_of(lid_routed_get(SmpAttribute::node_info), {kSpreadLid}) ==
          (recovers ? status::kOk : kNoAnswer));
}

TEST_CASE("Enable empties the standard LFT, and a zeroed entry of the AR LFT is still a route") {
    AdaptiveBench bench;
    REQUIRE(set_id(bench, kSwitch0, 0xff21, 0, {{31, 0x08}}) == status::kOk);
    bench.program(1, {{3, 1}, {6, 0x30}});
    CHECK(bench.get(kSwitch0, SmpAttribute::lft, 0) == filled(kNoPort));
    CHECK(bench.network.choices(kSwitch0, 40) == Bytes{0, 3});
    REQUIRE(bench.set(kSwitch0, SmpAttribute::lft, 1) == status::kOk);
    CHECK((get_id(bench, kSwitch0, 0xff20).bytes[3] & 1) == 0);
    CHECK(bench.network.choices(kSwitch0, kSpreadLid).empty());
}

TEST_CASE("a host keeps its OOOSLMask until it reboots") {
    AdaptiveBench bench;
    CHECK(get_id(bench, kHost1.node, 0xff17, 4) == with_bytes({{0, 0x40}}));
    REQUIRE(set_id(bench, kHost1.node, 0xff90, 1, {{54, 0x12}, {55, 0x34}}) == status::kOk);
    CHECK(bench.network.reordered_sls(kHost1) == 0x1234);
    CHECK(get_id(bench, kHost1.node, 0xff90, 1) == with_bytes({{54, 0x12}, {55, 0x34}}));
    bench.network.reboot(kHost1.node);
    CHECK(bench.network.reordered_sls(kHost1) == 0);
}

TEST_CASE("NVIDIA's manager leaves a leaf with a group of its uplinks") {
    Fabric fabric = load_topology("fat-tree:leaves=2,spines=2,hosts=1,adaptive=1");
    const PortRef far_host = fabric.end_ports().back();
    const NodeId leaf = fabric[fabric.local].peer.node;
    fabric[far_host].info.set(IB_PORT_LID_F, 1);
    Bytes uplinks;
    for (const PortRef port : fabric.linked_ports(leaf))
        if (fabric.is_trunk(port)) uplinks.push_back(port.number);
    const auto route_by = [&](PortRef out) {
        fabric[out.node].lft = std::make_shared<const Bytes>(Bytes{kNoPort, out.number});
    };
    route_by({leaf, uplinks.at(0)});
    route_by(fabric[far_host].peer);
    for (const PortRef port : fabric.linked_ports(fabric[far_host].peer.node))
        if (fabric.is_trunk(port)) route_by(fabric[port].peer);
    VirtualClock clock;
    Network network(fabric, clock);
    network.enable_adaptive_routing(leaf);
    CHECK(network.choices(leaf, 1) == uplinks);
    CHECK(network.spread_sls(leaf, 1) == 0xffff);
    CHECK(network.reordered_sls(far_host) == 0xffff);
}

/// All that a manager could see while it puts switch 0 on adaptive routing and takes it off again.
std::vector<Attribute> adaptive_transcript(bool Quirks::*quirk) {
    AdaptiveBench bench;
    for (const NodeId node : {kSwitch0, kHost1.node})
        if (quirk) bench.network.behaviour(node).*quirk = true;
    std::vector<Attribute> seen;
    const auto ask = [&](NodeId node, Method method, unsigned id, std::uint32_t modifier, ByteValues values = {}) {
        const Mad answer = bench.ask(smp(node, method, static_cast<SmpAttribute>(id), modifier, with_bytes(values)));
        seen.push_back(filled(answer.status()));
        seen.push_back(answer.smp_data());
    };
    const auto look = [&] {
        for (const unsigned id : {0x19, 0xff17, 0xff20, 0xff23, 0xff91}) ask(kSwitch0, Method::get, id, 0);
        for (const unsigned id : {0xff21, 0xff23}) ask(kSwitch0, Method::get, id, 1);
    };
    ask(kSwitch0, Method::set, 0xff21, 1, {{63, 0x0c}});
    ask(kSwitch0, Method::set, 0xff23, 1, {{1, 1}, {16, 0x40}, {17, 2}, {19, 3}});
    ask(kSwitch0, Method::set, 0xff20, 0, {{3, 1}, {6, 0x30}, {15, 1}});
    look();
    seen.push_back(filled(bench.count_detours()));
    ask(kSwitch0, Method::set, 0x19, 0);
    look();
    bench.network.enable_adaptive_routing(kSwitch0);
    look();
    ask(kHost1.node, Method::set, 0xff90, 1, {{55, 1}});
    ask(kHost1.node, Method::get, 0xff90, 1);
    return seen;
}

TEST_CASE("each quirk of adaptive routing shows on the wire") {
    const std::vector<Attribute> usual = adaptive_transcript(nullptr);
    REQUIRE((adaptive_transcript(nullptr) == usual));
    for (const NamedQuirk& quirk : all_quirks()) {
        INFO(quirk.name);
        if (quirk.subject != NamedQuirk::Subject::virtual_ports && quirk.flag != &Quirks::zero_disables_xdr)
            CHECK((adaptive_transcript(quirk.flag) != usual));
    }
}

TEST_CASE("a link trains at XDR only if both ends have it enabled") {
    Bench bench(ring({4, Speed::xdr}));
    const bool is_contrary = GENERATE(false, true);
    bench.network.behaviour(kSwitch1).zero_disables_xdr = is_contrary;
    Attribute info = bench.info({kSwitch1, 1});
    REQUIRE(info.bytes[56] == 0x29);
    info.bytes[56] = 0;
    info.set(IB_PORT_STATE_F, 1);
    info.set(IB_PORT_PHYS_STATE_F, 0);
    REQUIRE(bench.set(kSwitch1, SmpAttribute::port_info, 1, info) == status::kOk);
    bench.clock.run_for(3s);
    CHECK(bench.info(kHost1).bytes[56] == (is_contrary ? 0x09 : 0x29));
    bench.network.reboot(kSwitch1);
    bench.clock.run_for(3s);
    CHECK(bench.info(kHost1).bytes[56] == 0x29);
}

}  // namespace
}  // namespace weft::sim
