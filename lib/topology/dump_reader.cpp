// Turns the records of a dump into a fabric.
#include "topology/dump_records.hpp"
#include "topology/ibnetdiscover.hpp"

namespace weft {
namespace {

using dump::blame;
using dump::PortLine;
using dump::RateMasks;
using dump::Record;

/// The ends are read at different moments and may disagree.
std::optional<LinkRate> slower(std::optional<LinkRate> a, std::optional<LinkRate> b) {
    if (!a || !b) return a ? a : b;
    return std::pair(a->mbps(), a->speed) <= std::pair(b->mbps(), b->speed) ? a : b;
}

LinkRate fastest(const RateMasks& masks) {
    Attribute info;
    info.set(IB_PORT_LINK_WIDTH_ACTIVE_F, widest_width(masks.width | 1));
    info.set(IB_PORT_LINK_SPEED_ACTIVE_F, masks.speed);
    info.set(IB_PORT_LINK_SPEED_EXT_ACTIVE_F, masks.extended);
    return LinkRate::of(info, /*has_extended_speeds=*/true, /*fdr10=*/false);
}

std::optional<LinkRate> rate_between(const PortLine& a, const PortLine& b) {
    if (a.rate || b.rate) return slower(a.rate, b.rate);
    const RateMasks common{a.masks.width & b.masks.width, a.masks.speed & b.masks.speed,
                           a.masks.extended & b.masks.extended};
    if (common.width != 0 && common.speed != 0) return fastest(common);
    // Such a link would not train, so an end that says nothing follows the other.
    if (a.masks == RateMasks{}) return fastest(b.masks);
    if (b.masks == RateMasks{}) return fastest(a.masks);
    return slower(fastest(a.masks), fastest(b.masks));
}

/// A record's index is also its NodeId.
class Assembler {
public:
    explicit Assembler(dump::Dump& dump) : dump_(dump) {}

    Fabric run() {
        const auto count = static_cast<NodeId>(dump_.records.size());
        for (const Record& record : dump_.records) blame(record.line, [&] { add_device(record); });
        for (NodeId id = 0; id < count; ++id)
            for (const auto& entry : dump_.records[id].ports)
                blame(entry.second.line, [&] { add_cable(id, entry.second); });
        // Where two ports would get the same GUID, the one with a cable comes first.
        for (const bool is_cabled : {true, false})
            for (NodeId id = 0; id < count; ++id) number_ports(id, is_cabled);
        for (NodeId id = 0; id < count; ++id) blame(dump_.records[id].line, [&] { set_base_lids(id); });
        if (dump_.origin) place_manager(*dump_.origin);
        return builder_.finish();
    }

private:
    void add_device(const Record& record) {
        const NodeId id = builder_.add(record.spec);
        if (record.is_switch()) describe_end_port({id, 0}, record.port_guid, record.address);
    }

    void set_port_guid(PortRef port, Guid guid) {
        if (guid != 0 && !dump_.records[port.node].is_renumbered) builder_.set_port_guid(port, guid);
    }

    void describe_end_port(PortRef port, Guid guid, dump::Address address) {
        set_port_guid(port, guid);
        builder_.set_lid(port, address.lid, address.lmc.value_or(0));
    }

    void add_cable(NodeId id, const PortLine& port) {
        const PortRef here{id, port.here.port};
        const PortRef there{dump_.index_of(port.peer_id).value_or(kNoNode), port.there.port};
        if (!dump_.records[id].is_switch()) describe_end_port(here, port.here.guid, port.here.address);
        // ibdiagnet has a switch port's number where an adapter's has its GUID.
        if (!dump_.records[there.node].is_switch()) set_port_guid(there, port.there.guid);
        if (here == there) dump_.warn(port.line, "the loopback plug is left out");
        if (here < there)
            builder_.connect(here, there, rate_between(port, dump_.records[there.node].ports.at(there.number)));
    }

    /// As ibsim does.
    void number_ports(NodeId id, bool is_cabled) {
        const Record& record = dump_.records[id];
        if (record.is_switch()) return;
        const auto last = static_cast<std::uint8_t>(record.spec.ports);
        for (std::uint8_t number = 1; number <= last; ++number)
            if (record.ports.contains(number) == is_cabled)
                builder_.suggest_port_guid({id, number}, record.spec.guid + number);
    }

    void set_base_lids(NodeId id) {
        for (const auto& [number, address] : dump_.records[id].base_lids) describe_end_port({id, number}, 0, address);
    }

    void place_manager(const dump::Origin& origin) {
        const Fabric& fabric = builder_.cabling();
        const NodeId node = fabric.find(origin.node);
        if (node == kNoNode)
            return dump_.warn(origin.line, "node {:#018x} has no record, so the manager runs on another", origin.node);
        builder_.set_local(builder_.first_end_port(node));
        for (const PortRef port : fabric.linked_ports(node))
            if (origin.port != 0 && fabric[port].guid == origin.port) builder_.set_local(port);
    }

    dump::Dump& dump_;
    FabricBuilder builder_{fastest({})};
};

}  // namespace

DumpedFabric read_ibnetdiscover(const TextFile& file) {
    const TextFile plain = dump::as_plain_text(file);
    dump::Dump dump;
    dump::parse_port_list(plain, dump);
    if (dump.records.empty()) dump::parse_records(plain, dump);
    if (dump.records.empty())
        fail("{}: no Switch, Ca or Rt record; give the output of ibnetdiscover, or a description named *.yaml",
             file.name);
    dump::fill_gaps(dump);
    Fabric fabric = Assembler(dump).run();
    return {std::move(fabric), dump.warnings()};
}

}  // namespace weft
