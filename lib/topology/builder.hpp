// Makes fabrics of cold hardware: cabled and powered, but never touched by a subnet manager.
//
//     FabricBuilder builder;
//     const NodeId leaf = builder.add_switch("leaf0", 8);
//     builder.connect(leaf, builder.add_host("node0"));
//     Fabric fabric = builder.finish();
#pragma once

#include <unordered_set>

#include "model/fabric.hpp"

namespace weft {

constexpr unsigned kMostDevices = 65536;
constexpr unsigned kMostPorts = 1U << 20;
constexpr unsigned kMostPortsPerDevice = 254;
constexpr unsigned kLongestDescription = 64;
constexpr unsigned kFullLftCapacity = kMaxUnicastLid + 1;
constexpr LinkRate kDefaultRate{4, Speed::hdr};

/// LinkRate::parse, but throws an Error that lists the choices.
LinkRate rate_named(std::string_view text);

struct DeviceSpec {
    NodeType type = NodeType::adapter;
    std::string description;
    /// 0: as many as its cables need.
    unsigned ports = 0;
    /// 0: invent one.
    Guid guid = 0;
    /// 0: the node GUID.
    Guid system_guid = 0;
    std::uint32_t vendor = kMellanoxVendor;
    /// 0: that of a common device of its speed.
    std::uint16_t device_id = 0;
    /// In bytes. 0: what is usual at each port's speed.
    unsigned mtu = 0;
    unsigned vls = 8;
    unsigned lft_capacity = kFullLftCapacity;
    bool enhanced_port0 = true;
};

/// Whatever no hardware could be, or passes a limit above, throws an Error.
class FabricBuilder {
public:
    explicit FabricBuilder(LinkRate default_rate = kDefaultRate) : default_rate_(default_rate) {}

    NodeId add(DeviceSpec spec);
    NodeId add_switch(std::string name, unsigned ports = 0);
    NodeId add_host(std::string name, unsigned ports = 0);

    void connect(PortRef a, PortRef b, std::optional<LinkRate> rate = {});
    /// Uses the lowest free port of each.
    void connect(NodeId a, NodeId b, std::optional<LinkRate> rate = {});
    void disconnect(PortRef port) { fabric_.unlink(port); }
    /// The lowest port above `after` that has no cable.
    PortRef free_port(NodeId node, unsigned after = 0) const;
    /// Where a device would hold its first LID: port 0, the first cabled port, or else port 1.
    PortRef first_end_port(NodeId node) const;

    void set_port_guid(PortRef end_port, Guid guid);
    /// Has no effect if the port has a GUID, or another port has this one.
    void suggest_port_guid(PortRef end_port, Guid guid);
    /// What an earlier manager left behind, valid or not.
    void set_lid(PortRef end_port, Lid lid, unsigned lmc = 0);
    /// By default the manager runs on the first host.
    void set_local(PortRef end_port);

    /// The devices and cables so far. Ports have no PortInfo yet.
    const Fabric& cabling() const { return fabric_; }
    /// Powers everything on and hands it over. Call it once.
    Fabric finish();

private:
    Port& claim(PortRef port);
    void grow(NodeId node, unsigned ports);
    PortRef default_local() const;
    void invent_port_guids(NodeId node);

    LinkRate default_rate_;
    Fabric fabric_;
    std::vector<DeviceSpec> specs_;
    /// By node and port number.
    std::vector<std::vector<LinkRate>> rates_;
    std::unordered_set<Guid> port_guids_;
    std::size_t total_ports_ = 0;
};

}  // namespace weft
