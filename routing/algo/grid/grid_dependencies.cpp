#include "routing/algo/grid/grid_dependencies.hpp"

namespace weft::routing {

GridDependencies::GridDependencies(const Grid& grid, const Lanes& lanes)
    : grid_(grid), lanes_(lanes), vls_(grid.slot_count(), kVls), followers_(grid.slot_count() * kVls) {
    for (const SwitchId id : grid.graph.switch_ids()) {
        for (const Direction direction : grid.shape.directions()) {
            unsigned& vls = vls_[grid.slot(id, direction)];
            for (const LinkId link : grid.links(id, direction))
                vls = std::clamp<unsigned>(grid.graph.links[link].vls, 1, vls);
        }
    }
    for (const SwitchId target : grid.graph.switch_ids()) add_paths_to(target);
}

GridDependencies::Channel GridDependencies::leave(SwitchId at, unsigned in_dimension, Direction out,
                                                  unsigned sl) const {
    return {at, out, lanes_.vl(in_dimension, dimension_of(out), sl) % vls_[grid_.slot(at, out)]};
}

std::size_t GridDependencies::number(const Channel& channel) const {
    return grid_.slot(channel.from, channel.direction) * kVls + channel.vl;
}

void GridDependencies::add(const Channel& first, const Channel& second) {
    followers_[number(first)].set(second.direction * kVls + second.vl);
}

void GridDependencies::add_paths_to(SwitchId target) {
    std::vector<Direction> steps;
    for (const SwitchId id : grid_.graph.switch_ids())
        steps.push_back(id == target ? WEFT_NONE : next_step(grid_, lanes_, id, target));
    // Packets that leave a switch with the same SL and VL go on alike, so only the first is followed.
    std::vector<std::bitset<WEFT_SLS * kVls>> followed(steps.size());
    for (const SwitchId source : grid_.graph.switch_ids()) {
        if (source == target) continue;
        const unsigned sl = lanes_.path_sl(grid_, source, target);
        Channel channel = leave(source, WEFT_NONE, steps[source], sl);
        while (!followed[channel.from][sl * kVls + channel.vl]) {
            followed[channel.from].set(sl * kVls + channel.vl);
            const SwitchId at = grid_.neighbour(channel.from, channel.direction);
            if (at == target) break;
            const Channel next = leave(at, dimension_of(channel.direction), steps[at], sl);
            add(channel, next);
            channel = next;
        }
    }
}

void GridDependencies::add_broadcast(const InTree& tree) {
    std::vector<std::vector<Direction>> branches(tree.size());
    for (const LinkId id : tree) {
        if (id == WEFT_NONE) continue;
        const weft_link& link = grid_.graph.links[id];
        const Direction up = grid_.shape.direction_between(grid_.place(link.from), grid_.place(link.to));
        branches[link.from].push_back(up);
        branches[link.to].push_back(opposite(up));
    }
    std::vector<bool> seen(followers_.size());
    for (const SwitchId id : grid_.graph.switch_ids())
        for (const Direction out : branches[id]) add_flood(branches, leave(id, WEFT_NONE, out, 0), seen);
}

void GridDependencies::add_flood(const std::vector<std::vector<Direction>>& branches, const Channel& arrival,
                                 std::vector<bool>& seen) {
    if (seen[number(arrival)]) return;
    seen[number(arrival)] = true;
    const SwitchId at = grid_.neighbour(arrival.from, arrival.direction);
    for (const Direction out : branches[at]) {
        if (out == opposite(arrival.direction)) continue;
        const Channel next = leave(at, dimension_of(arrival.direction), out, 0);
        add(arrival, next);
        add_flood(branches, next, seen);
    }
}

SwitchId GridDependencies::find_loop() const {
    enum class State : std::uint8_t { fresh, on_path, done };
    struct Visit {
        std::size_t channel;
        unsigned next_follower;
    };
    const unsigned per_switch = grid_.shape.directions().size() * kVls;
    std::vector<State> states(followers_.size(), State::fresh);
    std::vector<Visit> path;
    for (std::size_t start = 0; start < states.size(); ++start) {
        if (states[start] == State::fresh) path.push_back({start, 0});
        while (!path.empty()) {
            const auto [channel, follower] = path.back();
            ++path.back().next_follower;
            states[channel] = follower < per_switch ? State::on_path : State::done;
            if (follower == per_switch) {
                path.pop_back();
            } else if (followers_[channel][follower]) {
                const SwitchId at = grid_.neighbour(channel / per_switch, channel % per_switch / kVls);
                const std::size_t next = std::size_t{at} * per_switch + follower;
                if (states[next] == State::on_path) return at;
                if (states[next] == State::fresh) path.push_back({next, 0});
            }
        }
    }
    return WEFT_NONE;
}

}  // namespace weft::routing
