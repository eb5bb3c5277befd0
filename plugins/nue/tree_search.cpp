#include "plugins/nue/tree_search.hpp"

#include <array>
#include <utility>

namespace weft::routing {
namespace {

/// After this many searches for one destination, it is routed on the escape tree alone.
constexpr unsigned kMostSearches = 16;
/// In hops. Unusual turns soon close cycles, so they are left to the paths that have no other way.
constexpr float kUnusualTurnCost = 2;

}  // namespace

TreeSearch::TreeSearch(const Graph& graph, const PairLayers& pair_layers, TurnLanes lanes, InTree escape)
    : graph_(graph),
      pair_layers_(pair_layers),
      lanes_(graph, std::move(lanes)),
      turns_(lanes_.graph()),
      escape_(std::move(escape)) {
    AcyclicTurns reserved(turns_);
    const auto on_tree = [&](LinkId id) {
        return escape_[graph.links[id].from] == id || escape_[graph.links[id].to] == graph.links[id].reverse;
    };
    // The turns of a tree have no cycle, so all of them fit.
    reserve([&](LinkId in, LinkId out) { return on_tree(in) && on_tree(out); }, reserved);
    if (lanes_.rules().is_usual) reserve(lanes_.rules().is_usual, reserved);
    layers_ = std::vector(pair_layers.count(), reserved);
}

/// Adds, as far as they fit, the turns of all paths that take only wanted ones.
void TreeSearch::reserve(const TurnFilter& wanted, AcyclicTurns& reserved) const {
    const auto for_each_next = [&](LinkId in, auto visit) {
        for (const LinkId out : graph_.links_from(graph_.links[in].to))
            if (out != graph_.links[in].reverse && wanted(in, out)) visit(lanes_.after(in, out));
    };
    std::vector<bool> is_taken(lanes_.graph().links.size());
    for (const LinkId in : graph_.link_ids()) {
        is_taken[lanes_.first(in)] = true;
        for_each_next(in, [&](LinkId lane) { is_taken[lane] = true; });
    }
    for (const LinkId lane : lanes_.graph().link_ids())
        if (is_taken[lane])
            for_each_next(lane / lanes_.rules().count, [&](LinkId next) {
                reserved.try_add(std::array{AcyclicTurns::Turn{lane, next}});
            });
}

const InTree& TreeSearch::find(SwitchId target, std::span<const float> costs) {
    target_ = target;
    reroot_escape_tree();
    pinned_.assign(graph_.switches.size(), false);
    pinned_[target] = true;
    for (unsigned searches = 1; !grow(costs); ++searches) {
        for (const SwitchId id : graph_.switch_ids()) {
            // Switches farther out may be stranded only because this one is.
            const bool at_edge = !joined_[id] && joined_[graph_.links[escape_[id]].to];
            if (at_edge || searches == kMostSearches) pin(id);
        }
    }
    return tree_;
}

/// Turns round the links between the target and the former root.
void TreeSearch::reroot_escape_tree() {
    LinkId up = escape_[target_];
    escape_[target_] = WEFT_NONE;
    while (up != WEFT_NONE) {
        const weft_link& link = graph_.links[up];
        up = escape_[link.to];
        escape_[link.to] = link.reverse;
    }
}

void TreeSearch::pin(SwitchId id) {
    for (; !pinned_[id]; id = graph_.links[escape_[id]].to) pinned_[id] = true;
}

/// Returns whether every switch has joined the tree.
bool TreeSearch::grow(std::span<const float> costs) {
    tree_.assign(graph_.switches.size(), WEFT_NONE);
    joined_.assign(graph_.switches.size(), false);
    order_.clear();
    offers_.reset(graph_.switches.size());
    distances_.resize(graph_.switches.size());
    refused_.assign(graph_.links.size(), false);
    join(target_, 0, costs);
    for (Offer offer; (offer = offers_.cheapest()) != Offer();) {
        const SwitchId id = graph_.links[offer.link()].from;
        if (admit(offer.link())) {
            tree_[id] = offer.link();
            join(id, offer.cost(), costs);
            continue;
        }
        refused_[offer.link()] = true;
        Offer next_best;
        for (const LinkId other : graph_.links_from(id))
            if (joined_[graph_.to(other)] && !refused_[other])
                next_best = std::min(next_best, offer_of(id, other, costs));
        offers_.set(id, next_best);
    }
    return order_.size() == tree_.size();
}

void TreeSearch::join(SwitchId id, float cost, std::span<const float> costs) {
    joined_[id] = true;
    order_.push_back(id);
    distances_[id] = cost;
    offers_.set(id, {});
    for (const LinkId out : graph_.links_from(id)) {
        const SwitchId neighbour = graph_.to(out);
        if (joined_[neighbour]) continue;
        const Offer offer = offer_of(neighbour, graph_.links[out].reverse, costs);
        if (offer < offers_.of(neighbour)) offers_.set(neighbour, offer);
    }
}

/// For a link from `id` to a switch that has joined.
inline Offer TreeSearch::offer_of(SwitchId id, LinkId link, std::span<const float> costs) const {
    if (pinned_[id] && escape_[id] != link) return {};
    const SwitchId next = graph_.to(link);
    const auto& is_usual = lanes_.rules().is_usual;
    const bool is_unusual = is_usual && next != target_ && !is_usual(link, tree_[next]);
    return {distances_[next] + costs[link] + (is_unusual ? kUnusualTurnCost : 0), link};
}

/// Adds the turns of the path that starts with `link` to its layer, if they fit.
bool TreeSearch::admit(LinkId link) {
    const unsigned layer = pair_layers_.of(target_, graph_.links[link].from);
    path_.clear();
    LinkId lane = lanes_.first(link);
    for (SwitchId at = graph_.links[link].to; at != target_; at = graph_.links[link].to) {
        const LinkId next = lanes_.after(link, tree_[at]);
        path_.push_back({lane, next});
        // From here on the path is that of `at`, whose turns are already in this layer.
        if (pair_layers_.of(target_, at) == layer && next == lanes_.first(tree_[at])) break;
        lane = next;
        link = tree_[at];
    }
    return layers_[layer].try_add(path_);
}

}  // namespace weft::routing
