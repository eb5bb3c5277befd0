#include "plan/network_changes.hpp"

#include <random>

#include "tests/support/catch.hpp"
#include "topology/topology.hpp"

namespace weft {
namespace {

std::vector<std::uint32_t> link_numbers(const routing::Network& network) {
    std::vector<std::uint32_t> numbers;
    for (const weft_switch& entry : network.switches)
        numbers.insert(numbers.end(), {entry.first_link, entry.link_count});
    for (const weft_link& link : network.links) numbers.push_back(link.reverse);
    return numbers;
}

TEST_CASE("a network less some cables is the one that is built without them, until a switch is cut off") {
    Fabric fabric = load_topology(GENERATE("fat-tree3:radix=4", "torus:size=4x4"));
    std::mt19937 random(GENERATE(1, 2, 3));
    const LidMap lids = number_ports(fabric, 0);
    auto network = build_network(fabric, lids, 1);
    unsigned compared = 0;
    for (;; ++compared) {
        const weft_link link = network->links[random() % network->links.size()];
        const Place place{network->switches[link.from].guid, link.port};
        fabric.unlink({fabric.find(place.first), link.port});
        const auto built = build_network(fabric, lids, 1);
        const auto derived = without_cables(network, {place});
        REQUIRE((derived != nullptr) == (built->switches.size() == network->switches.size()));
        if (!derived) break;
        CHECK(is_in(*network, place));
        CHECK(!is_in(*derived, place));
        CHECK(is_same(*derived, *built));
        CHECK(link_numbers(*derived) == link_numbers(*built));
        network = derived;
    }
    CHECK(compared > 0);
}

}  // namespace
}  // namespace weft
