#include "routing/transition/frozen.hpp"

#include <set>

#include "base/error.hpp"
#include "routing/graph/routes.hpp"
#include "routing/proof/changed_entries.hpp"
#include "routing/repair/draft.hpp"
#include "routing/repair/lanes.hpp"
#include "routing/transition/multicast_turns.hpp"

namespace weft::routing {
namespace {

/// Fits the routes of one LID at a time to the frozen switches' entries.
class FrozenFit {
public:
    FrozenFit(const Tables& planned, const Frozen& frozen, repair::Draft& draft, proof::Evidence& evidence)
        : planned_(planned),
          frozen_(frozen),
          graph_(*evidence.wiring),
          draft_(draft),
          dependencies_(evidence.dependencies) {}

    void fit(const proof::Destination& to) {
        to_ = to;
        while (redirect_one()) continue;
        const std::vector<std::size_t> hops = all_hops();
        for (const SwitchId id : graph_.switch_ids()) {
            if (hops[id] != kLost) continue;
            if (is_sender(id) && !frozen_.dependent[id] && !frozen_.dependent[to.endpoint->attached_to])
                fail("{} would lose its route to {}", graph_.switches[id].name, to.endpoint->name);
            // Clear the entries of routes that cannot arrive, so that no packet loops.
            if (!frozen_.lfts[id]) draft_.set(id, to.lid, WEFT_NO_PORT);
        }
        if (!add_turns(true)) fail("there would be a credit loop");
    }

private:
    static constexpr std::size_t kLost = WEFT_NONE;

    bool is_sender(SwitchId id) const { return to_.is_host() && graph_.hosts()[id] > 0; }

    /// Returns the length of the path. `turns` may be null.
    std::size_t trace(SwitchId source, std::vector<proof::Dependency>* turns) const {
        std::optional<proof::Lane> from;
        std::size_t hops = 0;
        const std::optional<LastHop> last = walk_route(graph_, draft_.rows(), source, to_.lid, [&](LinkId link) {
            const proof::Lane lane{link, vl_on(planned_, from, link, planned_.path_sl(source, to_.lid))};
            if (lane.vl == 15 && is_sender(source)) return false;
            if (turns && from) turns->push_back({*from, lane});
            from = lane;
            ++hops;
            return true;
        });
        return last && last->delivers_to(*to_.endpoint) ? hops : kLost;
    }

    std::vector<std::size_t> all_hops() const {
        std::vector<std::size_t> hops;
        for (const SwitchId id : graph_.switch_ids()) hops.push_back(trace(id, nullptr));
        return hops;
    }

    /// Gives one switch whose packets get lost the shortest way that works and adds no credit loop.
    bool redirect_one() {
        const std::vector<std::size_t> hops = all_hops();
        std::set<std::pair<std::size_t, LinkId>> ways;
        for (const LinkId id : graph_.link_ids()) {
            const weft_link& link = graph_.links[id];
            if (hops[link.from] == kLost && !frozen_.lfts[link.from] && hops[link.to] != kLost)
                ways.emplace(hops[link.to], id);
        }
        return std::ranges::any_of(ways, [&](const auto& way) {
            const weft_link& link = graph_.links[way.second];
            const std::uint8_t before = draft_.port(link.from, to_.lid);
            draft_.set(link.from, to_.lid, link.port);
            const std::vector<std::size_t> after = all_hops();
            if (std::ranges::count(after, kLost) < std::ranges::count(hops, kLost) && add_turns(false)) return true;
            draft_.set(link.from, to_.lid, before);
            return false;
        });
    }

    bool add_turns(bool of_lost_packets_too) {
        if (!dependencies_) return true;
        std::vector<proof::Dependency> turns;
        for (const SwitchId id : graph_.switch_ids())
            if (is_sender(id) && (of_lost_packets_too || trace(id, nullptr) != kLost)) trace(id, &turns);
        return dependencies_->try_add(turns);
    }

    const Tables& planned_;
    const Frozen& frozen_;
    const Graph& graph_;
    repair::Draft& draft_;
    /// Nothing where the routing is allowed to have a credit loop.
    std::optional<proof::DependencyGraph>& dependencies_;
    proof::Destination to_;
};

/// The turns of multicast that one frozen switch sends through another. No mask that can be written prevents them.
std::vector<proof::Dependency> turns_between_frozen(const Tables& planned, const Frozen& frozen) {
    const Graph& graph = *planned.evidence->wiring;
    const auto leaves_frozen = [&](LinkId link) { return frozen.lfts[graph.links[link].from] != nullptr; };
    const auto joins_frozen = [&](LinkId link) { return leaves_frozen(link) && frozen.lfts[graph.to(link)]; };
    if (!planned.verdict.credit_loop.empty() || std::ranges::none_of(graph.link_ids(), joins_frozen)) return {};
    std::vector<LinkId> links;
    for (const LinkId link : graph.link_ids())
        if (frozen.multicast[link]) links.push_back(link);
    std::vector<proof::Dependency> turns = multicast_turns(planned, links);
    std::erase_if(turns, [&](const proof::Dependency& turn) { return !joins_frozen(turn.from.link); });
    return turns;
}

}  // namespace

std::shared_ptr<const Tables> with_frozen_rows(std::shared_ptr<const Tables> planned, const Frozen& frozen) {
    const Graph& graph = *planned->evidence->wiring;
    const std::vector<proof::Destination> destinations = proof::destinations_by_lid(graph);
    repair::Draft draft(planned->lfts, graph.lid_limit);
    std::set<std::uint32_t> differing;
    for (const SwitchId id : graph.switch_ids()) {
        const Row& row = frozen.lfts[id];
        for (std::uint32_t lid = 1; row && lid < graph.lid_limit; ++lid) {
            const std::uint8_t held = Forwarding(row).port(lid);
            if (held != draft.port(id, lid)) differing.insert(lid);
            draft.set(id, lid, held);
        }
    }
    const std::vector<proof::Dependency> fixed_turns = turns_between_frozen(*planned, frozen);
    if (differing.empty() && fixed_turns.empty()) return planned;

    const auto evidence = std::make_shared<proof::Evidence>(*planned->evidence);
    evidence->has_foreign_turns = true;
    if (evidence->dependencies && !evidence->dependencies->try_add(fixed_turns))
        fail("their multicast would close a credit loop");
    if (frozen.must_fit_multicast && evidence->dependencies) add_tree_turns(*planned, *evidence->dependencies);
    FrozenFit fitting(*planned, frozen, draft, *evidence);
    for (const std::uint32_t lid : differing)
        if (destinations[lid].endpoint) fitting.fit(destinations[lid]);
    const auto tables = std::make_shared<Tables>(*planned);
    tables->lfts = draft.rows();
    tables->evidence = evidence;
    return tables;
}

}  // namespace weft::routing
