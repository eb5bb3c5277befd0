#pragma once

#include <map>
#include <optional>

#include "mad/attribute.hpp"

namespace weft {

enum class Depth {
    /// Ask the switch whether a port has changed, and read its ports only then.
    poll,
    /// Read its ports, and identify the peers that may have changed.
    ports,
    /// Also identify every peer, and read descriptions and end ports.
    everything,
};

/// What the next sweep has to look at.
struct Scope {
    /// For every switch.
    std::optional<Depth> all;
    /// By node GUID. An adapter or router is read whatever the depth.
    std::map<Guid, Depth> nodes;

    void add(Depth depth) { all = std::max(all.value_or(depth), depth); }
    void add(Guid node, Depth depth) { nodes[node] = std::max(nodes[node], depth); }
    void add(const Scope& more) {
        if (more.all) add(*more.all);
        for (const auto& [node, depth] : more.nodes) add(node, depth);
    }
    bool empty() const { return !all && nodes.empty(); }
};

}  // namespace weft
