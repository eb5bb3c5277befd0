// The hardware that Weft has seen, so that it can tell what is missing. `next_hardware` keeps the record, and
// `find_missing` reads it.
#pragma once

#include <map>
#include <optional>

#include "base/wall_time.hpp"
#include "model/cabling.hpp"

namespace weft {

/// Port GUIDs by port number.
using PortGuids = std::map<std::uint8_t, Guid>;

struct SeenNode {
    std::string name;
    NodeType type = NodeType::adapter;
    /// Since when it has been missing.
    std::optional<WallTime> gone;
    /// When it came, if something was missing then, and until it turns out to be the replacement.
    std::optional<WallTime> arrived;
    /// Empty for a switch.
    PortGuids ports;
    /// Those of the adapter that it has replaced, for as long as they are in partitions that its own are not in.
    PortGuids former_ports;

    bool is_switch() const { return type == NodeType::switch_node; }
    bool operator==(const SeenNode&) const = default;
};

struct SeenCable {
    Place far;
    /// Since when it has been missing.
    std::optional<WallTime> gone;
    /// It led to a switch that has been replaced, and may get another port of the new one.
    bool is_presumed = false;

    bool operator==(const SeenCable&) const = default;
};

/// An operator's order to forget something. Of two managers' entries, the greater holds.
struct Dismissal {
    WallTime time;
    /// The thing has been seen since.
    bool is_void = false;

    auto operator<=>(const Dismissal&) const = default;
};

/// A cable by its lower end, a node by port 0, and a manager by its port GUID and `kManagerPort`.
using Dismissals = std::map<Place, Dismissal>;
constexpr std::uint8_t kManagerPort = 255;

struct Hardware {
    /// By node GUID.
    std::map<Guid, SeenNode> nodes;
    /// Each once, by the lower of its ends. Both ends are among the nodes, and no port has two.
    std::map<Place, SeenCable> cables;
    /// By port GUID, the managers that have shared the state and no longer answer. Each has `name` and `gone`.
    std::map<Guid, SeenNode> lost_managers;
    Dismissals dismissed;

    /// "leaf07 port 19"
    std::string name(Place end) const { return nodes.at(end.first).name + " port " + std::to_string(end.second); }
    std::string name(Place one, Place other) const { return name(one) + " <-> " + name(other); }
    bool operator==(const Hardware&) const = default;
};

}  // namespace weft
