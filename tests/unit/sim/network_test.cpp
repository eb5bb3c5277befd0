// Forwarding, faults and traps.
#include <set>

#include "tests/unit/sim/bench.hpp"

namespace weft::sim {
namespace {

const Mad kRoutedProbe = lid_routed_get(SmpAttribute::node_info);
const Address kToHost1{lid_of(kHost1.node)};

TEST_CASE("LID-routed SMPs follow the tables over links in Init") {
    Bench bench;
    CHECK(bench.status_of(kRoutedProbe, kToHost1) == kNoAnswer);
    bench.address();
    CHECK(bench.ask(kRoutedProbe, kToHost1).smp_data().wide(IB_NODE_GUID_F) ==
          bench.network.fabric()[kHost1.node].guid);

    SECTION("beyond LinearFDBTop") {
        REQUIRE(bench.set_switch(kSwitch0, {{IB_SW_LINEAR_FDB_TOP_F, kToHost1.lid - 1}}) == 0);
        CHECK(bench.network.forward(kSwitch0, kToHost1.lid) == kNoPort);
    }
    SECTION("round a loop") {
        for (const NodeId id : {kSwitch1, kSwitch2}) bench.network.set_forward(id, kToHost1.lid, 2);
    }
    SECTION("to the wrong host") {
        bench.network.set_forward(kSwitch0, kToHost1.lid, 3);
        bench.network.set_forward(kSwitch2, kToHost1.lid, 1);
    }
    SECTION("with no way back") { bench.network.set_forward(kSwitch1, lid_of(kHost0.node), 4); }
    SECTION("over a cut cable") { bench.network.cut({kSwitch0, 2}); }
    CHECK(bench.status_of(kRoutedProbe, kToHost1) == kNoAnswer);
}

TEST_CASE("A copy of the fabric keeps the tables of its moment") {
    Bench bench;
    bench.address();
    const Fabric before = bench.network.fabric();
    bench.network.set_forward(kSwitch0, kToHost1.lid, 3);
    CHECK(before[kSwitch0].lft->at(kToHost1.lid) == 2);
    CHECK(bench.network.fabric()[kSwitch0].lft->at(kToHost1.lid) == 3);
}

TEST_CASE("Queries need Active links") {
    Bench bench;
    Client client(bench.network, kHost1);
    bench.address();
    CHECK_FALSE(bench.is_answered(client, client.administrator()));
    bench.activate();
    CHECK(bench.is_answered(client, client.administrator()));
    Client neighbour(bench.network, kHost0);
    CHECK(bench.is_answered(neighbour, neighbour.administrator()));
}

TEST_CASE("Queries need a working lane, and SMPs do not") {
    Bench bench;
    bench.activate();
    Client client(bench.network, kHost1);
    bench.network.set_vl(kSwitch1, 1, 3, 0, 1);
    REQUIRE(bench.is_answered(client, client.administrator()));
    SECTION("VL15") { bench.network.set_vl(kSwitch1, 1, 3, 0, kManagementVl); }
    SECTION("a VL that is not operational") { bench.network.set_vl(kSwitch1, 1, 3, 0, 2); }
    SECTION("a VL with no weight") {
        Attribute only_vl_0;
        only_vl_0.bytes[1] = 64;
        REQUIRE(bench.set(kSwitch1, SmpAttribute::vl_arbitration, 0x10003, only_vl_0) == 0);
    }
    CHECK_FALSE(bench.is_answered(client, client.administrator()));
    CHECK(bench.status_of(kRoutedProbe, kToHost1) == status::kOk);
    bench.network.behaviour(kSwitch1).checks_lanes = false;
    CHECK(bench.is_answered(client, client.administrator()));
}

TEST_CASE("P_Keys are checked at the receiver and at enforcing switch ports") {
    Bench bench;
    bench.activate();
    Client client(bench.network, kHost1);
    const auto works = [&] { return bench.is_answered(client, client.administrator()); };
    bench.network.set_pkeys(kHost1, {0x7fff});
    bench.network.set_pkeys({kSwitch1, 1}, {0x8001});
    REQUIRE(works());
    SECTION("two limited members") {
        bench.network.set_pkeys(kHost0, {0x7fff});
        CHECK_FALSE(works());
        CHECK(bench.info(kHost0)[IB_PORT_PKEY_VIOL_F] == 1);
        CHECK(bench.trap_numbers() == std::vector{257U});
        bench.network.behaviour(kHost0.node).checks_pkeys = false;
        bench.network.behaviour(kHost1.node).checks_pkeys = false;
    }
    SECTION("enforcement") {
        const MAD_FIELDS direction = GENERATE(IB_PORT_PART_EN_INB_F, IB_PORT_PART_EN_OUTB_F);
        REQUIRE(bench.set_port({kSwitch1, 1}, {{direction, 1}}) == 0);
        CHECK_FALSE(works());
        CHECK(bench.trap_numbers() == std::vector{259U});
        bench.network.set_pkeys({kSwitch1, 1}, {0x7fff});
    }
    CHECK(works());
}

TEST_CASE("Under traffic a credit loop stalls its lanes") {
    Bench bench;
    bench.activate();
    Client client(bench.network, kHost1);
    const auto sl_0 = [](PortRef, Lid) { return 0U; };
    CHECK(bench.network.start_traffic(sl_0) == 0);
    for (NodeId id = 0; id < 3; ++id) bench.network.set_forward(id, lid_of(3 + (id + 2) % 3), 2);
    CHECK(bench.is_answered(client, client.administrator()));
    CHECK(bench.network.start_traffic(sl_0) == 6);  // The ring, and the three hosts that feed it.
    CHECK_FALSE(bench.is_answered(client, client.administrator()));
    bench.network.stop_traffic();
    CHECK(bench.is_answered(client, client.administrator()));
}

TEST_CASE("MFTs steer multicast") {
    Bench bench;
    bench.activate();
    const auto include = [&](NodeId id, std::uint8_t mask) {
        Attribute block;
        block.bytes[3] = mask;
        REQUIRE(bench.set(id, SmpAttribute::mft, 1, block) == 0);
    };
    constexpr Lid kGroup = 0xc021;
    include(kSwitch0, 0b0110);
    include(kSwitch1, 0b1110);
    include(kSwitch2, 0b1010);
    CHECK(bench.network.multicast_receivers(kHost0, kGroup) == std::vector{kHost1, kHost2});
    CHECK(bench.network.multicast_receivers(kHost0, kGroup + 1) == std::vector<PortRef>{});
    include(kSwitch2, 0b1110);
    CHECK_FALSE(bench.network.multicast_receivers(kHost0, kGroup));
    REQUIRE(bench.set_switch(kSwitch2, {{IB_SW_MCAST_FDB_TOP_F, kGroup - 1}}) == 0);
    CHECK(bench.network.multicast_receivers(kHost0, kGroup) == std::vector{kHost1});
}

TEST_CASE("PortStateChange follows the link, not the manager, and is cleared by writing 1") {
    Bench bench;
    const auto changed = [&] { return bench.get(kSwitch1, SmpAttribute::switch_info)[IB_SW_STATE_CHANGE_F] == 1; };
    const auto clear = [&] { REQUIRE(bench.set_switch(kSwitch1, {{IB_SW_STATE_CHANGE_F, 1}}) == 0); };
    REQUIRE(bench.set_switch(kSwitch1, {}) == 0);
    CHECK(changed());
    clear();
    bench.activate();
    CHECK_FALSE(changed());
    bench.network.cut(kHost1);
    CHECK(changed());
    clear();
    bench.network.plug(kHost1, {kSwitch1, 4});
    CHECK_FALSE(changed());
    bench.clock.run_for(3s);
    CHECK(changed());
    CHECK(bench.state(kHost1) == PortState::init);
}

TEST_CASE("A trap is repeated until it is repressed with the same TID") {
    Bench bench;
    bench.activate();
    bench.network.cut(kHost1);
    bench.clock.run_for(2500ms);
    REQUIRE(bench.trap_numbers() == std::vector(3, trap::kLinkStateChange));
    const Message trap = bench.traps[0];
    CHECK(trap.mad == bench.traps[2].mad);
    CHECK(trap.from.lid == lid_of(kSwitch1));
    CHECK(Mad::from(trap.mad).smp_data()[IB_NOTICE_DATA_LID_F] == lid_of(kSwitch1));

    Message other = trap;
    other.mad[8] ^= 1;
    bench.repress(other);
    bench.clock.run_for(1ms);
    CHECK(bench.network.unrepressed_traps() == 1);
    bench.repress(trap);
    bench.clock.run_for(10s);
    CHECK(bench.network.unrepressed_traps() == 0);
    CHECK(bench.traps.size() == 3);
}

TEST_CASE("Traps come in storms, can be lost, and tell of new managers") {
    Bench bench;
    bench.activate();
    bench.network.behaviour(kSwitch1).trap_interval = {};
    SECTION("a storm") {
        for (int count = 0; count < 100; ++count) bench.network.raise_trap({kSwitch1, 77}, trap::kLinkIntegrity);
        bench.clock.run_for(10s);
        REQUIRE(bench.trap_numbers() == std::vector(100, trap::kLinkIntegrity));
        CHECK(trap::kPortNumber.read(Mad::from(bench.traps[0].mad).smp_data().bytes) == 77);
    }
    SECTION("silence") {
        bench.network.conditions().trap_loss = GENERATE(0, 1);
        bench.network.behaviour(kSwitch1).sends_traps = bench.network.conditions().trap_loss == 1;
        bench.network.cut(kHost1);
        bench.clock.run_for(10s);
        CHECK(bench.traps.empty());
    }
    SECTION("IsSM") {
        SimTransport peer(bench.network, kHost2);
        peer.open({});
        bench.clock.run_for(1ms);
        peer.close();
        bench.clock.run_for(1ms);
        REQUIRE(bench.trap_numbers() == std::vector(2, trap::kLocalChange));
        CHECK(Mad::from(bench.traps[0].mad).smp_data()[IB_NOTICE_DATA_144_CAPMASK_F] & capability::kIsSm);
        CHECK_FALSE(Mad::from(bench.traps[1].mad).smp_data()[IB_NOTICE_DATA_144_CAPMASK_F] & capability::kIsSm);
    }
}

TEST_CASE("A rebooted switch keeps its GUID and nothing else") {
    Bench bench;
    bench.activate();
    const Attribute identity = bench.get(kSwitch1, SmpAttribute::node_info);
    bench.network.set_vl(kSwitch1, 1, 2, 0, 1);
    bench.network.set_pkeys({kSwitch1, 0}, {0x8001});
    bench.network.mutable_fabric()[kSwitch1].ports[0].info.set_wide(IB_PORT_MKEY_F, 9);
    bench.network.reboot(kSwitch1);
    CHECK(bench.state(kHost1) == PortState::down);
    bench.clock.run_for(3s);
    CHECK(bench.state(kHost1) == PortState::init);
    CHECK(bench.get(kSwitch1, SmpAttribute::node_info) == identity);
    CHECK(bench.info({kSwitch1, 0})[IB_PORT_LID_F] == 0);
    CHECK(bench.info({kSwitch1, 0}).wide(IB_PORT_MKEY_F) == 0);
    CHECK(bench.get(kSwitch1, SmpAttribute::lft).bytes[kToHost1.lid] == kNoPort);
    CHECK(bench.network.vl(kSwitch1, 1, 2, 0) == 0);
    CHECK(bench.network.pkeys({kSwitch1, 0}) == std::vector{kDefaultPKey});
    CHECK(bench.info(kHost1)[IB_PORT_LID_F] == kToHost1.lid);

    bench.network.power_off(kSwitch1);
    bench.clock.run_for(10s);
    CHECK(bench.state(kHost1) == PortState::down);
}

TEST_CASE("A scrambled fabric has clashing LIDs, old tables and old keys") {
    FabricBuilder builder;
    const NodeId hub = builder.add_switch("hub");
    for (int count = 0; count < 40; ++count) builder.connect(hub, builder.add_host("host"));
    VirtualClock clock;
    Network network(builder.finish(), clock);
    network.scramble({.m_key = 5});
    std::set<Lid> lids;
    std::set<unsigned> lanes;
    unsigned outsiders = 0;
    for (const PortRef port : network.fabric().end_ports()) {
        lids.insert(network.fabric()[port].lid());
        lanes.insert(network.vl(port.node, 0, port.number, 1));
        outsiders += network.pkeys(port).at(0) != kDefaultPKey;
        CHECK(network.fabric()[port].info.wide(IB_PORT_MKEY_F) == 5);
    }
    CHECK(lids.size() > 10);
    CHECK(lids.size() < 41);
    CHECK(lanes.size() > 1);
    CHECK(outsiders > 0);
    CHECK(network.forward(hub, 50) != kNoPort);
}

}  // namespace
}  // namespace weft::sim
