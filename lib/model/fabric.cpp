#include "model/fabric.hpp"

#include <numeric>
#include <utility>

#include "base/text.hpp"
#include "mad/xdr.hpp"

namespace weft {

bool Node::has_active_link() const {
    return std::any_of(ports.begin() + 1, ports.end(), [](const Port& p) { return p.state() == PortState::active; });
}

std::string CabledNode::name() const {
    const std::string_view text = trim(mapped_name.empty() ? description : mapped_name);
    return text.empty() ? guid_text(guid) : printable(text);
}

Fabric Fabric::frozen_copy(const Fabric& earlier) const {
    Fabric copy;
    copy.local = local;
    copy.names_ = names_;
    copy.by_guid_ = by_guid_;
    copy.nodes.reserve(nodes.size());
    for (NodeId id = 0; id < nodes.size(); ++id) {
        const Node& node = nodes[id];
        const bool has_kept_id = id < earlier.nodes.size() && earlier[id].guid == node.guid;
        const NodeId was = has_kept_id ? id : earlier.find(node.guid);
        const bool is_unchanged = was != kNoNode && earlier[was].ports == node.ports;
        copy.nodes.push_back({node, node, is_unchanged ? earlier[was].ports.shared() : Ports(node.ports)});
    }
    return copy;
}

NodeId Fabric::add(const Attribute& node_info) {
    Node node;
    node.guid = node_info.wide(IB_NODE_GUID_F);
    node.type = static_cast<NodeType>(node_info[IB_NODE_TYPE_F]);
    node.info = node_info;
    node.ports.resize(node_info[IB_NODE_NPORTS_F] + 1);
    map_name(node);
    by_guid_.emplace(node.guid, nodes.size());
    nodes.push_back(std::move(node));
    return nodes.size() - 1;
}

void Fabric::use_names(std::shared_ptr<const NodeNames> names) {
    if (names == names_) return;
    names_ = std::move(names);
    for (Node& node : nodes) map_name(node);
}

void Fabric::map_name(Node& node) const {
    node.mapped_name = names_ && names_->contains(node.guid) ? names_->at(node.guid) : "";
}

NodeId Fabric::find(Guid node_guid) const {
    const auto found = by_guid_.find(node_guid);
    return found == by_guid_.end() ? kNoNode : found->second;
}

PortRef Fabric::port_at(Place place) const {
    const NodeId node = find(place.first);
    if (node == kNoNode || place.second > nodes[node].port_count()) return {};
    return {node, place.second};
}

void Fabric::remove(const std::vector<bool>& marked) {
    std::vector<NodeId> new_id(nodes.size(), kNoNode);
    std::vector<Node> kept;
    by_guid_.clear();
    for (NodeId id = 0; id < nodes.size(); ++id) {
        if (marked[id]) continue;
        new_id[id] = kept.size();
        by_guid_.emplace(nodes[id].guid, kept.size());
        kept.push_back(std::move(nodes[id]));
    }
    nodes = std::move(kept);
    const auto renumber = [&](PortRef& port) {
        port = port && !marked[port.node] ? PortRef{new_id[port.node], port.number} : PortRef{};
    };
    renumber(local);
    for (Node& node : nodes)
        for (Port& port : node.ports) renumber(port.peer);
}

void Fabric::link(PortRef a, PortRef b) {
    (*this)[a].peer = b;
    (*this)[b].peer = a;
}

void Fabric::unlink(PortRef port) {
    for (const PortRef end : {(*this)[port].peer, port}) {
        if (!end) continue;
        (*this)[end].peer = {};
        (*this)[end].written = {};
        (*this)[end].pkeys = nullptr;
        (*this)[end].confirmed = false;
    }
}

void Fabric::pull_cable(PortRef port) {
    for (const PortRef end : {port, (*this)[port].peer})
        if (end) set_state((*this)[end].info, PortState::down);
    unlink(port);
}

bool Fabric::is_end_port(PortRef port) const {
    return nodes[port.node].is_switch() ? port.number == 0 : (*this)[port].peer || port == local;
}

bool Fabric::is_trunk(PortRef port) const {
    const PortRef peer = (*this)[port].peer;
    return peer && nodes[port.node].is_switch() && nodes[peer.node].is_switch();
}

bool Fabric::is_running(PortRef end_port) const {
    const Node& node = nodes[end_port.node];
    return node.is_switch() ? node.has_active_link() : (*this)[end_port].state() == PortState::active;
}

std::vector<NodeId> Fabric::node_ids() const {
    std::vector<NodeId> ids(nodes.size());
    std::iota(ids.begin(), ids.end(), 0);
    return ids;
}

std::vector<PortRef> Fabric::end_ports() const { return end_ports(node_ids()); }

std::vector<PortRef> Fabric::end_ports(const std::vector<NodeId>& among) const {
    std::vector<PortRef> result;
    for (const NodeId id : among) {
        const unsigned last = nodes[id].is_switch() ? 0 : nodes[id].port_count();
        for (unsigned number = 0; number <= last; ++number) {
            const PortRef port{id, static_cast<std::uint8_t>(number)};
            if (is_end_port(port)) result.push_back(port);
        }
    }
    return result;
}

std::vector<PortRef> Fabric::linked_ports(NodeId node) const {
    std::vector<PortRef> result;
    result.reserve(nodes[node].ports.size());
    for (unsigned number = 1; number <= nodes[node].port_count(); ++number)
        if (nodes[node].ports[number].peer) result.push_back({node, static_cast<std::uint8_t>(number)});
    return result;
}

bool Fabric::is_aggregation_node(PortRef port) const {
    // Any host can call itself this, so the place must agree: the switch's last, internal port.
    const PortRef peer = (*this)[port].peer;
    return peer && nodes[peer.node].is_switch() && peer.number == nodes[peer.node].port_count() &&
           nodes[port.node].description.find("Aggregation Node") != std::string::npos;
}

bool Fabric::can(PortRef port, std::uint32_t capability) const {
    return ((*this)[end_port_of(port)].info[IB_PORT_CAPMASK_F] & capability) != 0;
}

std::uint32_t Fabric::port_info_modifier(PortRef port) const {
    return port.number | (can(port, capability::kExtendedSpeeds) ? kExtendedSpeedsModifier : 0);
}

LinkRate Fabric::rate(PortRef port) const {
    const Port& here = (*this)[port];
    LinkRate result = LinkRate::of(here.info, can(port, capability::kExtendedSpeeds), here.fdr10);
    if (result.speed == Speed::xdr && !speed2::is_valid((*this)[end_port_of(port)].info)) {
        Attribute older = here.info;
        speed2::kActive.write(older.bytes, 0);
        result = LinkRate::of(older, /*has_extended_speeds=*/true, here.fdr10);
    }
    // The far end costs a cache miss on every hop of a path query, and matters only for what looks like QDR.
    if (result.speed == Speed::qdr && here.peer && (*this)[here.peer].fdr10) result.speed = Speed::fdr10;
    return result;
}

std::string Fabric::name(PortRef port) const { return fmt::format("{} port {}", nodes[port.node].name(), port.number); }

std::vector<HeldPort*> Held::ports_of(NodeId id) const {
    std::vector<HeldPort*> ports;
    ports.reserve((*fabric_)[id].ports.size());
    for (Port& port : (*fabric_)[id].ports) ports.push_back(&port);
    return ports;
}

}  // namespace weft
