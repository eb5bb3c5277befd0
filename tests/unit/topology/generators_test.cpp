#include <set>

#include "model/lookup.hpp"
#include "tests/support/catch.hpp"
#include "topology/builder.hpp"
#include "topology/ibnetdiscover.hpp"
#include "topology/topology.hpp"

namespace weft {
namespace {

/// Switches, hosts and cables between switches.
using Census = std::array<unsigned, 3>;

Census census(const Fabric& fabric) {
    Census result{};
    for (NodeId id = 0; id < fabric.nodes.size(); ++id) {
        ++result.at(fabric[id].is_switch() ? 0 : 1);
        for (const PortRef port : fabric.linked_ports(id)) {
            const PortRef peer = fabric[port].peer;
            if (port < peer && fabric[id].is_switch() && fabric[peer.node].is_switch()) ++result[2];
        }
    }
    return result;
}

std::set<NodeId> neighbours(const Fabric& fabric, NodeId node) {
    std::set<NodeId> result;
    for (const PortRef port : fabric.linked_ports(node)) result.insert(fabric[port].peer.node);
    return result;
}

bool is_connected(const Fabric& fabric) {
    std::set<NodeId> seen{0};
    std::vector<NodeId> queue{0};
    for (std::size_t i = 0; i < queue.size(); ++i)
        for (const NodeId next : neighbours(fabric, queue[i]))
            if (seen.insert(next).second) queue.push_back(next);
    return seen.size() == fabric.nodes.size();
}

std::string across(const Fabric& fabric, const std::string& node, std::uint8_t port) {
    const PortRef peer = fabric[PortRef{find_node(fabric, node), port}].peer;
    return peer ? fabric.name(peer) : "nothing";
}

}  // namespace

TEST_CASE("a host without a cable is found as a node, but not as an end port") {
    Fabric fabric = load_topology("fat-tree:leaves=1,spines=0");
    const PortRef host = find_end_port(fabric, "node3");
    fabric.unlink(host);
    CHECK(find_node(fabric, "node3") == host.node);
    CHECK_THROWS_WITH(find_end_port(fabric, "node3"), contains("has no cable"));
}

TEST_CASE("each generator makes a connected fabric of the size its shape dictates") {
    const std::vector<std::pair<std::string, Census>> cases{
        {"pair", {0, 2, 0}},
        {"fat-tree", {54, 648, 648}},
        {"fat-tree:leaves=1,spines=0,hosts=5", {1, 5, 0}},
        {"Fat-Tree: Leaves=3, spines=2, trunk=2", {5, 6, 12}},
        {"fat-tree3:radix=4", {20, 16, 32}},
        {"fat-tree3:radix=4,pods=2,hosts=3", {12, 12, 16}},
        {"islands:islands=3,leaves=4,spines=2,uplinks=3,cores=2", {20, 24, 42}},
        {"mesh:size=3x4", {12, 12, 17}},
        {"torus:size=3x4,trunk=2,hosts=2", {12, 24, 48}},
        {"torus:size=1x2x3", {6, 6, 9}},
        {"torus:size=3x3x3x3", {81, 81, 324}},
        {"hypercube:dimensions=3", {8, 8, 12}},
        {"dragonfly", {36, 72, 90}},
        {"dragonfly-plus", {40, 80, 120}},
        {"random:switches=10,degree=3", {10, 10, 15}},
    };
    for (const auto& [source, expected] : cases) {
        INFO(source);
        const Fabric fabric = load_topology(source);
        CHECK(census(fabric) == expected);
        CHECK(is_connected(fabric));
        CHECK(fabric.name(fabric.local) == "node0 mlx5_0 port 1");
    }
}

TEST_CASE("ports come in the documented order") {
    const Fabric tree = load_topology("fat-tree:leaves=3,spines=2,hosts=4,trunk=2");
    CHECK(across(tree, "leaf1", 1) == "node4 mlx5_0 port 1");
    CHECK(across(tree, "leaf1", 6) == "spine0 port 4");
    CHECK(across(tree, "leaf1", 7) == "spine1 port 3");

    const Fabric torus = load_topology("torus:size=3x4");
    CHECK(across(torus, "sw-2-3", 2) == "sw-0-3 port 3");
    CHECK(across(torus, "sw-2-3", 4) == "sw-2-0 port 5");
    CHECK(across(load_topology("mesh:size=3x4"), "sw-2-3", 2) == "nothing");
}

TEST_CASE("random graphs are regular and simple, and the seed decides which") {
    for (const unsigned seed : {1, 2, 3, 4}) {
        const Fabric fabric = load_topology("random:switches=12,degree=5,hosts=0,seed=" + std::to_string(seed));
        for (NodeId id = 0; id < fabric.nodes.size(); ++id) {
            CHECK(neighbours(fabric, id).size() == 5);
            CHECK(!neighbours(fabric, id).contains(id));
        }
    }
    const std::string first = to_ibnetdiscover(load_topology("random:seed=7"));
    CHECK(first == to_ibnetdiscover(load_topology("random:seed=7")));
    CHECK(first != to_ibnetdiscover(load_topology("random:seed=8")));
}

TEST_CASE("cut removes cables down to a spanning tree and no further") {
    for (const unsigned seed : {1, 2, 3}) {
        const Fabric fabric = load_topology("torus:size=4x4,cut=17,seed=" + std::to_string(seed));
        CHECK(census(fabric) == Census{16, 16, 15});
        CHECK(is_connected(fabric));
        for (const Node& node : fabric.nodes)
            for (unsigned number = 1; number <= node.port_count(); ++number)
                REQUIRE(node.ports[number].state() == (node.ports[number].peer ? PortState::init : PortState::down));
    }
    CHECK_THROWS_WITH(load_topology("torus:size=4x4,cut=18"), contains("at most 17"));
}

TEST_CASE("the largest subnet is within the limits") {
    CHECK(census(load_topology("fat-tree3:radix=56")) == Census{3920, 43904, 87808});
}

TEST_CASE("a bad generator is refused with the cause") {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"fattree", "neither a file nor a generator (pair, fat-tree,"},
        {"fat-tree:leafs=2", "fat-tree: unknown parameter 'leafs'"},
        {"fat-tree:leaves", "expected key=value"},
        {"fat-tree:leaves=-1", "leaves must be a number from 1 to 254"},
        {"fat-tree:leaves=2,leaves=3", "given twice"},
        {"fat-tree:spines=0", "needs leaves=1"},
        {"fat-tree:leaves=2,spines=200", "leaf0 needs more ports than the limit of 254"},
        {"fat-tree3:radix=5", "must be even"},
        {"mesh:size=3x", "size must be like"},
        {"mesh:size=3x0", "size must be like"},
        {"torus:size=65536x65536x65536x65536", "limit of 65536"},
        {"random:switches=60000,degree=200,hosts=0", "more ports than the limit"},
        {"random:switches=5,degree=3", "must be even"},
        {"pair:rate=3xHDR", "unknown rate '3xHDR'"},
    };
    for (const auto& [source, cause] : cases) CHECK_THROWS_WITH(load_topology(source), contains(cause));
}

