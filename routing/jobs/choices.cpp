#include "routing/jobs/choices.hpp"

#include "routing/algo/tree/tree_shape.hpp"
#include "routing/model/trunks.hpp"
#include "routing/proof/proof.hpp"

namespace weft::routing {

PathChoices::PathChoices(const Tables& tables)
    : tables_(tables), graph_(*tables.evidence->wiring), leads_up_(graph_.links.size()) {
    if (tables.uses_lanes() || graph_.host_count() == 0 || graph_.links.empty()) return;
    tree_ = orient_as_tree(graph_);
    if (!tree_) return;
    std::vector<SwitchId> leaves;
    for (const SwitchId id : graph_.switch_ids()) {
        if (tree_->down(id).empty()) leaves.push_back(id);
        for (const Hop hop : tree_->up(id)) leads_up_[hop.link] = true;
    }
    levels_ = TreeLevels::above(graph_, leaves);
    for (const weft_link& link : graph_.links) reverse_.push_back(link.reverse);
    from_source_.steps.resize(graph_.switches.size());
    from_destination_.steps.resize(graph_.switches.size());
}

std::string PathChoices::obstacle() const {
    if (!tables_.verdict.credit_loop.empty()) return "the routing has a credit loop, so no change to it can be proved";
    if (tree_ || graph_.links.empty()) return {};
    Links parallel;
    for (const LinkId link : graph_.link_ids()) {
        find_alternatives(link, parallel);
        if (parallel.size() > 1) return {};
    }
    if (tables_.uses_lanes()) return "the engine's SLs and VLs fit only its own paths, and no cable has a parallel one";
    return "the fabric is not a tree, and no cable has a parallel one";
}

void PathChoices::find_alternatives(LinkId link, Links& found) const {
    found.clear();
    const SwitchId from = graph_.links[link].from;
    if (leads_up_[link]) {
        for (const Hop hop : tree_->up(from)) found.push_back(hop.link);
        return;
    }
    for (const LinkId other : graph_.links_from(from))
        if (graph_.to(other) == graph_.to(link) && (tree_ || trunk_of(tables_, other) == trunk_of(tables_, link)))
            found.push_back(other);
}

Links PathChoices::cheapest_instead_of(const Links& path, std::span<const float> costs) {
    if (tree_) {
        Links other = cheapest_up_and_down(graph_.links[path.front()].from, graph_.to(path.back()), costs);
        return other.empty() || other.size() > path.size() ? path : other;
    }
    Links cheapest;
    Links parallel;
    for (const LinkId link : path) {
        find_alternatives(link, parallel);
        cheapest.push_back(std::ranges::min(parallel, {}, [&](LinkId other) { return costs[other]; }));
    }
    return cheapest;
}

void PathChoices::Climb::start(SwitchId from) {
    for (const SwitchId id : reached) steps[id] = {};
    reached.assign(1, from);
    steps[from].hops = 0;
    left_behind = 0;
}

/// Returns whether there was one.
bool PathChoices::climb_one_level(Climb& climb, bool packets_descend, std::span<const float> costs) const {
    const std::size_t end = climb.reached.size();
    for (; climb.left_behind < end; ++climb.left_behind) {
        const SwitchId id = climb.reached[climb.left_behind];
        const Climb::Step here = climb.steps[id];
        for (const Hop hop : tree_->up(id)) {
            Climb::Step& above = climb.steps[hop.to];
            const float cost = here.cost + costs[packets_descend ? reverse_[hop.link] : hop.link];
            const bool is_new = above.hops == WEFT_NONE;
            if (is_new) climb.reached.push_back(hop.to);
            if (is_new || (above.hops > here.hops && cost < above.cost)) above = {here.hops + 1, cost, hop.link};
        }
    }
    return climb.reached.size() > end;
}

/// Empty if there is none.
Links PathChoices::cheapest_up_and_down(SwitchId from, SwitchId to, std::span<const float> costs) {
    from_source_.start(from);
    from_destination_.start(to);
    SwitchId top = WEFT_NONE;
    std::pair<std::uint32_t, float> best{WEFT_NONE, 0};
    // A path that needs one more level from either end is longer than the levels so far.
    for (std::uint32_t levels = 0; best.first > levels + 1; ++levels) {
        const bool source_climbs = climb_one_level(from_source_, false, costs);
        const bool destination_climbs = climb_one_level(from_destination_, true, costs);
        if (!source_climbs && !destination_climbs) break;
        for (const SwitchId id : from_source_.reached) {
            const Climb::Step& up = from_source_.steps[id];
            const Climb::Step& down = from_destination_.steps[id];
            const std::pair offer{up.hops + down.hops, up.cost + down.cost};
            if (down.hops == WEFT_NONE || offer >= best) continue;
            best = offer;
            top = id;
        }
    }
    Links path;
    if (top == WEFT_NONE) return path;
    for (SwitchId at = top; at != from; at = graph_.links[path.back()].from)
        path.push_back(from_source_.steps[at].link);
    std::ranges::reverse(path);
    for (SwitchId at = top; at != to; at = graph_.to(path.back()))
        path.push_back(reverse_[from_destination_.steps[at].link]);
    return path;
}

}  // namespace weft::routing
