#include "routing/algo/layered/layers.hpp"

#include <cstring>
#include <optional>

#include "base/text.hpp"
#include "routing/algo/layered/acyclic_turns.hpp"
#include "routing/graph/distances.hpp"

namespace weft::routing {
namespace {

constexpr unsigned kMostDataVls = 15;
/// Layering follows the path of every pair. Directed routes reach 63 hops, so no subnet comes near this.
constexpr std::uint32_t kLongestLayeredPath = 500;

/// The switch that is farthest from any other is at or near the end of the longest path.
void check_path_length(const Graph& graph) {
    const std::vector<std::uint32_t> from_first = distances_from(graph, SwitchId{0});
    const auto farthest = static_cast<SwitchId>(std::ranges::max_element(from_first) - from_first.begin());
    const std::uint32_t hops = std::ranges::max(distances_from(graph, farthest));
    if (hops > kLongestLayeredPath)
        fail("paths of {} hops are above this engine's limit of {}; nue has none", hops, kLongestLayeredPath);
}

/// The root stays while it exists, since another tree would push paths out of layer 0.
SwitchId multicast_root(const Graph& graph, const Previous& previous) {
    std::uint64_t guid = 0;
    if (previous.memo().size() != sizeof guid) return find_centre(graph);
    std::memcpy(&guid, previous.memo().data(), sizeof guid);
    const SwitchId root = graph.find_switch(guid);
    return root == WEFT_NONE ? find_centre(graph) : root;
}

/// By switch, one of its LIDs for each different tree of routes to it.
std::vector<std::vector<unsigned>> distinct_lids(const Graph& graph, const Result& result) {
    const auto same_routes = [&](unsigned a, unsigned b) {
        return std::ranges::all_of(graph.switch_ids(),
                                   [&](SwitchId id) { return result.next_link(id, a) == result.next_link(id, b); });
    };
    std::vector<std::vector<unsigned>> lids(graph.switches.size());
    for (const weft_endpoint& endpoint : graph.endpoints) {
        auto& known = lids[endpoint.attached_to];
        for (unsigned lid = endpoint.lid; lid < endpoint.lid + endpoint.lid_count; ++lid)
            if (std::ranges::none_of(known, [&](unsigned other) { return same_routes(lid, other); }))
                known.push_back(lid);
    }
    return lids;
}

class Layering {
public:
    Layering(const Graph& graph, unsigned most_layers, const InTree& multicast, const Previous& previous,
             const Result& result)
        : graph_(graph),
          previous_(previous),
          result_(result),
          turns_(graph),
          layers_(most_layers, AcyclicTurns(turns_)),
          lids_(distinct_lids(graph, result)),
          assigned_(graph) {
        layers_[0].reserve_tree(multicast);
    }

    /// Management traffic takes what room the hosts leave, and otherwise stays on SL 0.
    std::optional<PairLayers> assign() && {
        for (const Pair pair : keep_old_layers(pairs(true)))
            if (!place_in_first_fit(pair)) return std::nullopt;
        for (const Pair pair : keep_old_layers(pairs(false))) place_in_first_fit(pair);
        return std::move(assigned_);
    }

private:
    struct Pair {
        SwitchId a, b;
        std::uint32_t distance;
    };

    /// The longest first: they are the hardest to fit, and bring the turns of many shorter ones.
    std::vector<Pair> pairs(bool between_hosts) const {
        std::vector<Pair> found;
        for (const SwitchId a : graph_.switch_ids()) {
            const auto distances = distances_from(graph_, a);
            for (SwitchId b = 0; b < a; ++b)
                if ((graph_.hosts()[a] > 0 && graph_.hosts()[b] > 0) == between_hosts)
                    found.push_back({a, b, distances[b]});
        }
        std::ranges::stable_sort(found, std::greater(), &Pair::distance);
        return found;
    }

    std::optional<unsigned> old_layer(Pair pair) const {
        if (lids_[pair.b].empty() || previous_.lft(pair.b).empty()) return std::nullopt;
        const unsigned lid = lids_[pair.b].front();
        if (lid >= previous_.lft(pair.a).size()) return std::nullopt;
        const auto sls = previous_.path_sls(pair.a);
        const unsigned layer = sls.empty() ? 0 : sls[lid];
        return layer < layers_.size() ? std::optional(layer) : std::nullopt;
    }

