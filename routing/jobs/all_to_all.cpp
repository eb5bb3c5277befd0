#include "routing/jobs/all_to_all.hpp"

#include <cmath>
#include <limits>
#include <map>

namespace weft::routing {
namespace {

/// Each round tries to lower the worst link by a share of its load, which halves when a round falls short.
constexpr float kFirstRelief = 1.0F / 8;
constexpr float kLeastRelief = 1.0F / 128;
constexpr unsigned kMostReliefRounds = 16;

}  // namespace

/// Visits `first` and the links after it.
template <typename Visit>
void AllToAll::follow(const Destination& to, LinkId first, Visit visit) const {
    for (LinkId link = first; link != WEFT_NONE; link = exit_of(to, graph_.to(link))) visit(link);
}

AllToAll::AllToAll(const Graph& graph, std::span<const Row> lfts, std::span<const Rail> rails)
    : graph_(graph), flows_(graph.links.size()), passing_(graph.switches.size()) {
    for (const Rail& rail : rails) {
        std::map<SwitchId, std::uint32_t> ports;
        for (const JobPort& port : rail) {
            ++ports[port.endpoint->attached_to];
            destinations_.push_back({port, senders_.size(), std::vector<std::uint8_t>(lfts.size())});
        }
        longest_rail_ = std::max(longest_rail_, rail.size());
        senders_.emplace_back();
        for (const auto& [at, count] : ports) senders_.back().push_back({at, count});
    }
    for (const SwitchId id : graph.switch_ids()) {
        const Forwarding lft(lfts[id]);
        for (Destination& to : destinations_) to.exits[id] = lft.port(to.port.endpoint->lid);
    }
    for (const Destination& to : destinations_)
        for (const Senders& senders : senders_[to.rail])
            follow(to, exit_of(to, senders.at), [&](LinkId link) { flows_[link] += senders.ports; });
    least_slowness_ = std::numeric_limits<float>::max();
    for (const LinkId link : graph.link_ids())
        if (flows_[link] > 0) least_slowness_ = std::min(least_slowness_, graph.slowness(link));
}

float AllToAll::load(LinkId link, std::uint32_t more) const {
    return static_cast<float>(flows_[link] + more) * graph_.slowness(link);
}

float AllToAll::worst_load() const {
    float worst = 0;
    for (const LinkId link : graph_.link_ids()) worst = std::max(worst, load(link));
    return worst;
}

std::size_t AllToAll::worst_link() const { return std::lround(worst_load() / least_slowness_); }

JobMoves AllToAll::relieve(const PathChoices& choices, std::size_t most_moves) {
    float worst = worst_load();
    float relief = kFirstRelief;
    for (unsigned round = 0; round < kMostReliefRounds && relief >= kLeastRelief; ++round) {
        const std::size_t kept = steps_.size();
        const float limit = worst * (1 - relief);
        for (std::size_t n = 0; n < destinations_.size() && steps_.size() <= most_moves; ++n)
            if (destinations_[n].port.is_own) relieve_above(limit, destinations_[n], choices);
        const float now = steps_.size() <= most_moves ? worst_load() : worst;
        // Moves that leave the worst link as it was are not worth their Sets.
        for (; now >= worst && steps_.size() > kept; steps_.pop_back())
            shift(*steps_.back().to, steps_.back().after, steps_.back().before, steps_.back().flows);
        if (now > limit) relief /= 2;
        // What is left is not the bottleneck, and so not worth smaller steps.
        if (now > limit && worst_link() < longest_rail_) break;
        worst = now;
    }
    JobMoves moves;
    for (const Step& step : steps_)
        moves.push_back({step.to->port.endpoint->lid, graph_.links[step.after].from, graph_.port(step.after)});
    steps_.clear();
    return moves;
}

void AllToAll::gather(const Destination& to) {
    std::ranges::fill(passing_, 0);
    passed_.clear();
    for (const Senders& senders : senders_[to.rail]) {
        follow(to, exit_of(to, senders.at), [&, at = senders.at](LinkId link) mutable {
            if (passing_[at] == 0) passed_.push_back(at);
            passing_[at] += senders.ports;
            at = graph_.to(link);
        });
    }
}

void AllToAll::relieve_above(float limit, Destination& to, const PathChoices& choices) {
    gather(to);
    for (const SwitchId at : passed_) {
        bool is_above = false;
        follow(to, exit_of(to, at), [&](LinkId link) { is_above |= load(link) > limit; });
        if (is_above && passing_[at] > 0) try_other_exits(to, at, choices);
    }
}

/// Moves one entry, if that lowers the busiest link between this switch and the destination.
void AllToAll::try_other_exits(Destination& to, SwitchId at, const PathChoices& choices) {
    const std::uint32_t flows = passing_[at];
    const LinkId before = exit_of(to, at);
    const auto measure = [&](LinkId first) {
        std::pair<std::uint32_t, float> hops_and_peak;
        follow(to, first, [&](LinkId link) {
            hops_and_peak = {hops_and_peak.first + 1, std::max(hops_and_peak.second, load(link, flows))};
        });
        return hops_and_peak;
    };
    follow(to, before, [&](LinkId link) { flows_[link] -= flows; });
    auto [hops, least_peak] = measure(before);
    LinkId best = before;
    choices.find_alternatives(before, alternatives_);
    for (const LinkId link : alternatives_) {
        if (load(link, flows) >= least_peak) continue;
        const auto [other_hops, peak] = measure(link);
        if (other_hops != hops || peak >= least_peak) continue;
        least_peak = peak;
        best = link;
    }
    follow(to, before, [&](LinkId link) { flows_[link] += flows; });
    if (best == before) return;
    follow(to, before, [&](LinkId link) { passing_[graph_.to(link)] -= flows; });
    follow(to, best, [&](LinkId link) { passing_[graph_.to(link)] += flows; });
    shift(to, before, best, flows);
    steps_.push_back({&to, before, best, flows});
}

void AllToAll::shift(Destination& to, LinkId before, LinkId after, std::uint32_t flows) {
    follow(to, before, [&](LinkId link) { flows_[link] -= flows; });
    to.exits[graph_.links[after].from] = graph_.port(after);
    follow(to, after, [&](LinkId link) { flows_[link] += flows; });
}

}  // namespace weft::routing
