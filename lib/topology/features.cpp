#include "topology/features.hpp"

#include <unordered_set>

#include "base/text.hpp"
#include "model/virtual_ports.hpp"
#include "topology/builder.hpp"

namespace weft {
namespace {

constexpr unsigned kUsualVPortCap = 255;
constexpr std::uint16_t kVirtualPKeys = 128;

/// By SL, by transport, with fast recovery and one sub-group, of version 2, and off.
Attribute cold_ar_info(unsigned groups) {
    Attribute info;
    info.bytes[0] = 0x68;
    info.bytes[3] = 0x08;
    info.bytes[6] = groups >> 8;
    info.bytes[7] = groups & 0xff;
    info.bytes[11] = 2;
    return info;
}

/// Makes up locally administered GUIDs, which depend only on the place of the port.
class VirtualGuids {
public:
    explicit VirtualGuids(const Fabric& fabric) {
        for (const Node& node : fabric.nodes) {
            taken_.insert({node.guid, node.info.wide(IB_NODE_SYSTEM_GUID_F)});
            for (const Port& port : node.ports) taken_.insert(port.guid);
        }
    }

    Guid make(PortRef port, unsigned index, bool is_for_node) {
        Guid guid = Guid{0x02} << 56 | Guid{is_for_node ? 2U : 1U} << 48 | Guid{port.node} << 24 |
                    Guid{port.number} << 16 | index;
        while (!taken_.insert(guid).second) guid += Guid{1} << 40;
        return guid;
    }

private:
    std::unordered_set<Guid> taken_;
};

Virtualization cold_virtualization(const Node& node, PortRef port, unsigned count, VirtualGuids& guids) {
    Virtualization virtualization;
    BitField{0, 16}.write(virtualization.info.bytes, std::max(count, kUsualVPortCap));
    BitField{16, 16}.write(virtualization.info.bytes, count);
    const std::string host = node.description.substr(0, std::min(node.description.find(' '), std::size_t{48}));
    for (unsigned index = 1; index <= count; ++index) {
        virtualization.ports.push_back({.index = static_cast<std::uint16_t>(index),
                                        .guid = guids.make(port, index, false),
                                        .node_guid = guids.make(port, index, true),
                                        .description = fmt::format("{}-vf{}", host, index),
                                        .needs_lid = true,
                                        .partition_cap = kVirtualPKeys});
    }
    return virtualization;
}

}  // namespace

Features Features::from(Parameters& parameters) {
    Features features;
    if (parameters.text("vports")) features.vports = parameters.number("vports", 0, 0, kMostVirtualPortsPerPort);
    features.adaptive = parameters.number("adaptive", 0, 0, 1) != 0;
    features.groups = parameters.number("ar_groups", kUsualGroups, 1, kMostGroups);
    return features;
}

void add_features(Fabric& fabric, const std::vector<Features>& features) {
    std::optional<VirtualGuids> guids;
    std::size_t total = 0;
    for (NodeId id = 0; id < fabric.nodes.size(); ++id) {
        Node& node = fabric[id];
        const Features& wanted = features.at(id);
        if ((!wanted.adaptive && !wanted.vports) || node.info[IB_NODE_VENDORID_F] != kMellanoxVendor) continue;
        if (node.is_switch() && wanted.adaptive)
            node.ar_info = std::make_shared<const Attribute>(cold_ar_info(wanted.groups));
        if (node.type != NodeType::adapter) continue;
        for (const PortRef port : fabric.linked_ports(id)) {
            if (fabric.is_aggregation_node(port)) continue;
            fabric[port].takes_reordered |= wanted.adaptive;
            fabric[port].written.reordering_known |= wanted.adaptive;
            if (!wanted.vports) continue;
            total += *wanted.vports;
            if (total > kMostVirtualPorts) fail("more virtual ports than the limit of {}", kMostVirtualPorts);
            if (!guids) guids.emplace(fabric);
            give_virtualization(fabric[port], cold_virtualization(node, port, *wanted.vports, *guids));
        }
    }
}

void add_features(Fabric& fabric, const Features& for_all) {
    add_features(fabric, std::vector(fabric.nodes.size(), for_all));
}

void give_virtualization(Port& port, Virtualization virtualization) {
    constexpr unsigned kVirtualizationSupported = 0x0004;
    port.virtualization = std::make_shared<const Virtualization>(std::move(virtualization));
    port.info.set(IB_PORT_CAPMASK_F, port.info[IB_PORT_CAPMASK_F] | capability::kMask2);
    port.info.set(IB_PORT_CAPMASK2_F, port.info[IB_PORT_CAPMASK2_F] | kVirtualizationSupported);
}

}  // namespace weft
