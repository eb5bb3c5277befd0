#include "plugins/ftree/by_position.hpp"

#include <algorithm>
#include <set>

#include "plugins/ftree/by_load.hpp"
#include "plugins/ftree/d_mod_k.hpp"

namespace weft::routing {
namespace {

constexpr std::size_t kUnicastLids = 0xc000;

struct Leaf {
    SwitchId id;
    /// The ports of its slots.
    std::vector<std::uint8_t> slots;
    /// How many of those are expected to have a host. The others are spare.
    std::uint32_t expected = 0;

    std::uint32_t slot_of(const weft_endpoint& host) const {
        return std::ranges::find(slots, host.port) - slots.begin();
    }
};

std::vector<Leaf> find_slots(const TreeLevels& tree, std::span<const SwitchId> order) {
    const Graph& graph = tree.graph();
    // An aggregation node is on the last port, which stays no slot while one switch's is down.
    std::set<std::uint32_t> inner_ports;
    for (const weft_endpoint& endpoint : graph.endpoints)
        if (endpoint.kind == WEFT_AGGREGATION_NODE) inner_ports.insert(endpoint.port);
    std::vector<Leaf> leaves;
    for (const SwitchId id : order) {
        if (tree.level_of(id) > 0) continue;
        Leaf& leaf = leaves.emplace_back(Leaf{id});
        const std::uint32_t last = graph.switches[id].port_count;
        for (std::uint32_t port = 1; port <= last - inner_ports.count(last); ++port)
            if (graph.link_at(id, port) == WEFT_NONE) leaf.slots.push_back(port);
        // Where the first block of slots can fill the uplinks, those beyond the uplinks are mostly left empty.
        while (leaf.expected < leaf.slots.size() && leaf.slots[leaf.expected] == leaf.slots[0] + leaf.expected)
            ++leaf.expected;
        if (leaf.expected < tree.levels()[0].uplinks) leaf.expected = leaf.slots.size();
    }
    return leaves;
}

/// Whether, with a host in every expected slot, D-mod-k gives all links of a level the same load.
bool digits_come_out_even(const TreeLevels& tree, std::span<const std::uint32_t> subtree_sizes,
                          const std::vector<Leaf>& leaves) {
    const std::uint64_t hosts = leaves.front().expected;
    if (!std::ranges::all_of(leaves, [&](const Leaf& leaf) { return leaf.expected == hosts; })) return false;
    std::uint64_t switches_in_subtree = 1;
    for (std::size_t level = 0; level + 1 < tree.levels().size(); ++level) {
        if (hosts * subtree_sizes[level] % (switches_in_subtree * tree.levels()[level].uplinks) != 0) return false;
        switches_in_subtree *= tree.levels()[level].parents;
    }
    return true;
}

/// A leaf's slots take its uplinks in rounds. Each round is numbered through the leaves by itself, so that it is
/// free of contention whether or not the later ones have hosts.
std::vector<NumberedLid> number_lids(const TreeLevels& tree, std::uint32_t leaves_in_pod,
                                     const std::vector<Leaf>& leaves) {
    const std::uint32_t uplinks = tree.levels()[0].uplinks;
    std::vector<NumberedLid> lids;
    for (std::uint32_t index = 0; index < leaves.size(); ++index) {
        for (const weft_endpoint& host : tree.graph().endpoints_on(leaves[index].id)) {
            if (!is_host(host)) continue;
            const std::uint32_t slot = leaves[index].slot_of(host);
            for (std::uint32_t offset = 0; offset < host.lid_count; ++offset) {
                const std::uint32_t row = index + slot / uplinks * leaves_in_pod + offset / uplinks;
                lids.push_back({&host, host.lid + offset, row * uplinks + (slot + offset) % uplinks});
            }
        }
    }
    return lids;
}

/// The same cables with a host in every expected slot, and tables for those.
class FilledTree {
public:
    FilledTree(const Graph& real, const std::vector<Leaf>& leaves, std::uint16_t lid_count)
        : switches_(real.switches.begin(), real.switches.end()), graph_(fill(real, leaves, lid_count)) {
        lfts_.assign(switches_.size(), std::vector<std::uint8_t>(graph_.lid_limit, WEFT_NO_PORT));
        for (auto& lft : lfts_) rows_.push_back(lft.data());
    }

