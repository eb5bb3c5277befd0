#include <fmt/format.h>

#include "routing/bound/load_bound.hpp"
#include "routing/host/engine.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/engines/fabrics.hpp"
#include "topology/topology.hpp"

namespace weft::routing {
namespace {

constexpr std::array kRegularAndRandom{"fat-tree:leaves=8,spines=4",
                                       "fat-tree:leaves=6,spines=3,hosts=5,trunk=2",
                                       "fat-tree3:radix=6,hosts=2",
                                       "islands:islands=3,leaves=4,hosts=2",
                                       "torus:size=7x5",
                                       "torus:size=8x4,hosts=2,trunk=2",
                                       "torus:size=3x3x4",
                                       "mesh:size=5x4,hosts=2",
                                       "hypercube:dimensions=4,hosts=2",
                                       "dragonfly:groups=7,switches=5,hosts=1",
                                       "dragonfly:groups=9,switches=4,hosts=2",
                                       "dragonfly-plus:groups=4,hosts=2",
                                       "random:switches=24,degree=4,hosts=2",
                                       "random:switches=12,degree=5"};

std::shared_ptr<const Network> network_named(const std::string& topology, unsigned max_op_vls = 5) {
    return network_of(load_topology(topology), 0, max_op_vls);
}

std::uint64_t bound_of(const Network& network) { return least_worst_load(Graph(network.view())); }

/// From whole to little more than a spanning tree.
std::vector<std::string> degrees_of_damage(const std::string& shape, unsigned seed) {
    const auto whole = network_named(shape);
    const std::size_t spare = whole->links.size() / 2 - (whole->switches.size() - 1);
    std::vector<std::string> topologies;
    for (const std::size_t percent : {0, 3, 10, 25, 45, 70, 90})
        topologies.push_back(fmt::format("{},cut={},seed={}", shape, (spare * percent + 99) / 100, seed));
    return topologies;
}

void compare_engines(unsigned seed) {
    std::vector<Router> routers;
    for (const std::string& engine : available_engines({WEFT_PLUGIN_DIR}))
        routers.emplace_back(RouterSettings{{engine, "no_fallback"}, {WEFT_PLUGIN_DIR}});
    for (const char* shape : kRegularAndRandom) {
        for (const std::string& topology : degrees_of_damage(shape, seed)) {
            const auto network = network_named(topology);
            const std::uint64_t bound = bound_of(*network);
            const auto chosen = route_with("auto", network).tables;
            CAPTURE(topology);
            REQUIRE(chosen);
            for (const Router& router : routers) {
                const auto other = router.route(network, nullptr).tables;
                if (!other) continue;
                CAPTURE(other->engine, chosen->explanation);
                CHECK(other->verdict.worst_link_load >= bound);
                if (other->verdict.sls == 1)
                    CHECK(chosen->verdict.worst_link_load * 100 <= other->verdict.worst_link_load * 105);
            }
        }
    }
}

TEST_CASE("auto is within 5% of every engine that is safe on SL 0, and none beats the lower bound", "[long]") {
    compare_engines(1);
}

TEST_CASE("auto is within 5% of every engine on further seeds", "[long]") {
    for (unsigned seed = 2; seed < 6; ++seed) compare_engines(seed);
}

TEST_CASE("the lower bound finds the narrowest cut of regular fabrics") {
    // A leaf's uplinks, half a torus, half a mesh, and an island.
    CHECK(bound_of(*network_named("fat-tree:leaves=6,spines=3")) == 15);
    CHECK(bound_of(*network_named("torus:size=8x6")) == 24 * 24 / 12);
    CHECK(bound_of(*network_named("mesh:size=4x6")) == 12 * 12 / 4);
    CHECK(bound_of(*network_named("islands:islands=4,leaves=8,spines=4,uplinks=2")) == 32 * 96 / 8);
    CHECK(bound_of(*network_named("fat-tree:leaves=1,spines=0")) == 0);
}

TEST_CASE("the lower bound is found on the largest fabrics", "[long]") {
    CHECK(bound_of(*network_named("fat-tree3:radix=56")) == 43'904 - 28);
    CHECK(bound_of(*network_named("torus:size=28x28x28")) == 10'976 * 10'976 / (2 * 28 * 28));
}

TEST_CASE("auto routes a tree that has lost two fifths of its cables", "[long]") {
    CHECK(route_with("auto", network_named("fat-tree3:radix=16,cut=800")).tables->verdict.worst_link_load <= 8500);
}

TEST_CASE("auto routes long rings on SL 0 with a quarter more than the least load") {
    const auto network = network_named("torus:size=8x8,hosts=2");
    const auto tables = route_with("auto", network).tables;
    CHECK(tables->path_sls.empty());
    CHECK(tables->verdict.worst_link_load * 4 == bound_of(*network) * 5);
    CHECK(find_fault(*tables).empty());
}

TEST_CASE("auto routes a torus on one VL without maps") {
    const auto network = network_named("torus:size=8x8", 1);
    const auto tables = route_with("auto", network).tables;
    CHECK(tables->class_count == 0);
    CHECK(tables->verdict.worst_link_load <= bound_of(*network) * 2);
    CHECK(find_fault(*tables).empty());
}

}  // namespace
}  // namespace weft::routing
