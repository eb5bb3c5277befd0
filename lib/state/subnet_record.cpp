#include "state/subnet_record.hpp"

#include "state/formats.hpp"

namespace weft {
namespace {

bool mostly_overlap(const std::set<Guid>& first, const std::set<Guid>& second) {
    const std::size_t common = std::ranges::count_if(first, [&](Guid guid) { return second.contains(guid); });
    return 2 * common > std::min(first.size(), second.size());
}

}  // namespace

SubnetRecord SubnetRecord::of(const Fabric& fabric) {
    SubnetRecord record;
    for (const PortRef port : fabric.end_ports()) {
        if (fabric[port.node].is_switch())
            record.switches.insert(fabric[port.node].guid);
        else if (port != fabric.local)
            record.ports.insert(fabric[port].guid);
    }
    return record;
}

SubnetRecord SubnetRecord::of(const SharedState& state) {
    SubnetRecord record;
    if (state.routing) {
        record.switches.insert(state.routing->path_sls.switches.begin(), state.routing->path_sls.switches.end());
        for (const Place& uplink : state.routing->multicast_tree) record.switches.insert(uplink.first);
    }
    if (state.hosts) {
        for (const auto& [guid, host] : *state.hosts) {
            record.ports.insert(guid);
            if (host.place.first != 0) record.switches.insert(host.place.first);
        }
    }
    if (state.orders) {
        for (const auto& [pkey, edit] : state.orders->steering.partitions)
            for (const auto& [guid, membership] : edit.members) record.ports.insert(guid);
    }
    // The last resort, as one partition file may serve all of a site's subnets.
    if (record.empty() && state.partitions) record.ports = state.partitions->named_ports();
    return record;
}

bool SubnetRecord::has_node(const Fabric& fabric, Guid node) const {
    const NodeId id = fabric.find(node);
    if (id == kNoNode || fabric[id].is_switch()) return switches.contains(node);
    return std::ranges::all_of(fabric.linked_ports(id),
                               [&](PortRef port) { return ports.contains(fabric[port].guid); });
}

void SubnetRecord::add(const SubnetRecord& other) {
    switches.insert(other.switches.begin(), other.switches.end());
    ports.insert(other.ports.begin(), other.ports.end());
}

SubnetRecord::Match SubnetRecord::match(const SubnetRecord& other) const {
    if (mostly_overlap(switches, other.switches)) return Match::by_switches;
    return mostly_overlap(ports, other.ports) ? Match::by_hosts : Match::none;
}

void read_fields(const nlohmann::json& json, SubnetRecord& record) {
    for (const nlohmann::json& guid : stored_list(json, "switches")) record.switches.insert(stored_guid(guid));
    for (const nlohmann::json& guid : stored_list(json, "ports")) record.ports.insert(stored_guid(guid));
}

void write_fields(const SubnetRecord& record, StoredJson& json) {
    for (const auto& [key, guids] : {std::pair{"switches", &record.switches}, {"ports", &record.ports}}) {
        StoredJson list = StoredJson::array();
        for (const Guid guid : *guids) list.push_back(guid_text(guid));
        json[key] = std::move(list);
    }
}

}  // namespace weft
