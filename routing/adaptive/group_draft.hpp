// Groups while they are chosen and pruned, before they have the numbers that they get on the switches.
#pragma once

#include "routing/adaptive/spread.hpp"
#include "routing/graph/graph.hpp"

namespace weft::routing {

/// The groups of one switch. Group 0 is `kNoGroup`, and an entry whose group has no ports is static.
struct DraftGroups {
    /// By LID, a group, with `kPinned` for a host that must get its packets in order. Null on a static switch.
    std::shared_ptr<std::vector<std::uint16_t>> entries;
    /// By group, an index into `masks`, since many groups have the same ports.
    std::vector<std::uint32_t> mask_of;
    std::vector<PortSet> masks{PortSet()};

    const PortSet& ports(std::size_t group) const { return masks[mask_of[group]]; }
    void set_ports(std::size_t group, const PortSet& ports) {
        mask_of[group] = masks.size();
        masks.push_back(ports);
    }
};

struct GroupDraft {
    /// By switch.
    std::vector<DraftGroups> switches;
    /// If so, group n + 1 is for the hosts of `Graph::switches_with_hosts()[n]`, and all switches share their entries.
    /// Otherwise each has its own.
    bool is_by_destination = false;
    /// By switch, its place from the top of a tree. Empty on other fabrics.
    std::vector<std::uint32_t> depths;

    std::size_t group(SwitchId id, std::uint16_t lid) const {
        return switches[id].entries ? (*switches[id].entries)[lid] & ~kPinned : kNoGroup;
    }
    PortSet ports(SwitchId id, std::uint16_t lid) const {
        return group(id, lid) == kNoGroup ? PortSet() : switches[id].ports(group(id, lid));
    }
    /// Packets for `lid` may no longer choose any of `unwanted`. Returns whether they could.
    bool remove(SwitchId id, std::uint16_t lid, const PortSet& unwanted);
};

/// The groups that the engine has given, or else those that suit the fabric, for the switches that can have any.
GroupDraft draft_groups(const Graph& graph, const Tables& tables, const Adaptivity& adaptivity);

}  // namespace weft::routing
