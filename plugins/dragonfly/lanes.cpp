#include "plugins/dragonfly/lanes.hpp"

#include <array>

namespace weft::routing {

namespace {

enum PortClass : std::uint8_t { kEndpoint, kLocal, kGlobal, kClassCount };

PortClass class_of(const DragonflyGroups& groups, const weft_link& link) {
    return groups.is_global(link) ? kGlobal : kLocal;
}

unsigned vl_between(PortClass in, PortClass out) {
    if (in == kGlobal) return 1;
    return in == kLocal && out == kLocal ? 2 : 0;
}

unsigned vl_after(const Graph& graph, const DragonflyGroups& groups, LinkId in, LinkId out) {
    const weft_link& next = graph.links[out];
    return vl_between(class_of(groups, graph.links[in]), class_of(groups, next)) % std::max<unsigned>(next.vls, 1);
}

}  // namespace

void set_lanes(const Graph& graph, const DragonflyGroups& groups, Result& result) {
    std::vector<std::uint8_t> classes;
    for (const weft_link& link : graph.links) classes.push_back(class_of(groups, link));
    std::array<weft_vl_map, kClassCount * kClassCount> maps{};
    for (const PortClass in : {kLocal, kGlobal})
        for (const PortClass out : {kLocal, kGlobal})
            std::ranges::fill(maps[in * kClassCount + out].vl, vl_between(in, out));
    result.set_vl_maps(classes, maps, kClassCount);
}

TurnLanes turn_lanes(const Graph& graph, const DragonflyGroups& groups) {
    const auto vl = [&](LinkId in, LinkId out) { return vl_after(graph, groups, in, out); };
    // A minimal path is local, global and local again; in a tree, the local steps are up and then down.
    const auto is_usual = [&](LinkId in, LinkId out) {
        const bool from_global = groups.is_global(graph.links[in]);
        const bool to_global = groups.is_global(graph.links[out]);
        if (from_global || to_global) return from_global != to_global;
        return groups.are_trees && graph.hosts()[graph.links[in].to] < graph.hosts()[graph.links[in].from];
    };
    return {kDragonflyVls, vl, is_usual, {}};
}

LaneTurns::LaneTurns(const TurnGraph& turns, const DragonflyGroups& groups, bool has_maps)
    : turns_(turns), graph_(turns.graph()), groups_(groups), has_maps_(has_maps), used_(turns.size() * kVls) {}

LaneTurns::Channel LaneTurns::channel_after(LinkId in, LinkId out) const {
    return out * kVls + (has_maps_ ? vl_after(graph_, groups_, in, out) : 0);
}

void LaneTurns::spread(const std::vector<std::vector<LinkId>>& links_by_switch) {
    std::vector<bool> seen(graph_.links.size() * kVls);
    std::vector<Channel> pending;
    const auto enter = [&](Channel channel) {
        if (!seen[channel]) pending.push_back(channel);
        seen[channel] = true;
    };
    for (const SwitchId id : graph_.switches_with_hosts())
        for (const LinkId link : links_by_switch[id]) enter(link * kVls);
    while (!pending.empty()) {
        const Channel in = pending.back();
        pending.pop_back();
        const weft_link& arrival = graph_.links[in / kVls];
        for (const LinkId out : links_by_switch[arrival.to]) {
            if (out == arrival.reverse) continue;
            used_[turn(in, out)] = true;
            enter(channel_after(in / kVls, out));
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
    std::vector<std::uint32_t> waiting(graph_.links.size() * kVls);
    const auto for_each_next = [&](Channel in, auto visit) {
        for (const LinkId out : turns_.after(in / kVls))
            if (used_[turn(in, out)]) visit(channel_after(in / kVls, out));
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
