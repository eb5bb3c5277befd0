#include "model/end_ports.hpp"

#include <bit>

#include "base/text.hpp"
#include "model/virtual_ports.hpp"

namespace weft {

std::string name_of(const Fabric& fabric, const EndPort& port) {
    if (!port.virtual_port) return fabric.name(port.physical);
    return fmt::format("virtual port {} of {}", port.virtual_port->index, fabric.name(port.physical));
}

EndPorts::EndPorts(const Fabric& fabric, PortState least_state) {
    for (const Node& node : fabric.nodes)
        first_slots_.push_back(first_slots_.back() + (node.is_switch() ? 1 : node.ports.size()));
    by_physical_.assign(first_slots_.back(), kNoRow);

    const std::vector<PortRef> ports = fabric.end_ports();
    std::vector<PortRef> carriers;
    std::size_t most = ports.size();
    for (const PortRef port : ports) {
        if (!fabric[port].virtualization || fabric[port].state() < least_state) continue;
        carriers.push_back(port);
        most += fabric[port].virtualization->ports.size();
    }
    rows_.reserve(most);
    by_guid_.assign(std::bit_ceil(2 * most + 2), kNoRow);
    add_physical_ports(fabric, ports);
    // One that runs keeps its GUID and its LID from one that is only starting.
    add_virtual_ports(fabric, carriers, PortState::active);
    if (least_state <= PortState::init) add_virtual_ports(fabric, carriers, PortState::init);
}

void EndPorts::add_physical_ports(const Fabric& fabric, const std::vector<PortRef>& ports) {
    std::vector<std::tuple<Lid, bool, PortRef>> order;
    for (const PortRef port : ports) {
        // Of two ports that share a LID, the one that we set up has it, since the routes lead there.
        const bool is_foreign = fabric[port].written.port_info == 0;
        order.emplace_back(fabric[port].lid(), is_foreign, port);
    }
    std::ranges::sort(order);
    for (const auto& [lid, is_foreign, physical] : order) {
        const Port& port = fabric[physical];
        by_physical_[slot(physical)] = rows_.size();
        if (!by_guid(port.guid)) by_guid_[guid_slot(port.guid)] = rows_.size();
        rows_.push_back({port.guid, {lid, static_cast<std::uint16_t>(port.lid_count())}, port.pkeys, physical});
    }
    physical_count_ = rows_.size();
    for (const bool is_foreign : {false, true})
        for (Index index = 0; index < rows_.size(); ++index)
            if (std::get<bool>(order[index]) == is_foreign) claim_lids(index);
}

void EndPorts::add_virtual_ports(const Fabric& fabric, const std::vector<PortRef>& carriers, PortState state) {
    for (const PortRef physical : carriers)
        for (const VirtualPort& port : fabric[physical].virtualization->ports)
            if (port.state == state) add_virtual_port(fabric, physical, port);
}

void EndPorts::add_virtual_port(const Fabric& fabric, PortRef physical, const VirtualPort& port) {
    const Lid lid = effective_lid(fabric[physical], port);
    const std::size_t place = guid_slot(port.guid);
    if (lid == 0 || lid > kMaxUnicastLid || port.guid == 0 || by_guid_[place] != kNoRow) return;
    const PortRef carrier = physical_by_lid(lid);
    if ((carrier && carrier != physical) || (port.needs_lid && by_lid(lid))) return;
    if (lid >= by_lid_.size()) {
        by_lid_.resize(lid + 1U, kNoRow);
        physical_by_lid_.resize(by_lid_.size());
    }
    physical_by_lid_[lid] = physical;
    if (port.needs_lid) by_lid_[lid] = rows_.size();
    by_guid_[place] = rows_.size();
    rows_.push_back({port.guid, {lid, 1}, port.pkeys, physical, &port});
}

std::size_t EndPorts::guid_slot(Guid port_guid) const {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    const std::size_t last = by_guid_.size() - 1;
    std::size_t place = port_guid * kGoldenRatio >> std::countl_zero<std::uint64_t>(last);
    while (by_guid_[place] != kNoRow && rows_[by_guid_[place]].guid != port_guid) place = (place + 1) & last;
    return place;
}

std::size_t EndPorts::slot(PortRef physical) const {
    return std::min(first_slots_[physical.node] + physical.number, first_slots_[physical.node + 1] - 1);
}

/// A port whose range overlaps one that is claimed cannot be found by LID.
void EndPorts::claim_lids(Index index) {
    const EndPort& port = rows_[index];
    const std::size_t end = std::size_t{port.lids.first} + port.lids.count;
    if (port.lids.first == 0 || end > kMaxUnicastLid + 1U) return;
    by_lid_.resize(std::max(by_lid_.size(), end), kNoRow);
    physical_by_lid_.resize(by_lid_.size());
    const auto range = std::span(by_lid_).subspan(port.lids.first, port.lids.count);
    if (std::ranges::count(range, kNoRow) < port.lids.count) return;
    std::ranges::fill(range, index);
    std::fill_n(physical_by_lid_.begin() + port.lids.first, port.lids.count, port.physical);
}

}  // namespace weft
