#include "routing/repair/rerouter.hpp"

#include <algorithm>
#include <queue>

#include "base/error.hpp"
#include "routing/repair/lanes.hpp"

namespace weft::repair {
namespace {

/// How many sources may ask to choose before the others.
constexpr std::size_t kMostStuckSources = 12;

proof::DependencySet with_room_for_all_vls(const proof::DependencySet& turns, const routing::Tables& lanes) {
    const unsigned vls = lanes.class_count == 0 ? 1 : proof::no_traffic(turns.wiring(), lanes).management.vls();
    return vls > turns.vls() ? turns.widened(vls) : turns;
}

bool has_turn(const proof::DependencySet& turns, proof::Dependency turn) {
    return std::max(turn.from.vl, turn.to.vl) < turns.vls() && turns.contains(turn);
}

}  // namespace

Rerouter::Rerouter(const DraftRoutes& routes, proof::DependencyGraph& dependencies,
                   const proof::DependencySet& known_turns, std::vector<std::uint64_t> loads)
    : routes_(routes),
      graph_(routes.graph),
      draft_(routes.draft),
      dependencies_(dependencies),
      known_turns_(with_room_for_all_vls(known_turns, routes.lanes)),
      refused_turns_(known_turns_.wiring(), known_turns_.vls()),
      loads_{loads, std::move(loads)},
      cut_off_(graph_.switches.size()),
      reached_in_(known_turns_.lane_count()),
      best_offers_(known_turns_.lane_count()) {
    for (const std::uint64_t load : loads_[0]) typical_load_ = std::max(typical_load_, static_cast<float>(load));
}

void Rerouter::reroute(const proof::Gap& gap) {
    destination_ = gap.destination;
    draft_.set(destination_.endpoint->attached_to, destination_.lid, destination_.endpoint->port);
    if (keep_all(gap.cut_off)) return;
    std::vector<std::uint8_t> entries;
    entries.reserve(gap.cut_off.size());
    for (const SwitchId id : gap.cut_off) entries.push_back(draft_.port(id, destination_.lid));
    const SwitchId stuck = connect_all(gap.cut_off, {}, false);
    if (stuck != WEFT_NONE) connect_with_all_switches(gap, entries, stuck);
}

void Rerouter::refit(const proof::Gap& gap) {
    destination_ = gap.destination;
    for (const SwitchId id : graph_.switches_with_hosts())
        if (std::ranges::count(gap.cut_off, id) == 0) add_load(id, -std::int64_t{graph_.hosts()[id]});
    reroute({gap.destination, {graph_.switch_ids().begin(), graph_.switch_ids().end()}});
}

bool Rerouter::keep_all(const std::vector<SwitchId>& cut_off) {
    turns_.clear();
    for (const SwitchId id : cut_off) {
        const std::size_t before = turns_.size();
        if (!routes_.add_turns(id, destination_, turns_)) return false;
        if (!destination_.is_host() || graph_.hosts()[id] == 0) turns_.resize(before);
    }
    if (!dependencies_.try_add(turns_) && !trusts_entries_) return false;
    for (const SwitchId id : cut_off)
        if (destination_.is_host()) add_load(id, graph_.hosts()[id]);
    return true;
}

/// Returns a source that has found no way, or WEFT_NONE.
SwitchId Rerouter::connect_all(const std::vector<SwitchId>& cut_off, const std::vector<SwitchId>& first,
                               bool first_escape) {
    const SwitchId target = destination_.endpoint->attached_to;
    for (const SwitchId id : cut_off) cut_off_[id] = id != target;
    hops_.assign(graph_.switches.size(), WEFT_NONE);
    hops_[target] = 0;
    estimate_hops(cut_off);
    counted_.clear();
    std::vector<SwitchId> nearest_first = cut_off;
    std::ranges::sort(nearest_first, {}, [&](SwitchId id) { return std::pair(hops_[id], id); });
    for (const SwitchId source : first)
        if (first_escape ? !escape(source) : !connect(source, true)) return source;
    std::vector<SwitchId> searchers;
    for (const SwitchId source : nearest_first) {
        const bool sends = destination_.is_host() && graph_.hosts()[source] > 0 && source != target;
        if (sends && std::ranges::count(first, source) == 0 && !keep_route(source)) searchers.push_back(source);
    }
    for (const SwitchId source : searchers)
        if (!connect(source, true)) return source;
    for (const SwitchId source : nearest_first)
        if (cut_off_[source] && !keep_entry(source) && !connect(source, false))
            fail("{} has no way to {}", graph_.switches[source].name, destination_.endpoint->name);
    return WEFT_NONE;
}

/// `entries` are those that the switches of the gap had at first.
void Rerouter::connect_with_all_switches(const proof::Gap& gap, const std::vector<std::uint8_t>& entries,
                                         SwitchId stuck) {
    take_loads_back();
    std::vector<std::uint8_t> column;
    for (const SwitchId id : graph_.switch_ids()) column.push_back(draft_.port(id, destination_.lid));
    for (std::size_t n = 0; n < entries.size(); ++n) column[gap.cut_off[n]] = entries[n];
    for (const SwitchId id : graph_.switches_with_hosts())
        if (std::ranges::count(gap.cut_off, id) == 0) add_load(id, -std::int64_t{graph_.hosts()[id]});

    const std::vector<SwitchId> all(graph_.switch_ids().begin(), graph_.switch_ids().end());
    for (const bool escapes : {false, true}) {
        const std::size_t most = !escapes ? kMostStuckSources : escape_.size();
        for (std::vector<SwitchId> first; first.size() < most && std::ranges::count(first, stuck) == 0;) {
            first.insert(first.begin(), stuck);
            for (const SwitchId id : all) draft_.set(id, destination_.lid, column[id]);
            stuck = connect_all(all, first, escapes);
            if (stuck == WEFT_NONE) return;
            take_loads_back();
        }
    }
    fail("no path from {} to {} fits the other routes without a credit loop", graph_.switches[stuck].name,
         destination_.endpoint->name);
}

/// The paths of all sources along the tree fit together.
bool Rerouter::escape(SwitchId source) {
    routing::InTree tree = escape_;
    LinkId down = WEFT_NONE;
    for (SwitchId at = destination_.endpoint->attached_to; at != WEFT_NONE;) {
        const LinkId up = tree[at];
        tree[at] = down;
        down = up == WEFT_NONE ? WEFT_NONE : graph_.links[up].reverse;
        at = up == WEFT_NONE ? WEFT_NONE : graph_.to(up);
    }
    for (SwitchId at = source; tree[at] != WEFT_NONE; at = graph_.to(tree[at]))
        draft_.set(at, destination_.lid, graph_.port(tree[at]));
    return keep_route(source);
}

/// The route from `source` must arrive.
void Rerouter::add_load(SwitchId source, std::int64_t senders) {
    std::vector<std::uint64_t>& own = loads(destination_);
    for (SwitchId at = source; senders != 0 && at != destination_.endpoint->attached_to;) {
        const LinkId link = link_from(at);
        own[link] = std::max<std::int64_t>(0, static_cast<std::int64_t>(own[link]) + senders);
        at = graph_.to(link);
    }
}

void Rerouter::take_loads_back() {
    for (const SwitchId source : counted_) add_load(source, -std::int64_t{graph_.hosts()[source]});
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
    if (cut_off_[next]) return false;
    turns_.clear();
    if (!routes_.add_turns(id, destination_, turns_)) return false;
    if (!turns_.empty() && !known_turns_.contains(turns_.front())) return false;
    cut_off_[id] = false;
    hops_[id] = hops_from(next) + 1;
    return true;
}

/// For a source with hosts.
bool Rerouter::keep_route(SwitchId source) {
    turns_.clear();
    if (!routes_.add_turns(source, destination_, turns_) || !dependencies_.try_add(turns_)) return false;
    Path path{link_from(source)};
    for (const proof::Dependency turn : turns_) path.push_back(turn.to.link);
    commit_path(path, graph_.hosts()[source]);
    return true;
}

bool Rerouter::connect(SwitchId source, bool for_hosts) {
    sl_ = routes_.lanes.path_sl(source, destination_.lid);
    Answer answer = Answer::search_again;
    while (answer == Answer::search_again) answer = search(source, for_hosts);
    return answer == Answer::taken;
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
        const proof::Lane lane = steps_[step].lane;
        if (graph_.to(lane.link) == destination_.endpoint->attached_to) {
            if (const Answer answer = take(step, for_hosts); answer != Answer::refused) return answer;
        } else if (reached_in_[number_of(lane)] != searches_) {
            reached_in_[number_of(lane)] = searches_;
            extend(source, step, for_hosts);
        }
    }
    return Answer::refused;
}

