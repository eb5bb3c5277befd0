// A dump lists every cable from both ends, and each line describes the far end too. So what its owner has removed can
// mostly be restored, and what is left can be checked against itself.
#include <set>

#include "topology/dump_records.hpp"

namespace weft::dump {
namespace {

bool leads_to(const PortLine& port, const Record& record, std::uint8_t number) {
    return port.peer_id == record.id && port.there.port == number;
}

/// A doubtful line counts if the far end has the same cable, even on a doubtful line of its own.
void settle_doubtful_ports(Dump& dump) {
    using End = std::pair<std::string_view, std::uint8_t>;
    std::set<std::pair<End, End>> doubtful;
    for (const Record& record : dump.records)
        for (const PortLine& port : record.doubtful_ports)
            doubtful.insert({{record.id, port.here.port}, {port.peer_id, port.there.port}});
    const auto is_confirmed = [&](const Record& record, const PortLine& port) {
        const Record* peer = dump.find(port.peer_id);
        if (!peer) return false;
        if (const auto back = peer->ports.find(port.there.port); back != peer->ports.end())
            return leads_to(back->second, record, port.here.port);
        return doubtful.contains({{port.peer_id, port.there.port}, {record.id, port.here.port}});
    };
    for (Record& record : dump.records) {
        for (const PortLine& port : record.doubtful_ports) {
            if (is_confirmed(record, port))
                dump.list_port(record, port);
            else
                dump.warn(port.line, "the line is skipped, as it is cut short or no Switch, Ca or Rt line heads it");
        }
    }
}

/// A plain id does not tell what the device is, and is more likely mistyped.
Record& restore_record(Dump& dump, const PortLine& port) {
    const auto identity = identity_in(port.peer_id);
    if (!identity) fail("{} has no record; is it mistyped, or the file cut short?", quote(port.peer_id));
    dump.warn(port.line, "{} has no record, and is taken from the lines that name it; is the file cut short?",
              quote(port.peer_id));
    return dump.add(
        {port.line, port.peer_id, {.type = identity->type, .description = port.peer_id, .guid = identity->guid}});
}

/// Of a LID without its LMC, the last digits may be missing.
void complete_address(Address& own, Address seen_from_peer) {
    if (!own.lmc && seen_from_peer.lid != 0) own.lid = seen_from_peer.lid;
}

void complete_far_end(Dump& dump, const Record& record, const PortLine& port, NodeId listed_records) {
    if (port.here.port == 0 || port.here.port > record.spec.ports)
        fail("{} has no port {}", quote(record.id), port.here.port);
    const auto index = dump.index_of(port.peer_id);
    Record& peer = index ? dump.records[*index] : restore_record(dump, port);
    const bool is_restored = !index || *index >= listed_records;
    if (is_restored) peer.spec.ports = std::max<unsigned>(peer.spec.ports, port.there.port);
    if (port.there.port == 0 || port.there.port > peer.spec.ports)
        fail("{} has no port {}", quote(peer.id), port.there.port);

    const auto [entry, is_new] = peer.ports.try_emplace(port.there.port, reversed(port, record.id));
    PortLine& back = entry->second;
    if (is_new && !is_restored)
        dump.warn(port.line, "the record of {} does not list this cable, which counts all the same", quote(peer.id));
    if (!leads_to(back, record, port.here.port))
        fail("line {} says that port {} of {} leads elsewhere, to port {} of {}", back.line.number, port.there.port,
             quote(peer.id), back.there.port, quote(back.peer_id));

    complete_address(peer.is_switch() ? peer.address : back.here.address, port.there.address);
    if (!peer.is_described && port.peer_description && identity_in(peer.id)) {
        peer.spec.description = port.peer_description->substr(0, kLongestDescription);
        peer.is_described = true;
    }
}

}  // namespace

void fill_gaps(Dump& dump) {
    settle_doubtful_ports(dump);
    const auto listed_records = static_cast<NodeId>(dump.records.size());
    for (NodeId id = 0; id < listed_records; ++id)
        for (const auto& entry : dump.records[id].ports)
            blame(entry.second.line, [&] { complete_far_end(dump, dump.records[id], entry.second, listed_records); });
}

}  // namespace weft::dump
