#include "tests/lab/lane_watch.hpp"

#include "plan/network_builder.hpp"

namespace weft {

void LaneWatch::note_maps(NodeId node) {
    const Fabric& fabric = lab_.fabric();
    const std::vector<PortRef> ports = lab_.as_built.linked_ports(node);
    for (const PortRef out : ports) {
        if (!lab_.as_built.is_trunk(out)) continue;
        for (const PortRef in : ports) {
            std::uint64_t map = 0;
            for (unsigned sl = 0; sl < WEFT_SLS; ++sl)
                map = map << 4 | lab_.network.vl(node, in.number, out.number, sl);
            std::uint64_t& known = maps_[{out, in.number}];
            if (known != map && fabric[in].state() == PortState::active && fabric[out].state() == PortState::active)
                ++map_changes_;
            known = map;
        }
    }
}

void LaneWatch::note_traffic(const ManagerHost& master, const Inspection& inspection) {
    const Fabric& fabric = lab_.fabric();
    Master& known = masters_[&master];
    for (const PortRef host : inspection.hosts()) {
        known.sources.insert(fabric[host].peer.node);
        for (unsigned offset = 0; offset < fabric[host].lid_count(); ++offset)
            known.destinations.insert(fabric[host].lid() + offset);
    }
}

LaneWatch::News LaneWatch::take_news(const ManagerHost& master) {
    Master& known = masters_[&master];
    const auto snapshot = master.is_master() ? master->status().snapshot : nullptr;
    if (!snapshot || !snapshot->tables()) {
        known.snapshot = nullptr;
        return News::none;
    }
    const routing::Tables& tables = *snapshot->tables();
    // Hosts come back to this master when another has gone.
    const bool is_due = snapshot != known.snapshot || last_master_ != &master;
    if (is_due && !known.snapshot) note_traffic(master, Inspection(lab_.network, master.port));
    const bool changes_sls = is_due && give_out(tables, known);
    last_master_ = &master;
    if (snapshot == known.snapshot) return News::none;

    const bool is_first = !known.snapshot;
    const bool has_lanes = is_first || known.is_first || tables.uses_lanes() || known.snapshot->tables()->uses_lanes();
    const bool changes_lanes = changes_sls || known.first_had_new_sls || known.map_changes != map_changes_ ||
                               (!is_first && gains_running_switch(known, tables));
    known = {.snapshot = snapshot,
             .map_changes = map_changes_,
             .is_first = is_first && tables.adopted,
             .first_had_new_sls = is_first && tables.adopted && changes_sls};
    return has_lanes && changes_lanes ? News::new_lanes : News::same_lanes;
}

bool LaneWatch::give_out(const routing::Tables& tables, const Master& master) {
    const routing::Network& network = *tables.network;
    bool changes = false;
    for (std::uint32_t number = 0; number < network.switches.size(); ++number) {
        const NodeId source = lab_.as_built.find(network.switches[number].guid);
        Bytes& row = sls_[source];
        row.resize(std::max<std::size_t>(row.size(), network.lid_limit));
        for (const weft_endpoint& to : network.endpoints) {
            for (unsigned lid = to.lid; lid < to.lid + to.lid_count; ++lid) {
                const std::uint8_t sl = tables.path_sl(number, lid);
                changes |= row[lid] != sl && master.sources.contains(source) && master.destinations.contains(lid);
                row[lid] = sl;
            }
        }
    }
    return changes;
}

bool LaneWatch::gains_running_switch(const Master& master, const routing::Tables& tables) const {
    return std::ranges::any_of(master.sources, [&](NodeId node) {
        const Guid guid = lab_.as_built[node].guid;
        return switch_number(*master.snapshot->tables()->network, guid) == WEFT_NONE &&
               switch_number(*tables.network, guid) != WEFT_NONE;
    });
}

unsigned LaneWatch::sl(PortRef from, Lid to) const {
    const Bytes& row = sls_[lab_.fabric()[from].peer.node];
    return to < row.size() ? row[to] : 0;
}

}  // namespace weft