void Rerouter::extend(SwitchId source, std::uint32_t step, bool for_hosts) {
    const SwitchId at = step == 0 ? source : graph_.links[steps_[step].lane.link].to;
    if (!cut_off_[at]) return offer(step, link_from(at), for_hosts);
    for (const LinkId link : graph_.links_from(at)) {
        const SwitchId next = graph_.links[link].to;
        if (!cut_off_[next] || !passes(step, next)) offer(step, link, for_hosts);
    }
}

bool Rerouter::passes(std::uint32_t step, SwitchId id) const {
    for (; step != 0; step = steps_[step].before)
        if (graph_.links[steps_[step].lane.link].from == id) return true;
    return false;
}

/// Host traffic wants short and quiet paths. The rest wants no turn that is new, since that may close a cycle, and
/// then the fewest writes.
void Rerouter::offer(std::uint32_t before, LinkId link, bool for_hosts) {
    Step step = steps_[before];
    const weft_link& cable = graph_.links[link];
    const auto from = before == 0 ? std::nullopt : std::optional(step.lane);
    step.lane = {link, routing::vl_on(routes_.lanes, from, link, sl_)};
    if (step.lane.vl == routing::kDroppingVl) return;
    if (cut_off_[cable.from] && reached_in_[number_of(step.lane)] == searches_) return;
    if (from) {
        if (for_hosts && refused_turns_.contains({*from, step.lane})) return;
        step.new_turns += !has_turn(for_hosts ? dependencies_.edges() : known_turns_, {*from, step.lane});
    }
    step.before = before;
    step.hops += 1;
    step.weighted_load += for_hosts ? weighted_load(link) : 0;
    step.changes += draft_.port(cable.from, destination_.lid) != cable.port;
    const float length = step.hops + static_cast<float>(hops_from(cable.to));
    const Cost cost = for_hosts ? Cost{length, step.weighted_load, step.new_turns, step.changes}
                                : Cost{step.new_turns, step.changes, length, -step.hops};
    // A search goes on from a link only once, but tries each way onto a last link.
    if (cable.to != destination_.endpoint->attached_to) {
        auto& [search, best] = best_offers_[number_of(step.lane)];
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
    Turns turns;
    for (; step != 0; step = steps_[step].before) {
        path.push_back(steps_[step].lane.link);
        if (steps_[step].before != 0) turns.push_back({steps_[steps_[step].before].lane, steps_[step].lane});
    }
    std::ranges::reverse(path);
    std::ranges::reverse(turns);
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
    if (senders > 0) counted_.push_back(graph_.links[path.front()].from);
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
