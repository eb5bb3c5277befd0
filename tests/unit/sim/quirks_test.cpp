// What only some devices, and only newer kernels, do.
#include "tests/unit/sim/bench.hpp"

namespace weft::sim {
namespace {

TEST_CASE("On adaptive routing a switch ignores its standard LFT, until a block is set or it reboots") {
    Bench bench;
    bench.address();
    const Lid lid = lid_of(kHost1.node);
    bench.network.enable_adaptive_routing(kSwitch1);
    bench.network.set_forward(kSwitch1, lid, 4);
    CHECK(bench.get(kSwitch1, SmpAttribute::lft, 0).bytes.at(lid) == 4);
    CHECK(bench.status_of(lid_routed_get(SmpAttribute::node_info), {lid}) == status::kOk);
    REQUIRE(bench.network.is_adaptive(kSwitch1));

    REQUIRE(bench.set(kSwitch1, SmpAttribute::lft, 1) == status::kOk);
    CHECK_FALSE(bench.network.is_adaptive(kSwitch1));
    CHECK(bench.network.forward(kSwitch1, lid) == 4);

    bench.network.enable_adaptive_routing(kSwitch1);
    bench.network.reboot(kSwitch1);
    CHECK_FALSE(bench.network.is_adaptive(kSwitch1));
}

TEST_CASE("A device that refuses its QoS tables still carries SL 0") {
    Bench bench;
    for (const NodeId node : {kSwitch1, kHost1.node}) {
        bench.network.behaviour(node).refuses_sl2vl = true;
        bench.network.behaviour(node).refuses_vl_arbitration = true;
        CHECK(bench.set(node, SmpAttribute::sl2vl, 0x0102, filled(0xff)) == status::kInvalidValue);
        CHECK(bench.set(node, SmpAttribute::vl_arbitration, 0x10001, filled(1)) == status::kInvalidValue);
        CHECK(bench.get(node, SmpAttribute::sl2vl, 0x0102).bytes == Attribute{}.bytes);
        CHECK(bench.get(node, SmpAttribute::vl_arbitration, 0x10001).bytes == Attribute{}.bytes);
    }
    bench.activate();
    Client client(bench.network, kHost1);
    CHECK(bench.is_answered(client, {lid_of(kHost0.node), 1}));
}

TEST_CASE("An adapter may refuse a port number in the modifier of VL arbitration") {
    Bench bench;
    for (const NodeId node : {kSwitch1, kHost1.node}) bench.network.behaviour(node).rejects_arbitration_port = true;
    CHECK(bench.set(kHost1.node, SmpAttribute::vl_arbitration, 0x10001) == status::kInvalidValue);
    CHECK(bench.set(kHost1.node, SmpAttribute::vl_arbitration, 0x10000) == status::kOk);
    CHECK(bench.set(kSwitch1, SmpAttribute::vl_arbitration, 0x10001) == status::kOk);
}

TEST_CASE("An SL2VL Set with a wildcard may be slow") {
    Bench bench;
    bench.network.mutable_fabric()[kSwitch1].switch_info.set(IB_SW_OPT_SLTOVL_MAPPING_F, 1);
    bench.network.behaviour(kSwitch1).wildcard_sl2vl_time = 400ms;
    CHECK(bench.set(kSwitch1, SmpAttribute::sl2vl, 0x0102) == status::kOk);
    CHECK(bench.set(kSwitch1, SmpAttribute::sl2vl, kAllInputPorts | 2, filled(0x11)) == kNoAnswer);
    bench.clock.run_for(200ms);
    CHECK(bench.network.vl(kSwitch1, 1, 2, 0) == 1);
}

TEST_CASE("A switch may fail the PortInfo of one port, whose link works") {
    Bench bench;
    bench.network.behaviour(kSwitch1).failing_port = 1;
    CHECK(bench.status_of(smp(kSwitch1, Method::get, SmpAttribute::port_info, 1)) == status::kInvalidValue);
    CHECK(bench.set_port({kSwitch1, 1}, {kArmed}) == status::kInvalidValue);
    CHECK(bench.set_port({kSwitch1, 2}, {kArmed}) == status::kOk);
    CHECK(bench.status_of(smp(kHost1.node, Method::get, SmpAttribute::node_info)) == status::kOk);
}

TEST_CASE("The kernel sends 128 SMPs, and the timeout of the next starts when it leaves") {
    Bench bench;
    bench.network.behaviour(kSwitch1).silent = true;
    for (int count = 0; count < 128; ++count)
        REQUIRE_FALSE(bench.send(smp(kSwitch1, Method::get, SmpAttribute::node_info)));
    REQUIRE_FALSE(bench.send(smp(kSwitch2, Method::get, SmpAttribute::node_info), {}, {10ms, 0}));
    bench.clock.run_for(299ms);
    CHECK(bench.answers.empty());
    bench.clock.run_for(2ms);
    REQUIRE(bench.answers.size() == 129);
    CHECK_FALSE(bench.answers.back().timed_out);
}

TEST_CASE("A switch may need LinearFDBTop raised before the blocks below it") {
    Bench bench;
    bench.network.behaviour(kSwitch1).needs_top_before_blocks = true;
    CHECK(bench.set(kSwitch1, SmpAttribute::lft, 0) == status::kOk);
    REQUIRE(bench.set_switch(kSwitch1, {{IB_SW_LINEAR_FDB_TOP_F, 63}}) == status::kOk);
    CHECK(bench.set(kSwitch1, SmpAttribute::lft, 1) == status::kInvalidValue);
    REQUIRE(bench.set_switch(kSwitch1, {{IB_SW_LINEAR_FDB_TOP_F, 64}}) == status::kOk);
    CHECK(bench.set(kSwitch1, SmpAttribute::lft, 1) == status::kOk);
}

TEST_CASE("A port may need Down with a new MTU or new VLs, even in Init") {
    const MAD_FIELDS field = GENERATE(IB_PORT_NEIGHBOR_MTU_F, IB_PORT_OPER_VLS_F);
    const PortRef port{kSwitch1, 1};
    Bench bench;
    bench.network.behaviour(kSwitch1).needs_down_for_mtu_and_vls = true;
    CHECK(bench.set_port(port, {{field, 2}}) == status::kInvalidValue);
    CHECK(bench.info(port)[field] == 1);
    CHECK(bench.set_port(port, {{field, 2}, kDown}) == status::kOk);
    bench.clock.run_for(3s);
    CHECK(bench.set_port(port, {kArmed}) == status::kOk);
    CHECK(bench.info(port)[field] == 2);
}

TEST_CASE("A switch whose LinearFDBTop is no unicast LID forwards nothing, and refuses that top") {
    Bench bench;
    bench.address();
    bench.network.mutable_fabric()[kSwitch1].switch_info.set(IB_SW_LINEAR_FDB_TOP_F, 0xc000);
    CHECK(bench.network.forward(kSwitch1, lid_of(kHost1.node)) == kNoPort);
    CHECK(bench.set_switch(kSwitch1, {}) == status::kInvalidValue);
    CHECK(bench.set_switch(kSwitch1, {{IB_SW_LINEAR_FDB_TOP_F, 63}}) == status::kOk);
    CHECK(bench.network.forward(kSwitch1, lid_of(kHost1.node)) == 1);
}

TEST_CASE("The LFT's entry for LID 0 may read as something else") {
    Bench bench;
    bench.network.behaviour(kSwitch1).garbles_lid_0 = true;
    for (const unsigned block : {0, 1}) {
        REQUIRE(bench.set(kSwitch1, SmpAttribute::lft, block, filled(2)) == status::kOk);
        const Attribute read = bench.get(kSwitch1, SmpAttribute::lft, block);
        CHECK((read.bytes[0] == 2) == (block == 1));
        CHECK(read.bytes[1] == 2);
    }
}

TEST_CASE("Disabled FDR10 is back at the first training after it is enabled, also on Bull's devices") {
    const PortRef port{kSwitch1, 1};
    Bench bench(ring({4, Speed::fdr10}));
    bench.network.mutable_fabric()[kSwitch1].info.set(IB_NODE_VENDORID_F, GENERATE(unsigned{kMellanoxVendor}, 0x119fU));
    bench.network.disable_fdr10(port);
    CHECK_FALSE(bench.network.fdr10_enabled(port));
    Attribute vendor_info = bench.get(kSwitch1, SmpAttribute::mellanox_port_info, 1);
    CHECK(vendor_info[IB_MLNX_EXT_PORT_LINK_SPEED_SUPPORTED_F] == 1);
    CHECK(vendor_info[IB_MLNX_EXT_PORT_LINK_SPEED_ENABLED_F] == 0);

    vendor_info.set(IB_MLNX_EXT_PORT_LINK_SPEED_ENABLED_F, 1);
    REQUIRE(bench.set(kSwitch1, SmpAttribute::mellanox_port_info, 1, vendor_info) == status::kOk);
    CHECK(bench.network.fdr10_enabled(port));
    CHECK(bench.network.fabric().rate(port).speed == Speed::qdr);
    REQUIRE(bench.set_port(port, {kDown}) == status::kOk);
    bench.clock.run_for(3s);
    CHECK(bench.network.fabric().rate(port).speed == Speed::fdr10);
}

TEST_CASE("A running host, or an enhanced port 0, keeps the old SM LID until ClientReregister") {
    const PortRef port = GENERATE(PortRef{kHost1}, PortRef{kSwitch1, 0});
    Bench bench;
    bench.activate();
    REQUIRE(bench.set_port(port, {{IB_PORT_SMLID_F, 60}}) == status::kOk);
    CHECK(bench.network.sm_lid_of_host(port) == lid_of(kHost0.node));
    REQUIRE(bench.set_port(port, {{IB_PORT_CLIENT_REREG_F, 1}}) == status::kOk);
    CHECK(bench.network.sm_lid_of_host(port) == 60);
    CHECK(bench.network.reregistrations(port) == 1);
}

TEST_CASE("A TrapRepress with a wrong M_Key is a violation, whether or not its trap is still repeated") {
    Bench bench;
    bench.address();
    bench.network.behaviour(kSwitch1).trap_interval = GENERATE(0s, 1s);
    bench.network.mutable_fabric()[PortRef{kSwitch1, 0}].info.set_wide(IB_PORT_MKEY_F, 7);
    bench.network.raise_trap({kSwitch1, 0}, trap::kLinkStateChange);
    bench.clock.run_for(1ms);
    REQUIRE(bench.traps.size() == 1);
    bench.repress(bench.traps[0]);
    bench.clock.run_for(1ms);
    CHECK(bench.trap_numbers() == std::vector<unsigned>{trap::kLinkStateChange, trap::kBadMKey});
    CHECK(bench.network.counters(kSwitch1).traps_repressed == 0);
}

}  // namespace
}  // namespace weft::sim