    /// Returns the pairs that are left. Those whose routes are unchanged go first, as they fitted together before.
    std::vector<Pair> keep_old_layers(const std::vector<Pair>& all) {
        std::vector<Pair> rerouted;
        std::vector<Pair> left;
        for (const Pair pair : all) {
            const auto layer = old_layer(pair);
            if (layer && gather_turns(pair))
                rerouted.push_back(pair);
            else if (!layer || !place(pair, *layer))
                left.push_back(pair);
        }
        for (const Pair pair : rerouted) {
            gather_turns(pair);
            if (!place(pair, *old_layer(pair))) left.push_back(pair);
        }
        return left;
    }

    bool place_in_first_fit(Pair pair) {
        gather_turns(pair);
        for (unsigned layer = 0; layer < layers_.size(); ++layer)
            if (place(pair, layer)) return true;
        return false;
    }

    /// The pair's turns must have been gathered.
    bool place(Pair pair, unsigned layer) {
        if (!layers_[layer].try_add(gathered_)) return false;
        assigned_.set(pair.a, pair.b, layer);
        return true;
    }

    /// Returns whether any of the routes differs from the previous one.
    bool gather_turns(Pair pair) {
        gathered_.clear();
        bool changed = false;
        for (const unsigned lid : lids_[pair.b]) changed |= gather_path(pair.a, lid);
        for (const unsigned lid : lids_[pair.a]) changed |= gather_path(pair.b, lid);
        return changed;
    }

    bool gather_path(SwitchId from, unsigned lid) {
        bool changed = false;
        for (LinkId in = result_.next_link(from, lid); in != WEFT_NONE;) {
            const weft_link& link = graph_.links[in];
            const auto old = previous_.lft(link.from);
            changed |= lid >= old.size() || old[lid] != link.port;
            const LinkId out = result_.next_link(link.to, lid);
            if (out != WEFT_NONE) gathered_.push_back({in, out});
            in = out;
        }
        return changed;
    }

    const Graph& graph_;
    const Previous& previous_;
    const Result& result_;
    TurnGraph turns_;
    std::vector<AcyclicTurns> layers_;
    std::vector<std::vector<unsigned>> lids_;
    PairLayers assigned_;
    std::vector<AcyclicTurns::Turn> gathered_;
};

}  // namespace

unsigned common_vls(const Graph& graph) {
    unsigned vls = kMostDataVls;
    for (const weft_link& link : graph.links) vls = std::min<unsigned>(vls, link.vls);
    return std::max(vls, 1U);
}

LaneRange lanes_up_to(const Graph& graph, unsigned limit) {
    return {0, std::min(limit == 0 ? kMostDataVls : limit, common_vls(graph))};
}

unsigned vl_option(const Options& options, std::string_view key, unsigned otherwise) {
    const weft_option* option = options.find(key);
    if (!option) return otherwise;
    const auto number = parse_number(option->value);
    if (!number || *number > kMostDataVls)
        fail("{} must be a number from 0 to {}, not {}", key, kMostDataVls, quote(option->value));
    return *number;
}

void PairLayers::set(SwitchId a, SwitchId b, unsigned layer) {
    const std::size_t stride = graph_->switches.size();
    layers_[a * stride + b] = layer;
    layers_[b * stride + a] = layer;
    count_ = std::max(count_, layer + 1);
}

void PairLayers::publish(LaneRange lanes, Result& result) const {
    if (count_ == 1 && lanes.first == 0) return;
    for (const SwitchId source : graph_->switch_ids()) {
        const auto sls = result.path_sls(source);
        for (const weft_endpoint& to : graph_->endpoints)
            std::ranges::fill(sls.subspan(to.lid, to.lid_count), of(source, to.attached_to));
    }
    // All lanes are mapped, so that the map stays the same when a fault calls for another layer.
    weft_vl_map map{};
    for (unsigned sl = 0; sl < WEFT_SLS; ++sl) map.vl[sl] = lanes.first + sl % lanes.count;
    result.set_vl_maps(std::vector<std::uint8_t>(graph_->links.size() + 1), {&map, 1}, 1);
}

bool assign_layers(const Graph& graph, LaneRange lanes, const Previous& previous, std::string_view description,
                   Result& result) {
    check_path_length(graph);
    const SwitchId root = multicast_root(graph, previous);
    const InTree multicast = spanning_tree(graph, root);
    const auto layers = Layering(graph, lanes.count, multicast, previous, result).assign();
    if (!layers) return false;
    layers->publish(lanes, result);
    result.set_multicast_tree(multicast);
    const std::uint64_t& guid = graph.switches[root].guid;
    result.remember({reinterpret_cast<const std::uint8_t*>(&guid), sizeof guid});
    result.explain(fmt::format("{}, on {} of {} VLs", description, layers->count(), lanes.count));
    return true;
}

}  // namespace weft::routing
