// The files that show what the switches hold.
#include <fmt/ranges.h>

#include "opensm/dumps.hpp"
#include "plan/qos_plan.hpp"
#include "routing/graph/distances.hpp"

namespace weft::dump {
namespace {

using routing::Forwarding;

constexpr std::uint8_t kOutOfReach = 0xff;

template <typename Visit>
void for_each_switch(const Records& records, Visit visit) {
    const Fabric& fabric = records.snapshot->fabric();
    const routing::Tables& tables = *records.snapshot->tables();
    for (std::uint32_t number = 0; number < tables.lfts.size(); ++number) {
        const NodeId id = fabric.find(tables.network->switches[number].guid);
        // A row is longer where routes into a silent switch are kept.
        if (id != kNoNode) visit(number, fabric[id], Forwarding(tables.lfts[number], tables.network->lid_limit - 1));
    }
}

/// The fewest hops to a port through each port of one switch.
class HopCounts {
public:
    explicit HopCounts(const routing::Network& network) : network_(network) {
        for (std::uint32_t number = 0; number < network.switches.size(); ++number) {
            Bytes& row = distances_.emplace_back();
            row.reserve(network.switches.size());
            for (const std::uint32_t hops : routing::distances_from(network, number))
                row.push_back(std::min<std::uint32_t>(hops, kOutOfReach));
        }
    }

