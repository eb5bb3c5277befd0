#include "base/error.hpp"
#include "tests/unit/sim/vendor_bench.hpp"

namespace weft::sim {
namespace {

constexpr NodeId kVirtualHost = kHost1.node;
constexpr std::uint32_t kFirstVf = 0x10000;
/// The ring's LFTs already lead it to host 1.
constexpr Lid kVfLid = lid_of(kVirtualHost) + 1;

struct VirtualBench : Bench {
    VirtualBench() : Bench(ring_with({.vports = 2})) { activate(); }

    void enable() { REQUIRE(set_id(*this, kVirtualHost, 0xffb0, 0, {{4, 0x80}}) == status::kOk); }
    void start_first() {
        enable();
        REQUIRE(set_id(*this, kVirtualHost, 0xffb1, kFirstVf, {{0, 0x40}, {9, kVfLid}}) == status::kOk);
    }
    const VirtualFunction& first() const { return network.virtual_ports(kHost1).at(1); }
    Attribute last_notice() {
        clock.run_for(1ms);
        REQUIRE(!traps.empty());
        return Mad::from(traps.back().mad).smp_data();
    }
};

TEST_CASE("an adapter announces virtualization, and shows its virtual ports once it is enabled") {
    VirtualBench bench;
    CHECK((bench.get(kVirtualHost, SmpAttribute::port_info, 1)[IB_PORT_CAPMASK2_F] & 4) != 0);
    CHECK(get_id(bench, kVirtualHost, 0xff17, 4) == with_bytes({{1, 0x40}, {2, 0x80}}));
    CHECK(get_id(bench, kVirtualHost, 0xffb0) == with_bytes({{1, 255}, {3, 2}}));
    CHECK(get_id(bench, kVirtualHost, 0xffb3) == filled(0x11));
    CHECK(set_id(bench, kVirtualHost, 0xffb1, kFirstVf, {{0, 0x40}, {9, kVfLid}}) == status::kInvalidValue);

    bench.enable();
    bench.network.add_virtual_port(kHost1, {.guid = 0x1122, .node_guid = 0x3344, .description = "vm"}, 129);
    CHECK(get_id(bench, kVirtualHost, 0xffb0) == with_bytes({{1, 255}, {3, 129}, {4, 0xa0}}));
    CHECK(get_id(bench, kVirtualHost, 0xffb3).bytes[0] == 0x22);
    CHECK(get_id(bench, kVirtualHost, 0xffb3).bytes[1] == 0x21);
    CHECK(get_id(bench, kVirtualHost, 0xffb3, 1).bytes[0] == 0x12);
    CHECK(get_id(bench, kVirtualHost, 0xffb1, 129 << 16) == with_bytes({{0, 0x24}, {1, 1}, {18, 0x11}, {19, 0x22}}));
    CHECK(get_id(bench, kVirtualHost, 0xffb2, 129 << 16) ==
          with_bytes({{1, 128}, {2, 1}, {3, 1}, {10, 0x33}, {11, 0x44}}));
    CHECK(get_id(bench, kVirtualHost, 0xffb4, 129 << 16) == with_bytes({{0, 'v'}, {1, 'm'}}));
    CHECK(get_id(bench, kVirtualHost, 0xffb5, 129 << 16) == with_bytes({{6, 0x11}, {7, 0x22}}));
    CHECK(get_id(bench, kVirtualHost, 0xffb1, 0).bytes[9] == lid_of(kVirtualHost));
    CHECK(status_of_id(bench, kVirtualHost, 0xffb1, 256 << 16) == status::kInvalidValue);

    REQUIRE(set_id(bench, kVirtualHost, 0xffb0, 0, {{4, 0xa0}}) == status::kOk);
    CHECK(get_id(bench, kVirtualHost, 0xffb0).bytes[4] == 0x80);
}

TEST_CASE("devices without the features say that the attributes are unsupported") {
    Bench bench;
    for (const NodeId node : {kSwitch1, kVirtualHost})
        for (const unsigned id : {0x1e, 0xff17, 0xff20, 0xff21, 0xff23, 0xff91, 0xffb0, 0xffb1, 0xffb6})
            CHECK(status_of_id(bench, node, id) == status::kUnsupported);
    CHECK_THROWS_AS(bench.network.add_virtual_port(kHost1), Error);
}

TEST_CASE("a virtual port needs its LID to become Active, and loses its state with the link and all with the power") {
    VirtualBench bench;
    bench.enable();
    CHECK(set_id(bench, kVirtualHost, 0xffb1, kFirstVf, {{0, 0x40}}) == status::kInvalidValue);
    CHECK(set_id(bench, kVirtualHost, 0xffb1, kFirstVf, {{0, 0x30}, {9, kVfLid}}) == status::kInvalidValue);
    bench.start_first();
    REQUIRE(set_id(bench, kVirtualHost, 0xffb0, 0, {{4, 0xc0}}) == status::kOk);
    CHECK(bench.first().reregistrations == 1);

    bench.network.plug(kHost1, {kSwitch1, 1});
    CHECK(bench.first().state == PortState::down);
    bench.clock.run_for(3s);
    CHECK(bench.first().state == PortState::init);
    CHECK(bench.first().lid == kVfLid);
    CHECK(set_id(bench, kVirtualHost, 0xffb1, kFirstVf, {{0, 0x40}, {9, kVfLid}}) == status::kInvalidValue);

    bench.network.reboot(kVirtualHost);
    bench.clock.run_for(3s);
    CHECK_FALSE(bench.network.is_virtualized(kHost1));
    CHECK(bench.first().state == PortState::down);
    CHECK(bench.first().lid == 0);
}

TEST_CASE("traps 1146 and 1144 have the vendor's form, and repeat until they are repressed") {
    VirtualBench bench;
    bench.enable();
    const Attribute change = bench.last_notice();
    CHECK(change[IB_NOTICE_IS_GENERIC_F] == 0);
    CHECK(change.bytes[13] == lid_of(kVirtualHost));
    CHECK(change.bytes[62] * 256 + change.bytes[63] == 1146);
    CHECK(bench.network.unrepressed_traps() == 1);
    bench.repress(bench.traps.back());

    bench.network.rename_virtual_port(kHost1, 2, "new");
    const Attribute rename = bench.last_notice();
    CHECK(rename.bytes[62] * 256 + rename.bytes[63] == 1144);
    CHECK(rename.bytes[15] == 1);
    CHECK(rename.bytes[19] == 1);
    CHECK(rename.bytes[23] == 2);
    bench.repress(bench.traps.back());
    bench.clock.run_for(1ms);
    CHECK(bench.network.unrepressed_traps() == 0);

    const Guid guid = bench.first().guid;
    CHECK(bench.network.add_virtual_port(kHost2, bench.network.remove_virtual_port(kHost1, 1)) == 3);
    CHECK(bench.network.virtual_ports(kHost2).at(3).guid == guid);
    CHECK(bench.last_notice() == change);
}

TEST_CASE("a client on a virtual port has its LID and its partitions") {
    VirtualBench bench;
    Client client(bench.network, kHost1, Function{.vport = 1});
    CHECK_FALSE(bench.is_answered(client, client.administrator()));
    bench.start_first();
    CHECK(bench.is_answered(client, client.administrator()));
    CHECK(bench.requests.at(0).from.lid == kVfLid);
    CHECK(client.send({}, smp(kHost0.node, Method::get, SmpAttribute::node_info).bytes, kPatience, {}));
    CHECK(bench.status_of(lid_routed_get(SmpAttribute::node_info), {kVfLid}) == kNoAnswer);

    REQUIRE(set_id(bench, kVirtualHost, 0xffb6, kFirstVf, {{0, 0x80}, {1, 5}}) == status::kOk);
    CHECK(bench.network.pkeys(kHost1).at(0) == kDefaultPKey);
    CHECK_FALSE(bench.is_answered(client, client.administrator()));
    bench.network.set_pkeys(kHost0, {kDefaultPKey, 0x8005});
    CHECK(bench.is_answered(client, client.administrator()));
    REQUIRE(bench.set_port({kSwitch1, 1}, {{IB_PORT_PART_EN_INB_F, 1}}) == status::kOk);
    CHECK_FALSE(bench.is_answered(client, client.administrator()));
    bench.network.set_pkeys({kSwitch1, 1}, {kDefaultPKey, 0x8005});
    CHECK(bench.is_answered(client, client.administrator()));
    bench.network.behaviour(kVirtualHost).filters_by_physical_pkeys = true;
    CHECK_FALSE(bench.is_answered(client, client.administrator()));
}

TEST_CASE("a virtual port that requires a GRH is found by its GID, and hears no answer without one") {
    VirtualBench bench;
    bench.enable();
    const bool needs_lid = GENERATE(false, true);
    const std::uint16_t index = bench.network.add_virtual_port(kHost1, {.needs_lid = needs_lid});
    REQUIRE(set_id(bench, kVirtualHost, 0xffb1, index << 16, {{0, 0x40}, {9, kVfLid}}) == status::kOk);
    Client client(bench.network, kHost1, {index, true});
    REQUIRE(bench.is_answered(client, client.administrator()));
    CHECK(bench.requests.at(0).from.lid == (needs_lid ? kVfLid : lid_of(kVirtualHost)));
    CHECK(bench.requests.at(0).from.global->gid == bench.network.gid(kHost1, index));
    CHECK_FALSE(bench.is_answered(client, client.administrator(), [](Address& to) { to.global.reset(); }));
    CHECK_FALSE(bench.is_answered(client, client.administrator(),
                                  [&](Address& to) { to.global->gid = bench.network.gid(kHost1); }));
    CHECK(client.send({lid_of(kHost0.node), 1}, sa_query().bytes, kPatience, {}));
}

/// All that a manager could see of host 1 while it brings up a virtual port, and after the link has bounced.
std::vector<Attribute> virtual_transcript(bool Quirks::*quirk) {
    VirtualBench bench;
    if (quirk) bench.network.behaviour(kVirtualHost).*quirk = true;
    std::vector<Attribute> seen;
    const auto ask = [&](Method method, unsigned id, std::uint32_t modifier, ByteValues values = {}) {
        const Mad answer =
            bench.ask(smp(kVirtualHost, method, static_cast<SmpAttribute>(id), modifier, with_bytes(values)));
        seen.push_back(filled(answer.status()));
        seen.push_back(answer.smp_data());
    };
    const auto look = [&] {
        for (const unsigned id : {0x15, 0xffb0, 0xffb3}) ask(Method::get, id, 0);
        for (const unsigned id : {0xffb1, 0xffb5, 0xffb6}) ask(Method::get, id, kFirstVf);
        ask(Method::get, 0xffb3, 1);
    };
    look();
    for (const unsigned flags : {0x80, 0xa0}) ask(Method::set, 0xffb0, 0, {{4, flags}});
    ask(Method::set, 0xffb6, kFirstVf, {{0, 0x7f}, {1, 0xff}});
    for (const unsigned state : {0x00, 0x40, 0x40}) ask(Method::set, 0xffb1, kFirstVf, {{0, state}, {9, kVfLid}});
    look();
    for (const Message& trap : bench.traps) seen.push_back(Mad::from(trap.mad).smp_data());
    for (const std::uint16_t vport : {0, 1}) {
        Client client(bench.network, kHost1, Function{vport});
        seen.push_back(filled(bench.is_answered(client, client.administrator())));
        bench.network.set_pkeys(kHost1, {0x8001});
    }
    bench.network.plug(kHost1, {kSwitch1, 1});
    bench.clock.run_for(3s);
    look();
    return seen;
}

TEST_CASE("each quirk of virtual ports shows on the wire") {
    const std::vector<Attribute> usual = virtual_transcript(nullptr);
    REQUIRE((virtual_transcript(nullptr) == usual));
    for (const NamedQuirk& quirk : all_quirks()) {
        INFO(quirk.name);
        if (quirk.subject == NamedQuirk::Subject::virtual_ports) CHECK((virtual_transcript(quirk.flag) != usual));
    }
}

TEST_CASE("the planes of an adapter share a port GUID, and the vendor's attributes say so") {
    Bench bench;
    bench.network.plug({kVirtualHost, 2}, {kSwitch0, 4});
    bench.network.join_planes(kVirtualHost);
    bench.clock.run_for(3s);
    const Attribute second = bench.ask(Mad::directed(route({1, 4}), Method::get, SmpAttribute::node_info)).smp_data();
    CHECK(second[IB_NODE_LOCAL_PORT_F] == 2);
    CHECK(second.wide(IB_NODE_PORT_GUID_F) ==
          bench.get(kVirtualHost, SmpAttribute::node_info).wide(IB_NODE_PORT_GUID_F));
    CHECK(bench.info(kHost1)[IB_PORT_CAPMASK_F] >> 31 == 1);
    CHECK(get_id(bench, kVirtualHost, 0xff91) == with_bytes({{15, 2}}));
    CHECK(get_id(bench, kVirtualHost, 0x1e) == with_bytes({{7, 5}}));
}

}  // namespace
}  // namespace weft::sim
