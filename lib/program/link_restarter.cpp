#include "program/link_restarter.hpp"

#include "discover/discovery.hpp"
#include "plan/policy_plan.hpp"
#include "plan/port_plan.hpp"

namespace weft {
namespace {

constexpr auto kTrainingPollInterval = 1s;
/// Since the last link came back.
constexpr auto kLongestTraining = 60s;

/// Between switches, by the SLs that paths and groups are given. Other maps are safe on however few VLs.
unsigned vls_needed(const Plan& plan) {
    const routing::Tables& tables = *plan.tables;
    const std::uint16_t asked = policy_sls(*plan.settings);
    unsigned needed = 1;
    for (const weft_vl_map& map : tables.vl_maps) {
        for (unsigned sl = 0; sl < WEFT_SLS; ++sl) {
            if (!(tables.verdict.sls >> sl & 1) && sl != tables.base_multicast_sl()) continue;
            for (unsigned wanted = 0; wanted < WEFT_SLS; ++wanted) {
                const unsigned vl = map.vl[sl | tables.level(wanted)];
                const bool is_asked = wanted == 0 || (asked >> wanted & 1);
                if (is_asked && vl != kManagementVl) needed = std::max(needed, vl + 1);
            }
        }
    }
    return needed;
}

bool must_restart(const Writer& writer, const PortPlan& plan, unsigned needed_vls, PortRef ref) {
    const Fabric& fabric = writer.fabric();
    const Port& port = fabric[ref];
    if (!port.peer || port.written.port_info == plan.fingerprint(ref) || port.state() <= PortState::init) return false;
    const Attribute wanted = plan.wanted(ref);
    if (wanted[IB_PORT_NEIGHBOR_MTU_F] != port.info[IB_PORT_NEIGHBOR_MTU_F]) return true;
    const unsigned vls = port.info[IB_PORT_OPER_VLS_F];
    if (wanted[IB_PORT_OPER_VLS_F] == vls) return false;
    return writer.plan().changes_vls || vls != fabric[port.peer].info[IB_PORT_OPER_VLS_F] ||
           (fabric.is_trunk(ref) && vl_count(vls) < std::min(needed_vls, vl_count(wanted[IB_PORT_OPER_VLS_F])));
}

/// The Set that takes a port down. One that has refused its MTU or VLs gets them in the same Set.
Attribute down_set(const Fabric& fabric, const PortPlan& plan, PortRef port) {
    Attribute info = port_info_for_set(fabric[port].info, PortState::down);
    if (!fabric[port].written.needs_down) return info;
    const Attribute wanted = plan.wanted(port);
    for (const auto field : {IB_PORT_NEIGHBOR_MTU_F, IB_PORT_OPER_VLS_F}) info.set(field, wanted[field]);
    return info;
}

std::size_t count_links(const Fabric& fabric) {
    std::size_t ends = 0;
    for (NodeId node = 0; node < fabric.nodes.size(); ++node) ends += fabric.linked_ports(node).size();
    return ends / 2;
}

}  // namespace

Task restart_links(Writer& writer, std::vector<PortRef>& taken_down) {
    const Fabric& fabric = writer.fabric();
    const PortPlan plan(fabric, writer.plan());
    const unsigned needed_vls = vls_needed(writer.plan());
    const auto distance = [&](PortRef port) { return std::pair{target_of(fabric, port).route.hops(), port}; };
    // The farthest go first, so that no Set has to cross a link that is already down. Of a switch's own ports, the
    // one by which SMPs enter it goes last.
    std::map<std::pair<std::size_t, bool>, std::set<PortRef>, std::greater<>> by_distance;
    const auto add = [&](PortRef port) {
        const PortRef peer = fabric[port].peer;
        const bool is_entry = peer == fabric.local || (fabric.is_trunk(port) && distance(peer) < distance(port) &&
                                                       carries_directed_route(fabric, port));
        by_distance[{distance(port).first, !is_entry}].insert(port);
    };
    for (const NodeId node : writer.nodes()) {
        for (const PortRef port : writer.writable_ports(node)) {
            if (fabric[port].written.needs_down && fabric[port].state() == PortState::init) add(port);
            if (!must_restart(writer, plan, needed_vls, port)) continue;
            const PortRef near = std::min(distance(port), distance(fabric[port].peer)).second;
            if (writer.is_writable(near) && writer.is_writable(fabric[near].peer)) add(near);
        }
    }
    bool stops_traffic = false;
    for (const auto& [rank, ports] : by_distance) {
        for (const PortRef port : ports) {
            stops_traffic |= fabric[port].state() > PortState::init;
            writer.take_down(port, down_set(fabric, plan, port), [&taken_down, port] { taken_down.push_back(port); });
            writer.held()[port].written.needs_down = false;
        }
        co_await writer.done();
    }
    if (taken_down.empty()) co_return;
    const EventKind kind = stops_traffic ? event::kDisruptiveChange : event::kLinkRestart;
    writer.context().events.emit(kind.on(fabric.place(taken_down.front())),
                                 "{}restarted links to change their MTU or VLs; {} in all, among them {}",
                                 stops_traffic ? "disruptive change: " : "", taken_down.size(),
                                 fabric.name(taken_down.front()));
}

Task await_training(SweepContext context) {
    const Guid local_port = context.fabric[context.fabric.local].guid;
    const std::size_t expected = count_links(context.fabric);
    std::size_t most = 0;
    for (Time last_news = context.scheduler.now(); most < expected;) {
        if (context.scheduler.now() - last_news >= kLongestTraining) {
            context.events.emit(event::kLinkRestart.at(Level::warning),
                                "{} links are missing after their restart; going on without them", expected - most);
            break;
        }
        Pause pause(context.scheduler, kTrainingPollInterval);
        co_await pause;
        Fabric fabric;
        const SweepContext scratch{fabric,       Held(fabric),   context.smps,    context.scheduler, context.quarantine,
                                   context.keys, context.events, context.settings};
        Scope nothing;
        co_await discover(fabric, scratch, local_port, false, nothing);
        const std::size_t links = count_links(fabric);
        if (links > most) last_news = context.scheduler.now();
        most = std::max(most, links);
    }
}

}  // namespace weft
