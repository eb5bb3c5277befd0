// The model of a subnet: its cabling, and what the devices hold. Discovery fills it in, and so do the topology readers.
//
// Readers get a `const Fabric&`. Programmers and the read-back also get a `Held`, and so cannot touch the cabling.
// Only discovery has the `Fabric&`.
#pragma once

#include <optional>
#include <unordered_map>

#include "mad/rate.hpp"
#include "model/ports.hpp"

namespace weft {

struct Node : CabledNode, HeldSwitch {
    /// By port number. Only a switch uses port 0.
    Ports ports;

    unsigned port_count() const { return ports.size() - 1; }
    bool has_active_link() const;
};

using NodeNames = std::unordered_map<Guid, std::string>;

class Fabric {
public:
    std::vector<Node> nodes;
    /// The manager's own port.
    PortRef local;

    Node& operator[](NodeId id) { return nodes[id]; }
    const Node& operator[](NodeId id) const { return nodes[id]; }
    Port& operator[](PortRef port) { return nodes[port.node].ports[port.number]; }
    const Port& operator[](PortRef port) const { return nodes[port.node].ports[port.number]; }

    /// A copy that must never change. It shares what it can with `earlier`, of which the same holds.
    Fabric frozen_copy(const Fabric& earlier) const;

    NodeId add(const Attribute& node_info);
    /// kNoNode if there is none.
    NodeId find(Guid node_guid) const;
    /// Removes the marked nodes and their links. The others get new ids.
    void remove(const std::vector<bool>& marked);
    /// Gives nodes, also those added later, their mapped names. Null takes them away.
    void use_names(std::shared_ptr<const NodeNames> names);
    void link(PortRef a, PortRef b);
    void unlink(PortRef port);
    /// Unlinks, and has both ends go Down.
    void pull_cable(PortRef port);

    /// Invalid if the model has no such port.
    PortRef port_at(Place place) const;
    Place place(PortRef port) const { return {nodes[port.node].guid, port.number}; }
    /// The port that holds the LID, capabilities and M_Key that apply to `port`.
    PortRef end_port_of(PortRef port) const { return nodes[port.node].is_switch() ? PortRef{port.node, 0} : port; }
    bool is_end_port(PortRef port) const;
    /// Whether the port has a cable between two switches.
    bool is_trunk(PortRef port) const;
    /// Whether traffic may be flowing to this end port.
    bool is_running(PortRef end_port) const;
    /// All ports that get a LID.
    std::vector<PortRef> end_ports() const;
    std::vector<PortRef> end_ports(const std::vector<NodeId>& among) const;
    std::vector<NodeId> node_ids() const;
    /// Every port of `node` that has a cable with a known peer.
    std::vector<PortRef> linked_ports(NodeId node) const;
    /// Whether this is a switch's built-in SHARP adapter, which sends no job's traffic.
    bool is_aggregation_node(PortRef port) const;

    bool can(PortRef port, std::uint32_t capability) const;
    /// The modifier for a Get or Set of this port's PortInfo.
    std::uint32_t port_info_modifier(PortRef port) const;
    LinkRate rate(PortRef port) const;
    /// "leaf07 port 19"
    std::string name(PortRef port) const;

private:
    void map_name(Node& node) const;

    std::shared_ptr<const NodeNames> names_;
    std::unordered_map<Guid, NodeId> by_guid_;
};

/// The right to note what devices hold.
class Held {
public:
    explicit Held(Fabric& fabric) : fabric_(&fabric) {}

    HeldSwitch& operator[](NodeId id) const { return (*fabric_)[id]; }
    HeldPort& operator[](PortRef port) const { return (*fabric_)[port]; }
    /// Every port of the node, whether it has a cable or not.
    std::vector<HeldPort*> ports_of(NodeId id) const;

private:
    Fabric* fabric_;
};

}  // namespace weft
