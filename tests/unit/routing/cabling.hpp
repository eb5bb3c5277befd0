// Small fabrics for the routing tests.
#pragma once

#include <random>

#include "routing/host/router.hpp"

namespace weft::routing {

struct Cabling {
    struct Cable {
        unsigned a, b;
        unsigned mbps = 100'000;
    };
    /// By switch. The GUID of switch n is `first_guid + n`, and hosts have the GUIDs 1, 2 and so on.
    std::vector<unsigned> hosts;
    std::vector<Cable> cables;
    unsigned lmc = 0;
    bool aggregation_nodes = false;
    std::uint64_t first_guid = 0x10000;

    /// Returns the number of the first.
    unsigned add_switches(unsigned count, unsigned hosts_each);
    /// Removes up to `count` cables, and leaves the fabric connected.
    void cut(unsigned count, std::mt19937& random);
    /// Gives the cables other ports.
    void shuffle(std::mt19937& random);
    std::shared_ptr<const Network> build() const;
};

/// The leaves come first.
Cabling two_level_tree(unsigned leaves, unsigned hosts_each, unsigned spines, unsigned trunk = 1);
Cabling three_level_tree(unsigned radix);
Cabling ring(unsigned switches);
Cabling random_graph(std::mt19937& random);

Router load(std::vector<std::string> engines, std::vector<Option> options = {});
/// Throws if the engine refuses.
Tables route(const std::string& engine, const Cabling& cabling, std::vector<Option> options = {});

}  // namespace weft::routing
