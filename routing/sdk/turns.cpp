#include "routing/sdk/turns.hpp"

#include <boost/range/adaptor/reversed.hpp>

namespace weft::routing {

TurnGraph::TurnGraph(const Graph& graph) : graph_(graph) {
    for (const weft_link& link : graph.links) {
        base_.push_back(static_cast<std::int64_t>(size_) - graph.switches[link.to].first_link);
        size_ += graph.switches[link.to].link_count;
    }
}

void TurnSet::add_paths_from_hosts(const NextHops& hops) {
    const Graph& graph = turns_.graph();
    std::vector<std::uint8_t> entered(graph.switches.size());
    for (const SwitchId id : boost::adaptors::reverse(hops.order())) {
        if (!entered[id] && graph.hosts()[id] == 0) continue;
        for (const Hop in : hops.from(id)) {
            entered[in.to] = true;
            for (const Hop out : hops.from(in.to)) add(in.link, out.link);
        }
    }
}

void TurnSet::add_broadcast(const InTree& tree) {
    const Graph& graph = turns_.graph();
    std::vector<bool> on_tree(graph.links.size());
    for (const SwitchId member : graph.switches_with_hosts())
        for (LinkId up = tree[member]; up != WEFT_NONE && !on_tree[up]; up = tree[graph.links[up].to]) {
            on_tree[up] = true;
            on_tree[graph.links[up].reverse] = true;
        }
    for (const LinkId in : graph.link_ids()) {
        if (!on_tree[in]) continue;
        for (const LinkId out : turns_.after(in))
            if (on_tree[out] && out != graph.links[in].reverse) add(in, out);
    }
}

bool TurnSet::has_cycle() const {
    const Graph& graph = turns_.graph();
    std::vector<std::uint32_t> turns_into(graph.links.size());
    for (const LinkId in : graph.link_ids())
        for (const LinkId out : turns_.after(in)) turns_into[out] += contains(in, out);
    std::vector<LinkId> sorted;
    for (const LinkId link : graph.link_ids())
        if (turns_into[link] == 0) sorted.push_back(link);
    for (std::size_t next = 0; next < sorted.size(); ++next) {
        const LinkId in = sorted[next];
        for (const LinkId out : turns_.after(in)) {
            if (!contains(in, out)) continue;
            --turns_into[out];
            if (turns_into[out] == 0) sorted.push_back(out);
        }
    }
    return sorted.size() < graph.links.size();
}

}  // namespace weft::routing
