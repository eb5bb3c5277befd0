#include "tests/lab/inspection.hpp"

#include <fmt/core.h>

#include <map>

#include "plan/network_builder.hpp"

namespace weft {

/// For each lane between switches, those whose credits its packets wait for.
class Inspection::Dependencies {
public:
    using Lane = std::pair<PortRef, unsigned>;

    unsigned number_of(const Lane& lane) {
        const std::uint64_t key = std::uint64_t{lane.first.node} << 16 | lane.first.number << 8 | lane.second;
        const auto [entry, is_new] = numbers_.try_emplace(key, lanes_.size());
        if (is_new) lanes_.push_back({lane});
        return entry->second;
    }

    void add(unsigned waiter, unsigned awaited) {
        std::vector<unsigned>& waiters = lanes_[awaited].waiters;
        if (std::ranges::find(waiters, waiter) != waiters.end()) return;
        waiters.push_back(waiter);
        ++lanes_[waiter].awaited;
    }

    /// Peels off lanes that wait for nothing; what remains lies on or before a cycle.
    std::optional<Lane> stuck_lane() && {
        std::vector<unsigned> free;
        for (unsigned number = 0; number < lanes_.size(); ++number)
            if (lanes_[number].awaited == 0) free.push_back(number);
        for (std::size_t next = 0; next < free.size(); ++next) {
            for (const unsigned waiter : lanes_[free[next]].waiters) {
                --lanes_[waiter].awaited;
                if (lanes_[waiter].awaited == 0) free.push_back(waiter);
            }
        }
        const auto stuck = std::ranges::find_if(lanes_, [](const Entry& entry) { return entry.awaited > 0; });
        return stuck == lanes_.end() ? std::nullopt : std::optional(stuck->lane);
    }

private:
    struct Entry {
        Lane lane;
        unsigned awaited = 0;
        std::vector<unsigned> waiters;
    };

