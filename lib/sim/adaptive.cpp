#include "sim/adaptive.hpp"

namespace weft::sim {
namespace {

constexpr unsigned kAllTransports = 0xf;

/// From version 2, groups above GroupTop are not in force.
Bytes ports_of_group(const World& world, NodeId node, unsigned group) {
    const Device& device = world.devices[node];
    const AdaptiveTables& tables = device.adaptive;
    if (group > tables.group_top && abilities_of(device).version >= 2) return {};
    const std::size_t count = active_sub_groups(device);
    std::bitset<256> members;
    for (std::size_t mask = group * count; mask < (group + 1) * count && mask < tables.masks.size(); ++mask)
        members |= tables.masks[mask];
    Bytes ports;
    for (unsigned number = 0, last = world.fabric[node].port_count(); number <= last; ++number)
        if (members[number]) ports.push_back(number);
    return ports;
}

bool is_dead(const Node& node, std::uint8_t port) {
    return port != 0 && (port > node.port_count() || node.ports[port].state() == PortState::down);
}

/// Fast recovery leaves dead ports alone, as long as there is another.
void drop_dead_ports(const World& world, NodeId node, Bytes& ports) {
    const auto is_down = [&](std::uint8_t port) { return is_dead(world.fabric[node], port); };
    if (world.devices[node].adaptive.has_fast_recovery && !std::ranges::all_of(ports, is_down))
        std::erase_if(ports, is_down);
}

std::uint16_t adaptive_sls(const Device& device) {
    const AdaptiveTables& tables = device.adaptive;
    if (device.behaviour.spreads_excluded_traffic) return 0xffff;
    if (tables.excluded_transports == kAllTransports) return 0;
    return tables.is_by_sl ? tables.sl_mask : 0xffff;
}

bool may_spread(const Device& device, Flow flow) {
    const bool is_excluded = (device.adaptive.excluded_transports >> static_cast<unsigned>(flow.service) & 1) != 0;
    return (adaptive_sls(device) >> flow.sl & 1) != 0 && (!is_excluded || device.behaviour.spreads_excluded_traffic);
}

}  // namespace

AdaptiveAbilities abilities_of(const Device& device) {
    AdaptiveAbilities abilities = *device.adaptive_abilities;
    const Behaviour& behaviour = device.behaviour;
    if (behaviour.has_two_sub_groups) abilities.sub_groups = 2;
    if (behaviour.has_ar_version_1) abilities.version = 1;
    abilities.by_sl &= !behaviour.lacks_ar_masks;
    abilities.by_transport &= !behaviour.lacks_ar_masks;
    abilities.fast_recovery &= !behaviour.lacks_fast_recovery;
    abilities.notifications |= behaviour.supports_notifications;
    return abilities;
}

unsigned active_sub_groups(const Device& device) {
    return device.adaptive.sub_groups != 0 ? device.adaptive.sub_groups : abilities_of(device).sub_groups;
}

unsigned group_capacity(const Device& device) { return device.adaptive_abilities->masks / active_sub_groups(device); }

AdaptiveEntry adaptive_entry(const Device& device, std::size_t lid) {
    if (lid < device.adaptive.entries.size()) return device.adaptive.entries[lid];
    if (device.behaviour.unwritten_entries_have_no_route) return {AdaptiveEntry::State::fixed, kNoPort};
    return {};
}

std::vector<AdaptiveEntry> static_entries(const Node& node) {
    std::vector<AdaptiveEntry> entries(node.switch_info[IB_SW_LINEAR_FDB_TOP_F] + 1,
                                       {AdaptiveEntry::State::fixed, kNoPort});
    for (std::size_t lid = 0; node.lft && lid < std::min(entries.size(), node.lft->size()); ++lid)
        entries[lid].port = (*node.lft)[lid];
    return entries;
}

void switch_off(AdaptiveTables& tables) {
    tables.is_enabled = false;
    tables.has_fast_recovery = false;
    tables.sends_notifications = false;
    tables.hashing = 0;
}

Bytes choices(const World& world, NodeId node, Lid lid) {
    const std::uint8_t port = world.forward(node, lid);
    if (port == kNoPort) return {};
    const Device& device = world.devices[node];
    if (!device.adaptive.is_on()) return {port};
    const AdaptiveEntry entry = adaptive_entry(device, lid);
    if (entry.state == AdaptiveEntry::State::fixed && !device.adaptive.has_fast_recovery) return {port};
    Bytes ports = ports_of_group(world, node, entry.group);
    if (!std::ranges::binary_search(ports, port)) ports.insert(std::ranges::upper_bound(ports, port), port);
    drop_dead_ports(world, node, ports);
    return ports;
}

std::uint16_t spread_sls(const World& world, NodeId node, Lid lid) {
    const Device& device = world.devices[node];
    if (!device.adaptive.is_on() || world.forward(node, lid) == kNoPort) return 0;
    const AdaptiveEntry entry = adaptive_entry(device, lid);
    if (entry.state == AdaptiveEntry::State::fixed) return 0;
    return ports_of_group(world, node, entry.group).size() > 1 ? adaptive_sls(device) : 0;
}

std::uint8_t choose_port(const World& world, NodeId node, Lid lid, Flow flow) {
    const std::uint8_t port = world.forward(node, lid);
    const Device& device = world.devices[node];
    if (!device.adaptive.is_on() || port == kNoPort) return port;
    const AdaptiveEntry entry = adaptive_entry(device, lid);
    const bool spreads = entry.state != AdaptiveEntry::State::fixed && may_spread(device, flow);
    const bool recovers = device.adaptive.has_fast_recovery && is_dead(world.fabric[node], port);
    if (!spreads && !recovers) return port;
    Bytes ports = ports_of_group(world, node, entry.group);
    drop_dead_ports(world, node, ports);
    return ports.empty() ? port : ports[world.spray() % ports.size()];
}

}  // namespace weft::sim
