// What a device's agent answers, and what it refuses.
#include "tests/unit/sim/bench.hpp"

namespace weft::sim {
namespace {

using status::kInvalidValue;
using status::kOk;

const Mad kProbe = smp(kSwitch1, Method::get, SmpAttribute::node_info);
/// The two ends of host 1's cable are this and kHost1.
constexpr PortRef kLeafPort{kSwitch1, 1};

TEST_CASE("A burst overflows the VL15 buffer, and the rest is served one by one") {
    Bench bench;
    bench.network.use_profile(kSlowProfile);
    for (int count = 0; count < 8; ++count) REQUIRE_FALSE(bench.send(kProbe));
    bench.clock.run_for(310us);
    CHECK(bench.answers.size() == 1);
    bench.clock.run_for(255us);
    CHECK(bench.answers.size() == 2);
    bench.clock.run_for(50ms);
    CHECK(bench.answers.size() == 5);
    CHECK(bench.network.counters(kSwitch1).vl15_drops == 3);
}

TEST_CASE("An agent refuses unknown versions and attributes, and may be busy or silent") {
    Bench bench;
    Behaviour& behaviour = bench.network.behaviour(kSwitch1);
    Mad version_2 = kProbe;
    version_2.set(IB_MAD_CLASSVER_F, 2);
    CHECK(bench.status_of(version_2) == status::kBadVersion);
    behaviour.checks_version = false;
    CHECK(bench.status_of(version_2) == kOk);

    const Mad unknown = smp(kSwitch1, Method::get, SmpAttribute{0x33});
    CHECK(bench.status_of(unknown) == status::kUnsupported);
    CHECK(bench.set(kSwitch1, SmpAttribute::node_info, 0) == status::kUnsupported);
    CHECK(bench.status_of(smp(kHost1.node, Method::get, SmpAttribute::lft)) == status::kUnsupported);
    behaviour.silent_on_unknown_attribute = true;
    CHECK(bench.status_of(unknown) == kNoAnswer);

    behaviour.busy_replies = 1;
    CHECK(bench.status_of(kProbe) == status::kBusy);
    CHECK(bench.status_of(kProbe) == kOk);
    behaviour.silent = true;
    CHECK(bench.status_of(kProbe) == kNoAnswer);
    CHECK(bench.status_of(smp(kHost1.node, Method::get, SmpAttribute::node_info)) == kOk);
}

TEST_CASE("An agent can answer Gets and yet fail Sets") {
    const auto [fault, expected] =
        GENERATE(table<bool Behaviour::*, std::uint16_t>({{&Behaviour::ignores_sets, kNoAnswer},
                                                          {&Behaviour::refuses_sets, kInvalidValue},
                                                          {&Behaviour::forgets_sets, kOk}}));
    Bench bench;
    bench.network.behaviour(kSwitch1).*fault = true;
    CHECK(bench.set(kSwitch1, SmpAttribute::lft, 0, filled(2)) == expected);
    CHECK(bench.get(kSwitch1, SmpAttribute::lft) == filled(kNoPort));
}

TEST_CASE("Identity depends on the port asked, and a full description has no NUL") {
    Bench bench;
    bench.network.mutable_fabric()[kHost1.node].description = std::string(64, 'x');
    bench.network.plug({kSwitch0, 4}, {kHost1.node, 2});
    bench.clock.run_for(3s);
    CHECK(bench.get(kHost1.node, SmpAttribute::node_description) == filled('x'));
    const Attribute second = bench.ask(Mad::directed(route({1, 4}), Method::get, SmpAttribute::node_info)).smp_data();
    CHECK(second[IB_NODE_LOCAL_PORT_F] == 2);
    CHECK(second.wide(IB_NODE_PORT_GUID_F) == bench.network.fabric()[PortRef{kHost1.node, 2}].guid);
    CHECK(second.wide(IB_NODE_PORT_GUID_F) !=
          bench.get(kHost1.node, SmpAttribute::node_info).wide(IB_NODE_PORT_GUID_F));
}

TEST_CASE("A wrong M_Key is dropped by protection level, with a trap and a lease") {
    Bench bench;
    bench.address();
    bench.network.mutable_fabric()[kHost1].info.set_wide(IB_PORT_MKEY_F, 0x5ec);
    const Mad read = smp(kHost1.node, Method::get, SmpAttribute::port_info);
    const auto protect = [&](unsigned level) {
        bench.m_key = 0x5ec;
        REQUIRE(bench.set_port(kHost1, {{IB_PORT_MKEY_PROT_BITS_F, level}, {IB_PORT_MKEY_LEASE_F, 60}}) == kOk);
        bench.m_key = 1;
    };
    CHECK(bench.ask(read).smp_data().wide(IB_PORT_MKEY_F) == 0x5ec);
    CHECK(bench.set_port(kHost1, {}) == kNoAnswer);
    CHECK(bench.info(kHost1)[IB_PORT_MKEY_VIOL_F] == 3);
    CHECK(bench.trap_numbers().at(0) == trap::kBadMKey);
    protect(1);
    CHECK(bench.get(kHost1.node, SmpAttribute::port_info).wide(IB_PORT_MKEY_F) == 0);
    protect(2);
    CHECK(bench.status_of(read) == kNoAnswer);

    bench.clock.run_for(50s);
    const bool owner_returns = GENERATE(false, true);
    if (owner_returns) protect(2);
    bench.clock.run_for(20s);
    CHECK(bench.status_of(read) == (owner_returns ? kNoAnswer : kOk));
    bench.network.behaviour(kHost1.node).checks_m_key = false;
    CHECK(bench.set_port(kHost1, {}) == kOk);
}

TEST_CASE("A port moves only from Init to Armed to Active, in step with its peer") {
    Bench bench;
    CHECK(bench.set_port(kHost1, {kArmed}) == kInvalidValue);  // It has no LID yet.
    bench.address();
    CHECK(bench.set_port(kHost1, {kActive}) == kInvalidValue);
    CHECK(bench.set_port(kHost1, {kInit}) == kInvalidValue);
    CHECK(bench.set_port(kHost1, {{IB_PORT_PHYS_STATE_F, physical::kLinkUp}}) == kInvalidValue);
    CHECK(bench.set_port({kSwitch1, 4}, {kArmed}) == kInvalidValue);
    CHECK(bench.set_port(kHost1, {kArmed}) == kOk);
    CHECK(bench.set_port(kHost1, {kActive}) == kInvalidValue);
    CHECK(bench.set_port(kLeafPort, {kArmed}) == kOk);
    CHECK(bench.set_port(kHost1, {kActive}) == kOk);
    CHECK(bench.set_port(kHost1, {kActive}) == kInvalidValue);
    CHECK(bench.set_port(kHost1, {kArmed}) == kInvalidValue);
    CHECK(bench.set_port(kHost1, {}) == kOk);
    CHECK(bench.state(kHost1) == PortState::active);
    bench.network.behaviour(kHost1.node).checks_port_states = false;
    CHECK(bench.set_port(kHost1, {kArmed}) == kOk);
}

TEST_CASE("A base port 0 is always up and has one LID; an enhanced one must be armed") {
    Fabric hardware = ring();
    hardware[kSwitch1].switch_info.set(IB_SW_ENHANCED_PORT0_F, 0);
    Bench bench(std::move(hardware));
    CHECK(bench.state({kSwitch0, 0}) == PortState::init);
    CHECK(bench.set_port({kSwitch1, 0}, {kDown}) == kOk);
    CHECK(bench.state({kSwitch1, 0}) == PortState::active);
    CHECK(bench.set_port({kSwitch1, 0}, {{IB_PORT_LID_F, 8}, {IB_PORT_LMC_F, 1}}) == kInvalidValue);
    CHECK(bench.set_port({kSwitch0, 0}, {{IB_PORT_LID_F, 8}, {IB_PORT_LMC_F, 1}, kArmed}) == kOk);
}

TEST_CASE("PortInfo values are checked, and a refused Set changes nothing unless the device is sloppy") {
    Bench bench;
    bench.address();
    const Attribute before = bench.info(kHost1);
    const Fields bad{
        {IB_PORT_LID_F, 0},          {IB_PORT_LID_F, 0xc000}, {IB_PORT_SMLID_F, 0xffff},        {IB_PORT_LMC_F, 3},
        {IB_PORT_NEIGHBOR_MTU_F, 6}, {IB_PORT_OPER_VLS_F, 5}, {IB_PORT_LINK_WIDTH_ENABLED_F, 8}};
    for (const auto& field : bad) CHECK(bench.set_port(kHost1, {field}) == kInvalidValue);
    CHECK(bench.status_of(smp(kSwitch1, Method::get, SmpAttribute::port_info, 5)) == kInvalidValue);
    CHECK(bench.set_port(kHost1, {{IB_PORT_OPER_VLS_F, 0}, {IB_PORT_LINK_SPEED_ENABLED_F, 0}}) == kOk);
    CHECK(bench.set_port(kHost1, {{IB_PORT_LID_F, 99}, kActive}) == kInvalidValue);
    CHECK(bench.info(kHost1) == before);
    CHECK(bench.network.counters(kHost1.node).rejections == bad.size() + 1);

    bench.network.behaviour(kHost1.node).rejected_set_applies_lid = true;
    CHECK(bench.set_port(kHost1, {{IB_PORT_LID_F, 99}, kActive}) == kInvalidValue);
    CHECK(bench.info(kHost1)[IB_PORT_LID_F] == 99);
    bench.network.behaviour(kHost1.node).checks_port_values = false;
    CHECK(bench.set_port(kHost1, {{IB_PORT_LID_F, 0xc000}}) == kOk);
}

TEST_CASE("Both ends need equal MTU and VLs, which change only in Init or with Down") {
    Bench bench;
    bench.address();
    const MAD_FIELDS field = GENERATE(IB_PORT_NEIGHBOR_MTU_F, IB_PORT_OPER_VLS_F);
    CHECK(bench.set_port(kHost1, {{field, 3}, kArmed}) == kOk);
    CHECK(bench.set_port(kLeafPort, {{field, 2}, kArmed}) == kInvalidValue);
    CHECK(bench.set_port(kLeafPort, {{field, 3}, kArmed}) == kOk);
    CHECK(bench.set_port(kLeafPort, {{field, 2}}) == kInvalidValue);
    CHECK(bench.set_port(kLeafPort, {{field, 2}, kDown}) == kOk);
    CHECK(bench.info(kLeafPort)[field] == 2);
}

TEST_CASE("Down retrains the link, and loses a reply that needs it") {
    Bench bench;
    bench.activate();
    const bool replies_first = GENERATE(false, true);
    bench.network.behaviour(kHost1.node).replies_before_link_drops = replies_first;
    CHECK(bench.set_port(kHost1, {kDown}) == (replies_first ? kOk : kNoAnswer));
    bench.clock.run_for(1s);
    CHECK(bench.state(kLeafPort) == PortState::down);
    CHECK(bench.network.training());
    bench.clock.run_for(1s);
    CHECK(bench.state(kLeafPort) == PortState::init);
    CHECK(bench.state(kHost1) == PortState::init);
}

TEST_CASE("A disabled port stays down, and new speeds wait for the next training") {
    Bench bench;
    CHECK(bench.set_port(kLeafPort, {{IB_PORT_LINK_SPEED_EXT_ENABLED_F, 3}, {IB_PORT_LINK_WIDTH_ENABLED_F, 1}}) == kOk);
    CHECK(bench.network.fabric().rate(kHost1).text() == "4xHDR");
    CHECK(bench.set_port(kLeafPort, {{IB_PORT_PHYS_STATE_F, physical::kDisabled}}) == kOk);
    bench.clock.run_for(10s);
    CHECK(bench.state(kHost1) == PortState::down);
    CHECK(bench.set_port(kLeafPort, {{IB_PORT_PHYS_STATE_F, physical::kPolling}}) == kOk);
    bench.clock.run_for(10s);
    CHECK(bench.state(kHost1) == PortState::init);
    CHECK(bench.network.fabric().rate(kHost1).text() == "1xEDR");
}

TEST_CASE("Extended speeds may hide behind modifier bit 31, and FDR10 shows only in the vendor attribute") {
    Bench bench;
    bench.network.behaviour(kSwitch1).hides_extended_speed = true;
    CHECK(bench.get(kSwitch1, SmpAttribute::port_info, 1)[IB_PORT_LINK_SPEED_EXT_ACTIVE_F] == 0);
    CHECK(bench.get(kSwitch1, SmpAttribute::port_info, 1 | kExtendedSpeedsModifier)[IB_PORT_LINK_SPEED_EXT_ACTIVE_F] ==
          4);
    CHECK(bench.get(kSwitch1, SmpAttribute::mellanox_port_info, 1)[IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F] == 0);

    Bench older(ring({4, Speed::fdr10}));
    CHECK(older.get(kSwitch1, SmpAttribute::mellanox_port_info, 1)[IB_MLNX_EXT_PORT_LINK_SPEED_ACTIVE_F] == 1);
    older.network.mutable_fabric()[kSwitch1].info.set(IB_NODE_VENDORID_F, 0x66a);
    CHECK(older.status_of(smp(kSwitch1, Method::get, SmpAttribute::mellanox_port_info, 1)) == status::kUnsupported);
}

TEST_CASE("ClientReregister reaches a running host and is echoed, but not stored") {
    Bench bench;
    const bool is_running = GENERATE(true, false);
    if (is_running) bench.activate();
    std::vector<PortRef> rejoined;
    bench.network.on_reregister([&](PortRef port) { rejoined.push_back(port); });
    Attribute data = bench.get(kHost1.node, SmpAttribute::port_info, 1);
    for (const auto unchanged : {IB_PORT_STATE_F, IB_PORT_PHYS_STATE_F}) data.set(unchanged, 0);
    data.set(IB_PORT_CLIENT_REREG_F, 1);
    CHECK(
        bench.ask(smp(kHost1.node, Method::set, SmpAttribute::port_info, 1, data)).smp_data()[IB_PORT_CLIENT_REREG_F]);
    CHECK_FALSE(bench.get(kHost1.node, SmpAttribute::port_info)[IB_PORT_CLIENT_REREG_F]);
    CHECK(bench.network.reregistrations(kHost1) == (is_running ? 1 : 0));
    CHECK(rejoined == std::vector<PortRef>(is_running ? 1 : 0, kHost1));
}

TEST_CASE("Tables end at their capacity") {
    Fabric hardware = ring();
    hardware[kSwitch1].switch_info.set(IB_SW_LINEAR_FDB_CAP_F, 128);
    hardware[kSwitch1].switch_info.set(IB_SW_MCAST_FDB_CAP_F, 64);
    Bench bench(std::move(hardware));
    struct Edge {
        SmpAttribute attribute;
        std::uint32_t inside;
        std::uint32_t outside;
    };
    for (const Edge& edge : {Edge{SmpAttribute::lft, 1, 2},
                             {SmpAttribute::lft, 0, 0xffffffff},
                             {SmpAttribute::mft, 1, 2},
                             {SmpAttribute::mft, 0, 1 << 28},
                             {SmpAttribute::pkey_table, 0, 1},
                             {SmpAttribute::pkey_table, 4 << 16, 5 << 16},
                             {SmpAttribute::sl2vl, 0x0404, 0x0504},
                             {SmpAttribute::vl_arbitration, 0x30004, 0x40004},
                             {SmpAttribute::vl_arbitration, 0x10001, 0x00001}}) {
        CAPTURE(edge.attribute, edge.inside);
        CHECK(bench.set(kSwitch1, edge.attribute, edge.inside, filled(0x11)) == kOk);
        CHECK(bench.get(kSwitch1, edge.attribute, edge.inside).bytes[7] == 0x11);
        CHECK(bench.set(kSwitch1, edge.attribute, edge.outside) == kInvalidValue);
    }
    CHECK(bench.network.pkeys({kSwitch1, 0}) == std::vector<std::uint16_t>(8, 0x1111));
    CHECK(bench.network.vl_arbitration({kSwitch1, 4}, 3).bytes[16] == 0);
    CHECK(bench.set_switch(kSwitch1, {{IB_SW_LINEAR_FDB_TOP_F, 128}}) == kInvalidValue);
    CHECK(bench.set(kSwitch0, SmpAttribute::lft, 2) == kOk);

    bench.network.behaviour(kSwitch1).rejects_multicast_top = true;
    CHECK(bench.set_switch(kSwitch1, {{IB_SW_MCAST_FDB_TOP_F, 0xc001}}) == kInvalidValue);
    bench.network.behaviour(kSwitch1).checks_table_bounds = false;
    CHECK(bench.set(kSwitch1, SmpAttribute::lft, 2) == kOk);
}

TEST_CASE("GUIDInfo keeps the port's own GUID, ends at GUIDCap and is lost with the power") {
    Bench bench;
    const Guid own = bench.network.fabric()[kHost1].guid;
    CHECK(bench.set(kHost1.node, SmpAttribute::guid_info, 0, filled(0x11)) == kOk);
    CHECK(bench.set(kHost1.node, SmpAttribute::guid_info, 3, filled(0x22)) == kOk);
    CHECK(bench.set(kHost1.node, SmpAttribute::guid_info, 4) == kInvalidValue);
    CHECK(bench.get(kHost1.node, SmpAttribute::guid_info, 3) == filled(0x22));
    const std::vector<Guid> guids = bench.network.guids(kHost1);
    REQUIRE(guids.size() == 32);
    CHECK(std::tie(guids[0], guids[7], guids[8]) == std::tuple<Guid, Guid, Guid>{own, 0x1111111111111111, 0});
    CHECK(bench.network.guids({kSwitch1, 0}).size() == 1);
    bench.network.reboot(kHost1.node);
    CHECK(std::ranges::count(bench.network.guids(kHost1), 0) == 31);
}

TEST_CASE("Down retrains a link that is in Init, unless the device is set not to") {
    Bench bench;
    const bool retrains = GENERATE(true, false);
    bench.network.behaviour(kHost1.node).retrains_from_init = retrains;
    CHECK(bench.set_port(kHost1, {kDown}) == (retrains ? kNoAnswer : kOk));
    CHECK(bench.state(kHost1) == (retrains ? PortState::down : PortState::init));
}

TEST_CASE("SL2VL wildcards need the capability") {
    Bench bench;
    CHECK(bench.set(kSwitch1, SmpAttribute::sl2vl, kAllInputPorts | kAllOutputPorts, filled(0x11)) == kOk);
    CHECK(bench.set(kSwitch1, SmpAttribute::sl2vl, kAllInputPorts | 2, filled(0x23)) == kOk);
    CHECK(bench.network.vl(kSwitch1, 4, 3, 0) == 1);
    CHECK(bench.network.vl(kSwitch1, 4, 2, 15) == 3);
    bench.network.mutable_fabric()[kSwitch1].switch_info.set(IB_SW_OPT_SLTOVL_MAPPING_F, 0);
    CHECK(bench.set(kSwitch1, SmpAttribute::sl2vl, kAllInputPorts | 2) == kInvalidValue);
}

}  // namespace
}  // namespace weft::sim
