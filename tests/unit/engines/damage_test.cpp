#include <fmt/format.h>

#include <random>

#include "plan/network_builder.hpp"
#include "routing/graph/distances.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/engines/fabrics.hpp"
#include "topology/topology.hpp"

namespace weft::routing {
namespace {

/// A fabric whose LIDs stay as parts of it fail.
class Failing {
public:
    explicit Failing(const std::string& topology) : fabric_(load_topology(topology)), lids_(number_ports(fabric_, 0)) {}

    std::shared_ptr<const Network> network() const { return build_network(fabric_, lids_, 5); }
    /// Spares the manager's switch.
    void lose(bool whole_switch, std::mt19937& random) {
        const auto now = network();
        while (true) {
            const weft_link& link = now->links[random() % now->links.size()];
            const NodeId id = fabric_.find(now->switches[link.from].guid);
            if (id == fabric_[fabric_.local].peer.node) continue;
            for (const PortRef port : fabric_.linked_ports(id))
                if (whole_switch || port.number == link.port) fabric_.unlink(port);
            return;
        }
    }

private:
    Fabric fabric_;
    LidMap lids_;
};

/// No routing can do better: shortest paths spread evenly over all links, or a switch's traffic over its own.
double least_possible_load(const Network& network) {
    const Graph graph(network.view());
    double hops = 0, narrowest = 0;
    for (const SwitchId from : graph.switches_with_hosts()) {
        const double hosts = graph.hosts()[from];
        const auto distances = distances_from(graph, from);
        for (const SwitchId to : graph.switch_ids()) hops += hosts * graph.hosts()[to] * distances[to];
        narrowest = std::max(narrowest, hosts * (graph.host_count() - hosts) / graph.switches[from].link_count);
    }
    return std::max(narrowest, hops / static_cast<double>(graph.links.size()));
}

void check_serves(const Outcome& outcome, double most_times_least_load) {
    REQUIRE(outcome.tables);
    CHECK(find_fault(*outcome.tables).empty());
    CHECK(outcome.tables->path_sls.empty());
    const auto worst = static_cast<double>(outcome.tables->verdict.worst_link_load);
    CHECK(worst <= most_times_least_load * least_possible_load(*outcome.tables->network));
}

TEST_CASE("auto routes fabrics that lack a fifth of their cables, and follows further losses") {
    const Router router({{"auto", "no_fallback"}, {WEFT_PLUGIN_DIR}});
    for (const std::string shape :
         {"fat-tree:leaves=10,spines=5,hosts=2", "fat-tree3:radix=6,hosts=1", "islands:islands=3,leaves=4,hosts=1",
          "torus:size=6x5", "torus:size=3x3x4", "hypercube:dimensions=5", "dragonfly:groups=7,switches=5,hosts=1",
          "dragonfly-plus:groups=4,hosts=1"}) {
        const std::size_t cables = Failing(shape).network()->links.size() / 2;
        // The bound does not see the narrow cut around a group that has lost most of its global cables.
        const double allowance = shape.starts_with("dragonfly:") ? 7 : 5;
        for (unsigned seed = 0; seed < 10; ++seed) {
            CAPTURE(shape, seed);
            std::mt19937 random(seed);
            Failing fabric(fmt::format("{},cut={},seed={}", shape, cables / 5, seed));
            Outcome outcome = router.route(fabric.network(), nullptr);
            check_serves(outcome, allowance);
            for (const bool whole_switch : {false, true}) {
                fabric.lose(whole_switch, random);
                outcome = router.follow(fabric.network(), *outcome.tables);
                check_serves(outcome, allowance);
            }
        }
    }
}

TEST_CASE("torus-2QoS and lash keep unicast and multicast safe on a torus that loses a link or a switch") {
    for (const std::string engine : {"torus-2QoS", "lash"}) {
        const Router router({{engine, "no_fallback"}, {WEFT_PLUGIN_DIR}});
        const auto intact = router.route(Failing("torus:size=5x5x5").network(), nullptr).tables;
        for (unsigned seed = 0; seed < 6; ++seed) {
            CAPTURE(engine, seed);
            std::mt19937 random(seed);
            Failing fabric("torus:size=5x5x5");
            fabric.lose(seed % 2, random);
            const Outcome outcome = router.follow(fabric.network(), *intact);
            REQUIRE(outcome.tables);
            CHECK(outcome.tables->multicast_sl(8) == intact->multicast_sl(8));
            if (seed < 2) CHECK(find_fault(*outcome.tables).empty());
        }
    }
}

TEST_CASE("the dragonfly engine routes round many missing cables, on the maps of an intact fabric") {
    const std::string shape = "dragonfly:groups=9,switches=6,hosts=1";
    const auto intact = route_with("dragonfly", Failing(shape).network()).tables;
    unsigned with_detours = 0;
    for (unsigned seed = 0; seed < 8; ++seed) {
        CAPTURE(seed);
        const Outcome outcome =
            route_with("dragonfly", Failing(fmt::format("{},cut=12,seed={}", shape, seed)).network());
        check_serves(outcome, 5);
        CHECK(std::ranges::equal(outcome.tables->vl_maps, intact->vl_maps,
                                 [](const auto& a, const auto& b) { return std::ranges::equal(a.vl, b.vl); }));
        with_detours += outcome.tables->explanation.find("detours") != std::string::npos;
    }
    CHECK(with_detours > 0);
}

TEST_CASE("switches without a LID, as a standby sees idle ones, are routed through") {
    const Fabric fabric = load_topology("fat-tree:leaves=4,spines=2");
    LidMap lids = number_ports(fabric, 0);
    for (const Node& node : fabric.nodes)
        if (node.description == "spine1" || node.description == "leaf2") lids.erase(node.ports[0].guid);
    const auto network = build_network(fabric, lids, 5);
    CHECK(network->endpoints.size() == fabric.end_ports().size() - 2);
    for (const char* engine : {"auto", "ftree", "updn", "dnup", "minhop", "sssp"})
        CHECK(route_with(engine, network).tables);
}

}  // namespace
}  // namespace weft::routing
