// Which devices a subnet has, and how they are cabled. In a manager, only discovery changes this.
#pragma once

#include <string>

#include "mad/constants.hpp"
#include "mad/mad.hpp"

namespace weft {

using NodeId = std::uint32_t;
constexpr NodeId kNoNode = ~NodeId{0};

struct PortRef {
    NodeId node = kNoNode;
    std::uint8_t number = 0;

    explicit operator bool() const { return node != kNoNode; }
    auto operator<=>(const PortRef&) const = default;
};

/// A node's GUID and one of its ports. Unlike a PortRef, it stays valid from sweep to sweep.
using Place = std::pair<Guid, std::uint8_t>;

struct CabledPort {
    /// Of an end port: one of an adapter or router, or a switch's port 0.
    Guid guid = 0;
    PortRef peer;
    /// The switch reported no change after this link became Active, so the cable cannot have been swapped unseen.
    bool confirmed = false;

    bool operator==(const CabledPort&) const = default;
};

struct CabledNode {
    Guid guid = 0;
    NodeType type = NodeType::adapter;
    Attribute info;
    /// As the device gave it. Show `name()` instead.
    std::string description;
    /// What the node name map calls it, if anything.
    std::string mapped_name;
    /// For a switch: how SMPs reach it.
    Route route;

    bool is_switch() const { return type == NodeType::switch_node; }
    /// Printable whatever the description holds.
    std::string name() const;
};

}  // namespace weft
