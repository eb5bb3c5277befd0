#include "tests/lab/inspection.hpp"

#include <fmt/core.h>

#include <map>

#include "plan/network_builder.hpp"

namespace weft {
namespace {

using Lane = std::pair<PortRef, unsigned>;

/// Peels off lanes that wait for nothing; what remains lies on or before a cycle.
std::optional<Lane> stuck_lane(std::map<Lane, std::set<Lane>> waits_for) {
    for (std::size_t peeled = 1; peeled > 0;) {
        for (auto& [lane, next] : waits_for) std::erase_if(next, [&](const Lane& n) { return !waits_for.contains(n); });
        peeled = std::erase_if(waits_for, [](const auto& entry) { return entry.second.empty(); });
    }
    return waits_for.empty() ? std::nullopt : std::optional(waits_for.begin()->first);
}

}  // namespace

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

std::pair<std::vector<Inspection::Step>, PortRef> Inspection::walk(PortRef from, Lid lid) const {
    std::vector<Step> steps;
    const auto cross = [&](PortRef port) {
        return fabric_[port].state() == PortState::active ? fabric_[port].peer : PortRef{};
    };
    PortRef at = from.number == 0 ? from : cross(from);
    while (at && fabric_[at.node].is_switch() && steps.size() <= nodes_.size()) {
        const PortRef out{at.node, network_.forward(at.node, lid)};
        if (out.number == 0) return {steps, out};
        if (out.number > fabric_[at.node].port_count() || !nodes_.contains(at.node)) return {steps, {}};
        steps.push_back({out, at.number});
        at = cross(out);
    }
    return {steps, at && !fabric_[at.node].is_switch() ? at : PortRef{}};
}

std::string Inspection::unreachable_ports() const {
    for (const PortRef from : end_ports_)
        for (const PortRef to : end_ports_)
            for (unsigned offset = 0; offset < fabric_[to].lid_count() && from != to; ++offset)
                if (walk(from, fabric_[to].lid() + offset).second != to)
                    return fmt::format("{} does not reach {}. ", fabric_.name(from), fabric_.name(to));
    return {};
}

std::string Inspection::forwarding_loop() const {
    for (const PortRef from : end_ports_) {
        if (from.number != 0) continue;
        for (unsigned lid = 1; lid <= fabric_[from.node].switch_info[IB_SW_LINEAR_FDB_TOP_F]; ++lid)
            if (walk(from, lid).first.size() > nodes_.size())
                return fmt::format("LID {} circulates from {}. ", lid, fabric_[from.node].name());
    }
    return {};
}

std::string Inspection::multicast_loop() const {
    for (const PortRef from : hosts())
        for (Lid mlid = kFirstMulticastLid; mlid < kFirstMulticastLid + 3; ++mlid)
            if (!network_.multicast_receivers(from, mlid))
                return fmt::format("MLID {:#x} circulates from {}. ", mlid, fabric_.name(from));
    return {};
}

std::vector<PortRef> Inspection::hosts() const {
    std::vector<PortRef> result = end_ports_;
    std::erase_if(result, [&](PortRef port) {
        return port.number == 0 || fabric_.is_aggregation_node(port) || fabric_[port].state() != PortState::active;
    });
    return result;
}

void Inspection::flood(const HeldMasks& masks, Lid mlid, Dependencies& waits_for) const {
    std::vector<Lane> lanes;
    for (const PortRef host : hosts()) lanes.emplace_back(host, 0);
    std::set<Lane> seen;
    for (std::size_t next = 0; next < lanes.size(); ++next) {
        const Lane lane = lanes[next];
        const PortRef in = fabric_[lane.first].peer;
        if (!in || !fabric_[in.node].is_switch() || !nodes_.contains(in.node)) continue;
        for (const PortRef out : fabric_.linked_ports(in.node)) {
            if (out == in || fabric_[out].state() != PortState::active || !masks.forwards(out, mlid)) continue;
            const Lane onward{out, network_.vl(in.node, in.number, out.number, 0)};
            if (fabric_[lane.first.node].is_switch()) waits_for[lane].insert(onward);
            if (seen.insert(onward).second) lanes.push_back(onward);
        }
    }
}

std::string Inspection::credit_loop(const sim::PathSl& sl_of, const HeldMasks* masks) const {
    Dependencies waits_for;
    if (masks)
        for (const Lid mlid : masks->mlids()) flood(*masks, mlid, waits_for);
    const std::vector<PortRef> all = hosts();
    for (const PortRef from : all) {
        for (const PortRef to : all) {
            for (unsigned lid = fabric_[to].lid(); lid < fabric_[to].lid() + fabric_[to].lid_count(); ++lid) {
                std::optional<Lane> before;
                for (const auto& [out, in] : walk(from, lid).first) {
                    const Lane lane{out, network_.vl(out.node, in, out.number, sl_of(from, lid))};
                    if (before) waits_for[*before].insert(lane);
                    before = lane;
                }
            }
        }
    }
    const auto stuck = stuck_lane(std::move(waits_for));
    return stuck ? fmt::format("{} VL {} waits on a credit loop. ", fabric_.name(stuck->first), stuck->second) : "";
}

unsigned Inspection::worst_link_load() const {
    std::map<PortRef, unsigned> loads;
    unsigned worst = 0;
    const std::vector<PortRef> all = hosts();
    for (const PortRef from : all)
        for (const PortRef to : all)
            for (const Step& step : walk(from, fabric_[to].lid()).first)
                if (const PortRef peer = fabric_[step.out].peer; peer && fabric_[peer.node].is_switch())
                    worst = std::max(worst, ++loads[step.out]);
    return worst;
}

}  // namespace weft
