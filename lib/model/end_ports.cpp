#include "model/end_ports.hpp"

namespace weft {

EndPorts::EndPorts(const Fabric& fabric) {
    for (const Node& node : fabric.nodes)
        first_slots_.push_back(first_slots_.back() + (node.is_switch() ? 1 : node.ports.size()));
    by_physical_.assign(first_slots_.back(), kNoRow);

    std::vector<std::tuple<Lid, bool, PortRef>> order;
    for (const PortRef port : fabric.end_ports()) {
        // Of two ports with one LID, the one that we set up comes first, since the routes lead to it.
        const bool is_foreign = fabric[port].written.port_info == 0;
        order.emplace_back(fabric[port].lid(), is_foreign, port);
    }
    std::ranges::sort(order);
    rows_.reserve(order.size());
    by_guid_.reserve(order.size());
    for (const auto& [lid, is_foreign, physical] : order) {
        const Port& port = fabric[physical];
        by_physical_[slot(physical)] = rows_.size();
        add({port.guid, {lid, static_cast<std::uint16_t>(port.lid_count())}, port.pkeys, physical});
    }
}

const EndPort* EndPorts::by_guid(Guid port_guid) const {
    const auto found = by_guid_.find(port_guid);
    return found == by_guid_.end() ? nullptr : &rows_[found->second];
}

std::size_t EndPorts::slot(PortRef physical) const {
    return std::min(first_slots_[physical.node] + physical.number, first_slots_[physical.node + 1] - 1);
}

/// Ports come in order of LID. One whose range overlaps an earlier one's cannot be found by LID.
void EndPorts::add(EndPort port) {
    const Index index = rows_.size();
    by_guid_.emplace(port.guid, index);
    const std::size_t first = port.lids.first;
    const std::size_t end = first + port.lids.count;
    if (first != 0 && first >= by_lid_.size() && end <= kMaxUnicastLid + 1U) {
        by_lid_.resize(first, kNoRow);
        by_lid_.resize(end, index);
        physical_by_lid_.resize(first);
        physical_by_lid_.resize(end, port.physical);
    }
    rows_.push_back(std::move(port));
}

}  // namespace weft
