// The files that show the cables, and the shape that the engine found.
#include "base/text.hpp"
#include "opensm/dumps.hpp"

namespace weft::dump {
namespace {

/// All of a link's end but the port number.
std::string end_text(const Fabric& fabric, PortRef end_port) {
    const Node& node = fabric[end_port.node];
    return fmt::format(
        "{{ {}{} Ports:{:02X} SystemGUID:{:016x} NodeGUID:{:016x} PortGUID:{:016x} VenID:{:06X} DevID:{:04X} "
        "Rev:{:08X} {{{}}} LID:{:04X}",
        node.is_switch()                ? "SW"
        : node.type == NodeType::router ? "Rt"
                                        : "CA",
        end_port == fabric.local ? "-SM" : "", node.port_count(), node.info.wide(IB_NODE_SYSTEM_GUID_F), node.guid,
        fabric[end_port].guid, node.info[IB_NODE_VENDORID_F], node.info[IB_NODE_DEVID_F], node.info[IB_NODE_REVISION_F],
        plain_name(node), fabric[end_port].lid());
}

}  // namespace

void write_subnet(std::FILE* out, const Records& records) {
    constexpr std::array kSpeeds{"2.5", "5", "10", "FDR10", "14", "25", "50", "100", "200"};
    static_assert(kSpeeds.size() == static_cast<std::size_t>(Speed::xdr) + 1);
    const Fabric& fabric = records.snapshot->fabric();
    std::map<PortRef, std::string> ends;
    for (const PortRef port : fabric.end_ports()) ends[port] = end_text(fabric, port);
    for (NodeId node = 0; node < fabric.nodes.size(); ++node) {
        for (const PortRef port : fabric.linked_ports(node)) {
            const PortRef peer = fabric[port].peer;
            const LinkRate rate = fabric.rate(port);
            const PortState state = fabric[port].state();
            fmt::print(out, "{} PN:{:02X} }} {} PN:{:02X} }} PHY={}x LOG={} SPD={}\n", ends[fabric.end_port_of(port)],
                       port.number, ends[fabric.end_port_of(peer)], peer.number, rate.lanes,
                       state == PortState::active  ? "ACT"
                       : state == PortState::armed ? "ARM"
                                                   : "INI",
                       kSpeeds.at(static_cast<std::size_t>(rate.speed)));
        }
    }
}

void write_roots(std::FILE* out, const Records& records) {
    const routing::Tables& tables = *records.snapshot->tables();
    for (const std::uint32_t root : tables.roots) fmt::print(out, "{:#018x}\n", tables.network->switches[root].guid);
}

void write_host_order(std::FILE* out, const Records& records) {
    const Snapshot& subnet = *records.snapshot;
    const routing::Tables& tables = *subnet.tables();
    std::map<std::uint64_t, std::vector<const weft_endpoint*>> leaves;
    std::size_t most = 0;
    for (const weft_endpoint& endpoint : tables.network->endpoints) {
        const auto place = tables.places.find(tables.network->switches[endpoint.attached_to].guid);
        if (endpoint.kind != WEFT_HOST || place == tables.places.end() || !subnet.by_guid(endpoint.guid)) continue;
        auto& hosts = leaves[parse_number(place->second).value_or(0)];
        hosts.push_back(&endpoint);
        most = std::max(most, hosts.size());
    }
    for (const auto& [rank, hosts] : leaves) {
        for (const weft_endpoint* host : hosts)
            fmt::print(out, "{:#06x}\t{}\n", host->lid, subnet.fabric()[subnet.by_guid(host->guid).node].name());
        for (std::size_t missing = hosts.size(); missing < most; ++missing) fmt::print(out, "0xFFFF\tDUMMY\n");
    }
}

void write_coordinates(std::FILE* out, const Records& records) {
    const Fabric& fabric = records.snapshot->fabric();
    for (auto [guid, place] : records.snapshot->tables()->places) {
        while (std::ranges::count(place, ',') < 2) place += ",0";
        if (const NodeId id = fabric.find(guid); id != kNoNode)
            fmt::print(out, "switch {} GUID {:#x} ({})\n", place, guid, fabric[id].name());
    }
}

}  // namespace weft::dump
