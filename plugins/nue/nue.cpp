#include "plugins/nue/nue.hpp"

#include <boost/range/adaptor/reversed.hpp>

#include <random>

#include "plugins/nue/tree_search.hpp"
#include "routing/algo/layered/layered_paths.hpp"
#include "routing/graph/distances.hpp"

namespace weft::routing {
namespace {

/// Trees times links. Beyond it, hosts of one switch share trees.
constexpr std::size_t kEffort = 100'000'000;
/// In hops: the extra cost of a link with the mean load, and of one that another LID of the same port uses.
constexpr float kLoadCost = 0.25F;
constexpr float kSiblingCost = 0.75F;

/// A pair's layer follows from its higher GUID alone, so no fault changes it, and much of each tree is in one layer.
PairLayers hash_pairs_to_layers(const Graph& graph, unsigned count) {
    std::vector<unsigned> shares;
    for (const weft_switch& node : graph.switches) shares.push_back(std::mt19937_64(node.guid)() % count);
    PairLayers layers(graph);
    for (const SwitchId a : graph.switch_ids())
        for (SwitchId b = 0; count > 1 && b < a; ++b) layers.set(a, b, shares[a]);
    return layers;
}

class Nue {
public:
    Nue(const Graph& graph, const PairLayers& layers, const TurnLanes& lanes, const InTree& escape, Result& result)
        : graph_(graph), result_(result), search_(graph, layers, lanes, escape), costs_(graph.links.size()) {}

    /// Each switch of `order` gets one tree per round, so that none is left with only the turns of the others.
    void route_hosts(std::span<const SwitchId> order, unsigned offset) {
        strains_.assign(graph_.links.size(), 0);
        const std::size_t affordable = kEffort / (graph_.switches_with_hosts().size() * graph_.links.size() + 1) + 1;
        const std::size_t rounds = std::min<std::size_t>(affordable, std::ranges::max(graph_.hosts()));
        for (std::size_t round = 0; round < rounds; ++round) {
            for (const SwitchId target : order) {
                std::vector<const weft_endpoint*> group;
                std::size_t number = 0;
                for (const weft_endpoint& endpoint : graph_.endpoints_on(target))
                    if (is_host(endpoint) && number++ % rounds == round && offset < endpoint.lid_count)
                        group.push_back(&endpoint);
                if (!group.empty()) route_group(group, offset);
            }
        }
    }

    void route_management() {
        share_host_routes(graph_, result_);
        weigh_links();
        for (const SwitchId target : graph_.switch_ids()) {
            if (graph_.hosts()[target] > 0) continue;
            const InTree& tree = search_.find(target, costs_);
            for (const weft_endpoint& endpoint : graph_.endpoints_on(target))
                for (unsigned offset = 0; offset < endpoint.lid_count; ++offset)
                    result_.set_routes(endpoint, tree, offset);
        }
    }

private:
    void route_group(std::span<const weft_endpoint* const> hosts, unsigned offset) {
        const weft_endpoint& first = *hosts.front();
        weigh_links();
        for (unsigned lid = first.lid; lid < first.lid + offset; ++lid)
            for (const SwitchId id : graph_.switch_ids())
                if (id != first.attached_to) costs_[result_.next_link(id, lid)] += kSiblingCost;
        const InTree& tree = search_.find(first.attached_to, costs_);
        for (const weft_endpoint* host : hosts) result_.set_routes(*host, tree, offset);

        std::vector<std::uint32_t> flows = graph_.hosts();
        for (const SwitchId id : boost::adaptors::reverse(search_.order())) {
            if (id == first.attached_to) continue;
            flows[graph_.links[tree[id]].to] += flows[id];
            strains_[tree[id]] += static_cast<float>(flows[id] * hosts.size()) * graph_.slowness(tree[id]);
        }
    }

    void weigh_links() {
        if (costs_.empty()) return;
        double total = 0;
        for (const float weighted_load : strains_) total += weighted_load;
        // Add the load of one destination, so that the first few trees do not detour to avoid each other.
        const auto usual = static_cast<float>(total / costs_.size() + graph_.host_count() + 1);
        for (const LinkId link : graph_.link_ids()) {
            const float relative = strains_[link] / usual;
            costs_[link] = 1 + kLoadCost * relative * (1 + relative);
        }
    }

    const Graph& graph_;
    Result& result_;
    TreeSearch search_;
    std::vector<float> strains_, costs_;
};

unsigned most_host_lids(const Graph& graph) {
    unsigned most = 1;
    for (const weft_endpoint& endpoint : graph.endpoints)
        if (is_host(endpoint)) most = std::max<unsigned>(most, endpoint.lid_count);
    return most;
}

/// Returns the multicast tree.
InTree route_layers(const Graph& graph, const PairLayers& layers, const TurnLanes& lanes, Result& result) {
    InTree escape = lanes.escape.empty() ? spanning_tree(graph, find_centre(graph)) : lanes.escape;
    const auto root = static_cast<SwitchId>(std::ranges::find(escape, WEFT_NONE) - escape.begin());

    // Outwards from the root, the first trees agree best with the escape tree.
    std::vector<SwitchId> order = graph.switches_with_hosts();
    const auto depths = distances_from(graph, root);
    std::ranges::stable_sort(order, {}, [&](SwitchId id) { return depths[id]; });

    Nue nue(graph, layers, lanes, escape, result);
    const unsigned offsets = most_host_lids(graph);
    for (unsigned offset = 0; offset < offsets; ++offset) nue.route_hosts(order, offset);
    nue.route_management();

    result.set_multicast_tree(escape);
    result.add_root(root);
    return escape;
}

}  // namespace

InTree route_nue(const Graph& graph, const TurnLanes& lanes, Result& result) {
    return route_layers(graph, PairLayers(graph), lanes, result);
}

void route_nue(const Graph& graph, unsigned vls, Result& result) {
    const LaneRange lanes = lanes_up_to(graph, vls);
    const PairLayers layers = hash_pairs_to_layers(graph, lanes.count);
    route_layers(graph, layers, {}, result);
    layers.publish(lanes, result);
    result.explain(fmt::format("cheapest paths that close no credit loop, on {} VL{}", layers.count(),
                               layers.count() == 1 ? "" : "s"));
}

}  // namespace weft::routing
