// How a Router keeps the routes that it finds running.
#include <algorithm>

#include "base/error.hpp"
#include "routing/host/continuity.hpp"
#include "routing/host/engine.hpp"
#include "routing/host/same_maps.hpp"
#include "routing/proof/proof.hpp"
#include "routing/repair/displacement.hpp"
#include "routing/repair/draft.hpp"

namespace weft::routing {
namespace {

/// Whether `stored` has the VLs of every cable, and the SLs of every port.
bool knows_lanes(const Network& network, const std::vector<Row>& held_lfts, const Tables& stored) {
    if (stored.vl_maps.empty() || std::ranges::count(stored.port_classes, kUnknownClass) > 0) return false;
    const auto is_routed = [&](const weft_endpoint& port) {
        return Forwarding(held_lfts[port.attached_to]).sends(port.lid + port.lid_count - 1, port.port);
    };
    return stored.path_sls.empty() || std::ranges::all_of(network.endpoints, is_routed);
}

/// What has returned while no master was running gets its home routes, unless those do not fit the others.
Tables complete_from_home(const Tables& held, const Displaced* displaced) try {
    Tables proposed = held;
    if (displaced) proposed.lfts = repair::with_home_routes(held.lfts, Graph(held.network->view()), *displaced);
    return repair::complete(std::move(proposed));
} catch (const Error&) {
    if (!displaced) throw;
    return repair::complete(held);
}

/// The LIDs that have gone, or whose routes lead into a port without a cable.
std::vector<proof::Destination> broken_destinations(const Tables& tables, const Graph& graph) {
    std::vector<proof::Destination> all = proof::destinations_by_lid(graph);
    std::vector<proof::Destination> broken;
    for (std::size_t lid = 0; lid < all.size(); ++lid) {
        const auto is_dead_end = [&](SwitchId id) {
            const std::uint8_t port = tables.forwarding(id).port(lid);
            const bool delivers = all[lid].endpoint && all[lid].endpoint->attached_to == id;
            return port != WEFT_NO_PORT && !delivers && graph.link_at(id, port) == WEFT_NONE;
        };
        if (std::ranges::any_of(graph.switch_ids(), is_dead_end))
            broken.push_back({all[lid].endpoint, static_cast<std::uint16_t>(lid)});
    }
    return broken;
}

/// The routes that had to be mended belong to faults that came while no master was running. Those that differ from
/// the stored LFTs were mended by a master that had no time to tell.
std::shared_ptr<const Displaced> displaced_from(const Tables& held, const Tables& tables, const Tables& stored) {
    repair::Displacement books(stored.displaced.get(), tables, *tables.evidence->wiring);
    if (stored.lfts.size() == held.lfts.size()) {
        Tables last_known = held;
        last_known.lfts = stored.lfts;
        books.note_entries(last_known, broken_destinations(last_known, *tables.evidence->wiring));
    }
    books.note_changes_since(held);
    books.note_found_running();
    return books.finish();
}

/// An engine's groups are not stored, so it has to give them again.
void take_proposed_groups(Outcome& kept, const Tables& fresh) {
    if (!fresh.proposed_groups || fresh.engine != kept.tables->engine) return;
    auto tables = std::make_shared<Tables>(*kept.tables);
    tables->proposed_groups = fresh.proposed_groups;
    kept.tables = std::move(tables);
}

}  // namespace

Outcome Router::adopt(const std::shared_ptr<const Network>& network, std::vector<Row> held_lfts, const Tables* stored,
                      const std::vector<Uplink>& last_tree, std::optional<Outcome> fresh) const {
    held_lfts.resize(network->switches.size());
    if (std::ranges::count(held_lfts, nullptr) == std::ssize(held_lfts)) return route(network, nullptr);
    const bool has_lanes = stored && stored->class_count > 0;
    try {
        if (!has_lanes ||
            ((stored->left_to_host & WEFT_LEAVE_CABLES) != 0 && knows_lanes(*network, held_lfts, *stored))) {
            const bool had_proposed_groups = stored && stored->proposed_groups;
            if ((last_tree.empty() || had_proposed_groups) && !fresh) fresh = route(network, nullptr);
            const bool takes_fresh_tree = last_tree.empty() && fresh->tables;
            Outcome kept = keep_running(network, held_lfts, stored,
                                        takes_fresh_tree ? fresh->tables->multicast_uplinks() : last_tree);
            if (fresh && fresh->tables) take_proposed_groups(kept, *fresh->tables);
            return kept;
        }
    } catch (const Error& failure) {
        if (!has_lanes) return replace_running(network, std::move(fresh), failure.what());
    }
    try {
        return resume(network, held_lfts, *stored);
    } catch (const Error& failure) {
        return replace_running(network, std::move(fresh), failure.what());
    }
}

Outcome Router::keep_running(const std::shared_ptr<const Network>& network, const std::vector<Row>& held_lfts,
                             const Tables* stored, const std::vector<Uplink>& tree) const {
    Tables held{.network = network, .lfts = held_lfts, .engine = kAdopted, .adopted = true};
    held.multicast_parent = find_links(Graph(network->view()), tree);
    if (stored) {
        held.engine = stored->engine;
        held.explanation = stored->explanation;
        held.memo = stored->memo;
        held.left_to_host = stored->left_to_host;
    }
    if (stored && stored->class_count > 0) {
        held.path_sls = stored->path_sls;
        held.class_count = stored->class_count;
        held.port_classes = stored->port_classes;
        held.vl_maps = stored->vl_maps;
    }
    Tables tables = complete_from_home(held, stored ? stored->displaced.get() : nullptr);
    conclude(tables, proof::prove(tables, {settings_->dropped_sls}), false);
    if (stored && (stored->left_to_host != 0 || stored->displaced))
        tables.displaced = displaced_from(held, tables, *stored);
    return {.tables = std::make_shared<const Tables>(std::move(tables)), .mended = true};
}

Outcome Router::replace_running(const std::shared_ptr<const Network>& network, std::optional<Outcome> fresh,
                                std::string_view cause) const {
    Outcome outcome = fresh ? std::move(*fresh) : route(network, nullptr);
    outcome.note = fmt::format("the tables on the fabric cannot be kept: {}", cause);
    return outcome;
}

Outcome Router::resume(const std::shared_ptr<const Network>& network, const std::vector<Row>& held_lfts,
                       const Tables& stored) const {
    const Engine* engine = find_engine(stored.engine);
    if (!engine) fail("their engine, {}, is no longer configured", stored.engine);
    Tables held{.network = network,
                .lfts = repair::Draft(held_lfts, network->lid_limit).rows(),
                .path_sls = stored.path_sls,
                .memo = stored.memo,
                .engine = stored.engine};
    for (std::size_t id = 0; id < held_lfts.size(); ++id)
        if (!held_lfts[id]) held.lfts[id] = nullptr;
    Tables tables = *run(*engine, network, &held);
    // Rows with the same entries are shared, so equal pointers mean that nothing moves.
    tables.adopted = tables.lfts == held.lfts;
    const bool kept = tables.adopted;
    // A record may lack the maps. Routes that are safe under the engine's need not become the engine's.
    const bool may_stay = !kept && stored.vl_maps.empty() && tables.left_to_host != 0 &&
                          has_same_path_sls(held, tables, tables.evidence->wiring->switch_ids());
    const auto keep_held_routes = [&]() -> Outcome {
        Tables lanes = tables;
        lanes.lfts.clear();
        try {
            Outcome same = keep_running(network, held_lfts, &lanes, tables.multicast_uplinks());
            take_proposed_groups(same, tables);
            return same;
        } catch (const Error&) {
            return {};
        }
    };
    if (may_stay && knows_lanes(*network, held_lfts, tables)) {
        Outcome same = keep_held_routes();
        if (same.tables && (!same.tables->displaced || same.tables->displaced->links.empty())) return same;
    }
    return {.tables = std::make_shared<const Tables>(std::move(tables)),
            .mended = kept,
            .note = kept ? "" : fmt::format("{} changes some of the routes on the fabric", stored.engine)};
}

}  // namespace weft::routing
