#include "program/programming.hpp"

#include "model/routes.hpp"
#include "program/adaptive_hosts.hpp"
#include "program/adaptive_switches.hpp"
#include "program/pkey_writer.hpp"
#include "program/port_writer.hpp"
#include "program/qos_writer.hpp"
#include "program/route_mover.hpp"

namespace weft {
namespace {

bool is_routed_host_link(const Fabric& fabric, PortRef end) {
    if (end.number == 0 || fabric.is_trunk(end)) return false;
    const PortRef on_switch = fabric[end.node].is_switch() ? end : fabric[end].peer;
    const Lid lid = fabric[fabric[on_switch].peer].lid();
    return forwarding_of(fabric[on_switch.node]).sends(lid, on_switch.number);
}

}  // namespace

/// An idle switch gets its tables before its links are armed, a link is Active before routes move onto it, and the
/// SA knows of a host before the host can ask.
Task Programming::run() {
    const Fabric& fabric = writer_.fabric();
    PortWriter ports(writer_, look_again_);
    LftWriter lfts(writer_);
    RouteMover routes(writer_, lfts);
    const bool sets_ports = !writer_.plan().moves_only_routes;
    if (sets_ports) {
        co_await write_pkeys(writer_, hooks_.before_pkeys_change);
        const bool sets_m_keys = co_await hooks_.before_m_keys_change();
        co_await ports.configure(sets_m_keys);
        hooks_.ports_configured();
    }
    multicast_.prepare(writer_.plan());
    // The safe order counts on an engine's own maps. Without such, the old routes may need the old maps until they are
    // cleared, and what is left then is safe under any.
    const bool maps_go_first = writer_.plan().tables->class_count > 0;
    if (maps_go_first) co_await write_qos(writer_);
    const bool is_as_planned = co_await prepare_switches(lfts);
    needs_new_plan_ = !is_as_planned;
    if (needs_new_plan_) co_return;
    co_await routes.prepare(multicast_.exits());
    if (!writer_.switches_failed()) multicast_.withhold(routes.unsafe_multicast_exits());

    // Masks that are off the plan's tree could close a cycle over a new link, or a credit loop with a new route. They
    // go before any route is cleared, so that a switch that is slow about them does not lengthen that pause.
    bool is_pruned = true;
    const auto may_go_on = [&] { return is_pruned && !writer_.switches_failed(); };
    const bool adds_traffic = may_go_on() && (routes.has_moves() || (sets_ports && !ports.ports_to_activate().empty()));
    if (adds_traffic) co_await multicast_.await_pruning(is_pruned);
    if (may_go_on()) co_await routes.clear(adds_traffic ? multicast_.drained_at() : Time{});
    if (may_go_on() && !maps_go_first && sets_ports) co_await write_qos(writer_);

    std::vector<PortRef> trunks;
    std::vector<PortRef> ends;
    if (sets_ports)
        for (const PortRef port : ports.ports_to_activate()) (fabric.is_trunk(port) ? trunks : ends).push_back(port);
    if (may_go_on()) co_await ports.activate(std::move(trunks));
    if (may_go_on()) co_await routes.move();
    if (may_go_on() && sets_ports && writer_.plan().adaptive) {
        AdaptiveSwitches switches(writer_, lfts);
        co_await switches.follow_settings(AdaptiveSwitches::Sls::as_set);
        needs_new_plan_ = !switches.are_as_planned();
    }
    if (may_go_on()) multicast_.resume();
    if (may_go_on() && !ends.empty()) {
        hooks_.before_hosts_start();
        co_await ports.activate(ends);
        const bool are_told = co_await confirm_reordered_sls(writer_, ends);
        needs_new_plan_ |= !are_told;
    }

    if (may_go_on() && sets_ports) co_await withdraw_reordered_sls(writer_);

    // After a failure the device is read again at once, and then either works or is left out.
    is_complete_ = is_pruned && !needs_new_plan_ && writer_.failures().empty() && !ports.saw_bounce();
    has_routes_ = may_go_on();
    figures_ = lfts.figures();
}

/// A switch that joins adaptive routing has static entries at first, so hosts need to hear of it only once it has.
TaskFor<bool> Programming::prepare_switches(LftWriter& lfts) {
    if (writer_.plan().moves_only_routes) {
        co_await lfts.prepare();
        co_return true;
    }
    AdaptiveSwitches switches(writer_, lfts);
    co_await switches.take_off_others();
    co_await lfts.prepare();
    co_await switches.switch_on();
    if (!switches.are_as_planned()) co_return false;
    const bool are_hosts_as_planned = co_await announce_reordered_sls(writer_);
    if (are_hosts_as_planned) co_await switches.follow_settings(AdaptiveSwitches::Sls::no_more);
    co_return are_hosts_as_planned&& switches.are_as_planned();
}

Task Programming::run_without_routes() {
    PortWriter ports(writer_, look_again_);
    co_await write_pkeys(writer_, hooks_.before_pkeys_change);
    const bool sets_m_keys = co_await hooks_.before_m_keys_change();
    co_await ports.configure(sets_m_keys);
    hooks_.ports_configured();
    std::vector<PortRef> ends = ports.ports_to_activate();
    std::erase_if(ends, [&](PortRef end) { return !is_routed_host_link(writer_.fabric(), end); });
    if (ends.empty()) co_return;
    // Tables that no engine has reproduced may rest on maps that we do not know.
    if (writer_.plan().tables->evidence) co_await write_qos(writer_);
    hooks_.before_hosts_start();
    co_await ports.activate(std::move(ends));
}

}  // namespace weft
