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
/// To share a link with a flow that collides anyway spares one that does not.
constexpr float kCostBesideCollision = 0.5F;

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
    /// All flows end up in `load`.
    RingSearch(PathChoices& choices, std::span<RingFlow> flows, RingLoad& load)
        : choices_(choices), load_(load), is_slow_(find_slow_links(choices.graph())) {
        for (RingFlow& flow : flows) {
            if (flow.to.is_own)
                movable_.push_back(&flow);
            else
                load_.add(flow.path);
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
                load_.add(flow.path);
            else
                left.push_back(&flow);
        }
        for (RingFlow* flow : left) take_cheapest_path(*flow);
    }

    /// A move that gains nothing passes the collision on, which may then find room.
    void resolve_collisions() {
        const auto collides = [&](const RingFlow* flow) {
            return std::ranges::any_of(flow->path, [&](LinkId link) { return flows_on(link) > 1; });
        };
        const std::size_t most_searches = std::max(kLeastSearches, kSearchesPerFlow * movable_.size());
        for (std::size_t searches = 0; searches < most_searches && std::ranges::any_of(movable_, collides);) {
            for (RingFlow* flow : movable_) {
                if (!collides(flow)) continue;
                load_.remove(flow->path);
                update_costs_around(flow->path);
                take_cheapest_path(*flow);
                ++searches;
            }
        }
    }

private:
    /// A slow link counts as if it had one more.
    std::uint32_t flows_on(LinkId link) const { return load_.counts()[link] + (is_slow_[link] ? 1 : 0); }

    std::vector<Links> colour(bool keeps_paths) const {
        const Graph& graph = choices_.graph();
        std::vector<TreeFlow> flows;
        flows.reserve(movable_.size());
        for (const RingFlow* flow : movable_)
            flows.push_back({flow->from, graph.to(flow->path.back()), keeps_paths ? flow->path : Links{}});
        std::vector<bool> taken(graph.links.size());
        for (const LinkId link : graph.link_ids()) taken[link] = flows_on(link) > 0;
        return disjoint_paths(*choices_.levels(), flows, taken);
    }

    void take_cheapest_path(RingFlow& flow) {
        flow.path = choices_.cheapest_instead_of(flow.path, costs());
        load_.add(flow.path);
        update_costs_around(flow.path);
    }

    /// Most rings need no search, and so no costs.
    std::span<float> costs() {
        if (costs_.empty())
            for (const LinkId link : choices_.graph().link_ids()) costs_.push_back(cost_of(link));
        return costs_;
    }

    /// The flows that share a link with `path` may have begun or ceased to collide.
    void update_costs_around(const Links& path) {
        const std::span<float> by_link = costs();
        for (const LinkId link : path) {
            by_link[link] = cost_of(link);
            if (load_.counts()[link] > 2) continue;
            for (const Links* other : load_.paths_over(link))
                if (other != &path)
                    for (const LinkId its_link : *other) by_link[its_link] = cost_of(its_link);
        }
    }

    /// The noise breaks ties, and is seeded so that every manager comes to the same routes.
    float cost_of(LinkId link) {
        const float noise = kMostNoise * static_cast<float>(random_()) / static_cast<float>(std::minstd_rand::max());
        const auto flows = static_cast<float>(flows_on(link));
        const bool has_one_flow = load_.counts()[link] == 1 && !is_slow_[link];
        if (has_one_flow && load_.collides(*load_.paths_over(link).front())) return kCostBesideCollision + noise;
        return flows * flows + noise;
    }

    PathChoices& choices_;
    RingLoad& load_;
    std::vector<bool> is_slow_;
    std::vector<RingFlow*> movable_;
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

void add_flows(RingLoad& load, std::span<const RingFlow> flows) {
    for (const RingFlow& flow : flows) load.add(flow.path);
}

void remove_flows(RingLoad& load, std::span<const RingFlow> flows) {
    for (const RingFlow& flow : flows) load.remove(flow.path);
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

Contention route_ring(PathChoices& choices, std::span<RingFlow> flows, RingLoad& others, bool keeps_paths) {
    RingSearch search(choices, flows, others);
    search.place(keeps_paths);
    search.resolve_collisions();
    const Contention found = ring_contention(flows, others.counts());
    remove_flows(others, flows);
    return found;
}

}  // namespace weft::routing
