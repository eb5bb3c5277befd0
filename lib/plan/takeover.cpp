#include "plan/takeover.hpp"

#include "plan/job_entries.hpp"
#include "routing/model/displaced.hpp"
#include "routing/model/proposed_groups.hpp"

namespace weft {
namespace {

constexpr const char* kSlsUnknown =
    "the path SLs on the fabric cannot be known, as no engine here reproduces its tables; open connections may have "
    "other SLs than new ones";

routing::Outcome as_adopted(routing::Outcome outcome) {
    auto tables = std::make_shared<routing::Tables>(*outcome.tables);
    tables->adopted = true;
    outcome.tables = std::move(tables);
    outcome.mended = true;
    return outcome;
}

VlMapRecord vl_maps_of(const routing::Tables& tables) {
    VlMapRecord record{tables.class_count};
    for (const weft_vl_map& map : tables.vl_maps) std::ranges::copy(map.vl, std::back_inserter(record.maps));
    for (std::size_t number = 0; number < tables.port_classes.size(); ++number) {
        const weft_link& link = tables.network->links[number];
        record.port_classes[{tables.network->switches[link.from].guid, link.port}] = tables.port_classes[number];
    }
    return record;
}

void restore_vl_maps(const VlMapRecord& record, const routing::Network& network, routing::Tables& tables) {
    tables.class_count = record.class_count;
    tables.vl_maps.resize(record.maps.size() / WEFT_SLS);
    for (std::size_t at = 0; at < record.maps.size(); ++at)
        tables.vl_maps[at / WEFT_SLS].vl[at % WEFT_SLS] = record.maps[at];
    std::map<Place, std::uint8_t> classes = record.port_classes;
    for (const routing::LostLink& link : tables.displaced ? tables.displaced->links : std::vector<routing::LostLink>{})
        if (link.port_class < record.class_count) classes.emplace(Place{link.from, link.port}, link.port_class);
    const std::uint8_t otherwise = record.class_count == 1 ? 0 : routing::kUnknownClass;
    for (const weft_link& link : network.links) {
        const auto known = classes.find({network.switches[link.from].guid, link.port});
        tables.port_classes.push_back(known == classes.end() ? otherwise : known->second);
    }
}

}  // namespace

routing::Row visible_part(const Node& node, const Bytes& row) {
    const std::size_t size = std::min<std::size_t>(row.size(), node.switch_info[IB_SW_LINEAR_FDB_TOP_F] + 1);
    return std::make_shared<const Bytes>(row.begin(), row.begin() + size);
}

RoutingRecord record_of(const RoutingBasis& basis) {
    const routing::Tables& tables = *basis.tables;
    RoutingRecord record{.fingerprint = basis.router->fingerprint(),
                         .engine = tables.engine,
                         .explanation = tables.explanation,
                         .uses_lanes = tables.uses_lanes(),
                         .is_foreign = basis.is_foreign,
                         .memo = tables.memo,
                         .left_to_host = tables.left_to_host,
                         .displaced = tables.displaced,
                         .vl_maps = vl_maps_of(tables)};
    record.gives_groups = tables.proposed_groups != nullptr;
    for (const routing::PassedOver& other : basis.passed_over)
        record.passed_over.emplace_back(other.engine, other.reason);
    for (const auto [guid, port] : tables.multicast_uplinks()) record.multicast_tree.emplace_back(guid, port);
    if (tables.path_sls.empty()) return record;
    record.path_sls.rows = tables.path_sls;
    for (const weft_switch& entry : tables.network->switches) record.path_sls.switches.push_back(entry.guid);
    for (const weft_endpoint& port : tables.network->endpoints)
        for (unsigned offset = 0; offset < port.lid_count; ++offset) record.path_sls.lids.push_back(port.lid + offset);
    return record;
}

Takeover::Takeover(const Fabric& fabric, NetworkPtr network, NetworkPtr last_seen,
                   std::shared_ptr<const RoutingRecord> record, const std::map<Guid, LftRow>* copied_lfts,
                   std::shared_ptr<const routing::Router> router)
    : network_(std::move(network)),
      last_seen_(std::move(last_seen)),
      record_(std::move(record)),
      router_(std::move(router)),
      is_ours_(record_ != nullptr) {
    for (const weft_switch& entry : network_->switches) {
        const Node& node = fabric[fabric.find(entry.guid)];
        if (!node.lft) continue;
        held_[node.guid] = visible_part(node, *node.lft);
        const Attribute& info = node.ports[0].info;
        samples_.push_back({node.guid, static_cast<Lid>(info[IB_PORT_SMLID_F]), info[IB_PORT_SMSL_F]});
        is_ours_ &= samples_.back().manager == fabric[fabric.local].lid();
    }
    if (!is_ours_ && record_ && copied_lfts) {
        follows_copy_ = std::ranges::none_of(fabric.nodes, &Node::has_foreign_lft);
        is_ours_ = follows_copy_ && holds(*copied_lfts);
        if (follows_copy_ && !is_ours_) outdated_copy_ = *copied_lfts;
    }
    if (!is_ours_ && !follows_copy_) return;
    const JobEntries moved(record_->job_routes.get());
    for (auto* rows : {&held_, &outdated_copy_})
        for (auto& [guid, row] : *rows) row = moved.undone_in(guid, row);
}

/// For the LIDs of the network. Entries for others are leftovers.
bool Takeover::holds(const std::map<Guid, LftRow>& lfts) const {
    return std::ranges::all_of(held_, [&](const auto& held) {
        const auto copied = lfts.find(held.first);
        if (copied == lfts.end() || !copied->second) return false;
        const routing::Forwarding on_wire(held.second);
        const routing::Forwarding in_copy(copied->second);
        for (const weft_endpoint& port : network_->endpoints)
            for (unsigned lid = port.lid; lid < unsigned{port.lid} + port.lid_count; ++lid)
                if (on_wire.port(lid) != in_copy.port(lid)) return false;
        return true;
    });
}

std::vector<routing::Uplink> Takeover::stored_tree() const {
    std::vector<routing::Uplink> tree;
    tree.reserve(record_->multicast_tree.size());
    for (const auto& [guid, port] : record_->multicast_tree) tree.push_back({guid, port});
    return tree;
}

Takeover::Result Takeover::run() const {
    if (!is_running()) return {router_->route(network_, nullptr)};
    if (!settings_differ() || follows_copy_) return is_ours_ ? Result{restart()} : succeed();
    routing::Outcome outcome = router_->route(network_, nullptr);
    if (outcome.tables && (record_->uses_lanes || outcome.tables->uses_lanes()))
        outcome.note = "path SLs and SL2VL maps may change with the engines or their options";
    return {outcome};
}

routing::Outcome Takeover::restart() const {
    const routing::Tables stored = stored_tables();
    routing::Outcome outcome = router_->adopt(network_, held_rows(), &stored, stored_tree());
    if (!outcome.tables) return outcome;
    // Tables that run under allow_credit_loops fail the proof, but their engine makes them again.
    if (!outcome.mended && !record_->uses_lanes && !outcome.tables->uses_lanes() && is_on_the_wire(*outcome.tables)) {
        outcome.note.clear();
        return as_adopted(outcome);
    }
    if (outcome.passed_over.empty() && outcome.tables->engine == record_->engine)
        for (const auto& [engine, reason] : record_->passed_over) outcome.passed_over.push_back({engine, reason});
    if (follows_copy_ && record_->uses_lanes && outcome.tables->engine == record_->engine) {
        // A master often dies with its link. The engine then drops a host, as it would have done for that master.
        if (last_seen_ && last_seen_->links.size() == network_->links.size()) outcome.note.clear();
        if (is_on_the_wire(*outcome.tables) && keeps_stored_sls(*outcome.tables)) return as_adopted(outcome);
    }
    if (!keeps_stored_sls(*outcome.tables))
        outcome.note = "path SLs differ from those of the last run, and open connections keep the old ones" +
                       (outcome.note.empty() ? "" : "; " + outcome.note);
    return outcome;
}

Takeover::Result Takeover::succeed() const {
    const routing::Outcome fresh = router_->route(network_, nullptr);
    if (Result known = recognise(fresh); known.outcome.tables) return known;
    // Our last run is the best guess there is: its memo keeps a torus's datelines, and so its SLs.
    // A copy that lacks the last repair still knows where most routes belong.
    const bool has_guess = record_ && (record_->uses_lanes || follows_copy_);
    routing::Tables stored = has_guess ? stored_tables() : routing::Tables{};
    for (const weft_switch& entry : network_->switches)
        if (!outdated_copy_.empty())
            stored.lfts.push_back(outdated_copy_.contains(entry.guid) ? outdated_copy_.at(entry.guid) : nullptr);
    if (!follows_copy_) {
        stored.left_to_host = 0;
        stored.displaced = nullptr;
    }
    // A copy that lacks the last repair still has most of the multicast tree.
    const std::vector<routing::Uplink> tree = follows_copy_ ? stored_tree() : std::vector<routing::Uplink>{};
    routing::Outcome outcome = router_->adopt(network_, held_rows(), has_guess ? &stored : nullptr, tree, fresh);
    if (!outcome.tables) return {outcome};
    if (outcome.tables->engine == (fresh.tables ? fresh.tables->engine : "")) outcome.passed_over = fresh.passed_over;
    if (!outcome.tables->path_sls.empty() || !fits_samples(*outcome.tables))
        outcome.note = kSlsUnknown + (outcome.note.empty() ? "" : "; " + outcome.note);
    return {outcome};
}

/// No tables in the result if the routing on the wire cannot be reproduced.
Takeover::Result Takeover::recognise(const routing::Outcome& fresh) const {
    const auto explains_wire = [this](const TablesPtr& tables) {
        return tables && is_on_the_wire(*tables) && fits_samples(*tables);
    };
    if (explains_wire(fresh.tables)) return {as_adopted(fresh)};
    if (fresh.tables && !fresh.tables->uses_lanes() && fits_samples(*fresh.tables)) return {};
    // A master often dies with its link or its switch, and then its tables are for the fabric as we saw it last.
    for (const NetworkPtr& network : {last_seen_, network_}) {
        if (!network) continue;
        TablesPtr tables = network == network_ ? nullptr : router_->route(network, nullptr).tables;
        if (!explains_wire(tables) && record_ && record_->uses_lanes) {
            const routing::Tables memo{.network = network, .memo = record_->memo, .engine = record_->engine};
            tables = router_->route(network, &memo).tables;
        }
        if (!explains_wire(tables)) continue;
        const routing::Outcome outcome = router_->follow(network_, *tables);
        if (outcome.tables && is_on_the_wire(*outcome.tables)) return {as_adopted(outcome), tables};
        return {outcome, tables};
    }
    return {};
}

Takeover::TablesPtr Takeover::tables_in_force(const std::vector<NetworkPtr>& earlier) const {
    if (!is_running()) return nullptr;
    const bool has_stored_sls = is_ours_ && record_->uses_lanes;
    for (const NetworkPtr& network : earlier) {
        if (!network) continue;
        const routing::Tables memo{.network = network,
                                   .memo = has_stored_sls ? record_->memo : Bytes{},
                                   .engine = has_stored_sls ? record_->engine : ""};
        const TablesPtr tables = router_->route(network, has_stored_sls ? &memo : nullptr).tables;
        if (!tables || !fits_samples(*tables) || (has_stored_sls && !keeps_stored_sls(*tables))) continue;
        // On a grid the SLs follow from the coordinates, whatever detours the routes have taken since.
        if (!tables->places.empty() || is_on_the_wire(*tables)) return with_held_rows(*tables);
    }
    routing::Tables bare{.network = network_, .engine = routing::kAdopted};
    if (has_stored_sls) bare.path_sls = stored_tables().path_sls;
    return fits_samples(bare) ? with_held_rows(std::move(bare)) : nullptr;
}

Takeover::TablesPtr Takeover::with_held_rows(routing::Tables tables) const {
    tables.lfts.clear();
    for (const weft_switch& entry : tables.network->switches) {
        Bytes row = held_.contains(entry.guid) ? *held_.at(entry.guid) : Bytes{};
        row.resize(tables.network->lid_limit, kNoPort);
        tables.lfts.push_back(std::make_shared<const Bytes>(std::move(row)));
    }
    tables.adopted = true;
    return std::make_shared<const routing::Tables>(std::move(tables));
}

/// For the LIDs that the tables route. Entries for others are leftovers.
bool Takeover::is_on_the_wire(const routing::Tables& tables) const {
    return std::ranges::all_of(held_, [&](const auto& held) {
        const std::uint32_t number = switch_number(*tables.network, held.first);
        const Bytes& row = *held.second;
        return number != WEFT_NONE && std::ranges::all_of(tables.network->endpoints, [&](const weft_endpoint& port) {
                   return port.lid + port.lid_count <= row.size() &&
                          std::equal(&row[port.lid], &row[port.lid] + port.lid_count,
                                     &(*tables.lfts[number])[port.lid]);
               });
    });
}

bool Takeover::fits_samples(const routing::Tables& tables) const {
    return std::ranges::all_of(samples_, [&](const SlSample& sample) {
        // Without path SLs, all ports have their manager's sm_sl.
        if (tables.path_sls.empty()) return sample.sl == samples_.front().sl;
        const std::uint32_t source = switch_number(*tables.network, sample.source_switch);
        const bool is_routed = source != WEFT_NONE && sample.manager < tables.network->lid_limit &&
                               tables.forwarding(source).port(sample.manager) != WEFT_NO_PORT;
        return !is_routed || tables.path_sl(source, sample.manager) == sample.sl;
    });
}

/// Between hosts.
bool Takeover::keeps_stored_sls(const routing::Tables& tables) const {
    const PathSlRecord& stored = record_->path_sls;
    if (stored.switches.empty()) return tables.path_sls.empty();
    const routing::Network& network = *tables.network;
    std::vector<bool> is_host(network.lid_limit);
    for (const weft_endpoint& port : network.endpoints)
        std::fill_n(is_host.begin() + port.lid, port.lid_count, port.kind != WEFT_SWITCH);
    for (std::size_t old = 0; old < stored.switches.size(); ++old) {
        const std::uint32_t source = switch_number(network, stored.switches[old]);
        if (source == WEFT_NONE || network.switches[source].endpoint_count == 1) continue;
        const routing::Row& row = stored.rows[old];
        for (const Lid lid : stored.lids)
            if (lid < is_host.size() && is_host[lid] && tables.path_sl(source, lid) != (row ? (*row)[lid] : 0))
                return false;
    }
    return true;
}

routing::Tables Takeover::stored_tables() const {
    routing::Tables tables{.class_count = record_->uses_lanes,
                           .memo = record_->memo,
                           .engine = record_->engine,
                           .explanation = record_->explanation,
                           .left_to_host = record_->left_to_host,
                           .displaced = record_->displaced};
    // The groups themselves are not stored, so the engine is asked again.
    if (record_->gives_groups) tables.proposed_groups = std::make_shared<const routing::ProposedGroups>();
    if (record_->vl_maps.class_count > 0) restore_vl_maps(record_->vl_maps, *network_, tables);
    const PathSlRecord& stored = record_->path_sls;
    if (!stored.switches.empty()) tables.path_sls.resize(network_->switches.size());
    for (std::size_t old = 0; old < stored.switches.size(); ++old) {
        const std::uint32_t source = switch_number(*network_, stored.switches[old]);
        if (source == WEFT_NONE || !stored.rows[old]) continue;
        Bytes row = *stored.rows[old];
        row.resize(network_->lid_limit);
        tables.path_sls[source] = std::make_shared<const Bytes>(std::move(row));
    }
    return tables;
}

std::vector<routing::Row> Takeover::held_rows() const {
    std::vector<routing::Row> rows(network_->switches.size());
    for (const auto& [guid, row] : held_) rows[switch_number(*network_, guid)] = row;
    return rows;
}

}  // namespace weft
