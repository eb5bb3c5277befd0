// The safe order of unicast and multicast together. On a ring, any tree but the proved one closes a credit loop.
#include "tests/lab/inspection.hpp"
#include "tests/lab/members.hpp"
#include "tests/lab/referee.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/trunks.hpp"

namespace weft {
namespace {

using sim::MftFault;

/// A running ring whose hosts are all in the broadcast group.
struct RefereedRing {
    RefereedRing() : sm(lab.bring_up(lab_settings({"updn"}))) {
        join_all(Gid::broadcast(kDefaultPKey));
        lab.run_until_quiet();
        spare = *std::ranges::find_if(cables, [&](PortRef end) { return !carries(end); });
        const auto ends = [&](PortRef end) { return std::set{end.node, lab.as_built[end].peer.node}; };
        opposite = *std::ranges::find_if(cables, [&](PortRef end) {
            return !ends(spare).contains(end.node) && !ends(spare).contains(lab.as_built[end].peer.node);
        });
    }

    void join_all(const Gid& group) {
        for (const PortRef end : lab.as_built.end_ports())
            if (end.number != 0) members.join(end, group);
    }
    bool carries(PortRef end) const { return lab.network.forwards_multicast(end, kFirstMulticastLid); }
    bool is_active(PortRef end) const { return lab.fabric()[end].state() == PortState::active; }

    /// As another manager would: every switch sends the group to all its ports, but for the ends of `left_out`.
    void write_foreign_masks(PortRef left_out) {
        sim::Client writer(lab.network, sm.port);
        for (const PortRef end : lab.as_built.end_ports()) {
            if (end.number != 0) continue;
            unsigned mask = 0;
            for (const PortRef port : lab.as_built.linked_ports(end.node))
                if (port != left_out && lab.as_built[port].peer != left_out) mask |= 1U << port.number;
            Attribute piece;
            BitField{0, kPortsPerMask}.write(piece.bytes, mask);
            Mad set = Mad::request(MadClass::lid_routed, Method::set, static_cast<std::uint16_t>(SmpAttribute::mft));
            set.set_smp_data(piece);
            REQUIRE(!writer.send({lab.fabric()[end].lid(), 0}, set.bytes, {10ms, 0}, [](const Message&) {}));
            lab.run_for(1ms);
        }
    }

    void check_recovery(NodeId sick) {
        lab.network.behaviour(sick) = {};
        lab.run_for(40s);
        CHECK_THAT(referee.violation() + lab.faults() + members.faults(), Catch::Matchers::Equals(""));
    }

