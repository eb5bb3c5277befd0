#include "tests/lab/inspection.hpp"

#include <fmt/core.h>

#include <map>
#include <numeric>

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

    /// Whether packets to this LID are seen on this lane and SL for the first time. LIDs must come one after another.
    bool is_news(unsigned lane, Lid lid, unsigned sl) {
        Entry& entry = lanes_[lane];
        if (entry.last_lid != lid) entry.sls = 0;
        entry.last_lid = lid;
        const bool is_new = (entry.sls >> sl & 1) == 0;
        entry.sls |= 1U << sl;
        return is_new;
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
        Lid last_lid = 0;
        unsigned sls = 0;
    };

    std::unordered_map<std::uint64_t, unsigned> numbers_;
    std::vector<Entry> lanes_;
};

struct Inspection::Visit {
    PortRef entry;
    Lid lid;
    unsigned sl;
    /// The lane by which it has come, unless it comes from a host.
    std::optional<unsigned> lane;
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
    visits_.resize(fabric_.nodes.size());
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

template <typename Take>
void Inspection::for_each_exit(NodeId node, Lid lid, Take take) const {
    if (!network_.is_adaptive(node)) return take(PortRef{node, network_.forward(node, lid)});
    const Bytes ports = network_.choices(node, lid);
    if (ports.empty()) take(PortRef{node, kNoPort});
    for (const std::uint8_t number : ports) take(PortRef{node, number});
}

std::vector<Lid> Inspection::lids_of(PortRef host) const {
    std::vector<Lid> lids(fabric_[host].lid_count());
    std::iota(lids.begin(), lids.end(), fabric_[host].lid());
    for (const auto& [index, function] : network_.virtual_ports(host))
        if (function.state == PortState::active && function.lid != 0) lids.push_back(function.lid);
    return lids;
}

bool Inspection::always_arrives(PortRef entry, PortRef to, Lid lid, std::vector<Verdict>& verdicts) const {
    if (!entry || !fabric_[entry.node].is_switch()) return entry == to;
    if (verdicts[entry.node] != Verdict::unknown) return verdicts[entry.node] == Verdict::arrives;
    verdicts[entry.node] = Verdict::pending;
    bool arrives = true;
    for_each_exit(entry.node, lid, [&](PortRef out) {
        arrives = arrives && (out.number == 0 ? out == to : always_arrives(cross(out), to, lid, verdicts));
    });
    verdicts[entry.node] = arrives ? Verdict::arrives : Verdict::is_lost;
    return arrives;
}

PortRef Inspection::cut_off_from(PortRef to, Lid lid) const {
    std::vector<Verdict> verdicts(fabric_.nodes.size());
    for (const PortRef from : end_ports_)
        if (from != to && !always_arrives(from.number == 0 ? from : cross(from), to, lid, verdicts)) return from;
    return {};
}

std::string Inspection::unreachable_ports() const {
    for (const PortRef to : end_ports_)
        for (unsigned offset = 0; offset < fabric_[to].lid_count(); ++offset)
            if (const PortRef from = cut_off_from(to, fabric_[to].lid() + offset))
                return fmt::format("{} does not reach {}. ", fabric_.name(from), fabric_.name(to));
    return {};
}

bool Inspection::may_reach(NodeId from, NodeId to, Lid lid, const Traffic& traffic) const {
    ++searches_;
    std::vector<NodeId> trail{to, from};
    return from == to || (fabric_[from].is_switch() && closes_loop(trail, lid, traffic.without_switches));
}

bool Inspection::is_on_way(NodeId node, PortRef host, Lid lid, const Traffic& traffic) const {
    const PortRef facing = cross(host);
    if (std::ranges::count(network_.choices(facing.node, lid), facing.number) == 0) return false;
    return may_reach(node, facing.node, lid, traffic) && std::ranges::any_of(hosts_, [&](PortRef from) {
               return from != host && may_reach(cross(from).node, node, lid, traffic);
           });
}

std::string Inspection::untold_reordering(const Traffic& traffic) const {
    std::vector<NodeId> adaptive;
    for (const NodeId node : nodes_)
        if (network_.is_adaptive(node) && !traffic.without_switches.contains(node)) adaptive.push_back(node);
    if (adaptive.empty()) return {};
    for (const PortRef host : hosts_) {
        for (const Lid lid : lids_of(host)) {
            if (traffic.without_lids.contains(lid)) continue;
            for (const NodeId node : adaptive) {
                const unsigned untold = network_.spread_sls(node, lid) & ~network_.reordered_sls(host);
                if (untold != 0 && is_on_way(node, host, lid, traffic))
                    return fmt::format("{} reorders LID {} on SLs {:#06x}, which {} does not expect. ",
                                       fabric_[node].name(), lid, untold, fabric_.name(host));
            }
        }
    }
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

bool Inspection::closes_loop(std::vector<NodeId>& trail, Lid lid, const std::set<NodeId>& without) const {
    bool is_closed = false;
    for_each_exit(trail.back(), lid, [&](PortRef out) {
        const PortRef next = cross(out);
        if (is_closed || !next || !fabric_[next.node].is_switch() || without.contains(next.node)) return;
        is_closed = next.node == trail.front();
        if (is_closed || visits_[next.node] == searches_) return;
        visits_[next.node] = searches_;
        trail.push_back(next.node);
        is_closed = closes_loop(trail, lid, without);
        if (!is_closed) trail.pop_back();
    });
    return is_closed;
}

std::vector<NodeId> Inspection::loop_through(NodeId node, Lid lid, const std::set<NodeId>& without) const {
    ++searches_;
    std::vector<NodeId> trail{node};
    if (!closes_loop(trail, lid, without)) trail.clear();
    return trail;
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

void Inspection::add_ways(const Visit& visit, const Traffic& traffic, Dependencies& waits) const {
    const NodeId node = visit.entry.node;
    if (!fabric_[node].is_switch() || traffic.without_switches.contains(node)) return;
    for_each_exit(node, visit.lid, [&](PortRef out) {
        const PortRef next = cross(out);
        if (!next || !fabric_[next.node].is_switch()) return;
        const unsigned lane = waits.number_of({out, network_.vl(node, visit.entry.number, out.number, visit.sl)});
        if (visit.lane) waits.add(*visit.lane, lane);
        if (waits.is_news(lane, visit.lid, visit.sl)) add_ways({next, visit.lid, visit.sl, lane}, traffic, waits);
    });
}

std::string Inspection::credit_loop(const sim::PathSl& sl_of, const Traffic& traffic) const {
    Dependencies waits;
    if (traffic.has_multicast)
        for (const Lid mlid : network_.mlids()) add_flood(mlid, traffic, waits);
    for (const PortRef to : hosts_) {
        const Lid base = fabric_[to].lid();
        for (const Lid lid : lids_of(to)) {
            if (traffic.without_lids.contains(lid)) continue;
            // A virtual port is given the SL of its physical port.
            const Lid path_lid = static_cast<unsigned>(lid - base) < fabric_[to].lid_count() ? lid : base;
            for (const PortRef from : hosts_) add_ways({cross(from), lid, sl_of(from, path_lid)}, traffic, waits);
        }
    }
    const auto stuck = std::move(waits).stuck_lane();
    return stuck ? fmt::format("{} VL {} waits on a credit loop. ", fabric_.name(stuck->first), stuck->second) : "";
}

unsigned Inspection::worst_link_load() const {
    std::map<PortRef, unsigned> loads;
    for (const PortRef from : hosts_) {
        for (const PortRef to : hosts_) {
            PortRef at = cross(from);
            for (std::size_t hops = 0; at && fabric_[at.node].is_switch() && hops <= nodes_.size(); ++hops) {
                const PortRef out{at.node, network_.forward(at.node, fabric_[to].lid())};
                if (out.number < far_ends_[at.node].size()) loads[out] += fabric_.is_trunk(out);
                at = cross(out);
            }
        }
    }
    unsigned worst = 0;
    for (const auto& [port, load] : loads) worst = std::max(worst, load);
    return worst;
}

}  // namespace weft
