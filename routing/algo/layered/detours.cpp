#include "routing/algo/layered/detours.hpp"

#include <boost/range/adaptor/reversed.hpp>

#include "routing/algo/layered/layered_paths.hpp"
#include "routing/algo/layered/route_turns.hpp"
#include "routing/algo/layered/tree_flows.hpp"

namespace weft::routing {
namespace {

/// LIDs times links, summed over the passes.
constexpr std::size_t kDetourEffort = 200'000'000;
constexpr std::size_t kMostDetourPasses = 24;
/// The search ends after this many passes in a row that leave more than `kStalled` of the worst load.
constexpr unsigned kMostStalls = 2;
constexpr float kStalled = 0.99F;
/// Where the worst link costs 1: the cost of a hop on an idle link, and what a move must gain.
constexpr float kHopCost = 0.03F;
constexpr float kLeastDetourGain = 0.02F;

class DetourSearch {
public:
    DetourSearch(const Graph& graph, Result& result)
        : graph_(graph),
          result_(result),
          loads_(count_link_loads(graph, result)),
          costs_(graph.links.size()),
          paths_(graph.switches.size()),
          left_behind_(graph.switches.size()) {}

    float worst() const { return worst_weighted_load(graph_, loads_); }

    /// Takes traffic off the links that are above `limit`.
    void pass(RouteTurns& turns, float limit) {
        worst_ = worst();
        limit_ = limit;
        for (const LinkId link : graph_.link_ids()) costs_[link] = cost_of(link, 0);
        for (const weft_endpoint& to : graph_.endpoints) {
            if (!is_host(to)) continue;
            result_.get_routes(to, tree_);
            if (reroute(turns, to.attached_to)) result_.set_routes(to, tree_);
        }
    }

private:
    /// A switch's way to the destination, before any move.
    struct Path {
        float cost = 0;
        bool is_busy = false;
    };
    /// The stretch of the present path from the moving switch up to another, as of search number `search`.
    struct Stretch {
        std::uint64_t search = 0;
        float cost = 0;
        bool is_busy = false;
    };

    float load_of(LinkId link, float extra) const {
        return (static_cast<float>(loads_[link]) + extra) * graph_.slowness(link);
    }
    float cost_of(LinkId link, float extra) const {
        float power = load_of(link, extra) / worst_;
        for (int squarings = 0; squarings < 3; ++squarings) power *= power;
        return kHopCost + power * graph_.slowness(link);
    }

    bool reroute(RouteTurns& turns, SwitchId target) {
        traffic_.count(graph_, tree_);
        paths_[target] = {};
        for (const SwitchId id : boost::adaptors::reverse(traffic_.order)) {
            const Path& rest = paths_[graph_.to(tree_[id])];
            paths_[id] = {rest.cost + costs_[tree_[id]], rest.is_busy || load_of(tree_[id], 0) > limit_};
        }
        bool has_moved = false;
        for (const SwitchId id : boost::adaptors::reverse(traffic_.order))
            if (paths_[id].is_busy && traffic_.flows[id] > 0) has_moved |= move(turns, id);
        return has_moved;
    }

    bool move(RouteTurns& turns, SwitchId id) {
        const LinkId old = tree_[id];
        choices_.clear();
        bool is_marked = false;
        for (const LinkId link : graph_.links_from(id)) {
            // The cost is convex, so this estimate never understates the gain.
            if (link == old || costs_[link] + paths_[graph_.to(link)].cost + kLeastDetourGain > paths_[id].cost)
                continue;
            if (!is_marked) mark_present_path(id);
            is_marked = true;
            if (const float gain = gain_of(id, link); gain > kLeastDetourGain) choices_.emplace_back(-gain, link);
        }
        std::ranges::sort(choices_);
        for (const auto& choice : choices_) {
            tree_[id] = choice.second;
            if (!turns.try_move(tree_, traffic_.flows, id)) continue;
            add_flow(old, -std::int64_t{traffic_.flows[id]});
            add_flow(choice.second, traffic_.flows[id]);
            return true;
        }
        tree_[id] = old;
        return false;
    }

    void mark_present_path(SwitchId start) {
        const auto flow = static_cast<float>(traffic_.flows[start]);
        ++search_;
        Stretch stretch{search_};
        left_behind_[start] = stretch;
        for (LinkId link = tree_[start]; link != WEFT_NONE; link = tree_[graph_.to(link)]) {
            stretch.cost += cost_of(link, -flow / 2);
            stretch.is_busy |= load_of(link, 0) > limit_;
            left_behind_[graph_.to(link)] = stretch;
        }
    }

    /// Up to where the new path meets the present one. If that is at its start, it is a loop, and relieves nothing.
    float gain_of(SwitchId start, LinkId link) const {
        const auto flow = static_cast<float>(traffic_.flows[start]);
        for (float cost = 0; load_of(link, flow) <= worst_; link = tree_[graph_.to(link)]) {
            cost += cost_of(link, flow / 2);
            const Stretch& old = left_behind_[graph_.to(link)];
            if (old.search == search_) return old.is_busy ? old.cost - cost : 0;
        }
        return 0;
    }

    void add_flow(LinkId first, std::int64_t flow) {
        for (LinkId link = first; link != WEFT_NONE; link = tree_[graph_.to(link)]) {
            loads_[link] += flow;
            costs_[link] = cost_of(link, 0);
            traffic_.flows[graph_.to(link)] += flow;
        }
    }

    const Graph& graph_;
    Result& result_;
    /// By link.
    std::vector<std::int64_t> loads_;
    std::vector<float> costs_;
    float worst_ = 0;
    float limit_ = 0;

    InTree tree_;
    TreeFlows traffic_;
    /// By switch.
    std::vector<Path> paths_;
    std::vector<Stretch> left_behind_;
    std::uint64_t search_ = 0;
    std::vector<std::pair<float, LinkId>> choices_;
};

}  // namespace

void detour_round_busy_links(const Graph& graph, const TurnLanes& lanes, const InTree& multicast, float goal,
                             Result& result) {
    std::size_t passes = std::min(kMostDetourPasses, kDetourEffort / (graph.lid_limit * graph.links.size() + 1));
    if (passes == 0) return;
    DetourSearch search(graph, result);
    const LaneGraph lane_graph(graph, lanes);
    const TurnGraph all_turns(lane_graph.graph());
    bool all_ports = true;
    for (unsigned stalls = 0; passes > 0 && stalls < kMostStalls && search.worst() * kStalled > goal; --passes) {
        // Each pass starts without the turns that are no longer taken.
        share_host_routes(graph, result);
        RouteTurns turns(graph, lane_graph, all_turns, all_ports);
        if (!turns.try_multicast(multicast) || !turns.add_unicast(result)) {
            if (!all_ports) return;
            all_ports = false;
            continue;
        }
        const float before = search.worst();
        search.pass(turns, (before + goal) / 2);
        stalls = search.worst() > before * kStalled ? stalls + 1 : 0;
    }
}

}  // namespace weft::routing
