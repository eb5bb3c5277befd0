#include "routing/proof/broadcast.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "routing/proof/lane_walk.hpp"
#include "routing/proof/proof.hpp"

namespace weft::proof {
namespace {

/// The switches that hang from the first root, each after its parent.
std::vector<SwitchId> root_first(const routing::Graph& graph, const Parents& tree) {
    const auto root = std::ranges::find(tree, WEFT_NONE);
    if (root == tree.end()) return {};
    std::vector<SwitchId> order{static_cast<SwitchId>(root - tree.begin())};
    for (std::size_t next = 0; next < order.size(); ++next)
        for (const LinkId down : graph.links_from(order[next]))
            if (tree[graph.links[down].to] == graph.links[down].reverse) order.push_back(graph.links[down].to);
    return order;
}

}  // namespace

bool is_spanning_tree(const routing::Graph& graph, const Parents& tree) {
    return tree.size() == graph.switches.size() && root_first(graph, tree).size() == tree.size();
}

Broadcast::Broadcast(const routing::Graph& graph, const routing::Tables& tables, unsigned sl)
    : graph_(graph), tables_(tables), sl_(sl), used_(graph.links.size()) {}

void Broadcast::use_tree(const Parents& tree) {
    std::vector<std::uint32_t> hosts_below = graph_.hosts();
    for (std::vector<SwitchId> order = root_first(graph_, tree); order.size() > 1; order.pop_back()) {
        const SwitchId id = order.back();
        use(tree[id], hosts_below[id] > 0 && hosts_below[id] < graph_.host_count());
        hosts_below[graph_.links[tree[id]].to] += hosts_below[id];
    }
}

unsigned Broadcast::mapped(unsigned in_class, unsigned out_class) const {
    return tables_.class_count > 0 ? tables_.vl_maps[in_class * tables_.class_count + out_class].vl[sl_] : 0;
}

unsigned Broadcast::vl_on(LinkId out, unsigned in_class) const {
    return routing::wrap_vl(mapped(in_class, class_of(out)), graph_.links[out].vls);
}

unsigned Broadcast::vls_on(LinkId out) const {
    if (tables_.class_count == 0) return 1;
    const SwitchId at = graph_.links[out].from;
    unsigned vls = graph_.hosts()[at] > 0 ? 1U << vl_on(out, 0) : 0;
    for (const LinkId back : graph_.links_from(at))
        if (used_[back] && back != out) vls |= 1U << vl_on(out, class_of(back));
    return vls;
}

bool Broadcast::add_turns_at(SwitchId at, std::vector<Dependency>& turns) const {
    const bool has_hosts = graph_.hosts()[at] > 0;
    for (const LinkId back : graph_.links_from(at)) {
        if (!used_[back]) continue;
        if (vls_on(back) >> kDroppingVl || (has_hosts && mapped(class_of(back), 0) == kDroppingVl)) return false;
        const LinkId in = graph_.links[back].reverse;
        const unsigned arriving = vls_on(in) & ~(1U << kDroppingVl);
        for (const LinkId out : graph_.links_from(at)) {
            if (!used_[out] || out == back) continue;
            const Lane next{out, static_cast<std::uint8_t>(vl_on(out, class_of(back)))};
            for (unsigned vls = arriving; vls != 0; vls &= vls - 1)
                turns.push_back({{in, static_cast<std::uint8_t>(std::countr_zero(vls))}, next});
        }
    }
    return true;
}

MulticastFinding check_multicast(const routing::Tables& tables, const DependencyGraph& unicast) {
    const routing::Graph& graph = *unicast.edges().wiring();
    if (!is_spanning_tree(graph, tables.multicast_parent)) return {"the multicast tree does not span the switches"};
    Broadcast broadcast(graph, tables);
    broadcast.use_tree(tables.multicast_parent);
    std::vector<Dependency> turns;
    for (const SwitchId id : graph.switch_ids())
        if (!broadcast.add_turns_at(id, turns))
            return {fmt::format("multicast is dropped at {}: SL {} is mapped to VL15", graph.switches[id].name,
                                tables.base_multicast_sl())};
    if (std::ranges::all_of(turns, [&](Dependency turn) { return unicast.is_in_order(turn); })) return {};
    DependencySet all = unicast.edges();
    for (const Dependency turn : turns) all.add(turn);
    const std::string cycle = describe_cycle(all);
    return {{}, cycle.empty() ? "" : cycle + ", with multicast"};
}

}  // namespace weft::proof