    Bytes by_port(std::uint32_t number, const weft_endpoint& to) const {
        const weft_switch& from = network_.switches[number];
        const unsigned last_hop = to.port == 0 ? 0 : 1;
        Bytes hops(from.port_count + 1, kOutOfReach);
        for (const weft_link& link : std::span(network_.links).subspan(from.first_link, from.link_count))
            hops[link.port] = std::min<unsigned>(1 + distances_[link.to][to.attached_to] + last_hop, kOutOfReach);
        if (to.attached_to == number) hops[to.port] = last_hop;
        return hops;
    }

private:
    const routing::Network& network_;
    std::vector<Bytes> distances_;
};

std::vector<const weft_endpoint*> endpoints_by_lid(const routing::Network& network) {
    std::vector<const weft_endpoint*> result(network.lid_limit);
    for (const weft_endpoint& endpoint : network.endpoints)
        std::fill_n(result.begin() + endpoint.lid, endpoint.lid_count, &endpoint);
    return result;
}

}  // namespace

void write_lfts(std::FILE* out, const Records& records) {
    const Snapshot& subnet = *records.snapshot;
    std::vector<std::string> remarks(subnet.tables()->network->lid_limit);
    for (std::size_t lid = 1; lid < remarks.size(); ++lid)
        if (const PortRef port = subnet.by_lid(lid))
            remarks[lid] = fmt::format(" # {} portguid {:#018x}: '{}'", type_name(subnet.fabric()[port.node]),
                                       subnet.fabric()[port].guid, plain_name(subnet.fabric()[port.node]));
    for_each_switch(records, [&](std::uint32_t, const Node& node, Forwarding lft) {
        fmt::print(out, "Unicast lids [0-{}] of switch Lid {} guid {:#018x} ('{}'):\n", lft.lid_limit() - 1,
                   node.ports[0].lid(), node.guid, plain_name(node));
        for (std::size_t lid = 1; lid < lft.lid_limit(); ++lid)
            if (lft.port(lid) != kNoPort) fmt::print(out, "{:#06x} {:03}{}\n", lid, lft.port(lid), remarks[lid]);
        fmt::print(out, "{} lids dumped\n", lft.lid_limit() - 1);
    });
}

void write_fdbs(std::FILE* out, const Records& records) {
    const routing::Network& network = *records.snapshot->tables()->network;
    const HopCounts counts(network);
    const auto endpoints = endpoints_by_lid(network);
    for_each_switch(records, [&](std::uint32_t number, const Node& node, Forwarding lft) {
        fmt::print(out, "dump_ucast_routes: Switch {:#018x}\nLID    : Port : Hops : Optimal\n", node.guid);
        for (std::size_t lid = 1; lid < lft.lid_limit(); ++lid) {
            if (lft.port(lid) == kNoPort || !endpoints[lid]) {
                fmt::print(out, "0x{:04X} : UNREACHABLE\n", lid);
                continue;
            }
            const Bytes hops = counts.by_port(number, *endpoints[lid]);
            const auto best = std::ranges::min_element(hops);
            fmt::print(out, "0x{:04X} : {:03}  : {:02}   : {}\n", lid, lft.port(lid), hops[lft.port(lid)],
                       hops[lft.port(lid)] == *best
                           ? "yes"
                           : fmt::format("No {} hop path possible via port {}!", *best, best - hops.begin()));
        }
    });
}

void write_lid_matrix(std::FILE* out, const Records& records) {
    const routing::Network& network = *records.snapshot->tables()->network;
    const HopCounts counts(network);
    for_each_switch(records, [&](std::uint32_t number, const Node& node, Forwarding) {
        fmt::print(out, "Switch: guid {:#018x}\n", node.guid);
        for (const weft_endpoint& to : network.endpoints)
            if (to.port == 0)
                fmt::print(out, "{:#06x}: {:02x} # portguid {:#018x}\n", to.lid,
                           fmt::join(counts.by_port(number, to), " "), to.guid);
    });
}

void write_multicast_fdbs(std::FILE* out, const Records& records) {
    for (const auto& [guid, table] : *records.multicast_tables) {
        std::map<unsigned, std::string> ports;
        for (std::size_t piece = 0; piece < table->pieces.size(); ++piece) {
            for (unsigned entry = 0; entry < kMlidsPerBlock; ++entry) {
                const std::uint64_t mask =
                    BitField{entry * kPortsPerMask, kPortsPerMask}.read(table->pieces[piece].bytes);
                for (unsigned bit = 0; mask >> bit != 0; ++bit)
                    if (mask >> bit & 1)
                        ports[kFirstMulticastLid + piece / table->positions * kMlidsPerBlock + entry] +=
                            fmt::format(" 0x{:03X} ", piece % table->positions * kPortsPerMask + bit);
            }
        }
        if (!ports.empty()) fmt::print(out, "\nSwitch {:#018x}\nLID    : Out Port(s)\n", guid);
        for (const auto& [mlid, list] : ports) fmt::print(out, "0x{:04X} :{}\n", mlid, list);
    }
}

void write_sl2vl(std::FILE* out, const Records& records) {
    const Fabric& fabric = records.snapshot->fabric();
    const Plan plan{.settings = records.settings, .tables = records.snapshot->tables()};
    for (const PortRef end_port : records.snapshot->end_ports()) {
        const Node& node = fabric[end_port.node];
        const NodeVlMaps maps(fabric, plan, end_port.node);
        fmt::print(out, "{} {:#018x}, base LID {}, \"{}\"\n#in out : 0  1  2  3  4  5  6  7  8  9  10 11 12 13 14 15\n",
                   type_name(node), fabric[end_port].guid, fabric[end_port].lid(), plain_name(node));
        std::vector<PortRef> ports{end_port};
        if (node.is_switch()) std::ranges::copy(fabric.linked_ports(end_port.node), std::back_inserter(ports));
        for (const PortRef leaving : ports) {
            for (const PortRef entering : has_qos_tables(fabric, leaving) ? ports : std::vector<PortRef>{}) {
                fmt::print(out, "{:<3} {:<3} :", node.is_switch() ? entering.number : 0,
                           node.is_switch() ? leaving.number : 0);
                const std::uint64_t map = maps.map(entering.number, leaving.number);
                for (unsigned sl = 0; sl < WEFT_SLS; ++sl) fmt::print(out, " {:<2}", map >> (60 - 4 * sl) & 0xf);
                fmt::print(out, "\n");
            }
        }
        fmt::print(out, "\n");
    }
}

/// ibdmchk takes SL 0 for the pairs that are left out, which keeps the file small where the engine gives no SLs.
void write_path_sls(std::FILE* out, const Records& records) {
    const routing::Tables& tables = *records.snapshot->tables();
    if (tables.path_sls.empty()) return;
    for (const weft_endpoint& from : tables.network->endpoints)
        for (const weft_endpoint& to : tables.network->endpoints)
            for (unsigned lid = to.lid; lid < to.lid + to.lid_count; ++lid)
                fmt::print(out, "{:#018x} {} {}\n", from.node_guid, lid, tables.path_sl(from.attached_to, lid));
}

}  // namespace weft::dump
