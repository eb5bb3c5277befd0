#include "model/end_ports.hpp"
#include "model/reachability.hpp"
#include "model/routes.hpp"
#include "tests/support/catch.hpp"
#include "topology/topology.hpp"

namespace weft {
namespace {

/// Two leaves with a host each, and one spine.
struct TwoLeaves {
    TwoLeaves() {
        for (const PortRef port : fabric.end_ports())
            if (port.number != 0 && port != from) to = port;
        near_leaf = fabric[from].peer.node;
        far_leaf = fabric[to].peer.node;
        spine = fabric[uplink(near_leaf)].peer.node;
    }
    PortRef uplink(NodeId leaf) const {
        const std::vector<PortRef> ports = fabric.linked_ports(leaf);
        return *std::ranges::find_if(ports, [&](PortRef port) { return fabric.is_trunk(port); });
    }
    /// The switch sends kLid out of this port.
    void route(PortRef out) {
        Bytes row(kLid + 1, kNoPort);
        row[kLid] = out.number;
        fabric[out.node].lft = std::make_shared<const Bytes>(row);
        fabric[out.node].switch_info.set(IB_SW_LINEAR_FDB_TOP_F, 63);
    }
    PortRef walk(Lid lid) {
        passed.clear();
        return walk_route(fabric, fabric[from].peer, lid, [&](const Hop& hop) {
            passed.push_back(hop.node);
            return true;
        });
    }

    static constexpr Lid kLid = 9;
    Fabric fabric = load_topology("fat-tree:leaves=2,spines=1,hosts=1");
    PortRef from = fabric.local;
    PortRef to;
    NodeId near_leaf, far_leaf, spine;
    std::vector<NodeId> passed;
};

TEST_CASE_METHOD(TwoLeaves, "a route ends where the switches would deliver or drop the packet") {
    route(uplink(near_leaf));
    route(fabric[uplink(far_leaf)].peer);
    route(fabric[to].peer);
    REQUIRE(walk(kLid) == to);
    CHECK(passed == std::vector{near_leaf, spine, far_leaf});
    CHECK(!walk(kLid - 1));
    CHECK(!walk(kLid + 1));

    SECTION("LinearFDBTop is the last LID that is forwarded") {
        fabric[spine].switch_info.set(IB_SW_LINEAR_FDB_TOP_F, kLid);
        CHECK(walk(kLid) == to);
        fabric[spine].switch_info.set(IB_SW_LINEAR_FDB_TOP_F, kLid - 1);
        CHECK(!walk(kLid));
        CHECK(passed == std::vector{near_leaf});
    }
    SECTION("port 0 is the switch itself") {
        route({spine, 0});
        CHECK(walk(kLid) == PortRef{spine, 0});
    }
    SECTION("an unknown LFT forwards nothing") {
        fabric[far_leaf].lft = nullptr;
        CHECK(!walk(kLid));
    }
    SECTION("a lost cable drops the packet") {
        fabric.unlink(uplink(far_leaf));
        CHECK(!walk(kLid));
    }
    SECTION("a loop ends") {
        route(uplink(far_leaf));
        CHECK(!walk(kLid));
        CHECK(passed.size() == kLongestPath);
    }
}

TEST_CASE_METHOD(TwoLeaves, "an end port is found by its GUID, each of its LIDs, and its physical port") {
    fabric[to].info.set(IB_PORT_LID_F, 8);
    fabric[to].info.set(IB_PORT_LMC_F, 2);
    fabric[to].written.port_info = 1;
    fabric[from].info.set(IB_PORT_LID_F, 8);
    const EndPorts ports(fabric);
    const EndPort* host = ports.by_guid(fabric[to].guid);
    REQUIRE(host);
    CHECK(host->physical == to);
    CHECK(ports.of(to) == host);
    CHECK(ports.by_lid(8) == host);
    CHECK(ports.by_lid(11) == host);
    CHECK(ports.physical_by_lid(11) == to);
    CHECK(!ports.physical_by_lid(7));
    for (const Lid unused : {0, 7, 12}) CHECK(!ports.by_lid(unused));
    CHECK(ports.of(from)->guid == fabric[from].guid);
    CHECK(ports.of(uplink(far_leaf))->physical == PortRef{far_leaf, 0});
    CHECK(ports.all().size() == 5);
}

TEST_CASE_METHOD(TwoLeaves, "distances count the cables that may be used") {
    const auto any = [](PortRef) { return true; };
    CHECK(distances_from(fabric, first_hop(fabric), any)[to.node] == 3);
    CHECK(distances_from(fabric, from.node, any)[near_leaf] == kUnreachable);
    const auto distances = distances_from(fabric, near_leaf, [&](PortRef port) { return port.node != spine; });
    CHECK(distances[spine] == 1);
    CHECK(distances[far_leaf] == kUnreachable);
}

TEST_CASE_METHOD(TwoLeaves, "a newcomer's stale range of LIDs does not hide a port that has been set up") {
    fabric[from].info.set(IB_PORT_LID_F, 10);
    fabric[from].written.port_info = 1;
    fabric[to].info.set(IB_PORT_LID_F, 8);
    fabric[to].info.set(IB_PORT_LMC_F, 2);
    const EndPorts ports(fabric);
    CHECK(ports.physical_by_lid(10) == from);
    CHECK(!ports.by_lid(8));
}

TEST_CASE_METHOD(TwoLeaves, "frozen copies share the ports that have not changed, and nothing with any other copy") {
    const Fabric first = fabric;
    fabric[to].info.set(IB_PORT_LID_F, 77);
    const Fabric second = fabric.frozen_copy(first);
    CHECK(&second[from] == &first[from]);
    CHECK(second[to].lid() == 77);
    CHECK(first[to].lid() != 77);
    Fabric third = second;
    for (Fabric* other : {&third, &fabric}) (*other)[from].info.set(IB_PORT_LID_F, 78);
    CHECK(second[from].lid() != 78);
}

}  // namespace
}  // namespace weft
