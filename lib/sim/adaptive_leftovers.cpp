// A switch as NVIDIA's manager leaves it: on adaptive routing, with groups around the static routes that it has now.
#include "sim/adaptive.hpp"

namespace weft::sim {
namespace {

constexpr unsigned kHashingEnabled = 0x80;
/// UD and UC.
constexpr unsigned kUsualExclusions = 0x5;

/// By node, the links between a switch and the nearest host.
std::vector<unsigned> tiers_of(const Fabric& fabric) {
    std::vector<unsigned> tiers(fabric.nodes.size(), ~0U);
    std::vector<NodeId> queue;
    for (const PortRef port : fabric.end_ports()) {
        if (fabric[port.node].is_switch() || fabric.is_aggregation_node(port)) continue;
        tiers[port.node] = 0;
        queue.push_back(port.node);
    }
    for (std::size_t next = 0; next < queue.size(); ++next) {
        for (const PortRef port : fabric.linked_ports(queue[next])) {
            const NodeId far = fabric[port].peer.node;
            if (tiers[far] != ~0U) continue;
            tiers[far] = tiers[queue[next]] + 1;
            queue.push_back(far);
        }
    }
    return tiers;
}

/// The tiers that a packet passes on static routes after leaving by `out`. Empty if it does not reach `host`.
std::vector<unsigned> tiers_on_way(const World& world, const std::vector<unsigned>& tiers, PortRef out, PortRef host,
                                   Lid lid) {
    std::vector<unsigned> way;
    while (way.size() < Route::kMaxHops && out.number < world.fabric[out.node].ports.size()) {
        const PortRef far = world.fabric[out].peer;
        if (!far) break;
        way.push_back(tiers[far.node]);
        if (far == host) return way;
        if (!world.fabric[far.node].is_switch()) break;
        out = {far.node, world.forward(far.node, lid)};
    }
    return {};
}

/// Parallel links, and on a tree all ports from which the way goes up and down as it does from the static one.
std::bitset<256> ports_like(const World& world, const std::vector<unsigned>& tiers, PortRef chosen, PortRef host,
                            Lid lid) {
    const std::vector<unsigned> way = tiers_on_way(world, tiers, chosen, host, lid);
    std::bitset<256> ports;
    if (way.size() < 2) return ports;
    for (const PortRef out : world.fabric.linked_ports(chosen.node)) {
        const bool is_parallel = world.fabric[out].peer.node == world.fabric[chosen].peer.node;
        ports[out.number] =
            is_parallel || (way.front() != tiers[chosen.node] && tiers_on_way(world, tiers, out, host, lid) == way);
    }
    return ports;
}

/// Group 0, which stays empty, if the switch has no room.
std::uint16_t group_with(Device& device, const std::bitset<256>& ports) {
    std::vector<std::bitset<256>>& masks = device.adaptive.masks;
    const std::size_t count = active_sub_groups(device);
    const std::size_t group = (std::ranges::find(masks, ports) - masks.begin()) / count;
    if (group >= group_capacity(device)) return 0;
    masks.resize(std::max(masks.size(), (group + 1) * count));
    masks[group * count] = ports;
    return group;
}

}  // namespace

void leave_as_nvidia_does(World& world, NodeId node) {
    Device& device = world.devices[node];
    if (device.adaptive.is_on()) return;
    if (!device.adaptive_abilities) device.adaptive_abilities.emplace();
    AdaptiveTables& tables = device.adaptive;
    tables = {.entries = static_entries(world.fabric[node])};
    tables.masks.resize(active_sub_groups(device));
    const std::vector<unsigned> tiers = tiers_of(world.fabric);
    for (const PortRef host : world.fabric.end_ports()) {
        const Port& port = world.fabric[host];
        if (world.fabric[host.node].is_switch()) continue;
        if (port.takes_reordered) world.memory(host).reordered_sls = 0xffff;
        for (unsigned lid = port.lid(); lid < port.lid() + port.lid_count() && lid < tables.entries.size(); ++lid) {
            AdaptiveEntry& entry = tables.entries[lid];
            entry.group = group_with(device, ports_like(world, tiers, {node, entry.port}, host, lid));
            if (entry.group != 0 && port.takes_reordered) entry.state = AdaptiveEntry::State::free;
        }
    }
    const AdaptiveAbilities abilities = abilities_of(device);
    tables.group_top = abilities.version >= 2 ? tables.masks.size() / active_sub_groups(device) - 1 : 0;
    tables.excluded_transports = abilities.by_transport ? kUsualExclusions : 0;
    tables.hashing = device.behaviour.is_on_by_hashing ? kHashingEnabled : 0;
    tables.is_enabled = tables.hashing == 0;
    tables.has_fast_recovery = tables.is_enabled && abilities.fast_recovery;
}

}  // namespace weft::sim
