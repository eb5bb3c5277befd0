#include <fmt/format.h>
#include <tbb/global_control.h>

#include <algorithm>
#include <random>

#include "plan/network_builder.hpp"
#include "routing/graph/routes.hpp"
#include "routing/sdk/overload_rerouter.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/engines/fabrics.hpp"
#include "topology/builder.hpp"
#include "topology/topology.hpp"

namespace weft::routing {
namespace {

Tables tree_routes(const std::string& engine, const std::shared_ptr<const Network>& network,
                   std::vector<Option> options = {}) {
    const Outcome outcome = route_with(engine, network, std::move(options));
    if (!outcome.tables) FAIL(outcome.passed_over.at(0).reason);
    return *outcome.tables;
}

bool is_by_position(const Tables& tables) { return (tables.left_to_host & WEFT_ROUTES_BY_POSITION) != 0; }

/// Each host but the manager's stays with that chance.
Fabric with_some_hosts(Fabric fabric, unsigned percent, std::mt19937& random) {
    for (const PortRef port : fabric.end_ports())
        if (!fabric[port.node].is_switch() && port.node != fabric.local.node && random() % 100 >= percent)
            fabric.unlink(port);
    return fabric;
}

/// Whether the switches of `part` send the LIDs of its hosts where they do in `whole`.
bool has_same_columns(const Tables& part, const Tables& whole) {
    const Graph graph(whole.network->view());
    for (SwitchId id = 0; id < part.lfts.size(); ++id) {
        const Row& row = whole.lfts.at(graph.find_switch(part.network->switches[id].guid));
        for (const weft_endpoint& to : part.network->endpoints)
            for (unsigned lid = to.lid; is_host(to) && lid < to.lid + to.lid_count; ++lid)
                if (part.lfts[id]->at(lid) != row->at(lid)) return false;
    }
    return true;
}

/// The most flows on one link when each host sends to the one so many places on.
unsigned worst_shift_contention(const Tables& tables, unsigned lid_offset = 0) {
    const Graph graph(tables.network->view());
    std::vector<weft_endpoint> hosts;
    std::ranges::copy_if(graph.endpoints, std::back_inserter(hosts), is_host);
    unsigned worst = 0;
    for (std::size_t shift = 1; shift < hosts.size(); ++shift) {
        std::vector<unsigned> flows(graph.links.size());
        for (std::size_t from = 0; from < hosts.size(); ++from) {
            const unsigned lid = hosts[(from + shift) % hosts.size()].lid + lid_offset;
            walk_route(graph, tables.lfts, hosts[from].attached_to, lid, [&](LinkId link) {
                worst = std::max(worst, ++flows[link]);
                return true;
            });
        }
    }
    return worst;
}

/// Two levels. A leaf has 4 hosts, 4 uplinks, and `ports` in all.
Fabric tree_with_spare_ports(unsigned first_host_port, unsigned first_uplink_port, unsigned ports) {
    FabricBuilder builder;
    const std::array spines{builder.add_switch("spine0", 12), builder.add_switch("spine1", 12)};
    for (unsigned number = 0; number < 5; ++number) {
        const NodeId leaf = builder.add_switch(fmt::format("leaf{}", number), ports);
        for (unsigned n = 0; n < 4; ++n) {
            const NodeId host = builder.add_host(fmt::format("node{}", number * 4 + n));
            builder.connect(builder.free_port(leaf, first_host_port - 1), builder.free_port(host));
            builder.connect(builder.free_port(leaf, first_uplink_port - 1), builder.free_port(spines[n / 2]));
        }
    }
    return builder.finish();
}

TEST_CASE("on a fully cabled tree, a host's routes do not depend on who else is on") {
    std::mt19937 random(1);
    for (const std::string shape :
         {"fat-tree:leaves=6,spines=3", "fat-tree:leaves=2,spines=4", "fat-tree:leaves=5,spines=2,trunk=2,hosts=4",
          "fat-tree:leaves=6,spines=3,hosts=5", "fat-tree:leaves=6,spines=5,hosts=2", "fat-tree3:radix=6",
          "fat-tree3:radix=4,pods=2,hosts=4", "islands", "islands:islands=3,leaves=3,spines=2"}) {
        for (const unsigned lmc : {0, 1}) {
            const std::string engine = lmc == 0 ? "auto" : "ftree";
            const Fabric fabric = load_topology(shape);
            const LidMap lids = number_ports(fabric, lmc);
            const Tables whole = tree_routes(engine, build_network(fabric, lids, 5));
            for (const unsigned percent : {0, 5, 20, 50, 90}) {
                CAPTURE(shape, lmc, percent);
                const Tables part =
                    tree_routes(engine, build_network(with_some_hosts(fabric, percent, random), lids, 5));
                CHECK(is_by_position(part));
                CHECK(has_same_columns(part, whole));
            }
        }
    }
}

TEST_CASE("routes by position have no contention on shifts, on any LID of a port") {
    for (const std::string shape : {"fat-tree:leaves=7,spines=4", "fat-tree:leaves=5,spines=2,trunk=3,hosts=6",
                                    "fat-tree3:radix=6", "fat-tree3:radix=8,pods=3", "islands:leaves=4,uplinks=4"}) {
        CAPTURE(shape);
        const Tables tables = tree_routes("auto", network_of(load_topology(shape), 1));
        CHECK(worst_shift_contention(tables, 0) == 1);
        CHECK(worst_shift_contention(tables, 1) == 1);
    }
}

TEST_CASE("ports that stay empty cause no contention on shifts") {
    for (const unsigned ports : {9, 11, 12}) {
        CAPTURE(ports);
        CHECK(worst_shift_contention(tree_routes("ftree", network_of(tree_with_spare_ports(1, 5, ports)))) == 1);
        CHECK(worst_shift_contention(tree_routes("ftree", network_of(tree_with_spare_ports(5, 1, ports)))) == 1);
    }
}

TEST_CASE("a new leaf on a two-level tree moves no host's routes") {
    Fabric fabric = load_topology("fat-tree:leaves=6,spines=2,trunk=2,hosts=4");
    const LidMap lids = number_ports(fabric, 0);
    const Tables whole = tree_routes("ftree", build_network(fabric, lids, 5));
    const auto leaf = std::ranges::find(fabric.nodes, "leaf2", &Node::description);
    for (const PortRef port : fabric.linked_ports(leaf - fabric.nodes.begin())) fabric.unlink(port);
    CHECK(has_same_columns(tree_routes("ftree", build_network(fabric, lids, 5)), whole));
}

TEST_CASE("a tree is not routed by position if it lacks a cable, or the operator orders its hosts") {
    CHECK_FALSE(is_by_position(tree_routes("ftree", network_of(load_topology("fat-tree3:radix=4,cut=1")))));
    const auto network = network_of(load_topology("fat-tree:leaves=4,spines=2"));
    CHECK_FALSE(is_by_position(tree_routes("ftree", network, {{"guid_routing_order_file", "f", {}, {1}}})));
    std::vector<std::uint64_t> roots;
    for (const SwitchId root : tree_routes("ftree", network).roots) roots.push_back(network->switches[root].guid);
    CHECK(is_by_position(tree_routes("ftree", network, {{"root_guid_file", "f", {}, roots}})));
    roots.pop_back();
    CHECK_FALSE(is_by_position(tree_routes("ftree", network, {{"root_guid_file", "f", {}, roots}})));
}

TEST_CASE("a large tree that lacks some cables comes near the least load, alike on any number of cores", "[long]") {
    for (const std::string shape : {"fat-tree3:radix=26,cut=90", "fat-tree3:radix=24,hosts=24,cut=70"}) {
        CAPTURE(shape);
        const auto network = network_of(load_topology(shape));
        const Tables tables = tree_routes("auto", network);
        const double least = worst_load_lower_bound(Graph(network->view()));
        CHECK(static_cast<double>(tables.verdict.worst_link_load) <= least * 1.05);
        const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
        CHECK(have_same_routes(tables, tree_routes("auto", network)));
    }
}

TEST_CASE("a tree that lacks two in five cables keeps its levels") {
    const Tables tables = tree_routes("ftree", network_of(load_topology("fat-tree3:radix=16,cut=800")));
    // One leaf is left with a single uplink.
    CHECK(tables.verdict.worst_link_load == 8 * 1016);
}

}  // namespace
}  // namespace weft::routing