    Lab lab{"torus:size=6,hosts=1"};
    Referee referee{lab};
    Members members{lab};
    ManagerHost& sm;
    std::vector<PortRef> cables = trunks_of(lab.as_built);
    /// The cable that the tree leaves out, and one that shares no switch with it.
    PortRef spare, opposite;
};

TEST_CASE_METHOD(RefereedRing, "the referee sees a credit loop that only masks and routes together make") {
    REQUIRE(referee.violation().empty());
    write_foreign_masks(opposite);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK_THAT(referee.violation(), contains("credit loop. Multicast closes it"));
}

TEST_CASE_METHOD(RefereedRing, "routes do not move onto a cable that returns before the old tree is gone") {
    const MftFault fault = GENERATE(MftFault::none, MftFault::refuses, MftFault::loses, MftFault::forgets);
    const NodeId sick = GENERATE(false, true) ? spare.node : lab.as_built[spare].peer.node;
    CAPTURE(fault, sick);
    lab.network.cut(opposite);
    lab.run_until_quiet();
    REQUIRE(carries(spare));
    lab.network.behaviour(sick).mft_fault = fault;
    lab.restore(opposite);
    lab.run_for(2500ms);
    // No route is paused while the Set is awaited.
    if (fault == MftFault::loses)
        CHECK_THAT(Inspection(lab.network, sm.port).unreachable_ports(), Catch::Matchers::Equals(""));
    join_all(ip_group(1));
    lab.run_for(6s);
    CHECK(is_active(opposite));
    check_recovery(sick);
    CHECK(sm.log.count("disruptive change") == 0);
}

TEST_CASE_METHOD(RefereedRing, "routes that move over running links wait for masks whose Set was lost") {
    const NodeId sick = GENERATE(false, true) ? spare.node : lab.as_built[spare].peer.node;
    // The tree stays as it was mended when the cable returns, until a fresh routing.
    lab.network.cut(opposite);
    lab.run_for(1s);
    lab.restore(opposite);
    lab.run_for(5s);
    REQUIRE((is_active(opposite) && carries(spare)));
    lab.network.behaviour(sick).mft_fault = MftFault::loses;
    const std::size_t routings = sm.log.count("routing with");
    sm->reroute();
    REQUIRE(lab.clock.run_until([&] { return sm.log.count("routing with") > routings; }, 1min));
    lab.run_for(100ms);
    check_recovery(sick);
    CHECK(!carries(spare));
    CHECK(sm.log.count("disruptive change") == 0);
}

TEST_CASE_METHOD(RefereedRing, "a new master opens no link that another manager's masks would circle over") {
    const MftFault fault = GENERATE(MftFault::none, MftFault::refuses, MftFault::loses, MftFault::forgets);
    const NodeId sick = GENERATE(false, true) ? spare.node : opposite.node;
    CAPTURE(fault, sick);
    lab.network.cut(opposite);
    lab.run_until_quiet();
    sm.kill();
    write_foreign_masks({});
    lab.restore(opposite);
    lab.run_for(3s);
    lab.network.behaviour(sick).mft_fault = fault;
    sm.start();
    lab.run_for(6s);
    if (sick != opposite.node) CHECK(is_active(opposite));
    check_recovery(sick);
    CHECK(sm.log.count("disruptive change") == 0);
}

TEST_CASE_METHOD(RefereedRing, "a credit loop that a frozen switch's own hosts could close is broken until it thaws") {
    sm.kill();
    write_foreign_masks(opposite);
    const NodeId sick = lab.as_built[spare].peer.node;
    lab.network.behaviour(sick).mft_fault = MftFault::refuses;
    sm.start();
    lab.run_for(1s);
    const auto credit_loop = [&] {
        return Inspection(lab.network, sm.port).credit_loop(sls_of(lab.network, {}), {.has_multicast = true});
    };
    CHECK_THAT(credit_loop() + lab.faults(), Catch::Matchers::Equals(""));
    CHECK_THAT(sm.log.text, contains("holding back multicast"));
    CHECK(sm.log.count("disruptive change") == 0);
    lab.network.behaviour(sick).mft_fault = MftFault::none;
    lab.run_for(5s);
    CHECK_THAT(credit_loop() + members.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE_METHOD(RefereedRing, "routes give way to the multicast that one frozen switch sends through another") {
    sm.kill();
    write_foreign_masks(opposite);
    const std::array sick{spare.node, lab.as_built[spare].peer.node};
    for (const NodeId node : sick) lab.network.behaviour(node).mft_fault = MftFault::refuses;
    sm.start();
    lab.run_for(1s);
    const auto credit_loop = [&] {
        return Inspection(lab.network, sm.port).credit_loop(sls_of(lab.network, {}), {.has_multicast = true});
    };
    CHECK_THAT(credit_loop(), Catch::Matchers::Equals(""));
    CHECK_THAT(sm.log.text, contains("their multicast would close a credit loop"));
    for (const NodeId node : sick) lab.network.behaviour(node).mft_fault = MftFault::none;
    lab.run_for(40s);
    CHECK_THAT(credit_loop() + lab.faults() + members.faults(), Catch::Matchers::Equals(""));
    CHECK(sm.log.count("disruptive change") == 0);
}

constexpr const char* kMesh = "random:switches=8,degree=4,hosts=1";

/// Checks the repair and the recovery, and returns the log. The manager's own switch is never frozen.
std::string cut_beside_frozen(const std::set<NodeId>& sick, PortRef cable) {
    CAPTURE(sick, cable.node, cable.number);
    Lab lab(kMesh);
    Members members(lab);
    const ManagerHost& sm = lab.bring_up(lab_settings({"nue"}));
    if (sick.contains(lab.as_built[sm.port].peer.node)) return {};
    for (const PortRef end : lab.as_built.end_ports())
        if (end.number != 0) members.join(end, Gid::broadcast(kDefaultPKey));
    lab.run_until_quiet();
    const Referee referee(lab);
    for (const NodeId node : sick) lab.network.behaviour(node).silent = true;
    lab.network.cut(cable);
    lab.run_for(25s);
    // The referee would excuse a loop through a frozen switch.
    std::string faults = Inspection(lab.network, sm.port).credit_loop(sls_of(lab.network, {}), {.has_multicast = true});
    for (const NodeId node : sick) lab.network.behaviour(node) = {};
    lab.run_for(70s);
    faults += referee.violation() + lab.faults() + members.faults();
    CHECK_THAT(faults, Catch::Matchers::Equals(""));
    CHECK(sm.log.count("disruptive change") == 0);
    return sm.log.text;
}

TEST_CASE("a repair beside a frozen switch closes no credit loop, whichever switch and cable it is", "[long]") {
    const Fabric fabric = Lab(kMesh).as_built;
    std::string logs;
    for (NodeId node = 0; node < fabric.nodes.size(); ++node)
        for (const PortRef cable : trunks_of(fabric))
            if (fabric[node].is_switch()) logs += cut_beside_frozen({node}, cable);
    CHECK(logs.find("holding back multicast") != std::string::npos);
}

TEST_CASE("a repair beside two adjacent frozen switches closes no credit loop", "[long]") {
    const Fabric fabric = Lab(kMesh).as_built;
    for (const PortRef between : trunks_of(fabric))
        for (const PortRef cable : trunks_of(fabric))
            cut_beside_frozen({between.node, fabric[between].peer.node}, cable);
}

TEST_CASE_METHOD(RefereedRing, "a switch that takes seconds over its masks closes no loop, and keeps no link closed") {
    constexpr unsigned kBlocks = 6;
    sm.settings.transaction_timeout = 2000;
    sm.reload();
    lab.run_until_quiet();
    const NodeId sick = spare.node;
    lab.network.cut(opposite);
    lab.run_until_quiet();
    for (unsigned number = 1; number < kBlocks * kMlidsPerBlock; ++number) members.join(sm.port, ip_group(number));
    lab.run_until_quiet();
    for (unsigned block = 1; block < kBlocks; ++block) join_all(ip_group(block * kMlidsPerBlock));
    lab.run_until_quiet();
    lab.network.behaviour(sick).service_time = 450ms;
    lab.restore(opposite);
    lab.run_for(30s);
    CHECK(is_active(opposite));
    check_recovery(sick);
}

TEST_CASE_METHOD(RefereedRing, "a repair that keeps the tree does not wait for a join that a switch is losing") {
    lab.network.behaviour(opposite.node).mft_fault = MftFault::loses;
    join_all(ip_group(1));
    lab.run_for(10ms);
    lab.network.cut(spare);
    lab.run_for(100ms);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    check_recovery(opposite.node);
}

}  // namespace
}  // namespace weft
