#include "model/delta.hpp"

#include <algorithm>

namespace weft {

namespace {

bool changes_nodes(const Delta& delta) {
    return delta.is_first_look || !delta.added.empty() || !delta.removed.empty() || !delta.reset.empty() ||
           !delta.changed.empty();
}

}  // namespace

bool Delta::changes_devices() const { return changes_nodes(*this) || !virtual_ports.empty(); }

bool Delta::only_virtual_ports() const {
    return !virtual_ports.empty() && !changes_nodes(*this) && !is_plan_stale && cables.empty() && ports_down.empty();
}

std::vector<Place> Delta::lost_trunks() const {
    // By place, the node that the cable led to.
    std::set<std::pair<Place, Guid>> lost;
    for (const CableChange& cable : cables) {
        if (cable.up)
            lost.erase({cable.place, cable.far_node});
        else if (cable.is_trunk)
            lost.emplace(cable.place, cable.far_node);
    }
    std::vector<Place> places;
    places.reserve(lost.size());
    for (const auto& [place, far_node] : lost) places.push_back(place);
    return places;
}

std::vector<NodeId> Delta::nodes_with_news(const Fabric& fabric) const {
    if (is_first_look || is_plan_stale) return fabric.node_ids();
    std::set<NodeId> nodes;
    for (const std::set<Guid>* guids : {&added, &reset, &changed})
        for (const Guid guid : *guids) nodes.insert(fabric.find(guid));
    nodes.erase(kNoNode);
    return {nodes.begin(), nodes.end()};
}

void Delta::merge(const Delta& later) {
    std::ranges::copy(later.cables, std::back_inserter(cables));
    for (const auto nodes : {&Delta::added, &Delta::removed, &Delta::reset, &Delta::changed, &Delta::ports_down})
        (this->*nodes).insert((later.*nodes).begin(), (later.*nodes).end());
    virtual_ports.insert(later.virtual_ports.begin(), later.virtual_ports.end());
    is_first_look |= later.is_first_look;
    is_plan_stale |= later.is_plan_stale;
}

}  // namespace weft
