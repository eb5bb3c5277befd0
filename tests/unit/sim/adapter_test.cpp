// A port that a real kernel drives: its packets, its commands and its events.
#include "sim/adapter.hpp"

#include "tests/unit/sim/bench.hpp"

namespace weft::sim {
namespace {

struct Machine {
    Machine(Bench& on, PortRef port)
        : bench(on),
          adapter(on.network, port,
                  {[this](const Datagram& datagram) { received.push_back(datagram); },
                   [this](const PortEvents& raised) { events.push_back(raised); }}) {}

    void send(const Datagram& datagram) {
        adapter.send(datagram);
        bench.clock.run_for(1ms);
    }
    bool reaches(Machine& other, const Datagram& datagram) {
        other.received.clear();
        send(datagram);
        return !other.received.empty();
    }

    Bench& bench;
    std::vector<Datagram> received;
    std::vector<PortEvents> events;
    Adapter adapter;
};

Datagram datagram_to(PortRef host, std::size_t size = 100) {
    return {{lid_of(host.node), 7}, 5, 0xb1b, Bytes(size, 9)};
}

Datagram carrying(const Mad& mad, const Address& to) {
    return {to, to.qp, 0, Bytes(mad.bytes.begin(), mad.bytes.end())};
}

TEST_CASE("A datagram needs a route, a lane, room in the MTU and its partition") {
    Bench bench;
    Machine sender(bench, kHost1);
    Machine receiver(bench, kHost2);
    bench.address();
    CHECK_FALSE(sender.reaches(receiver, datagram_to(kHost2)));
    bench.activate();
    REQUIRE(sender.reaches(receiver, datagram_to(kHost2, 256)));
    CHECK(receiver.received[0].peer == Address{lid_of(kHost1.node), 5});
    CHECK(receiver.received[0].local_qp == 7);
    CHECK(receiver.received[0].qkey == 0xb1b);
    CHECK(receiver.received[0].payload == Bytes(256, 9));

    std::size_t size = 256;
    SECTION("too long") { ++size; }
    SECTION("no route") { bench.network.set_forward(kSwitch2, lid_of(kHost2.node), kNoPort); }
    SECTION("VL 15") { bench.network.set_vl(kSwitch1, 1, 2, 0, 15); }
    SECTION("another partition") { bench.network.set_pkeys(kHost1, {0x8011}); }
    SECTION("an enforcing switch") {
        bench.network.set_pkeys({kSwitch2, 1}, {0x8011});
        REQUIRE(bench.set_port({kSwitch2, 1}, {{IB_PORT_PART_EN_OUTB_F, 1}}) == 0);
    }
    CHECK_FALSE(sender.reaches(receiver, datagram_to(kHost2, size)));
}

TEST_CASE("A multicast datagram follows the MFTs, and each branch has its own lanes") {
    Bench bench;
    bench.activate();
    Machine sender(bench, kHost0);
    Machine near(bench, kHost1);
    Machine far(bench, kHost2);
    const auto include = [&](NodeId id, std::uint8_t mask) {
        Attribute block;
        block.bytes[1] = mask;
        REQUIRE(bench.set(id, SmpAttribute::mft, 0, block) == 0);
    };
    const GidBytes group{0xff, 0x12};
    const Datagram datagram{{kFirstMulticastLid, kMulticastQp, 0, 0, 0, GlobalRoute{group}}, 5, 0xb1b, Bytes(8)};
    CHECK_FALSE(sender.reaches(near, datagram));
    include(kSwitch0, 0b0110);
    include(kSwitch1, 0b1110);
    include(kSwitch2, 0b1010);
    REQUIRE(sender.reaches(near, datagram));
    CHECK(sender.received.empty());
    REQUIRE(far.received.size() == 1);
    CHECK(far.received[0].local_gid == group);
    CHECK(far.received[0].peer.global.value().gid == bench.network.gid(kHost0));

    include(kSwitch2, 0b1110);
    sender.send(datagram);
    CHECK(sender.received.size() == 1);
    bench.network.set_vl(kSwitch1, 3, 2, 0, 15);
    CHECK_FALSE(sender.reaches(far, datagram));
    CHECK(sender.reaches(near, datagram));
}

TEST_CASE("A driver sends and gets directed routes with the wire's hop pointer") {
    Bench bench;
    Machine asker(bench, kHost1);
    Machine peer(bench, kHost2);
    Mad request = Mad::directed(route({1, 2, 1}), Method::get, SmpAttribute::sm_info);
    CHECK_FALSE(asker.reaches(peer, carrying(request, {})));
    request.set(IB_DRSMP_HOPPTR_F, 1);
    REQUIRE(asker.reaches(peer, carrying(request, {})));
    const Mad arrived = Mad::from(peer.received[0].payload);
    CHECK(arrived[IB_DRSMP_HOPPTR_F] == 3);
    REQUIRE(peer.reaches(asker, carrying(arrived.smp_response(0, {}), {})));
    CHECK(Mad::from(asker.received[0].payload)[IB_DRSMP_HOPPTR_F] == 1);
}

TEST_CASE("A driver gets mlx5's events, so none for a new SM LID") {
    Bench bench;
    Machine machine(bench, kHost1);
    const auto raises = [&](const PortEvents& expected) {
        auto events = std::exchange(machine.events, {});
        std::erase(events, PortEvents{});
        return expected == PortEvents{} ? events.empty() : events == std::vector{expected};
    };
    bench.address();
    CHECK(raises({.lid = true}));
    bench.activate();
    CHECK(raises({.active = true}));
    REQUIRE(bench.set_port(kHost1, {{IB_PORT_SMLID_F, lid_of(kHost2.node)}}) == 0);
    CHECK(machine.events.size() == 1);
    CHECK(raises({}));
    REQUIRE(bench.set_port(kHost1, {{IB_PORT_CLIENT_REREG_F, 1}}) == 0);
    CHECK(raises({.reregister = true}));
    REQUIRE(bench.set(kHost1.node, SmpAttribute::pkey_table, 0, filled(0xff)) == 0);
    CHECK(raises({.pkeys = true}));
    REQUIRE(bench.set(kHost1.node, SmpAttribute::guid_info, 0, filled(1)) == 0);
    CHECK(raises({.gids = true}));
    bench.network.cut(kHost1);
    CHECK(raises({.down = true}));
}

TEST_CASE("A driver's commands reach its own agent, and its IsSM raises trap 144") {
    Bench bench;
    bench.activate();
    std::optional<Machine> machine(std::in_place, bench, kHost1);
    Mad request = Mad::directed({}, Method::get, SmpAttribute::port_info);
    request.set_wide(IB_MAD_TRID_F, 0x1234567890);
    std::optional<Mad> answer;
    machine->adapter.run_smp(request, [&](const std::optional<Mad>& result) { answer = result; });
    bench.clock.run_for(1ms);
    CHECK(answer.value().tid() == request.tid());
    CHECK(answer.value().smp_data()[IB_PORT_LID_F] == lid_of(kHost1.node));
    CHECK(machine->received.empty());

    bench.traps.clear();
    REQUIRE(machine->adapter.change_capabilities(capability::kIsSm, 0));
    bench.clock.run_for(1ms);
    CHECK(bench.trap_numbers() == std::vector<unsigned>{trap::kLocalChange});
    CHECK(bench.network.fabric().can(kHost1, capability::kIsSm));
    machine.reset();
    CHECK_FALSE(bench.network.fabric().can(kHost1, capability::kIsSm));
    CHECK_FALSE(Machine(bench, kHost0).adapter.change_capabilities(capability::kIsSm, 0));
}

}  // namespace
}  // namespace weft::sim
