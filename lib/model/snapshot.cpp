#include "model/snapshot.hpp"

#include <limits>

#include "model/adaptive_paths.hpp"

namespace weft {
namespace {

constexpr std::size_t kUsualHops = 8;

void narrow_mtu(Path& path, const Port& port) { path.mtu = std::min(path.mtu, usable_mtu(port)); }

}  // namespace

Snapshot::Snapshot(Fabric fabric, std::shared_ptr<const routing::Tables> tables, PortState least_state)
    : fabric_(std::move(fabric)),
      tables_(std::move(tables)),
      least_state_(least_state),
      end_port_table_(fabric_, least_state),
      switch_numbers_(fabric_.nodes.size(), WEFT_NONE) {
    physical_end_ports_.reserve(end_port_table_.physical().size());
    for (const EndPort& port : end_port_table_.physical()) {
        physical_end_ports_.push_back(port.physical);
        if (port.physical.number != 0) continue;
        const Node& node = fabric_[port.physical.node];
        if (tables_) switch_numbers_[port.physical.node] = switch_number(*tables_->network, node.guid);
        if (node.groups && !adaptive_) adaptive_ = std::make_shared<AdaptivePaths>(least_state);
        const unsigned mlids = node.switch_info[IB_SW_MCAST_FDB_CAP_F];
        if (mlids > 0) mlid_capacity_ = std::min(mlid_capacity_, mlids);
    }
}

std::optional<Address> Snapshot::services_of(PortRef port) const {
    const std::optional<Path> way = path(fabric_.local, fabric_[port].lid());
    if (!way) return std::nullopt;
    const PKeyTable& keys = fabric_[fabric_.local].pkeys;
    const std::size_t index = keys ? std::ranges::find(*keys, kDefaultPKey) - keys->begin() : 0;
    return Address{fabric_[port].lid(), 1, static_cast<std::uint8_t>(way->sl), 0, static_cast<std::uint16_t>(index)};
}

Path Snapshot::bare_path(PortRef from, PortRef target) const {
    Path path{{}, 5, std::numeric_limits<unsigned>::max(), 0};
    path.hops.reserve(kUsualHops);
    narrow_mtu(path, fabric_[from]);
    narrow_mtu(path, fabric_[target]);
    if (from == target || from.number != 0) path.mbps = fabric_.rate(from).mbps();
    return path;
}

[[gnu::noinline]] Path Snapshot::detour(PortRef from, PortRef entry, Lid to) const {
    const PortRef target = by_lid(to);
    Path path = bare_path(from, target);
    path.hops = adaptive_->detour(fabric_, entry, {to, target});
    if (target.number != 0) path.mbps = std::min(path.mbps, fabric_.rate(target).mbps());
    return path;
}

/// The engine knows nothing of a virtual port's LID, which takes the routes of the physical port's first.
unsigned Snapshot::path_sl(NodeId first_switch, Lid to) const {
    if (end_port_table_.has_virtual_ports()) {
        const EndPort* owner = end_port_table_.by_lid(to);
        if (!owner || owner->virtual_port) to = fabric_[by_lid(to)].lid();
    }
    const std::uint32_t first = switch_numbers_[first_switch];
    return first != WEFT_NONE && to < tables_->network->lid_limit ? tables_->path_sl(first, to) : 0;
}

/// Every PathRecord comes here twice, so the walker is inlined.
[[gnu::flatten]] std::optional<Path> Snapshot::path(PortRef from, Lid to) const {
    const PortRef target = by_lid(to);
    if (!target || (from.number != 0 && fabric_[from].state() < least_state_)) return std::nullopt;
    Path path = bare_path(from, target);
    const auto take = [&](const Hop& hop) {
        path.hops.push_back(hop);
        if (hop.out == 0) return true;
        const PortRef out{hop.node, hop.out};
        narrow_mtu(path, fabric_[out]);
        path.mbps = std::min(path.mbps, fabric_.rate(out).mbps());
        return fabric_[out].state() >= least_state_;
    };
    const PortRef entry = from.number == 0 ? from : fabric_[from].peer;
    if (from != target && walk_route(fabric_, entry, to, take, target) != target) {
        if (!adaptive_ || !entry || !fabric_[entry.node].is_switch()) return std::nullopt;
        path = detour(from, entry, to);
        if (path.hops.empty()) return std::nullopt;
    }
    if (adaptive_ && !path.hops.empty()) adaptive_->narrow(fabric_, {to, target}, path);
    if (!path.hops.empty()) path.sl = path_sl(path.hops.front().node, to);
    path.mtu = std::max(path.mtu, 1U);
    return path;
}

}  // namespace weft
