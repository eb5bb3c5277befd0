#include "routing/graph/acyclic_turns.hpp"

#include "routing/graph/distances.hpp"

namespace weft::routing {

AcyclicTurns::AcyclicTurns(const TurnGraph& turns)
    : turns_(turns),
      states_(turns.size(), State::unused),
      successors_(turns.graph().links.size()),
      predecessors_(successors_.size()),
      places_(successors_.size()),
      seen_in_(successors_.size()) {
    // Any order will do to start with. In this one, paths that climb away from the hosts and descend need no search.
    const Graph& graph = turns.graph();
    const std::vector<std::uint32_t> levels = distances_from(graph, graph.switches_with_hosts());
    std::vector<LinkId> order(graph.link_ids().begin(), graph.link_ids().end());
    std::ranges::stable_sort(order, {}, [&](LinkId link) {
        const std::uint32_t from = levels[graph.links[link].from];
        return levels[graph.to(link)] < from ? WEFT_NONE - from : from;
    });
    for (std::uint32_t place = 0; place < order.size(); ++place) places_[order[place]] = place;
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
                successors_[undone.in].pop_back();
                predecessors_[undone.out].pop_back();
            }
            return false;
        }
        state(turn) = State::used;
        successors_[turn.in].push_back(turn.out);
        predecessors_[turn.out].push_back(turn.in);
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
    if (places_[turn.in] < places_[turn.out]) return true;
    ++search_;
    if (!gather_ahead(turn)) return false;
    gather_behind(turn);
    reorder();
    return true;
}

bool AcyclicTurns::gather_ahead(Turn turn) {
    ahead_.assign(1, turn.out);
    for (std::size_t next = 0; next < ahead_.size(); ++next) {
        for (const LinkId link : successors_[ahead_[next]]) {
            if (link == turn.in) return false;
            if (places_[link] > places_[turn.in] || seen_in_[link] == search_) continue;
            seen_in_[link] = search_;
            ahead_.push_back(link);
        }
    }
    return true;
}

void AcyclicTurns::gather_behind(Turn turn) {
    behind_.assign(1, turn.in);
    for (std::size_t next = 0; next < behind_.size(); ++next) {
        for (const LinkId link : predecessors_[behind_[next]]) {
            if (places_[link] < places_[turn.out] || seen_in_[link] == search_) continue;
            seen_in_[link] = search_;
            behind_.push_back(link);
        }
    }
}

/// Deals the places of the gathered links out again, first to those behind the turn.
void AcyclicTurns::reorder() {
    const auto place_of = [&](LinkId link) { return places_[link]; };
    std::ranges::sort(behind_, {}, place_of);
    std::ranges::sort(ahead_, {}, place_of);
    const auto first_ahead = static_cast<std::ptrdiff_t>(behind_.size());
    behind_.insert(behind_.end(), ahead_.begin(), ahead_.end());
    freed_places_.resize(behind_.size());
    std::ranges::transform(behind_, freed_places_.begin(), place_of);
    std::ranges::inplace_merge(freed_places_, freed_places_.begin() + first_ahead);
    for (std::size_t n = 0; n < behind_.size(); ++n) places_[behind_[n]] = freed_places_[n];
}

}  // namespace weft::routing
