#include "discover/silent_switches.hpp"

#include "discover/cable_tracer.hpp"

namespace weft {

void SilentSwitches::judge(const std::map<NodeId, Depth>& inspected) {
    if (silent_.empty()) return;
    for (const auto& [node, route] : silent_) {
        const auto depth = inspected.find(node);
        walk_.queue(node, depth == inspected.end() ? Depth::ports : std::max(depth->second, Depth::ports));
        if (walk_.is_reachable(node) && fabric_[node].route == route) judge_silent_switch(node);
    }
    silent_.clear();
    if (walk_.seen().delta.changes_devices()) walk_.renew_routes();
}

/// Blames first the way there, then the last cable, and only then the switch.
void SilentSwitches::judge_silent_switch(NodeId node) {
    const std::vector<PortRef> way = ports_towards(fabric_, node);
    if (way.empty()) {
        walk_.seen().has_link = false;
        return;
    }
    if (std::ranges::any_of(way, [&](PortRef port) { return silent_.contains(port.node); })) return;
    const unsigned silences = ++silences_[node];
    const std::string name = fabric_[node].name();
    if (silences == 1) {
        for (const PortRef port : way) walk_.queue(port.node, Depth::ports);
        // If it has lost its power, its neighbours know, but their traps may have been routed through it.
        for (const PortRef port : fabric_.linked_ports(node))
            if (fabric_.is_trunk(port)) walk_.queue(fabric_[port].peer.node, Depth::poll);
    } else if (way.back() == fabric_.local) {
        cables_.exclude_peer(way.back(), {"device_silent",
                                          fmt::format("switch {} does not answer; reset it if this lasts", name),
                                          {fabric_[node].guid}});
    } else if (silences == 2) {
        for (const PortRef port : way) context_.quarantine.suspect(context_.place(port));
        cables_.hold_cable(way.back());
    } else {
        leave_out_silent_switch(node);
    }
}

void SilentSwitches::leave_out_silent_switch(NodeId id) {
    const Node& node = fabric_[id];
    for (const PortRef port : fabric_.linked_ports(id)) walk_.release_cable(port, DeviceFault::loses_smps);
    if (node.likely_lft() && node.has_active_link())
        return cables_.keep_silent(
            {id, 0}, {"device_silent",
                      fmt::format("switch {} does not answer, and is routed around where there is another "
                                  "way; reset it if this lasts",
                                  node.name()),
                      {node.guid}});
    const Problem problem{
        "device_silent",
        fmt::format("switch {} does not answer, and is left out; reset it if this lasts", node.name()),
        {node.guid}};
    for (const PortRef port : fabric_.linked_ports(id)) {
        const PortRef peer = fabric_[port].peer;
        if (peer && peer.node != id && fabric_[peer.node].is_switch()) cables_.exclude_peer(peer, problem);
    }
}

}  // namespace weft
