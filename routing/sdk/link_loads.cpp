#include "routing/sdk/link_loads.hpp"

#include <boost/range/adaptor/reversed.hpp>

#include <algorithm>
#include <map>

#include "routing/graph/distances.hpp"

namespace weft::routing {

LinkLoads::LinkLoads(const Graph& graph, std::vector<std::uint32_t> senders)
    : graph_(&graph), senders_(std::move(senders)), pairs_(graph.links.size()) {}

void LinkLoads::count_flows(const NextHops& hops, const InTree& tree, std::vector<std::uint32_t>& flows) const {
    flows = senders_;
    for (const SwitchId id : boost::adaptors::reverse(hops.order()))
        if (flows[id] > 0) flows[graph_->to(tree[id])] += flows[id];
}

void LinkLoads::change(const NextHops& hops, const InTree& tree, int sign) {
    flows_ = senders_;
    for (const SwitchId id : boost::adaptors::reverse(hops.order())) {
        const std::uint32_t flow = flows_[id];
        if (flow == 0) continue;
        flows_[graph_->to(tree[id])] += flow;
        pairs_[tree[id]] += sign * std::int64_t{flow};
    }
}

void LinkLoads::add(const LinkLoads& other) {
    std::ranges::transform(pairs_, other.pairs_, pairs_.begin(), std::plus());
}

float LinkLoads::worst_weighted_load() const {
    float worst = 0;
    for (const LinkId link : graph_->link_ids()) worst = std::max(worst, weighted_load(link));
    return worst;
}

bool LinkLoads::is_even() const {
    const std::vector<std::uint32_t> levels = distances_from(*graph_, graph_->switches_with_hosts());
    std::map<std::pair<std::uint32_t, std::uint32_t>, float> usual;
    const Ids links = graph_->link_ids();
    return std::all_of(links.begin(), links.end(), [&](LinkId id) {
        const weft_link& link = graph_->links[id];
        return usual.try_emplace({levels[link.from], levels[link.to]}, weighted_load(id)).first->second ==
               weighted_load(id);
    });
}

}  // namespace weft::routing
