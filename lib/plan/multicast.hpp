// What the SA and the writer of multicast tables tell each other.
#pragma once

#include <map>
#include <memory>

#include "mad/attribute.hpp"

namespace weft {

/// A port's part in the groups of one MLID.
struct Attachment {
    Guid port = 0;
    /// Otherwise it only sends.
    bool receives = false;
};

/// By MLID. In a list of changes, an MLID without attachments is no longer in use.
using Attachments = std::map<Lid, std::vector<Attachment>>;

/// The first blocks of a switch's multicast table, each with all its positions.
struct MulticastTable {
    unsigned positions = 1;
    /// By block, then position.
    std::vector<Attribute> pieces;

    unsigned blocks() const { return pieces.size() / positions; }
    std::uint32_t modifier(std::size_t piece) const { return piece % positions << 28 | piece / positions; }
};

/// By node GUID.
using MulticastTables = std::map<Guid, std::shared_ptr<const MulticastTable>>;

}  // namespace weft
