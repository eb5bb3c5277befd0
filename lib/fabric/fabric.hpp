// What the devices of a subnet hold, as far as we know. Discovery fills it in, and so do the topology readers.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "mad/constants.hpp"
#include "mad/mad.hpp"
#include "mad/rate.hpp"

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

/// A switch's output port by destination LID. Rows are shared until they change.
using LftRow = std::shared_ptr<const Bytes>;

/// A port's P_Keys by index, without the zeros at the end. Equal tables are shared.
using PKeyTable = std::shared_ptr<const std::vector<std::uint16_t>>;

/// Fingerprints of what we last wrote to a port, so that it is not written again.
struct Written {
    std::uint64_t port_info = 0;
    std::uint64_t sl2vl = 0;
    std::uint64_t vl_arbitration = 0;
    std::uint64_t pkeys = 0;
    std::uint64_t congestion = 0;
    /// `Port::pkeys` is still true.
    bool pkeys_known = false;
    /// Of a switch port: its P_Key table is meant for enforcement in this direction.
    bool filters_in = false;
    bool filters_out = false;
    /// Of a switch's port 0: what we remember of its multicast table is still true.
    bool mft = false;
    /// The port has refused a new MTU or VLs. Some devices take those only in a Set that also says Down.
    bool needs_down = false;
};

struct Port {
    Attribute info;
    /// Of an end port: one of an adapter or router, or a switch's port 0.
    Guid guid = 0;
    /// Of an end port: the M_Key that it answers to, as far as we know.
    std::uint64_t m_key = 0;
    PortRef peer;
    /// Null while unknown.
    PKeyTable pkeys;
    Written written;
    /// `info` has been read.
    bool known = false;
    bool fdr10 = false;
    /// It supports FDR10, and does not offer it.
    bool fdr10_disabled = false;
    /// The port works without our maps or arbitration, which it does not take.
    bool refuses_sl2vl = false;
    bool refuses_vl_arbitration = false;
    /// The switch reported no change after this link became Active, so the cable cannot have been swapped unseen.
    bool confirmed = false;

    PortState state() const { return known ? state_of(info) : PortState::down; }
    Lid lid() const { return info[IB_PORT_LID_F]; }
    unsigned lid_count() const { return 1U << info[IB_PORT_LMC_F]; }
};

struct Node {
    Guid guid = 0;
    NodeType type = NodeType::adapter;
    Attribute info;
    /// As the device gave it. Show `name()` instead.
    std::string description;
    /// What the node name map calls it, if anything.
    std::string mapped_name;
    /// By port number. Only a switch uses port 0.
    std::vector<Port> ports;
    /// For a switch: how SMPs reach it.
    Route route;
    Attribute switch_info;
    /// Null while unknown.
    LftRow lft;
    /// While `lft` is unknown: what it was, with the Sets that were acknowledged since. Null after a reset.
    LftRow presumed_lft;
    /// A manager other than Weft wrote `lft`, and may have left the switch on adaptive routing, which ignores it.
    bool has_foreign_lft = false;
    /// It advertises SL2VL Sets for all ports, and refuses them.
    bool refuses_sl2vl_wildcards = false;

    bool is_switch() const { return type == NodeType::switch_node; }
    unsigned port_count() const { return ports.size() - 1; }
    const LftRow& likely_lft() const { return lft ? lft : presumed_lft; }
    bool has_active_link() const;
    /// Printable whatever the description holds.
    std::string name() const;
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

    NodeId add(const Attribute& node_info);
    /// kNoNode if there is none.
    NodeId find(Guid node_guid) const;
    /// Removes the marked nodes and their links. The others get new ids.
    void remove(const std::vector<bool>& marked);
    /// Gives nodes, also those added later, their mapped names. Null takes them away.
    void use_names(std::shared_ptr<const NodeNames> names);
    void link(PortRef a, PortRef b);
    void unlink(PortRef port);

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

}  // namespace weft
