#include "routing/graph/link_loads.hpp"

#include <boost/range/adaptor/reversed.hpp>

#include <algorithm>

namespace weft::routing {

LinkLoads::LinkLoads(const Graph& graph, std::vector<std::uint32_t> senders)
    : graph_(&graph), senders_(std::move(senders)), pairs_(graph.links.size()) {}

void LinkLoads::count_flows(const NextHops& hops, const InTree& tree, std::vector<std::uint32_t>& flows) const {
    flows = senders_;
    for (const SwitchId id : boost::adaptors::reverse(hops.order()))
        if (flows[id] > 0) flows[graph_->links[tree[id]].to] += flows[id];
}

void LinkLoads::change(const NextHops& hops, const InTree& tree, int sign) {
    count_flows(hops, tree, flows_);
    for (const SwitchId id : hops.order())
        if (flows_[id] > 0) pairs_[tree[id]] += sign * std::int64_t{flows_[id]};
}

float LinkLoads::worst_strain() const {
    float worst = 0;
    for (const LinkId link : graph_->link_ids()) worst = std::max(worst, strain(link));
    return worst;
}

}  // namespace weft::routing
