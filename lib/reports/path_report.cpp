#include "model/lookup.hpp"
#include "model/route_spread.hpp"
#include "plan/qos_plan.hpp"
#include "reports/request.hpp"

namespace weft::control {
namespace {

/// One end of a path.
struct PathEnd {
    PortRef physical;
    Lid lid = 0;
    /// May be null.
    const VirtualPort* virtual_port = nullptr;
};

/// With LMC each of a port's LIDs has its own path, so one that was asked for by number is the one to follow.
Lid lid_meant(const Port& port, std::string_view text) {
    const auto number = parse_number(text, lower_case(text).starts_with("0x") ? 16 : 10);
    return number && *number - port.lid() < port.lid_count() ? static_cast<Lid>(*number) : port.lid();
}

PathEnd find_path_end(const Fabric& fabric, std::string_view text) {
    const std::optional<HostedPort> hosted = find_virtual_port(fabric, text);
    if (!hosted) {
        const PortRef port = find_end_port(fabric, text);
        return {port, lid_meant(fabric[port], text)};
    }
    if (!hosted->is_in_service) fail("{} is not in service; see weftctl status", title_of(fabric, *hosted));
    return {hosted->physical, lid_of(fabric, *hosted), hosted->port};
}

Json link_out_of(const Fabric& fabric, PortRef port) {
    return fabric[port].peer ? Json(fabric.rate(port).text()) : Json();
}

Json end_report(const Fabric& fabric, const PathEnd& end) {
    const PortRef port = end.physical;
    Json report{{"name", fabric[port.node].name()},
                {"guid", guid_text(fabric[port].guid)},
                {"port", port.number},
                {"lid", end.lid},
                {"link", link_out_of(fabric, port)}};
    if (end.virtual_port) report["virtual_port"] = virtual_port_report(fabric, {port, end.virtual_port});
    return report;
}

Json hop_report(const Fabric& fabric, const Hop& hop) {
    const Node& node = fabric[hop.node];
    return {{"name", node.name()}, {"guid", guid_text(node.guid)}, {"lid", node.ports[0].lid()},
            {"in_port", hop.in},   {"out_port", hop.out},          {"link", link_out_of(fabric, {hop.node, hop.out})}};
}

/// The ports among which the switch chooses by load, or to which it turns if the static one fails.
void add_choices(Json& report, const Node& node, Lid lid) {
    const routing::Forwarding lft = forwarding_of(node);
    if (!lft.group(lid)) return;
    std::vector<unsigned> ports;
    for (unsigned number = 1; number <= node.port_count(); ++number)
        if (lft.group(lid)->test(number) && node.ports[number].peer) ports.push_back(number);
    if (std::ssize(ports) == std::ranges::count(ports, lft.port(lid))) return;
    if (!lft.spreads(lid)) std::erase(ports, lft.port(lid));
    report[lft.spreads(lid) ? "choices" : "fallbacks"] = ports;
}

Json spread_report(const Fabric& fabric, NodeId first, Lid lid) {
    Json links = Json::array();
    const std::array sources{RouteSpread::Source{first, 1}};
    RouteSpread(fabric).follow(sources, lid, [&](PortRef exit, double share) {
        if (fabric.is_trunk(exit))
            links.push_back(
                {{"from", link_end(fabric, exit)}, {"to", link_end(fabric, fabric[exit].peer)}, {"share", share}});
    });
    return {{"model", kSpreadModel}, {"links", std::move(links)}};
}

/// SL2VL maps that we do not program are assumed to have their power-on values.
Json lane_out_of(const Fabric& fabric, const Plan& plan, const Hop& hop, unsigned sl) {
    if (hop.out == 0) return {};
    if (!plan.tables || !programs_qos(plan))
        return sl % std::max(vl_count(fabric[PortRef{hop.node, hop.out}].info[IB_PORT_OPER_VLS_F]), 1U);
    return NodeVlMaps(fabric, plan, hop.node).map(hop.in, hop.out) >> (60 - 4 * sl) & 0xf;
}

}  // namespace

Json path_report(const Snapshot& snapshot, const std::shared_ptr<const Settings>& settings, std::string_view from,
                 std::string_view to) {
    const Fabric& fabric = snapshot.fabric();
    const PathEnd source = find_path_end(fabric, from);
    const PathEnd destination = find_path_end(fabric, to);
    const Lid lid = destination.lid;
    const std::optional<Path> path = snapshot.path(source.physical, lid);
    if (!path)
        fail("no route leads from {} to {} (LID {}); see weftctl status", fabric.name(source.physical),
             fabric.name(destination.physical), lid);
    Json hops = Json::array();
    const Plan plan{.settings = settings, .tables = snapshot.tables()};
    const bool is_adaptive_sl = !settings || (settings->ar_sl_mask >> path->sl & 1) != 0;
    for (const Hop& hop : path->hops) {
        hops.push_back(hop_report(fabric, hop));
        hops.back()["vl"] = lane_out_of(fabric, plan, hop, path->sl);
        if (is_adaptive_sl) add_choices(hops.back(), fabric[hop.node], lid);
    }
    const bool has_choices =
        std::any_of(hops.begin(), hops.end(), [](const Json& hop) { return hop.contains("choices"); });
    Json start = end_report(fabric, source);
    start["vl"] = lane_out_of(fabric, plan, {source.physical.node, 0, source.physical.number}, path->sl);
    return {{"source", std::move(start)},
            {"destination", end_report(fabric, destination)},
            {"sl", path->sl},
            {"mtu", mtu_bytes(path->mtu)},
            {"rate_gbps", path->mbps / 1000.0},
            {"vls_programmed", plan.tables && programs_qos(plan)},
            {"hops", std::move(hops)},
            {"spread", has_choices ? spread_report(fabric, path->hops.front().node, lid) : Json()}};
}

}  // namespace weft::control
