#include "control/orders.hpp"

#include "plan/redundancy.hpp"
#include "reports/link_reports.hpp"

namespace weft::control {
namespace {

/// Returns how many hosts a forced order cuts off.
std::size_t refuse_to_cut_off(const Request& request, PortRef port) {
    const Fabric& fabric = request.subnet().fabric();
    const std::vector<PortRef> lost = hosts_cut_off(fabric, request.status.steering->drained, places_of(fabric, port));
    if (!lost.empty() && !request.flag("force"))
        fail("without {}, {} host{} would be cut off: {}; --force goes ahead", subject_name(request.subnet(), port),
             lost.size(), lost.size() == 1 ? "" : "s", some_names(fabric, lost));
    return lost.size();
}

/// The end that the manager can still reach once the link is down.
PortRef nearer_switch_end(const Fabric& fabric, PortRef port) {
    const PortRef peer = fabric[port].peer;
    if (fabric.is_trunk(port)) return fabric[peer.node].route.hops() < fabric[port.node].route.hops() ? peer : port;
    if (fabric[port.node].is_switch()) return port;
    if (!peer || !fabric[peer.node].is_switch()) fail("{} is not on a switch", fabric.name(port));
    return peer;
}

/// For a port without a link. A link is disabled at the end that is nearer to the manager, which may be the other.
PortRef disabled_end(const Status& status, PortRef named) {
    const Fabric& fabric = status.snapshot->fabric();
    std::vector<PortRef> disabled;
    for (const DeadLink& link : dead_links(status))
        if (link.is_disabled) disabled.push_back(link.port);
    if (disabled.empty() || std::ranges::count(disabled, named) > 0) return named;
    for (const PortRef other : disabled) {
        const bool is_lower = fabric.place(named) < fabric.place(other);
        const PortRef lower = is_lower ? named : other;
        const auto lost = status.lost_links.find(fabric.place(lower));
        if (lost != status.lost_links.end() &&
            lost->second == fabric.name(lower) + " <-> " + fabric.name(is_lower ? other : named))
            return other;
    }
    std::vector<std::string> operands;
    operands.reserve(disabled.size());
    for (const PortRef other : disabled) operands.push_back(operand_for(fabric, other));
    fail("{} is not disabled, but the other end of its cable may be; enable one of: {}", fabric.name(named),
         join_some(operands, 8));
}

/// A device that has gone can only be named by its GUID.
std::vector<Place> drains_of_absent(const Request& request, std::string_view text) {
    const auto parts = split(text, ":");
    std::vector<Place> places;
    for (const Place& place : request.status.steering->drained)
        if (!parts.empty() && parse_number(parts[0]) == place.first &&
            (parts.size() > 1 ? parse_number(parts[1]) : 0) == place.second)
            places.push_back(place);
    return places;
}

}  // namespace

void require_master(const Status& status) {
    if (status.state != SmState::master) fail("this manager is not the master ({})", status.summary);
}

Json order_drain(const Request& request, Order& order) {
    const Fabric& fabric = request.subnet().fabric();
    const PortRef port = find_link_or_switch(fabric, request.text("link"));
    const PortRef own = fabric[fabric.local.node].is_switch() ? fabric.local : fabric[fabric.local].peer;
    if (port.number == 0 && port.node == own.node)
        fail("the manager is attached to {}; use weftctl handover to move it to another switch first",
             fabric[port.node].name());
    if (port.number != 0 && fabric[port].peer && !fabric.is_trunk(port))
        fail("{} is a host's only way, so no route can move off it; see weftctl port disable",
             subject_name(request.subnet(), port));
    const std::size_t lost = refuse_to_cut_off(request, port);
    // One end is enough, and is still true after the device at the other has been replaced.
    const std::vector<Place> ends = places_of(fabric, port);
    const Place place =
        ends.size() > 1 && request.status.steering->drained.contains(ends.back()) ? ends.back() : ends.front();
    order = {Order::Kind::drain,
             {place},
             subject_name(request.subnet(), port),
             request.flag("force") || request.status.steering->drained.contains(place)};
    return {{"name", order.subject},
            {"guid", guid_text(place.first)},
            {"port", place.second},
            {"hosts_cut_off", lost},
            {"has_cable", port.number == 0 || fabric[port].peer},
            {"routes", routes_over(request.subnet(), port)}};
}

Json order_undrain(const Request& request, Order& order) {
    const std::set<Place>& drained = request.status.steering->drained;
    if (request.flag("all")) {
        order = {Order::Kind::undrain, {drained.begin(), drained.end()}, "all that was drained"};
        return {{"name", order.subject}};
    }
    const std::string text = request.text("link");
    order = {Order::Kind::undrain, drains_of_absent(request, text), printable(text)};
    if (order.places.empty()) {
        const PortRef port = find_link_or_switch(request.subnet().fabric(), text);
        order.places = places_of(request.subnet().fabric(), port);
        order.subject = subject_name(request.subnet(), port);
    }
    // A script may repeat on a standby what that has just copied from the master.
    const bool is_master = request.status.state == SmState::master;
    if (is_master && std::ranges::none_of(order.places, [&](const Place& place) { return drained.contains(place); }))
        fail("{} is not drained; see weftctl drains", order.subject);
    return {{"name", order.subject}};
}

Json order_port(const Request& request, Order& order) {
    require_master(request.status);
    const Fabric& fabric = request.subnet().fabric();
    const std::string action = request.text("action");
    if (action != "disable" && action != "enable" && action != "reset")
        fail("expected disable, enable or reset, not {}", quote(action));
    const PortRef named = find_link_or_switch(fabric, request.text("link"));
    if (named.number == 0)
        fail("{} is a switch; name one of its ports, as in {}", fabric[named.node].name(),
             operand_for(fabric, {named.node, 1}));
    PortRef port = nearer_switch_end(fabric, named);
    if (action == "enable" && !fabric[port].peer) port = disabled_end(request.status, port);
    if (action == "enable" && fabric[port].peer) fail("{} is up already", subject_name(request.subnet(), port));
    if (action == "disable" && fabric[port].peer == fabric.local)
        fail("that is the manager's own link, and nothing could enable it again");
    const std::size_t lost = action == "enable" ? 0 : refuse_to_cut_off(request, port);
    order = {action == "disable" ? Order::Kind::disable_port : Order::Kind::enable_port, places_of(fabric, port),
             subject_name(request.subnet(), port)};
    return {{"name", order.subject}, {"operand", operand_for(fabric, port)}, {"hosts_cut_off", lost}};
}

}  // namespace weft::control
