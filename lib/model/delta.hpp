// What has changed in the model. Discovery returns it, and `make_plan` chooses its way by it.
#pragma once

#include <set>

#include "model/fabric.hpp"

namespace weft {

struct CableChange {
    bool up;
    /// "leaf07 port 19 <-> spine02 port 8"
    std::string name;
    /// The lower of its two ends.
    Place place;
    bool is_trunk;
    /// The node GUID at the other end.
    Guid far_node;
    std::string node_name;
    std::string far_node_name;
    std::uint8_t far_port = 0;
};

struct Delta {
    /// In the order in which they were noticed. One cable may go and come again.
    std::vector<CableChange> cables;
    /// These four hold node GUIDs.
    std::set<Guid> added;
    std::set<Guid> removed;
    /// Switches that have lost their tables, or have been given others.
    std::set<Guid> reset;
    /// Nodes with other port settings, another description or health, or a cable that is new or was a host's.
    std::set<Guid> changed;
    /// Switches with news of a port that is down.
    std::set<Guid> ports_down;
    /// Ports whose virtual ports have come, gone or changed.
    std::set<Place> virtual_ports;
    /// The model was empty, so all is new and nothing is listed.
    bool is_first_look = false;
    /// The plan is out of date for a reason that is not in the model, such as a new policy.
    bool is_plan_stale = false;

    /// Whether the model has more news than cables between switches that have gone.
    bool changes_devices() const;
    bool only_lost_cables() const { return !changes_devices() && !is_plan_stale; }
    bool only_virtual_ports() const;
    bool empty() const { return only_lost_cables() && cables.empty() && ports_down.empty(); }
    /// The cables between switches that have gone and not come back, by their lower end.
    std::vector<Place> lost_trunks() const;
    /// Those of `fabric` whose ports may show something new.
    std::vector<NodeId> nodes_with_news(const Fabric& fabric) const;
    void merge(const Delta& later);
};

}  // namespace weft
