#include "tests/support/catch.hpp"
#include "tests/unit/engines/fabrics.hpp"
#include "topology/topology.hpp"

namespace weft::routing {
namespace {

Router router_of(const std::string& engine) {
    return Router({.engines = {engine, "no_fallback"}, .directories = {WEFT_PLUGIN_DIR}});
}

/// For a policy that asks for SLs 0, 3 and 8, a path gets the bits `path_bits` of what it wants.
void check_grants(const std::string& engine, const std::string& topology, unsigned path_bits, unsigned refused,
                  unsigned max_op_vls = 5) {
    CAPTURE(engine, topology, max_op_vls);
    const auto network = network_of(load_topology(topology), 0, max_op_vls);
    const auto tables = router_of(engine).route(network, nullptr).tables;
    REQUIRE(tables);
    CHECK(tables->refused_sls(0x109) == refused);
    for (unsigned wanted = 0; wanted < WEFT_SLS; ++wanted) {
        CHECK(tables->multicast_sl(wanted) == (wanted & path_bits));
        CHECK(std::ranges::all_of(network->endpoints, [&](const weft_endpoint& to) {
            const unsigned own = tables->path_sl(0, to.lid);
            return tables->path_sl(0, to.lid, wanted) == (own | (wanted & path_bits)) &&
                   tables->allows_sl(0, to.lid, wanted) == ((wanted & ~path_bits) == own);
        }));
    }
}

TEST_CASE("a policy gets any SL where the engine assigns none") {
    check_grants("ftree", "fat-tree:leaves=4,spines=2", 15, 0);
    check_grants("dragonfly", "dragonfly", 15, 0);
    check_grants("auto", "torus:size=5x5", 15, 0);
    check_grants("torus-2QoS", "mesh:size=3x4", 15, 0);
}

TEST_CASE("a policy chooses between the QoS levels of a torus, where there are two") {
    check_grants("torus-2QoS", "torus:size=5x5", 8, 0x8);
    check_grants("torus-2QoS", "torus:size=5x5", 8, 0x8, 2);
    check_grants("torus-2QoS", "torus:size=4x4x4x4", 0, 0x108);
}

TEST_CASE("the SLs of layered routes stay, whatever the policy") {
    for (const char* engine : {"lash", "dfsssp"}) check_grants(engine, "torus:size=7x7", 0, 0x108);
    check_grants("dor", "torus:size=7x7", 0, 0x108);
}

TEST_CASE("the policy's SLs are no reason to route anew") {
    CHECK(router_of("auto").fingerprint() == router_of("auto").fingerprint());
}

}  // namespace
}  // namespace weft::routing
