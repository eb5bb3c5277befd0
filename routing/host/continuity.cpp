// The ways in which a Router keeps routes that are already in use.
#include <algorithm>

#include "base/error.hpp"
#include "routing/host/engine.hpp"
#include "routing/host/history.hpp"
#include "routing/host/router.hpp"
#include "routing/proof/proof.hpp"
#include "routing/repair/draft.hpp"
#include "routing/repair/repair.hpp"

namespace weft::routing {
namespace {

/// Whether the gain in balance is worth moving routes for: a tenth of the worst load.
bool is_much_better_balanced(const Tables& fresh, const Tables& kept) {
    return fresh.verdict.worst_link_load * 10 < kept.verdict.worst_link_load * 9;
}

Outcome keep(Tables tables) { return {.tables = std::make_shared<const Tables>(std::move(tables)), .mended = true}; }

/// By switch, its uplink if that still exists.
std::vector<LinkId> find_links(const Network& network, const std::vector<Uplink>& uplinks) {
    const Graph graph(network.view());
    std::vector<LinkId> links(graph.switches.size(), WEFT_NONE);
    for (const auto [guid, port] : uplinks)
        if (const SwitchId id = graph.find_switch(guid); id != WEFT_NONE) links[id] = graph.link_at(id, port);
    return links;
}

}  // namespace

Tables Router::mend_and_prove(const Tables& previous, const proof::Renumbering& change, const Tables* fresh) const {
    Tables tables = repair::repair_routes(previous, change, fresh);
    conclude(tables, proof::prove_change(tables, previous, change, {settings_->dropped_sls}), false);
    return tables;
}

std::shared_ptr<const Tables> Router::mend(const std::shared_ptr<const Network>& network,
                                           const Tables& previous) const {
    if (!previous.is_plain() || !previous.evidence || network->switches.empty()) return nullptr;
    const proof::Renumbering change(previous.evidence->wiring, std::make_shared<const proof::Wiring>(network));
    if (change.has_new_paths || !change.arrived.empty()) return nullptr;
    try {
        return std::make_shared<const Tables>(mend_and_prove(previous, change, nullptr));
    } catch (const Error&) {
        return nullptr;
    }
}

Outcome Router::follow(const std::shared_ptr<const Network>& network, const Tables& previous) const {
    if (!previous.is_plain() || !previous.evidence || network->switches.empty()) return route(network, &previous);
    const proof::Renumbering change(previous.evidence->wiring, std::make_shared<const proof::Wiring>(network));
    if (change.has_new_paths) return route(network, &previous);

    std::optional<Outcome> fresh;
    if (!change.arrived.empty()) {
        fresh = route(network, &previous);
        if (!fresh->tables || !fresh->tables->is_plain()) return *fresh;
    }
    std::string note = "new routes are much better balanced";
    try {
        Tables tables = mend_and_prove(previous, change, fresh ? fresh->tables.get() : nullptr);
        if (!fresh || !is_much_better_balanced(*fresh->tables, tables)) return keep(std::move(tables));
    } catch (const Error& failure) {
        note = fmt::format("the routes could not be mended: {}", failure.what());
    }
    Outcome outcome = fresh ? std::move(*fresh) : route(network, &previous);
    outcome.note = std::move(note);
    return outcome;
}

Outcome Router::adopt(const std::shared_ptr<const Network>& network, std::vector<Row> held_lfts, const Tables* stored,
                      const std::vector<Uplink>& last_tree, std::optional<Outcome> fresh) const {
    held_lfts.resize(network->switches.size());
    if (std::ranges::count(held_lfts, nullptr) == std::ssize(held_lfts)) return route(network, nullptr);
    try {
        if (stored && stored->class_count > 0) return resume(network, held_lfts, *stored);
        Tables tables = repair::complete(network, std::move(held_lfts));
        proof::Proof routes = proof::prove(tables, {settings_->dropped_sls});
        if (last_tree.empty() && !fresh) fresh = route(network, nullptr);
        tables.multicast_parent =
            last_tree.empty() && fresh->tables ? fresh->tables->multicast_parent : find_links(*network, last_tree);
        conclude(tables, std::move(routes), false);
        tables.adopted = true;
        tables.engine = stored ? stored->engine : kAdopted;
        if (stored) {
            tables.explanation = stored->explanation;
            tables.memo = stored->memo;
        }
        return keep(std::move(tables));
    } catch (const Error& failure) {
        Outcome outcome = fresh ? std::move(*fresh) : route(network, nullptr);
        outcome.note = fmt::format("the tables on the fabric cannot be kept: {}", failure.what());
        return outcome;
    }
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
    return {.tables = std::make_shared<const Tables>(std::move(tables)),
            .mended = kept,
            .note = kept ? "" : fmt::format("{} changes some of the routes on the fabric", stored.engine)};
}

}  // namespace weft::routing