    std::unordered_map<std::uint64_t, unsigned> numbers_;
    std::vector<Entry> lanes_;
};

sim::PathSl sls_of(const sim::Network& network, std::shared_ptr<const routing::Tables> tables) {
    return [&network, tables = std::move(tables)](PortRef source, Lid destination) -> unsigned {
        const Fabric& fabric = network.fabric();
        const PortRef entry = source.number == 0 ? source : fabric[source].peer;
        if (!tables || tables->path_sls.empty() || !entry || destination >= tables->network->lid_limit) return 0;
        const std::uint32_t number = switch_number(*tables->network, fabric[entry.node].guid);
        return number == WEFT_NONE ? 0 : tables->path_sl(number, destination);
    };
}

Inspection::Inspection(const sim::Network& network, PortRef manager, const std::set<NodeId>& excused)
    : network_(network), fabric_(network.fabric()), manager_(manager), nodes_{manager.node}, end_ports_{manager} {
    std::vector<PortRef> ways = manager.number == 0 ? fabric_.linked_ports(manager.node) : std::vector{manager};
    for (std::size_t next = 0; next < ways.size(); ++next) {
        const PortRef far = fabric_[ways[next]].peer;
        if (!far || far == manager || excused.contains(far.node) || fabric_[far].state() == PortState::down) continue;
        const bool is_new = nodes_.insert(far.node).second;
        if (is_new || !fabric_[far.node].is_switch()) end_ports_.push_back(fabric_.end_port_of(far));
        if (is_new && fabric_[far.node].is_switch())
            std::ranges::copy(fabric_.linked_ports(far.node), std::back_inserter(ways));
    }
    far_ends_.resize(fabric_.nodes.size());
    for (const NodeId node : nodes_)
        for (const Port& port : fabric_[node].ports)
            far_ends_[node].push_back(port.peer && port.state() == PortState::active ? port.peer : PortRef{});
    for (const PortRef port : end_ports_)
        if (cross(port) && !fabric_.is_aggregation_node(port)) hosts_.push_back(port);
}

std::string Inspection::all_faults(const sim::PathSl& sl_of) const {
    return bad_ports() + unreachable_ports() + forwarding_loop() + multicast_loop() + credit_loop(sl_of);
}

std::string Inspection::bad_ports() const {
    std::set<unsigned> lids;
    for (const PortRef ref : end_ports_) {
        const Port& port = fabric_[ref];
        for (unsigned lid = port.lid(); lid < port.lid() + port.lid_count(); ++lid)
            if (port.lid() == 0 || lid > kMaxUnicastLid || port.lid() % port.lid_count() || !lids.insert(lid).second)
                return fmt::format("{} has the bad LID {}. ", fabric_.name(ref), lid);
        if (port.info[IB_PORT_SMLID_F] != fabric_[manager_].lid())
            return fmt::format("{} has the wrong SM LID. ", fabric_.name(ref));
        for (const PortRef end : ref.number == 0 ? fabric_.linked_ports(ref.node) : std::vector{ref}) {
            const PortRef peer = fabric_[end].peer;
            if (!peer || !nodes_.contains(peer.node) || fabric_[end].state() == PortState::down) continue;
            if (fabric_[end].state() != PortState::active) return fmt::format("{} is not Active. ", fabric_.name(end));
            for (const auto field : {IB_PORT_NEIGHBOR_MTU_F, IB_PORT_OPER_VLS_F})
                if (fabric_[end].info[field] != fabric_[peer].info[field])
                    return fmt::format("{} disagrees with its peer on {}. ", fabric_.name(end), mad_field_name(field));
        }
    }
    return {};
}

PortRef Inspection::cross(PortRef port) const {
    const std::vector<PortRef>& ends = far_ends_[port.node];
    return port.number < ends.size() ? ends[port.number] : PortRef{};
}

PortRef Inspection::walk(PortRef from, Lid lid, std::vector<Step>& steps) const {
    steps.clear();
    PortRef at = from.number == 0 ? from : cross(from);
    while (at && fabric_[at.node].is_switch() && steps.size() <= nodes_.size()) {
        const PortRef out{at.node, network_.forward(at.node, lid)};
        if (out.number == 0) return out;
        if (out.number >= far_ends_[at.node].size()) return {};
        steps.push_back({out, at.number});
        at = cross(out);
    }
    return at && !fabric_[at.node].is_switch() ? at : PortRef{};
}

std::string Inspection::unreachable_ports() const {
    std::vector<Step> steps;
    for (const PortRef from : end_ports_)
        for (const PortRef to : end_ports_)
            for (unsigned offset = 0; offset < fabric_[to].lid_count() && from != to; ++offset)
                if (walk(from, fabric_[to].lid() + offset, steps) != to)
                    return fmt::format("{} does not reach {}. ", fabric_.name(from), fabric_.name(to));
    return {};
}

std::string Inspection::forwarding_loop() const {
    for (const PortRef from : end_ports_) {
        const unsigned top = from.number == 0 ? fabric_[from.node].switch_info[IB_SW_LINEAR_FDB_TOP_F] : 0;
        for (unsigned lid = 1; lid <= top; ++lid)
            if (!loop_through(from.node, lid).empty())
                return fmt::format("LID {} circulates from {}. ", lid, fabric_[from.node].name());
    }
    return {};
}

std::vector<NodeId> Inspection::loop_through(NodeId node, Lid lid) const {
    std::vector<NodeId> loop;
    for (NodeId at = node; loop.size() < nodes_.size();) {
        const PortRef next = cross({at, network_.forward(at, lid)});
        if (!next || !fabric_[next.node].is_switch()) break;
        loop.push_back(at);
        if (next.node == node) return loop;
        at = next.node;
    }
    return {};
}

std::string Inspection::multicast_loop(const Traffic& traffic) const {
    for (const Lid mlid : network_.mlids()) {
        Dependencies waits;
        add_flood(mlid, traffic, waits);
        if (const auto stuck = std::move(waits).stuck_lane())
            return fmt::format("MLID {:#x} circulates from {}. ", mlid, fabric_.name(stuck->first));
    }
    return {};
}

void Inspection::add_flood(Lid mlid, const Traffic& traffic, Dependencies& waits) const {
    if (traffic.without_lids.contains(mlid)) return;
    std::vector<Dependencies::Lane> lanes;
    lanes.reserve(hosts_.size());
    for (const PortRef host : hosts_) lanes.emplace_back(host, 0);
    for (std::size_t next = 0; next < lanes.size(); ++next) {
        const Dependencies::Lane lane = lanes[next];
        const PortRef in = cross(lane.first);
        if (traffic.without_switches.contains(in.node) || !fabric_[in.node].is_switch()) continue;
        for (unsigned number = 1; number < far_ends_[in.node].size(); ++number) {
            const PortRef out{in.node, static_cast<std::uint8_t>(number)};
            if (out == in || !cross(out) || !fabric_.is_trunk(out) || !network_.forwards_multicast(out, mlid)) continue;
            const Dependencies::Lane onward{out, network_.vl(in.node, in.number, out.number, 0)};
            if (fabric_[lane.first.node].is_switch()) waits.add(waits.number_of(lane), waits.number_of(onward));
            if (std::ranges::find(lanes, onward) == lanes.end()) lanes.push_back(onward);
        }
    }
}

void Inspection::add_path(const std::vector<Step>& steps, unsigned sl, const Traffic& traffic,
                          Dependencies& waits) const {
    std::optional<unsigned> before;
    for (const auto& [out, in] : steps) {
        if (traffic.without_switches.contains(out.node) || !fabric_.is_trunk(out)) return;
        const unsigned lane = waits.number_of({out, network_.vl(out.node, in, out.number, sl)});
        if (before) waits.add(*before, lane);
        before = lane;
    }
}

std::string Inspection::credit_loop(const sim::PathSl& sl_of, const Traffic& traffic) const {
    Dependencies waits;
    if (traffic.has_multicast)
        for (const Lid mlid : network_.mlids()) add_flood(mlid, traffic, waits);
    std::vector<Step> steps;
    for (const PortRef to : hosts_) {
        const unsigned first = fabric_[to].lid();
        const unsigned end = first + fabric_[to].lid_count();
        for (unsigned lid = first; lid < end; ++lid) {
            if (traffic.without_lids.contains(lid)) continue;
            for (const PortRef from : hosts_) {
                walk(from, lid, steps);
                add_path(steps, sl_of(from, lid), traffic, waits);
            }
        }
    }
    const auto stuck = std::move(waits).stuck_lane();
    return stuck ? fmt::format("{} VL {} waits on a credit loop. ", fabric_.name(stuck->first), stuck->second) : "";
}

unsigned Inspection::worst_link_load() const {
    std::map<PortRef, unsigned> loads;
    std::vector<Step> steps;
    for (const PortRef from : hosts_) {
        for (const PortRef to : hosts_) {
            walk(from, fabric_[to].lid(), steps);
            for (const Step& step : steps) loads[step.out] += fabric_.is_trunk(step.out);
        }
    }
    unsigned worst = 0;
    for (const auto& [port, load] : loads) worst = std::max(worst, load);
    return worst;
}

}  // namespace weft
