// Adaptive routing: the ports that a switch may choose for a LID, beside the static port of its LFT.
#pragma once

#include <bitset>
#include <cstdint>
#include <memory>
#include <vector>

namespace weft::routing {

/// A bit for each port number.
using PortSet = std::bitset<256>;

/// Every entry of a switch names some group, so this one stays empty.
constexpr std::uint16_t kNoGroup = 0;
/// Marks an entry whose packets take the static port while that is up, and the group only to get around its failure.
constexpr std::uint16_t kPinned = 0x8000;

/// The groups of one switch, under the numbers that they have on it.
struct Groups {
    std::vector<PortSet> ports;
    /// By LID, of any length: a group, perhaps with `kPinned`. Switches may share it. Null is the same as empty.
    std::shared_ptr<const std::vector<std::uint16_t>> entries;

    std::uint16_t entry(std::size_t lid) const { return entries && lid < entries->size() ? (*entries)[lid] : kNoGroup; }
    /// Null if the LID has no group.
    const PortSet* ports_for(std::size_t lid) const {
        const unsigned group = entry(lid) & ~kPinned;
        return group != kNoGroup && group < ports.size() ? &ports[group] : nullptr;
    }
};

/// Shared until it changes. Null for a switch whose routes are all static.
using GroupRow = std::shared_ptr<const Groups>;

}  // namespace weft::routing