    /// Slots in whole rounds get their routes first, and keep them if they are even by themselves.
    void route(const Orientation& real, const std::vector<Leaf>& leaves, std::uint32_t uplinks) {
        HostOrder hosts;
        for (const Leaf& leaf : leaves) {
            const std::uint32_t in_rounds = leaf.expected < uplinks ? leaf.expected : leaf.expected / uplinks * uplinks;
            for (std::uint32_t slot = 0; slot < leaf.expected; ++slot)
                (slot < in_rounds ? hosts.compute : hosts.others).push_back(&graph_.endpoints_on(leaf.id)[slot]);
        }
        const Orientation orientation(graph_, real.top_down());
        weft_routing abi{sizeof abi, nullptr, rows_.data()};
        Result result(graph_, abi);
        route_by_load(
            orientation, [&](SwitchId target) { return up_down_hops(orientation, target); }, hosts, result);
    }

    void copy_to(const Graph& real, const std::vector<Leaf>& leaves, Result& result) const {
        std::vector<std::pair<std::uint16_t, std::uint16_t>> ours_and_real;
        for (const Leaf& leaf : leaves) {
            for (const weft_endpoint& host : real.endpoints_on(leaf.id)) {
                const std::uint32_t slot = leaf.slot_of(host);
                if (!is_host(host) || slot >= leaf.expected) continue;
                for (unsigned offset = 0; offset < host.lid_count; ++offset)
                    ours_and_real.emplace_back(graph_.endpoints_on(leaf.id)[slot].lid + offset, host.lid + offset);
            }
        }
        for (const SwitchId id : real.switch_ids())
            for (const auto& [from, to] : ours_and_real) result.lft(id)[to] = lfts_[id][from];
    }

private:
    weft_fabric fill(const Graph& real, std::vector<Leaf> leaves, std::uint16_t lid_count) {
        for (weft_switch& entry : switches_) entry.first_endpoint = entry.endpoint_count = 0;
        std::ranges::sort(leaves, {}, &Leaf::id);
        std::uint16_t lid = 1;
        for (const Leaf& leaf : leaves) {
            switches_[leaf.id].first_endpoint = hosts_.size();
            switches_[leaf.id].endpoint_count = leaf.expected;
            for (std::uint32_t slot = 0; slot < leaf.expected; ++slot, lid += lid_count)
                hosts_.push_back({0, 0, "", leaf.id, 0, lid, lid_count, leaf.slots[slot], WEFT_HOST});
        }
        return {.size = sizeof(weft_fabric),
                .switches = switches_.data(),
                .links = real.links.data(),
                .endpoints = hosts_.data(),
                .switch_count = static_cast<std::uint32_t>(switches_.size()),
                .link_count = static_cast<std::uint32_t>(real.links.size()),
                .endpoint_count = static_cast<std::uint32_t>(hosts_.size()),
                .lid_limit = lid};
    }

    std::vector<weft_switch> switches_;
    std::vector<weft_endpoint> hosts_;
    Graph graph_;
    std::vector<std::vector<std::uint8_t>> lfts_;
    std::vector<std::uint8_t*> rows_;
};

}  // namespace

void route_by_position(const TreeLevels& tree, const Orientation& orientation, std::span<const SwitchId> order,
                       Result& result) {
    const Graph& graph = tree.graph();
    const std::vector<Leaf> leaves = find_slots(tree, order);
    const std::vector<std::uint32_t> subtree_sizes = tree.subtree_sizes();
    const NextHopRule rule = [&](SwitchId target) { return up_down_hops(orientation, target); };
    route_d_mod_k(tree, rule, number_lids(tree, subtree_sizes[1], leaves), result);
    if (digits_come_out_even(tree, subtree_sizes, leaves)) return;

    // Some slots' traffic must be split, as with 20 slots to 16 uplinks. Balance it as if all hosts were on.
    std::uint16_t lid_count = 1;
    for (const weft_endpoint& endpoint : graph.endpoints)
        if (is_host(endpoint)) lid_count = std::max(lid_count, endpoint.lid_count);
    std::size_t lids = 0;
    for (const Leaf& leaf : leaves) lids += std::size_t{leaf.expected} * lid_count;
    if (lids >= kUnicastLids) return;
    FilledTree filled(graph, leaves, lid_count);
    filled.route(orientation, leaves, tree.levels()[0].uplinks);
    filled.copy_to(graph, leaves, result);
}

}  // namespace weft::routing
