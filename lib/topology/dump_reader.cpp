// A dump lists every cable from both ends. Checking one against the other is what finds a damaged file.
#include "topology/dump_records.hpp"
#include "topology/ibnetdiscover.hpp"

namespace weft {
namespace {

using dump::blame;
using dump::PortLine;
using dump::Record;

/// What ibsim assumes where a file gives no rate.
constexpr LinkRate kUnstatedRate{4, Speed::sdr};

/// The ends are read at different moments and may disagree.
std::optional<LinkRate> slower(std::optional<LinkRate> a, std::optional<LinkRate> b) {
    if (!a || !b) return a ? a : b;
    return std::pair(a->mbps(), a->speed) <= std::pair(b->mbps(), b->speed) ? a : b;
}

/// A record's index is also its NodeId.
class Assembler {
public:
    explicit Assembler(const dump::Dump& dump) : dump_(dump) {}

    Fabric run() {
        for (const Record& record : dump_.records) {
            blame(record.line, [&] { add_device(record); });
            for (const PortLine& port : record.ports) blame(port.line, [&] { index_port(record, port); });
        }
        for (NodeId id = 0; id < dump_.records.size(); ++id)
            for (const PortLine& port : dump_.records[id].ports) blame(port.line, [&] { add_cable(id, port); });
        if (const auto& origin = dump_.origin) blame(origin->line, [&] { place_manager(*origin); });
        return builder_.finish();
    }

private:
    void add_device(const Record& record) {
        if (const auto [first, added] = by_id_.emplace(record.id, lines_.size()); !added)
            fail("{} already has a record on line {}", quote(record.id), dump_.records[first->second].line.number);
        const NodeId id = builder_.add(record.spec);
        lines_.emplace_back(record.spec.ports + 1);
        if (record.spec.type == NodeType::switch_node) describe_end_port({id, 0}, record.port_guid, record.address);
    }

    void describe_end_port(PortRef port, Guid guid, dump::Address address) {
        if (guid != 0) builder_.set_port_guid(port, guid);
        builder_.set_lid(port, address.lid, address.lmc);
    }

    void index_port(const Record& record, const PortLine& port) {
        const PortRef here{by_id_.at(record.id), port.here.port};
        if (here.number == 0 || here.number > record.spec.ports)
            fail("{} has no port {}", quote(record.id), here.number);
        if (const PortLine* first = line_of(here))
            fail("port {} of {} is already listed on line {}", here.number, quote(record.id), first->line.number);
        lines_[here.node][here.number] = &port;
        if (record.spec.type != NodeType::switch_node) describe_end_port(here, port.here.guid, port.address);
    }

    const PortLine* line_of(PortRef port) const {
        return port.number < lines_[port.node].size() ? lines_[port.node][port.number] : nullptr;
    }

    void add_cable(NodeId id, const PortLine& port) {
        const auto peer = by_id_.find(port.peer_id);
        if (peer == by_id_.end()) fail("{} has no record; is the file cut short?", quote(port.peer_id));
        const PortRef here{id, port.here.port};
        const PortRef there{peer->second, port.there.port};
        const PortLine* back = line_of(there);
        if (!back)
            fail("the record of {} on line {} lists no cable on port {}; is the file cut short?", quote(port.peer_id),
                 dump_.records[there.node].line.number, there.number);
        if (back->peer_id != dump_.records[id].id || back->there.port != here.number)
            fail("line {} says that port {} of {} leads elsewhere, to port {} of {}", back->line.number, there.number,
                 quote(port.peer_id), back->there.port, quote(back->peer_id));
        if (port.there.guid != 0) builder_.set_port_guid(builder_.cabling().end_port_of(there), port.there.guid);
        if (here <= there) builder_.connect(here, there, slower(port.rate, back->rate));
    }

    void place_manager(const dump::Origin& origin) {
        const Fabric& fabric = builder_.cabling();
        const NodeId node = fabric.find(origin.node);
        if (node == kNoNode) fail("node {:#018x} has no record; is the file cut short?", origin.node);
        builder_.set_local(builder_.first_end_port(node));
        for (const PortRef port : fabric.linked_ports(node))
            if (origin.port != 0 && fabric[port].guid == origin.port) builder_.set_local(port);
    }

    const dump::Dump& dump_;
    FabricBuilder builder_{kUnstatedRate};
    std::unordered_map<std::string_view, NodeId> by_id_;
    /// By node and port number.
    std::vector<std::vector<const PortLine*>> lines_;
};

}  // namespace

Fabric read_ibnetdiscover(const TextFile& file) {
    const dump::Dump dump = dump::parse(file);
    if (dump.records.empty())
        fail("{}: no Switch, Ca or Rt record; give the output of plain ibnetdiscover, or a description named *.yaml",
             file.name);
    return Assembler(dump).run();
}

}  // namespace weft
