#include "routing/algo/layered/route_turns.hpp"

#include "routing/algo/layered/tree_flows.hpp"
#include "routing/graph/distances.hpp"

namespace weft::routing {

RouteTurns::RouteTurns(const Graph& graph, const LaneGraph& lanes, const TurnGraph& turns, bool all_ports)
    : graph_(graph), lanes_(lanes), all_ports_(all_ports), turns_(turns), followed_in_(lanes.graph().links.size()) {}

bool RouteTurns::add_unicast(const Result& routes) {
    InTree tree;
    for (const weft_endpoint& to : graph_.endpoints) {
        for (unsigned offset = 0; offset < to.lid_count && (all_ports_ || is_host(to)); ++offset) {
            routes.get_routes(to, tree, offset);
            if (!add_tree(tree)) return false;
        }
    }
    return true;
}

bool RouteTurns::try_multicast(const InTree& tree) {
    TreeFlows below;
    below.count(graph_, tree);
    std::vector<std::vector<LinkId>> branches(tree.size());
    for (const SwitchId id : below.order) {
        if (below.flows[id] == 0 || below.flows[id] == graph_.host_count()) continue;
        branches[id].push_back(tree[id]);
        branches[graph_.to(tree[id])].push_back(graph_.links[tree[id]].reverse);
    }
    wanted_.clear();
    const auto want_turns_after = [&](LinkId link, LinkId lane) {
        for (const LinkId out : branches[graph_.to(link)])
            if (out != graph_.links[link].reverse) wanted_.push_back({lane, lanes_.after(link, out)});
    };
    for (const SwitchId id : graph_.switch_ids()) {
        for (const LinkId out : branches[id]) {
            if (graph_.hosts()[id] > 0) want_turns_after(out, lanes_.first(out));
            for (const LinkId back : branches[id])
                if (back != out) want_turns_after(out, lanes_.after(graph_.links[back].reverse, out));
        }
    }
    return turns_.try_add(wanted_);
}

bool RouteTurns::add_tree(const InTree& tree) {
    ++change_;
    wanted_.clear();
    for (const SwitchId id : graph_.switch_ids())
        if (is_source(id) && tree[id] != WEFT_NONE) want_path(tree, tree[id], lanes_.first(tree[id]));
    return turns_.try_add(wanted_);
}

bool RouteTurns::try_move(const InTree& tree, std::span<const std::uint32_t> flows, SwitchId moved) {
    const auto for_each_arrival = [&](SwitchId at, auto visit) {
        for (const LinkId back : graph_.links_from(at)) {
            const SwitchId child = graph_.to(back);
            if (tree[child] == graph_.links[back].reverse && (all_ports_ || flows[child] > 0)) visit(child);
        }
    };
    const auto want_own_path = [&](SwitchId id) {
        if (is_source(id)) want_path(tree, tree[id], lanes_.first(tree[id]));
    };
    ++change_;
    wanted_.clear();
    want_own_path(moved);
    // A lane depends on the link before it, so the new turns reach two links back.
    for_each_arrival(moved, [&](SwitchId child) {
        want_own_path(child);
        for_each_arrival(child,
                         [&](SwitchId id) { want_path(tree, tree[child], lanes_.after(tree[id], tree[child])); });
    });
    return turns_.try_add(wanted_);
}

/// From `lane` of `link` on.
void RouteTurns::want_path(const InTree& tree, LinkId link, LinkId lane) {
    for (LinkId out = tree[graph_.to(link)]; out != WEFT_NONE && followed_in_[lane] != change_;
         out = tree[graph_.to(link)]) {
        followed_in_[lane] = change_;
        wanted_.push_back({lane, lanes_.after(link, out)});
        lane = wanted_.back().out;
        link = out;
    }
}

std::optional<InTree> fit_multicast_to_routes(const Graph& graph, const Result& routes, const InTree& wanted) {
    constexpr std::size_t kMostRoots = 64;
    const LaneGraph lanes(graph, {});
    const TurnGraph all_turns(lanes.graph());
    RouteTurns turns(graph, lanes, all_turns, false);
    if (!turns.add_unicast(routes)) return std::nullopt;
    if (std::ranges::count(wanted, WEFT_NONE) == 1 && turns.try_multicast(wanted)) return wanted;
    // The routes to a port bring the turns of one direction with them.
    const std::size_t stride = graph.endpoints.size() / kMostRoots + 1;
    for (std::size_t n = 0; n < graph.endpoints.size(); n += stride) {
        InTree tree;
        routes.get_routes(graph.endpoints[n], tree);
        if (turns.try_multicast(tree)) return tree;
        tree = spanning_tree(graph, graph.endpoints[n].attached_to);
        if (turns.try_multicast(tree)) return tree;
    }
    return std::nullopt;
}

}  // namespace weft::routing
