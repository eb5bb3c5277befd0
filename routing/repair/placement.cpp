#include "routing/repair/placement.hpp"

namespace weft::repair {
namespace {

/// A link that another LID of the same port uses counts as if it carried the traffic to this many more hosts.
constexpr unsigned kSiblingPenalty = 16;

/// Breadth first from the destination. `allowed_turns` may be null, for all.
void grow_tree(const DraftRoutes& routes, const proof::Destination& to, std::span<const std::uint64_t> loads,
               const proof::DependencySet* allowed_turns) {
    const routing::Graph& graph = routes.graph;
    const auto cost_of = [&](LinkId link) {
        // The flow's own load matters where links differ in speed.
        std::uint64_t hosts = 1;
        for (unsigned lid = to.endpoint->lid; lid < to.lid; ++lid)
            hosts += routes.link_from(graph.links[link].from, lid) == link ? kSiblingPenalty : 0;
        return static_cast<float>(loads[link] + hosts * graph.host_count()) * graph.slowness(link);
    };
    struct Choice {
        LinkId link = WEFT_NONE;
        std::uint32_t hops = WEFT_NONE;
        float cost = 0;
    };
    std::vector<Choice> choices(graph.switches.size());
    std::vector<SwitchId> order{to.endpoint->attached_to};
    choices[order.front()].hops = 0;
    for (std::size_t next = 0; next < order.size(); ++next) {
        const Choice onward = choices[order[next]];
        for (const LinkId back : graph.links_from(order[next])) {
            Choice& choice = choices[graph.to(back)];
            if (choice.hops <= onward.hops) continue;
            const LinkId link = graph.links[back].reverse;
            if (allowed_turns && onward.hops > 0 && !allowed_turns->contains({{link}, {onward.link}})) continue;
            const float cost = onward.cost + cost_of(link);
            if (choice.link == WEFT_NONE) order.push_back(graph.to(back));
            if (choice.link == WEFT_NONE || cost < choice.cost) choice = {link, onward.hops + 1, cost};
        }
    }
    for (const SwitchId id : graph.switch_ids())
        routes.draft.set(id, to.lid, choices[id].link == WEFT_NONE ? WEFT_NO_PORT : graph.port(choices[id].link));
}

}  // namespace

void propose_routes(const DraftRoutes& routes, const proof::Destination& to, std::span<const std::uint64_t> loads,
                    proof::DependencyGraph& dependencies) {
    grow_tree(routes, to, loads, nullptr);
    Turns turns;
    routes.add_host_turns(routes.graph.switches_with_hosts(), to, turns);
    if (!dependencies.try_add(turns)) grow_tree(routes, to, loads, &dependencies.edges());
}

}  // namespace weft::repair
