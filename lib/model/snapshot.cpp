#include "model/snapshot.hpp"

#include <limits>

namespace weft {
namespace {

constexpr std::size_t kUsualHops = 8;

std::uint8_t forward(const Node& node, Lid lid) {
    const bool listed = node.lft && lid < node.lft->size() && lid <= node.switch_info[IB_SW_LINEAR_FDB_TOP_F];
    return listed ? (*node.lft)[lid] : kNoPort;
}

void narrow_mtu(Path& path, const Port& port) { path.mtu = std::min(path.mtu, usable_mtu(port)); }

}  // namespace

Snapshot::Snapshot(Fabric fabric, std::shared_ptr<const routing::Tables> tables, PortState least_state)
    : fabric_(std::move(fabric)),
      tables_(std::move(tables)),
      least_state_(least_state),
      switch_numbers_(fabric_.nodes.size(), WEFT_NONE) {
    std::vector<std::pair<Lid, PortRef>> ports;
    for (const PortRef port : fabric_.end_ports()) ports.emplace_back(fabric_[port].lid(), port);
    // Of two ports with one LID, the one that we set up is the one that the routes lead to.
    std::ranges::sort(ports, {}, [&](const auto& entry) {
        return std::tuple{entry.first, fabric_[entry.second].written.port_info == 0, entry.second};
    });
    by_guid_.reserve(ports.size());
    for (const auto& [first, port] : ports) {
        end_ports_.push_back(port);
        by_guid_.emplace(fabric_[port].guid, port);
        if (tables_ && port.number == 0)
            switch_numbers_[port.node] = switch_number(*tables_->network, fabric_[port.node].guid);
        if (const unsigned mlids = fabric_[port.node].switch_info[IB_SW_MCAST_FDB_CAP_F]; port.number == 0 && mlids > 0)
            mlid_capacity_ = std::min(mlid_capacity_, mlids);
        const std::size_t end = first + fabric_[port].lid_count();
        if (first != 0 && end <= kMaxUnicastLid + 1U && first >= by_lid_.size()) {
            by_lid_.resize(first);
            by_lid_.resize(end, port);
        }
    }
}

PortRef Snapshot::by_guid(Guid port_guid) const {
    const auto found = by_guid_.find(port_guid);
    return found == by_guid_.end() ? PortRef{} : found->second;
}

std::optional<Address> Snapshot::services_of(PortRef port) const {
    const std::optional<Path> way = path(fabric_.local, fabric_[port].lid());
    if (!way) return std::nullopt;
    const PKeyTable& keys = fabric_[fabric_.local].pkeys;
    const std::size_t index = keys ? std::ranges::find(*keys, kDefaultPKey) - keys->begin() : 0;
    return Address{fabric_[port].lid(), 1, static_cast<std::uint8_t>(way->sl), 0, static_cast<std::uint16_t>(index)};
}

std::optional<Path> Snapshot::path(PortRef from, Lid to) const {
    const PortRef target = by_lid(to);
    if (!target || (from.number != 0 && fabric_[from].state() < least_state_)) return std::nullopt;
    Path path{{}, 5, std::numeric_limits<unsigned>::max(), 0};
    path.hops.reserve(kUsualHops);
    narrow_mtu(path, fabric_[from]);
    narrow_mtu(path, fabric_[target]);
    if (from == target || from.number != 0) path.mbps = fabric_.rate(from).mbps();
    PortRef at = from == target || from.number == 0 ? from : fabric_[from].peer;
    while (at != target) {
        if (!at || !fabric_[at.node].is_switch() || path.hops.size() == kLongestPath) return std::nullopt;
        const PortRef out{at.node, forward(fabric_[at.node], to)};
        if (out.number > fabric_[at.node].port_count()) return std::nullopt;
        path.hops.push_back({at.node, at.number, out.number});
        at = out.number == 0 ? out : fabric_[out].peer;
        if (out.number == 0) continue;
        if (fabric_[out].state() < least_state_) return std::nullopt;
        narrow_mtu(path, fabric_[out]);
        path.mbps = std::min(path.mbps, fabric_.rate(out).mbps());
    }
    const std::uint32_t first = path.hops.empty() ? WEFT_NONE : switch_numbers_[path.hops.front().node];
    if (first != WEFT_NONE && to < tables_->network->lid_limit) path.sl = tables_->path_sl(first, to);
    path.mtu = std::max(path.mtu, 1U);
    return path;
}

}  // namespace weft
