#include <fmt/format.h>

#include <random>

#include "plan/network_builder.hpp"
#include "routing/bound/load_bound.hpp"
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

void check_serves(const Outcome& outcome, double most_times_least_load) {
    REQUIRE(outcome.tables);
    CHECK(find_fault(*outcome.tables).empty());
    CHECK(outcome.tables->path_sls.empty());
    const auto worst = static_cast<double>(outcome.tables->verdict.worst_link_load);
    CHECK(worst <=
          most_times_least_load * static_cast<double>(least_worst_load(Graph(outcome.tables->network->view()))));
}

TEST_CASE("auto routes fabrics that lack a fifth of their cables, and follows further losses", "[long]") {
    const Router router({{"auto", "no_fallback"}, {WEFT_PLUGIN_DIR}});
    for (const std::string shape :
         {"fat-tree:leaves=10,spines=5,hosts=2", "fat-tree3:radix=6,hosts=1", "islands:islands=3,leaves=4,hosts=1",
          "torus:size=6x5", "torus:size=3x3x4", "hypercube:dimensions=5", "dragonfly:groups=7,switches=5,hosts=1",
          "dragonfly-plus:groups=4,hosts=1"}) {
        const std::size_t cables = Failing(shape).network()->links.size() / 2;
        for (unsigned seed = 0; seed < 10; ++seed) {
            CAPTURE(shape, seed);
            std::mt19937 random(seed);
            Failing fabric(fmt::format("{},cut={},seed={}", shape, cables / 5, seed));
            Outcome outcome = router.route(fabric.network(), nullptr);
            check_serves(outcome, 5);
            for (const bool whole_switch : {false, true}) {
                fabric.lose(whole_switch, random);
                outcome = router.follow(fabric.network(), *outcome.tables);
                check_serves(outcome, 5);
            }
        }
    }
}

TEST_CASE("auto keeps a torus's maps and port classes as cables and switches fail") {
    const Router router({{"auto", "no_fallback"}, {WEFT_PLUGIN_DIR}});
    const auto is_same = [](const weft_vl_map& a, const weft_vl_map& b) { return std::ranges::equal(a.vl, b.vl); };
    for (const std::string shape : {"torus:size=8x7", "torus:size=4x9,trunk=2"}) {
        std::mt19937 random(1);
        Failing fabric(shape);
        const auto whole = router.route(fabric.network(), nullptr).tables;
        const Graph before(whole->network->view());
        for (unsigned faults = 1; faults < 10; ++faults) {
            CAPTURE(shape, faults);
            fabric.lose(faults % 4 == 2, random);
            const Outcome outcome = router.route(fabric.network(), whole.get());
            check_serves(outcome, 2);
            CHECK(std::ranges::equal(outcome.tables->vl_maps, whole->vl_maps, is_same));
            const Network& now = *outcome.tables->network;
            std::vector<std::uint8_t> classes;
            classes.reserve(now.links.size());
            for (const weft_link& link : now.links)
                classes.push_back(
                    whole->port_classes[before.link_at(before.find_switch(now.switches[link.from].guid), link.port)]);
            CHECK(outcome.tables->port_classes == classes);
        }
    }
}

TEST_CASE("a host's choice among parallel cables does not depend on which others are on") {
    const Fabric fabric = load_topology("torus:size=7x5,hosts=4,trunk=3");
    const LidMap lids = number_ports(fabric, 0);
    Fabric booting = fabric;
    std::mt19937 random(1);
    for (const PortRef port : fabric.end_ports())
        if (!fabric[port.node].is_switch() && port != fabric.local && random() % 3 == 0) booting.unlink(port);
    for (const char* engine : {"auto", "dor", "torus-2QoS"}) {
        const auto all = route_with(engine, build_network(fabric, lids, 5)).tables;
        const auto some = route_with(engine, build_network(booting, lids, 5)).tables;
        unsigned moved = 0;
        for (std::size_t id = 0; id < all->lfts.size(); ++id)
            for (const weft_endpoint& to : some->network->endpoints)
                moved += all->lfts[id]->at(to.lid) != some->lfts[id]->at(to.lid);
        CHECK(moved == 0);
    }
}

TEST_CASE("torus-2QoS and lash keep unicast and multicast safe on a torus that loses a link or a switch", "[long]") {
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
            route_with("dragonfly", Failing(fmt::format("{},cut=30,seed={}", shape, seed)).network());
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
