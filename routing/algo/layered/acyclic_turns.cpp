#include "routing/algo/layered/acyclic_turns.hpp"

#include <limits>

#include "routing/graph/distances.hpp"

namespace weft::routing {
namespace {
constexpr std::int64_t kPlaceGap = std::int64_t{1} << 32;
/// Places are spaced anew before they could overflow.
constexpr std::int64_t kFarthestPlace = std::numeric_limits<std::int64_t>::max() / 4;
}  // namespace

AcyclicTurns::AcyclicTurns(const TurnGraph& turns)
    : turns_(turns), states_(turns.size(), State::unused), marks_(turns.graph().links.size()) {
    ahead_.neighbours.resize(marks_.size());
    behind_.neighbours.resize(marks_.size());
    // Any places will do to start with. With these, paths that climb away from the hosts and descend need no search.
    const Graph& graph = turns.graph();
    const std::vector<std::uint32_t> levels = distances_from(graph, graph.switches_with_hosts());
    for (const weft_link& link : graph.links)
        places_.push_back(levels[link.to] < levels[link.from] ? WEFT_NONE - levels[link.from] : levels[link.from]);
    space_evenly();
}

bool AcyclicTurns::try_add(std::span<const Turn> wanted) {
    if (std::ranges::any_of(wanted, [&](Turn turn) { return state(turn) == State::closes_cycle; })) return false;
    added_.clear();
    for (const Turn turn : wanted) {
        if (state(turn) == State::used) continue;
        if (!make_room(turn)) {
            // A cycle through turns that are about to be taken back says nothing about later attempts.
            if (added_.empty()) state(turn) = State::closes_cycle;
            for (const Turn undone : added_) {
                state(undone) = State::unused;
                ahead_.neighbours[undone.in].pop_back();
                behind_.neighbours[undone.out].pop_back();
            }
            return false;
        }
        state(turn) = State::used;
        ahead_.neighbours[turn.in].push_back(turn.out);
        behind_.neighbours[turn.out].push_back(turn.in);
        added_.push_back(turn);
    }
    return true;
}

void AcyclicTurns::reserve_tree(const InTree& tree) {
    const Graph& graph = turns_.graph();
    const auto on_tree = [&](LinkId id) {
        const weft_link& link = graph.links[id];
        return tree[link.from] == id || tree[link.to] == link.reverse;
    };
    std::vector<Turn> wanted;
    for (const LinkId in : graph.link_ids()) {
        if (!on_tree(in)) continue;
        for (const LinkId out : turns_.after(in))
            if (on_tree(out) && out != graph.links[in].reverse) wanted.push_back({in, out});
    }
    if (!try_add(wanted)) fail("the spanning tree closes a credit loop");
}

/// Puts `turn.in` before `turn.out`, unless `turn.out` leads to it.
bool AcyclicTurns::make_room(Turn turn) {
    while (places_[turn.in] >= places_[turn.out]) {
        if (turn.in == turn.out) return false;
        start(ahead_, turn.out, turn.in);
        start(behind_, turn.in, turn.out);
        const auto is_done = [](const Side& side) { return side.visited == side.found.size(); };
        while (!is_done(ahead_) && !is_done(behind_)) {
            const bool is_ahead = ahead_.effort <= behind_.effort;
            if (!(is_ahead ? advance(ahead_, behind_.mark) : advance(behind_, ahead_.mark))) return false;
        }
        if (!move_past_bound(is_done(ahead_) ? ahead_ : behind_)) space_evenly();
    }
    return true;
}

void AcyclicTurns::start(Side& side, LinkId from, LinkId towards) {
    side.found.assign(1, from);
    side.visited = 0;
    side.effort = 0;
    side.bound = side.sign * places_[towards];
    side.limit = kFarthestPlace;
    ++last_mark_;
    side.mark = last_mark_;
    marks_[from] = last_mark_;
}

/// Visits one more link. Returns false if that meets the other side.
bool AcyclicTurns::advance(Side& side, std::uint64_t other_mark) {
    const std::vector<LinkId>& neighbours = side.neighbours[side.found[side.visited++]];
    side.effort += 1 + neighbours.size();
    for (const LinkId link : neighbours) {
        if (const Place place = side.sign * places_[link]; place > side.bound) {
            side.limit = std::min(side.limit, place);
        } else if (marks_[link] != side.mark) {
            if (marks_[link] == other_mark) return false;
            marks_[link] = side.mark;
            side.found.push_back(link);
        }
    }
    return true;
}

/// Returns false if the gap there is too narrow.
bool AcyclicTurns::move_past_bound(Side& side) {
    const Place step = std::min(kPlaceGap, (side.limit - side.bound) / (std::ssize(side.found) + 1));
    if (step <= 0) return false;
    std::ranges::sort(side.found, {}, [&](LinkId link) { return side.sign * places_[link]; });
    Place place = side.bound;
    for (const LinkId link : side.found) places_[link] = side.sign * (place += step);
    return true;
}

void AcyclicTurns::space_evenly() {
    std::vector<LinkId> order(turns_.graph().link_ids().begin(), turns_.graph().link_ids().end());
    std::ranges::stable_sort(order, {}, [&](LinkId link) { return places_[link]; });
    Place place = 0;
    for (const LinkId link : order) places_[link] = place += kPlaceGap;
}

}  // namespace weft::routing