TEST_CASE("built hardware is cold, and able to do what its cables' rates need") {
    FabricBuilder builder;
    const NodeId leaf = builder.add_switch("leaf", 4);
    const PortRef fast{builder.add_host("fast"), 1};
    const PortRef slow{builder.add_host("slow"), 1};
    builder.connect({leaf, 1}, fast, rate_named("2xNDR"));
    builder.connect({leaf, 2}, slow, rate_named("4xDDR"));
    CHECK_THROWS_WITH(builder.connect({leaf, 2}, {leaf, 3}), "leaf port 2 is already cabled to slow port 1");
    CHECK_THROWS_WITH(builder.connect({leaf, 3}, {leaf, 5}), "leaf has no port 5");
    const Fabric fabric = builder.finish();

    CHECK(fabric.rate({leaf, 1}).text() == "2xNDR");
    CHECK(fabric.rate({leaf, 2}).text() == "4xDDR");
    CHECK(fabric.rate(fast).text() == "2xNDR");
    CHECK(newest_rate_code(fabric[fast].info[IB_PORT_CAPMASK2_F]) == 24);
    CHECK(!fabric.can(slow, capability::kExtendedSpeeds | capability::kMask2));
    CHECK(fabric.can(slow, capability::kClientReregister));
    CHECK(mtu_bytes(fabric[fast].info[IB_PORT_MTU_CAP_F]) == 4096);
    CHECK(mtu_bytes(fabric[slow].info[IB_PORT_MTU_CAP_F]) == 2048);
    CHECK(mtu_bytes(fabric[fast].info[IB_PORT_NEIGHBOR_MTU_F]) == 256);
    CHECK(vl_count(fabric[fast].info[IB_PORT_VL_CAP_F]) == 8);
    CHECK(fabric[fast].lid() == 0);
    CHECK(fabric[fast].guid != fabric[fast.node].guid + 1);
    CHECK(fabric[PortRef{leaf, 3}].info[IB_PORT_PHYS_STATE_F] == physical::kPolling);
    CHECK(fabric[leaf].switch_info[IB_SW_LINEAR_FDB_CAP_F] == 49152);
}

}  // namespace weft
