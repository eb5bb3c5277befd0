#include "offline/prediction.hpp"

#include "access/directed_routes.hpp"
#include "base/error.hpp"
#include "plan/router_settings.hpp"

namespace weft {
namespace {

std::shared_ptr<const routing::Router> engines_of(const Settings& settings) try {
    return load_engines(settings);
} catch (const Error& error) {
    fail("{}; a capture brings no plugin_directory, so for an engine of your own give -F FILE", error.what());
}

PlanInput input_of(const Site& site, Fabric fabric) {
    return {.fabric = std::make_shared<const Fabric>(std::move(fabric)),
            .settings = std::make_shared<const Settings>(site.settings),
            .router = engines_of(site.settings),
            .drained = site.steering.drained,
            .held = site.held,
            .record = site.record,
            .jobs = site.jobs};
}

void move_manager_if_cut_off(Fabric& fabric) {
    const auto cables = [&](NodeId id) { return fabric[id].is_switch() ? fabric.linked_ports(id).size() : 0; };
    if (fabric[fabric.local].peer || cables(fabric.local.node) > 0) return;
    for (NodeId id = 0; id < fabric.nodes.size(); ++id)
        if (cables(id) > cables(fabric.local.node)) fabric.local = {id, 0};
}

}  // namespace

Plan plan_site(const Site& site) {
    NoEvents no_events;
    return make_plan(input_of(site, site.fabric), no_events);
}

Delta pull_cables(Fabric& fabric, const std::vector<PortRef>& ports) {
    Delta delta;
    if (ports.empty()) return delta;
    for (const PortRef port : ports) {
        const PortRef peer = fabric[port].peer;
        if (!peer) continue;
        const Place near = std::min(fabric.place(port), fabric.place(peer));
        const Place far = std::max(fabric.place(port), fabric.place(peer));
        delta.cables.push_back({.up = false, .place = near, .is_trunk = fabric.is_trunk(port), .far_node = far.first});
        if (!fabric.is_trunk(port)) delta.changed.insert(near.first);
        fabric.pull_cable(port);
    }
    move_manager_if_cut_off(fabric);
    std::vector<bool> is_lost = update_routes(fabric);
    is_lost.flip();
    for (NodeId id = 0; id < fabric.nodes.size(); ++id)
        if (is_lost[id]) delta.removed.insert(fabric[id].guid);
    fabric.remove(is_lost);
    return delta;
}

Plan predict(const Site& site, const Plan& before, const std::vector<PortRef>& cables,
             const std::optional<Settings>& other_settings) {
    Fabric damaged = site.fabric;
    const Delta delta = pull_cables(damaged, cables);
    PlanInput input = input_of(site, std::move(damaged));
    input.previous = std::make_shared<const Plan>(before);
    input.delta = delta;
    NoEvents no_events;
    // The daemon does so a moment after the repair.
    input.rebalances = !before.basis.is_foreign && !delta.lost_trunks().empty();
    if (!other_settings) return make_plan(input, no_events);
    input.delta = {.is_plan_stale = true};
    input.settings = std::make_shared<const Settings>(*other_settings);
    input.router = load_engines(*other_settings);
    input.reroutes = true;
    return make_plan(input, no_events);
}

Snapshot programmed(Fabric fabric, const std::shared_ptr<const routing::Tables>& tables) {
    for (std::size_t number = 0; tables && number < tables->lfts.size(); ++number) {
        Node& node = fabric[fabric.find(tables->network->switches[number].guid)];
        node.lft = tables->lfts[number];
        node.groups = tables->groups.empty() ? nullptr : tables->groups[number];
        node.switch_info.set(IB_SW_LINEAR_FDB_TOP_F, node.lft->size() - 1);
    }
    return {std::move(fabric), tables};
}

}  // namespace weft
