#include "routing/repair/load_mover.hpp"

#include <algorithm>
#include <limits>

#include "routing/graph/distances.hpp"
#include "routing/repair/surviving_turns.hpp"

namespace weft::repair {
namespace {

constexpr float kBlocked = std::numeric_limits<float>::infinity();
constexpr float kReliefStep = 1.1F;
constexpr unsigned kMostFillings = 40;
/// Each round of filling takes from the links within this share of the busiest.
constexpr float kFillingStep = 0.96F;

}  // namespace

LoadMover::LoadMover(const routing::Tables& tables, std::function<void()> checkpoint)
    : graph_(*tables.evidence->wiring),
      draft_(tables.lfts, graph_.lid_limit),
      routes_{graph_, tables, draft_},
      dependencies_(dependencies_with_multicast(tables)),
      checkpoint_(std::move(checkpoint)),
      left_in_(graph_.links.size()),
      ways_(graph_.switches.size()) {}

void LoadMover::for_each_offset(const std::function<void()>& balance) {
    const auto has_offset = [this](const weft_endpoint& port) {
        return routing::is_host(port) && offset_ < port.lid_count;
    };
    for (offset_ = 0; std::ranges::any_of(graph_.endpoints, has_offset); ++offset_) {
        loads_.assign(graph_.links.size(), 0);
        for (const weft_endpoint& endpoint : graph_.endpoints) {
            if (!has_offset(endpoint)) continue;
            destination_ = {&endpoint, static_cast<std::uint16_t>(endpoint.lid + offset_)};
            count_flows();
            for (const SwitchId id : graph_.switch_ids())
                if (flows_[id] > 0) loads_[routes_.link_from(id, destination_.lid)] += flows_[id];
        }
        balance();
    }
}

void LoadMover::relieve(float limit) {
    is_wanted_.clear();
    const auto is_overloaded = [this](LinkId link) { return weighted_load(link) > limit_; };
    for_each_offset([&] {
        limit_ = std::max(limit, 1.0F);
        while (std::ranges::any_of(graph_.link_ids(), is_overloaded)) {
            // Each move can make room for another.
            if (pass() == 0) limit_ *= kReliefStep;
        }
    });
}

void LoadMover::fill(std::span<const LinkId> links) {
    is_wanted_.assign(graph_.links.size(), false);
    for (const LinkId link : links) is_wanted_[link] = true;
    for_each_offset([&] {
        limit_ = kBlocked;
        for (unsigned round = 0; round < kMostFillings; ++round) {
            pass();
            limit_ = next_busiest_ * kFillingStep;
            if (std::ranges::all_of(links, [&](LinkId link) { return weighted_load(link) >= limit_; })) return;
        }
    });
}

std::size_t LoadMover::pass() {
    std::size_t moves = 0;
    next_busiest_ = 0;
    for (const SwitchId target : graph_.switches_with_hosts()) {
        checkpoint_();
        find_distances(target);
        // A switch near the destination moves much with one entry.
        std::vector<SwitchId> nearest_first(graph_.switch_ids().begin(), graph_.switch_ids().end());
        std::ranges::stable_sort(nearest_first, {}, [&](SwitchId id) { return distances_[id]; });
        for (const weft_endpoint& endpoint : graph_.endpoints_on(target)) {
            if (!routing::is_host(endpoint) || offset_ >= endpoint.lid_count) continue;
            destination_ = {&endpoint, static_cast<std::uint16_t>(endpoint.lid + offset_)};
            count_flows();
            for (const SwitchId source : nearest_first)
                if (source != target && flows_[source] > 0) moves += try_move(source);
        }
    }
    return moves;
}

void LoadMover::find_distances(SwitchId target) {
    distances_ = routing::distances_from(graph_, target);
    wanted_distances_.assign(graph_.switches.size(), is_wanted_.empty() ? 0 : WEFT_NONE);
    std::vector<SwitchId> improved;
    const auto offer = [&](SwitchId id, std::uint32_t hops) {
        if (hops >= wanted_distances_[id]) return;
        wanted_distances_[id] = hops;
        improved.push_back(id);
    };
    for (LinkId link = 0; link < is_wanted_.size(); ++link)
        if (is_wanted_[link]) offer(graph_.links[link].from, distances_[graph_.to(link)] + 1);
    for (std::size_t next = 0; next < improved.size();) {
        const SwitchId at = improved[next++];
        for (const LinkId back : graph_.links_from(at)) offer(graph_.to(back), wanted_distances_[at] + 1);
    }
}

void LoadMover::count_flows() {
    flows_.assign(graph_.switches.size(), 0);
    for (const SwitchId source : graph_.switches_with_hosts())
        for (SwitchId at = source; at != destination_.endpoint->attached_to;) {
            flows_[at] += graph_.hosts()[source];
            at = graph_.to(routes_.link_from(at, destination_.lid));
        }
}

LoadMover::Path LoadMover::path_from(SwitchId source) const {
    Path path;
    for (SwitchId at = source; at != destination_.endpoint->attached_to; at = graph_.to(path.back()))
        path.push_back(routes_.link_from(at, destination_.lid));
    return path;
}

void LoadMover::add_flow(const Path& path, std::int64_t flow) {
    for (const LinkId link : path) {
        loads_[link] += flow;
        flows_[graph_.links[link].from] += flow;
    }
}

bool LoadMover::try_move(SwitchId source) {
    std::uint32_t hops = 0;
    float busiest = 0;
    float busiest_within = 0;
    for (SwitchId at = source; at != destination_.endpoint->attached_to; ++hops) {
        const LinkId link = routes_.link_from(at, destination_.lid);
        busiest = std::max(busiest, weighted_load(link));
        if (weighted_load(link) <= limit_) busiest_within = std::max(busiest_within, weighted_load(link));
        at = graph_.to(link);
    }
    if (wanted_distances_[source] > hops) return false;
    next_busiest_ = std::max(next_busiest_, busiest_within);
    if (busiest <= limit_) return false;

    const Path old_path = path_from(source);
    const std::int64_t flow = flows_[source];
    add_flow(old_path, -flow);
    ++search_;
    for (const LinkId link : old_path) left_in_[link] = search_;
    ways_[source] = {search_, kBlocked};
    Way best{search_, kBlocked};
    for (const LinkId link : graph_.links_from(source)) {
        if (link == old_path.front() || distances_[graph_.to(link)] >= hops) continue;
        const Way way = way_over(link, flow);
        if (way.hops <= hops && way.cost < best.cost) best = way;
    }
    Path new_path;
    for (LinkId link = best.link; link != WEFT_NONE; link = ways_[graph_.to(link)].link) new_path.push_back(link);
    const bool moves = !new_path.empty() && is_worth_it(old_path, new_path, flow) && take(new_path);
    add_flow(moves ? new_path : old_path, flow);
    return moves;
}

LoadMover::Way LoadMover::way_over(LinkId link, std::int64_t flow) {
    const float load = weighted_load(link, flow);
    // A link that the flow has just left is no worse off for getting it back.
    if (load > limit_ && left_in_[link] != search_) return {search_, kBlocked};
    const Way onward = find_way(graph_.to(link), flow);
    return {search_, load + onward.cost, onward.hops + 1, link};
}

LoadMover::Way LoadMover::find_way(SwitchId at, std::int64_t flow) {
    if (ways_[at].search == search_) return ways_[at];
    if (at == destination_.endpoint->attached_to) {
        ways_[at] = {search_};
        return ways_[at];
    }
    // A way that comes back here finds this.
    Way best{search_, kBlocked};
    ways_[at] = best;
    const LinkId entry = routes_.link_from(at, destination_.lid);
    const bool is_free = flows_[at] == 0;
    if (!is_free || distances_[graph_.to(entry)] < distances_[at]) best = way_over(entry, flow);
    for (const LinkId link : is_free ? graph_.links_from(at) : routing::Ids(0U, 0U)) {
        if (link == entry || distances_[graph_.to(link)] >= distances_[at]) continue;
        const Way way = way_over(link, flow);
        if (way.cost < best.cost) best = way;
    }
    ways_[at] = best;
    return best;
}

/// The flow is on neither.
bool LoadMover::is_worth_it(const Path& old_path, const Path& new_path, std::int64_t flow) const {
    const auto is_relieved = [&](LinkId link) {
        return weighted_load(link, flow) > limit_ && std::ranges::count(new_path, link) == 0;
    };
    const auto is_filled = [&](LinkId link) { return is_wanted_[link] && left_in_[link] != search_; };
    return std::ranges::any_of(old_path, is_relieved) &&
           (is_wanted_.empty() || std::ranges::any_of(new_path, is_filled));
}

/// False, and nothing changes, if its turns would close a cycle.
bool LoadMover::take(const Path& path) {
    std::vector<std::uint8_t> entries;
    for (const LinkId link : path) {
        entries.push_back(draft_.port(graph_.links[link].from, destination_.lid));
        draft_.set(graph_.links[link].from, destination_.lid, graph_.port(link));
    }
    Turns turns;
    const std::vector<SwitchId> sources = routes_.with_upstream({graph_.links[path.front()].from}, destination_.lid);
    if (routes_.add_host_turns(sources, destination_, turns) && dependencies_.try_add(turns)) return true;
    for (std::size_t n = 0; n < path.size(); ++n) draft_.set(graph_.links[path[n]].from, destination_.lid, entries[n]);
    return false;
}

}  // namespace weft::repair
