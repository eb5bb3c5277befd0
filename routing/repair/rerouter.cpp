#include "routing/repair/rerouter.hpp"

#include <algorithm>
#include <queue>

#include "base/error.hpp"

namespace weft::repair {
namespace {

proof::Dependency turn(LinkId in, LinkId out) { return {{in, 0}, {out, 0}}; }

}  // namespace

Rerouter::Rerouter(Draft& draft, proof::DependencyGraph& dependencies, proof::DependencySet known_turns,
                   std::vector<std::uint64_t> loads)
    : graph_(*known_turns.wiring()),
      draft_(draft),
      dependencies_(dependencies),
      known_turns_(std::move(known_turns)),
      refused_turns_(known_turns_.wiring(), 1),
      loads_{loads, std::move(loads)},
      cut_off_(graph_.switches.size()),
      reached_in_(graph_.links.size()),
      best_offers_(graph_.links.size()) {
    for (const std::uint64_t load : loads_[0]) typical_load_ = std::max(typical_load_, static_cast<float>(load));
}

void Rerouter::reroute(const std::vector<proof::Gap>& gaps) {
    for (const proof::Gap& gap : gaps) {
        start(gap);
        std::vector<SwitchId> nearest_first = gap.cut_off;
        std::ranges::sort(nearest_first, {}, [&](SwitchId id) { return std::pair(hops_[id], id); });
        if (destination_.is_host())
            for (const SwitchId source : nearest_first)
                if (graph_.hosts()[source] > 0) connect(source, true);
        for (const SwitchId source : nearest_first)
            if (cut_off_[source] && !keep_entry(source)) connect(source, false);
    }
}

void Rerouter::start(const proof::Gap& gap) {
    destination_ = gap.destination;
    const SwitchId target = destination_.endpoint->attached_to;
    for (const SwitchId id : gap.cut_off) cut_off_[id] = id != target;
    draft_.set(target, destination_.lid, destination_.endpoint->port);
    hops_.assign(graph_.switches.size(), WEFT_NONE);
    hops_[target] = 0;
    estimate_hops(gap.cut_off);
}

std::uint32_t Rerouter::hops_from(SwitchId id) {
    if (hops_[id] == WEFT_NONE && !cut_off_[id]) hops_[id] = 1 + hops_from(graph_.links[link_from(id)].to);
    return hops_[id];
}

void Rerouter::estimate_hops(const std::vector<SwitchId>& cut_off) {
    using Entry = std::pair<std::uint32_t, SwitchId>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> nearest;
    for (const SwitchId id : cut_off) {
        for (const LinkId link : graph_.links_from(id))
            if (const SwitchId next = graph_.links[link].to; !cut_off_[next])
                hops_[id] = std::min(hops_[id], hops_from(next) + 1);
        if (hops_[id] != WEFT_NONE) nearest.emplace(hops_[id], id);
    }
    while (!nearest.empty()) {
        const auto [hops, id] = nearest.top();
        nearest.pop();
        if (hops > hops_[id]) continue;
        for (const LinkId link : graph_.links_from(id))
            if (const SwitchId next = graph_.links[link].to; cut_off_[next] && hops + 1 < hops_[next])
                nearest.emplace(hops_[next] = hops + 1, next);
    }
}

/// The usual case, in which no search could find anything better.
bool Rerouter::keep_entry(SwitchId id) {
    const LinkId link = link_from(id);
    if (link == WEFT_NONE) return false;
    const SwitchId next = graph_.links[link].to;
    if (cut_off_[next] || (hops_from(next) > 0 && !known_turns_.contains(turn(link, link_from(next))))) return false;
    cut_off_[id] = false;
    hops_[id] = hops_[next] + 1;
    return true;
}

void Rerouter::connect(SwitchId source, bool for_hosts) {
    if (source == destination_.endpoint->attached_to) return;
    Answer answer = Answer::search_again;
    while (answer == Answer::search_again) answer = search(source, for_hosts);
    if (answer == Answer::refused)
        fail("no path from {} to {} fits the other routes without a credit loop", graph_.switches[source].name,
             destination_.endpoint->name);
}

Rerouter::Answer Rerouter::search(SwitchId source, bool for_hosts) {
    ++searches_;
    steps_.assign(1, Step{});
    heap_.clear();
    extend(source, 0, for_hosts);
    while (!heap_.empty()) {
        std::ranges::pop_heap(heap_, std::greater());
        const std::uint32_t step = heap_.back().second;
        heap_.pop_back();
        const LinkId link = steps_[step].link;
        if (graph_.links[link].to == destination_.endpoint->attached_to) {
            if (const Answer answer = take(step, for_hosts); answer != Answer::refused) return answer;
        } else if (reached_in_[link] != searches_) {
            reached_in_[link] = searches_;
            extend(source, step, for_hosts);
        }
    }
    return Answer::refused;
}

void Rerouter::extend(SwitchId source, std::uint32_t step, bool for_hosts) {
    const SwitchId at = step == 0 ? source : graph_.links[steps_[step].link].to;
    if (!cut_off_[at]) return offer(step, link_from(at), for_hosts);
    for (const LinkId link : graph_.links_from(at)) {
        const SwitchId next = graph_.links[link].to;
        if (reached_in_[link] != searches_ && !(cut_off_[next] && passes(step, next))) offer(step, link, for_hosts);
    }
}

bool Rerouter::passes(std::uint32_t step, SwitchId id) const {
    for (; step != 0; step = steps_[step].before)
        if (graph_.links[steps_[step].link].from == id) return true;
    return false;
}

/// Host traffic wants short and quiet paths. The rest wants no turn that is new, since that may close a cycle, and
/// then the fewest writes.
void Rerouter::offer(std::uint32_t before, LinkId link, bool for_hosts) {
    Step step = steps_[before];
    const weft_link& cable = graph_.links[link];
    if (before != 0) {
        if (for_hosts && refused_turns_.contains(turn(step.link, link))) return;
        step.new_turns += !(for_hosts ? dependencies_.edges() : known_turns_).contains(turn(step.link, link));
    }
    step.link = link;
    step.before = before;
    step.hops += 1;
    step.weighted_load += for_hosts ? weighted_load(link) : 0;
    step.changes += draft_.port(cable.from, destination_.lid) != cable.port;
    const float length = step.hops + static_cast<float>(hops_from(cable.to));
    const Cost cost = for_hosts ? Cost{length, step.weighted_load, step.new_turns, step.changes}
                                : Cost{step.new_turns, step.changes, length, -step.hops};
    // A search goes on from a link only once, but tries each way onto a last link.
    if (cable.to != destination_.endpoint->attached_to) {
        auto& [search, best] = best_offers_[link];
        if (search == searches_ && best <= cost) return;
        search = searches_;
        best = cost;
    }
    heap_.emplace_back(cost, steps_.size());
    std::ranges::push_heap(heap_, std::greater());
    steps_.push_back(step);
}

/// The eighth power, so that a path's busiest link counts most, and the others still break ties.
float Rerouter::weighted_load(LinkId link) const {
    float weighted_load =
        static_cast<float>(loads_[!destination_.counts_as_load()][link]) * graph_.slowness(link) / typical_load_;
    for (int squarings = 0; squarings < 3; ++squarings) weighted_load *= weighted_load;
    return weighted_load;
}

Rerouter::Answer Rerouter::take(std::uint32_t step, bool for_hosts) {
    Path path;
    for (; step != 0; step = steps_[step].before) path.push_back(steps_[step].link);
    std::ranges::reverse(path);
    std::vector<proof::Dependency> turns;
    for (std::size_t n = 1; n < path.size(); ++n) turns.push_back(turn(path[n - 1], path[n]));
    if (for_hosts && !dependencies_.try_add(turns)) {
        const auto culprit = std::ranges::find_if(turns, [&](const auto& one) {
            return !dependencies_.allows({&one, 1});
        });
        if (culprit == turns.end()) return Answer::refused;
        refused_turns_.add(*culprit);
        return Answer::search_again;
    }
    for (const proof::Dependency taken : turns) known_turns_.add(taken);
    commit_path(path, for_hosts ? graph_.hosts()[graph_.links[path.front()].from] : 0);
    return Answer::taken;
}

void Rerouter::commit_path(const Path& path, std::uint32_t senders) {
    std::uint32_t hops = path.size();
    for (const LinkId link : path) {
        const weft_link& cable = graph_.links[link];
        draft_.set(cable.from, destination_.lid, cable.port);
        cut_off_[cable.from] = false;
        hops_[cable.from] = hops--;
        loads_[!destination_.counts_as_load()][link] += senders;
    }
}

}  // namespace weft::repair
