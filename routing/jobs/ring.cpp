#include "routing/jobs/ring.hpp"

#include <random>

#include "routing/jobs/colouring.hpp"

namespace weft::routing {
namespace {

/// Bound the search for what the colouring has left.
constexpr std::size_t kSearchesPerFlow = 12;
constexpr std::size_t kLeastSearches = 2048;
/// All the noise along a path is less than one flow.
constexpr float kMostNoise = 1.0F / 64;

/// Whether the link is slower than others of both its switches. An engine keeps traffic off it, and so must a ring.
std::vector<bool> find_slow_links(const Graph& graph) {
    std::vector<std::uint32_t> fastest(graph.switches.size());
    for (const weft_link& link : graph.links) fastest[link.from] = std::max(fastest[link.from], link.mbps);
    std::vector<bool> is_slow;
    for (const weft_link& link : graph.links)
        is_slow.push_back(link.mbps < std::min(fastest[link.from], fastest[link.to]));
    return is_slow;
}

class RingSearch {
public:
    RingSearch(PathChoices& choices, std::span<RingFlow> flows, FlowCounts others)
        : choices_(choices), counts_(std::move(others)), costs_(counts_.size()) {
        const std::vector<bool> is_slow = find_slow_links(choices.graph());
        for (LinkId link = 0; link < counts_.size(); ++link) count(link, is_slow[link] ? 1 : 0);
        for (RingFlow& flow : flows) {
            if (flow.to.is_own)
                movable_.push_back(&flow);
            else
                count(flow.path, 1);
        }
    }

    void place(bool keeps_paths) {
        std::vector<Links> paths(movable_.size());
        if (choices_.levels()) paths = colour(keeps_paths);
        std::vector<RingFlow*> left;
        for (std::size_t n = 0; n < movable_.size(); ++n) {
            RingFlow& flow = *movable_[n];
            const bool is_placed = !paths[n].empty() && paths[n].size() <= flow.path.size();
            if (is_placed) flow.path = std::move(paths[n]);
            if (is_placed || !choices_.levels())
                count(flow.path, 1);
            else
                left.push_back(&flow);
        }
        for (RingFlow* flow : left) take_cheapest_path(*flow);
    }

    /// No move makes things worse. One that makes them no better passes the collision on, which may then find room.
    void resolve_collisions() {
        const auto collides = [&](const RingFlow* flow) {
            return std::ranges::any_of(flow->path, [&](LinkId link) { return counts_[link] > 1; });
        };
        const std::size_t most_searches = std::max(kLeastSearches, kSearchesPerFlow * movable_.size());
        for (std::size_t searches = 0; searches < most_searches && std::ranges::any_of(movable_, collides);) {
            for (RingFlow* flow : movable_) {
                if (!collides(flow)) continue;
                count(flow->path, -1);
                take_cheapest_path(*flow);
                ++searches;
            }
        }
    }

private:
    std::vector<Links> colour(bool keeps_paths) const {
        const Graph& graph = choices_.graph();
        std::vector<TreeFlow> flows;
        for (const RingFlow* flow : movable_)
            flows.push_back({flow->from, graph.to(flow->path.back()), keeps_paths ? flow->path : Links{}});
        return disjoint_paths(*choices_.levels(), flows, std::vector<bool>(counts_.begin(), counts_.end()));
    }

    void take_cheapest_path(RingFlow& flow) {
        flow.path = choices_.cheapest_instead_of(flow.path, costs_);
        count(flow.path, 1);
    }

    void count(const Links& path, int flows) {
        for (const LinkId link : path) count(link, flows);
    }
    /// The noise breaks ties, and is seeded so that every manager comes to the same routes.
    void count(LinkId link, int flows) {
        counts_[link] += flows;
        const auto load = static_cast<float>(counts_[link]);
        costs_[link] =
            load * load + kMostNoise * static_cast<float>(random_()) / static_cast<float>(std::minstd_rand::max());
    }

    PathChoices& choices_;
    std::vector<RingFlow*> movable_;
    FlowCounts counts_;
    std::vector<float> costs_;
    std::minstd_rand random_;
};

}  // namespace

std::vector<RingFlow> ring_flows(const Graph& graph, std::span<const Row> lfts, std::span<const Rail> rails) {
    std::vector<RingFlow> flows;
    for (const Rail& rail : rails) {
        for (std::size_t n = 0; n < rail.size(); ++n) {
            const SwitchId from = rail[n].endpoint->attached_to;
            const JobPort& to = rail[(n + 1) % rail.size()];
            Links path = links_of_route(graph, lfts, from, *to.endpoint);
            if (!path.empty() && !to.follows_gap) flows.push_back({from, to, std::move(path)});
        }
    }
    return flows;
}

void add_flows(FlowCounts& counts, std::span<const RingFlow> flows) {
    for (const RingFlow& flow : flows)
        for (const LinkId link : flow.path) ++counts[link];
}

void remove_flows(FlowCounts& counts, std::span<const RingFlow> flows) {
    for (const RingFlow& flow : flows)
        for (const LinkId link : flow.path) --counts[link];
}

Contention ring_contention(std::span<const RingFlow> flows, const FlowCounts& counts) {
    Contention found;
    for (const RingFlow& flow : flows) {
        std::size_t most = 0;
        for (const LinkId link : flow.path) most = std::max<std::size_t>(most, counts[link]);
        found.worst_link = std::max(found.worst_link, most);
        found.collisions += most > 1;
    }
    return found;
}

void route_ring(PathChoices& choices, std::span<RingFlow> flows, const FlowCounts& others, bool keeps_paths) {
    RingSearch search(choices, flows, others);
    search.place(keeps_paths);
    search.resolve_collisions();
}

}  // namespace weft::routing
