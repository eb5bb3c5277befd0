#include "plugins/dragonfly/lanes.hpp"

#include <array>

namespace weft::routing {

void set_lanes(const Graph& graph, const Groups& groups, Result& result) {
    enum PortClass : std::uint8_t { kEndpoint, kLocal, kGlobal, kClassCount };
    std::vector<std::uint8_t> classes;
    for (const weft_link& link : graph.links) classes.push_back(groups.is_global(link) ? kGlobal : kLocal);
    std::array<weft_vl_map, kClassCount * kClassCount> maps{};
    std::ranges::fill(maps[kGlobal * kClassCount + kLocal].vl, 1);
    result.set_vl_maps(classes, maps, kClassCount);
}

unsigned vl_after(const Graph& graph, const Groups& groups, LinkId in, LinkId out) {
    const weft_link& next = graph.links[out];
    return groups.is_global(graph.links[in]) && !groups.is_global(next) && next.vls > 1;
}

LaneTurns::LaneTurns(const TurnGraph& turns, const Groups& groups, bool two_lanes)
    : turns_(turns), graph_(turns.graph()), groups_(groups), two_lanes_(two_lanes), used_(turns.size() * 2) {}

LaneTurns::Channel LaneTurns::channel_after(LinkId in, LinkId out) const {
    return out * 2 + (two_lanes_ ? vl_after(graph_, groups_, in, out) : 0);
}

void LaneTurns::spread(const std::vector<std::vector<LinkId>>& links_by_switch) {
    std::vector<bool> seen(graph_.links.size() * 2);
    std::vector<Channel> pending;
    const auto enter = [&](Channel channel) {
        if (!seen[channel]) pending.push_back(channel);
        seen[channel] = true;
    };
    for (const SwitchId id : graph_.switches_with_hosts())
        for (const LinkId link : links_by_switch[id]) enter(link * 2);
    while (!pending.empty()) {
        const Channel in = pending.back();
        pending.pop_back();
        const weft_link& arrival = graph_.links[in / 2];
        for (const LinkId out : links_by_switch[arrival.to]) {
            if (out == arrival.reverse) continue;
            used_[turn(in, out)] = true;
            enter(channel_after(in / 2, out));
        }
    }
}

void LaneTurns::add_paths_from_hosts(const NextHops& hops) {
    std::vector<std::vector<LinkId>> links(graph_.switches.size());
    for (const SwitchId id : hops.order())
        for (const Hop hop : hops.from(id)) links[id].push_back(hop.link);
    spread(links);
}

void LaneTurns::add_broadcast(const InTree& tree) {
    std::vector<std::vector<LinkId>> links(graph_.switches.size());
    std::vector<bool> joined(graph_.switches.size());
    for (const SwitchId member : graph_.switches_with_hosts()) {
        for (SwitchId id = member; tree[id] != WEFT_NONE && !joined[id]; id = graph_.links[tree[id]].to) {
            joined[id] = true;
            links[id].push_back(tree[id]);
            links[graph_.links[tree[id]].to].push_back(graph_.links[tree[id]].reverse);
        }
    }
    spread(links);
}

/// Sorts the channels topologically. Any that are left over are on a cycle or behind one.
bool LaneTurns::has_cycle() const {
    std::vector<std::uint32_t> waiting(graph_.links.size() * 2);
    const auto for_each_next = [&](Channel in, auto visit) {
        for (const LinkId out : turns_.after(in / 2))
            if (used_[turn(in, out)]) visit(channel_after(in / 2, out));
    };
    for (Channel in = 0; in < waiting.size(); ++in) for_each_next(in, [&](Channel out) { ++waiting[out]; });
    std::vector<Channel> freed;
    for (Channel channel = 0; channel < waiting.size(); ++channel)
        if (waiting[channel] == 0) freed.push_back(channel);
    for (std::size_t next = 0; next < freed.size(); ++next)
        for_each_next(freed[next], [&](Channel out) {
            --waiting[out];
            if (waiting[out] == 0) freed.push_back(out);
        });
    return freed.size() < waiting.size();
}

}  // namespace weft::routing
