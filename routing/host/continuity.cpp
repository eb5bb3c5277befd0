#include "routing/host/continuity.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "routing/host/adaptive_option.hpp"
#include "routing/host/engine.hpp"
#include "routing/host/same_maps.hpp"
#include "routing/proof/proof.hpp"
#include "routing/repair/displacement.hpp"
#include "routing/repair/idle_detours.hpp"
#include "routing/repair/load_mover.hpp"

namespace weft::routing {
namespace {

/// How near a fresh routing's worst load rebalancing tries to come: well clear of the next one.
constexpr double kRebalanced = 1.1;

Outcome keep(Tables tables) { return {.tables = std::make_shared<const Tables>(std::move(tables)), .mended = true}; }

/// `change` leads from the network of `earlier` to that of `later`.
bool has_same_maps(const Tables& earlier, const Tables& later, const proof::Renumbering& change) {
    return has_same_vl_maps(earlier, later) && has_same_port_classes(earlier, later, change) &&
           earlier.path_sls.empty() == later.path_sls.empty();
}

/// Whether three in four home routes among the hosts of `running` start as they do in `other`.
bool mostly_agree(const Tables& running, const repair::Change& change, const Tables& other) {
    const Graph& graph = *running.evidence->wiring;
    std::uint64_t same = 0;
    for (const SwitchId id : graph.switches_with_hosts()) {
        const SwitchId there = switch_number(*other.network, graph.switches[id].guid);
        if (there == WEFT_NONE) continue;
        const Forwarding ours = running.forwarding(id);
        const Forwarding theirs = other.forwarding(there);
        const auto is_displaced = [&](std::uint16_t lid) {
            return std::ranges::any_of(change.home_entries(lid), [&](const Displaced::Entry& entry) {
                return change.displaced->switches[entry.at].guid == graph.switches[id].guid;
            });
        };
        for (const weft_endpoint& to : graph.endpoints)
            same += is_host(to) && (ours.port(to.lid) == theirs.port(to.lid) || is_displaced(to.lid));
    }
    return same * 4 >= std::uint64_t{graph.host_count()} * graph.switches_with_hosts().size() * 3;
}

/// Over the links for which `counts` is true.
template <typename Counts>
double worst_load_of(const Tables& tables, Counts counts) {
    const Graph& graph = *tables.evidence->wiring;
    double worst = 0;
    for (const LinkId link : graph.link_ids())
        if (counts(link))
            worst = std::max(worst, static_cast<double>(tables.evidence->link_loads[link]) * graph.slowness(link));
    return worst;
}

}  // namespace

double worst_weighted_load(const Tables& tables) {
    return worst_load_of(tables, [](LinkId) { return true; });
}

bool is_unbalanced(const Tables& kept, const Tables& fresh) {
    return worst_weighted_load(kept) > worst_weighted_load(fresh) * kUnbalanced;
}

std::vector<LinkId> find_links(const Graph& graph, const std::vector<Uplink>& uplinks) {
    std::vector<LinkId> links(graph.switches.size(), WEFT_NONE);
    for (const auto [guid, port] : uplinks)
        if (const SwitchId id = graph.find_switch(guid); id != WEFT_NONE) links[id] = graph.link_at(id, port);
    return links;
}

bool Continuity::applies(const Network& network, const Tables& previous) {
    return previous.evidence && previous.verdict.credit_loop.empty() && !network.switches.empty() &&
           !previous.network->switches.empty();
}

Continuity::Continuity(const Router& router, const std::shared_ptr<const Network>& network, const Tables& previous)
    : router_(router),
      previous_(previous),
      change_(previous,
              network == previous.network ? previous.evidence->wiring : std::make_shared<const proof::Wiring>(network)),
      left_to_host_(previous.left_to_host) {}

/// Plain routes are always mended, and given the engine's routes to new ports.
bool Continuity::is_left_to_us() const {
    std::uint32_t needed = previous_.is_plain() ? 0 : WEFT_LEAVE_PORTS;
    if (change_.has_new_paths || change_.has_returned_links || (!previous_.is_plain() && !change_.lost_links.empty()))
        needed |= WEFT_LEAVE_CABLES;
    if (!change_.new_links.empty() || change_.has_slower_links) needed |= WEFT_LEAVE_BALANCE;
    return (left_to_host_ & needed) == needed && !(change_.has_new_paths && change_.displaced->is_given_up);
}

/// A fabric that is still coming up has little to keep.
bool Continuity::is_mostly_new() const {
    const bool has_traffic = change_.before->switches_with_hosts().size() > 1;
    return !change_.new_links.empty() && (!has_traffic || change_.new_links.size() > change_.before->links.size());
}

const Outcome& Continuity::fresh() {
    if (!fresh_) fresh_ = router_.route(change_.after->network, &previous_);
    return *fresh_;
}

/// What is lost can still have its routes back, if the engine has stayed with its lanes.
Outcome Continuity::route_anew(std::string note) {
    Outcome outcome = fresh();
    outcome.note = std::move(note);
    const bool has_home = change_.lacks_links && change_.new_links.empty() && (left_to_host_ & WEFT_LEAVE_CABLES) != 0;
    if (!outcome.tables || !has_home) return outcome;
    Tables tables = *outcome.tables;
    if (tables.engine == previous_.engine && has_same_maps(previous_, tables, change_) &&
        !change_.displaced->is_given_up) {
        repair::Displacement books(previous_.displaced.get(), tables, *change_.after);
        books.note_changes_since(previous_);
        tables.displaced = books.finish();
        tables.left_to_host |= left_to_host_ & WEFT_ROUTES_BY_POSITION;
    } else {
        tables.displaced = std::make_shared<const Displaced>(Displaced{.is_given_up = true});
    }
    outcome.tables = std::make_shared<const Tables>(std::move(tables));
    return outcome;
}

/// Those that were passed over may be able to route what the fabric has become.
Outcome Continuity::try_preferred_engines() const {
    const auto& engines = router_.engines_;
    const auto running = std::ranges::find(engines, previous_.engine, &Engine::name);
    if (running == engines.end() || !change_.has_new_paths) return {};
    return router_.route(change_.after->network, &previous_, running - engines.begin());
}

/// Null unless the cables, with those that are lost, still give each port its routes, and those are ours.
std::shared_ptr<const Tables> Continuity::ask_for_positions() {
    const auto network = repair::with_lost_parts(change_.after->network, *change_.displaced);
    auto tables = network == change_.after->network ? fresh().tables : router_.route(network, nullptr).tables;
    if (!tables || !tables->is_plain() || (tables->left_to_host & WEFT_ROUTES_BY_POSITION) == 0) return nullptr;
    if (mostly_agree(previous_, change_, *tables)) return tables;
    left_to_host_ &= ~WEFT_ROUTES_BY_POSITION;
    return nullptr;
}

/// Null if none is needed. Throws an Error if the engine has none that fits.
std::shared_ptr<const Tables> Continuity::ask_for_advice() {
    const bool has_new_entries = !change_.new_lids.empty() || !change_.new_switches.empty();
    const bool routes_by_load = previous_.is_plain() && (left_to_host_ & WEFT_LEAVE_BALANCE) != 0;
    if (routes_by_load) {
        const bool is_by_position = (left_to_host_ & WEFT_ROUTES_BY_POSITION) != 0;
        return is_by_position && (has_new_entries || !change_.new_links.empty()) ? ask_for_positions() : nullptr;
    }
    const bool lacks_classes = std::ranges::count(change_.port_classes, kUnknownClass) > 0;
    const bool needs_engine = has_new_entries || lacks_classes || (left_to_host_ == 0 && !change_.arrived.empty());
    if (!needs_engine) return nullptr;
    const std::shared_ptr<const Tables>& tables = fresh().tables;
    if (!tables || !has_same_maps(previous_, *tables, change_)) fail("the engine needs other VLs");
    return tables;
}

Tables Continuity::mend_with(const Tables* advice, repair::Effort effort) const {
    Tables tables = repair::repair_routes(previous_, change_, advice, effort, is_adaptive(*router_.settings_));
    tables.left_to_host = left_to_host_;
    // Without the engine's word nothing will be restored, and only for tables that were found running may it yet come.
    if (left_to_host_ == 0 && (!previous_.adopted || fresh_)) tables.displaced = nullptr;
    const proof::Options options{router_.settings_->dropped_sls};
    // Turns that are no longer used could also be in the way of the multicast tree.
    proof::Proof routes = effort == repair::Effort::quick ? proof::prove_change(tables, previous_, change_, options)
                                                          : proof::prove(tables, options);
    const std::vector<Uplink>& home_tree = change_.displaced->multicast_tree;
    const bool may_go_home = routes.holds() && !change_.only_loses() && !home_tree.empty();
    try {
        Router::conclude(tables, std::move(routes), false);
    } catch (const Error&) {
        if (!may_go_home) throw;
        tables.multicast_parent = find_links(*change_.after, home_tree);
        Router::conclude(tables, proof::prove(tables, options), false);
    }
    return tables;
}

Tables Continuity::mend_routes(const Tables* advice) const {
    for (const repair::Effort effort : {repair::Effort::quick, repair::Effort::home_first, repair::Effort::exact}) {
        if (effort == repair::Effort::home_first && !change_.has_returned_links) continue;
        try {
            return mend_with(advice, effort);
        } catch (const Error&) {
            continue;
        }
    }
    return mend_with(advice, repair::Effort::with_escape);
}

/// `tables` if the new rows fail the proof. Routes that move for good have a new home.
Tables Continuity::with_moved_routes(const Tables& tables, std::vector<Row> lfts, bool is_for_good) const try {
    Tables moved = tables;
    moved.lfts = std::move(lfts);
    moved.adopted = false;
    repair::Displacement books(tables.displaced.get(), moved, *change_.after);
    if (!is_for_good) books.note_changes_since(tables);
    moved.displaced = books.finish();
    const proof::Renumbering same(tables.evidence->wiring, tables.evidence->wiring);
    Router::conclude(moved, proof::prove_change(moved, tables, same, {router_.settings_->dropped_sls}), false);
    return moved;
} catch (const Error&) {
    return tables;
}

std::function<void()> Continuity::checkpoint() const {
    return [stop = router_.stop_] {
        if (stop.stop_requested()) throw Cancelled();
    };
}

Tables Continuity::spread_load(Tables tables) const {
    if (change_.has_slower_links) {
        repair::LoadMover mover(tables, checkpoint());
        mover.relieve(
            static_cast<float>(worst_load_of(tables, [&](LinkId link) { return !change_.is_throttled[link]; })));
        tables = with_moved_routes(tables, mover.lfts(), false);
    }
    if (change_.new_links.empty()) return tables;
    repair::LoadMover mover(tables, checkpoint());
    mover.fill(change_.new_links);
    const bool is_for_good =
        std::ranges::none_of(change_.new_links, [&](LinkId link) { return change_.is_throttled[link]; });
    tables = with_moved_routes(tables, mover.lfts(), is_for_good);
    if (!is_adaptive(*router_.settings_) || !tables.is_plain()) return tables;
    Tables shorter = with_moved_routes(tables, repair::without_idle_detours(*change_.after, tables), is_for_good);
    return tables.verdict.management_is_safe && !shorter.verdict.management_is_safe ? tables : shorter;
}

std::shared_ptr<const Tables> Continuity::mend() try {
    if (!change_.only_loses() || !is_left_to_us()) return nullptr;
    return std::make_shared<const Tables>(mend_routes(nullptr));
} catch (const Error&) {
    return nullptr;
}

Outcome Continuity::follow() {
    // Tables that were found running say nothing of their engine, so it is asked.
    if (left_to_host_ == 0 && !(previous_.is_plain() && change_.only_loses())) {
        if (!fresh().tables) return fresh();
        if (previous_.engine == kAdopted || previous_.engine == fresh().tables->engine)
            left_to_host_ = fresh().tables->left_to_host & ~WEFT_ROUTES_BY_POSITION;
    }
    if (!is_left_to_us() || is_mostly_new()) return route_anew("");
    if (Outcome preferred = try_preferred_engines(); preferred.tables) return preferred;
    try {
        const std::shared_ptr<const Tables> advice = ask_for_advice();
        const bool completes_tree = advice && (advice->left_to_host & left_to_host_ & WEFT_ROUTES_BY_POSITION) != 0 &&
                                    !change_.new_links.empty() && !change_.lacks_links;
        if (completes_tree) return fresh();
        Tables tables = spread_load(mend_routes(advice.get()));
        // Nothing else rebalances for an engine that does not leave that to us.
        if (left_to_host_ == 0 && advice && is_unbalanced(tables, *advice))
            return route_anew("new routes are much better balanced");
        return keep(std::move(tables));
    } catch (const Error& failure) {
        return route_anew(fmt::format("the routes could not be mended: {}", failure.what()));
    }
}

std::shared_ptr<const Tables> Continuity::rebalance(const std::shared_ptr<const Tables>& best) {
    if (!best || !is_unbalanced(previous_, *best)) return nullptr;
    Tables tables = previous_;
    if ((left_to_host_ & WEFT_LEAVE_BALANCE) != 0) {
        repair::LoadMover mover(previous_, checkpoint());
        mover.relieve(static_cast<float>(worst_weighted_load(*best) * kRebalanced));
        tables = with_moved_routes(previous_, mover.lfts(), !change_.lacks_links);
    }
    const bool keeps_lanes = previous_.is_plain()
                                 ? best->path_sls.empty()
                                 : has_same_maps(previous_, *best, change_) &&
                                       has_same_path_sls(previous_, *best, change_.after->switches_with_hosts());
    if (is_unbalanced(tables, *best) && keeps_lanes) {
        fresh_ = Outcome{.tables = best};
        return route_anew("").tables;
    }
    return worst_weighted_load(tables) < worst_weighted_load(previous_)
               ? std::make_shared<const Tables>(std::move(tables))
               : nullptr;
}

Outcome Router::follow(const std::shared_ptr<const Network>& network, const Tables& previous) const {
    if (!Continuity::applies(*network, previous)) return route(network, &previous);
    return Continuity(*this, network, previous).follow();
}

std::shared_ptr<const Tables> Router::mend(const std::shared_ptr<const Network>& network,
                                           const Tables& previous) const {
    return Continuity::applies(*network, previous) ? Continuity(*this, network, previous).mend() : nullptr;
}

Outcome Router::rebalance(const std::shared_ptr<const Tables>& kept, std::shared_ptr<const Tables> fresh) const {
    if (!Continuity::applies(*kept->network, *kept)) return {.tables = kept, .mended = true};
    if (!fresh) fresh = route(kept->network, nullptr).tables;
    const auto tables = Continuity(*this, kept->network, *kept).rebalance(fresh);
    return {.tables = tables ? tables : kept, .mended = true};
}

}  // namespace weft::routing
