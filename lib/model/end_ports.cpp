#include "model/end_ports.hpp"

namespace weft {

EndPorts::EndPorts(const Fabric& fabric) {
    for (const Node& node : fabric.nodes)
        first_slots_.push_back(first_slots_.back() + (node.is_switch() ? 1 : node.ports.size()));
    by_physical_.assign(first_slots_.back(), kNoRow);

    std::vector<std::tuple<Lid, bool, PortRef>> order;
    for (const PortRef port : fabric.end_ports()) {
        // Of two ports that share a LID, the one that we set up has it, since the routes lead there.
        const bool is_foreign = fabric[port].written.port_info == 0;
        order.emplace_back(fabric[port].lid(), is_foreign, port);
    }
    std::ranges::sort(order);
    rows_.reserve(order.size());
    by_guid_.reserve(order.size());
    for (const auto& [lid, is_foreign, physical] : order) {
        const Port& port = fabric[physical];
        by_physical_[slot(physical)] = rows_.size();
        by_guid_.emplace(port.guid, rows_.size());
        rows_.push_back({port.guid, {lid, static_cast<std::uint16_t>(port.lid_count())}, port.pkeys, physical});
    }
    for (const bool is_foreign : {false, true})
        for (Index index = 0; index < rows_.size(); ++index)
            if (std::get<bool>(order[index]) == is_foreign) claim_lids(index);
}

const EndPort* EndPorts::by_guid(Guid port_guid) const {
    const auto found = by_guid_.find(port_guid);
    return found == by_guid_.end() ? nullptr : &rows_[found->second];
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
