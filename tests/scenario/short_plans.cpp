// The short ways to a plan must come to what the full one does.
#include <random>

#include "offline/prediction.hpp"
#include "plan/host_plan.hpp"
#include "plan/network_changes.hpp"
#include "tests/lab/inspection.hpp"
#include "tests/lab/lab.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"
#include "topology/topology.hpp"

namespace weft {
namespace {

std::vector<std::string> names_in(const routing::Network& network) {
    std::vector<std::string> names;
    names.reserve(network.switches.size() + network.endpoints.size());
    for (const weft_switch& entry : network.switches) names.emplace_back(entry.name);
    for (const weft_endpoint& port : network.endpoints) names.emplace_back(port.name);
    return names;
}

bool has_same_lfts(const routing::Tables& a, const routing::Tables& b) {
    return std::ranges::equal(a.lfts, b.lfts, [](const routing::Row& x, const routing::Row& y) { return *x == *y; });
}

/// `whole` without the cables of a random third of its hosts, and with two others swapped.
Fabric with_some_hosts(Fabric whole, std::mt19937& random) {
    std::vector<PortRef> hosts = whole.end_ports();
    std::erase_if(hosts, [&](PortRef port) { return port.number == 0 || port == whole.local; });
    std::ranges::shuffle(hosts, random);
    const PortRef first_place = whole[hosts.back()].peer;
    const PortRef other = hosts[hosts.size() - 2];
    whole.link(hosts.back(), whole[other].peer);
    whole.link(other, first_place);
    hosts.resize(hosts.size() / 3);
    pull_cables(whole, hosts);
    return whole;
}

Delta difference(const Fabric& before, const Fabric& after) {
    Delta delta;
    for (const Node& node : after.nodes)
        if (before.find(node.guid) == kNoNode) delta.added.insert(node.guid);
    for (const PortRef port : before.end_ports()) {
        if (port.number == 0) continue;
        const PortRef now = after.port_at(before.place(port));
        if (now && after.place(after[now].peer) == before.place(before[port].peer)) continue;
        (now ? delta.changed : delta.removed).insert(before[port.node].guid);
        delta.ports_down.insert(before[before[port].peer.node].guid);
    }
    return delta;
}

TEST_CASE("hosts that come, go and move get the same LIDs and routes by the short way as by the full one") {
    const std::string engine = GENERATE("auto", "lash");
    Settings settings = lab_settings({engine});
    settings.lmc = GENERATE(0, 1);
    const std::string topology = GENERATE(as<std::string>(), kSmallTree, "torus:size=3x3,hosts=2");
    const Site site = site_of(load_topology(topology), settings);
    std::mt19937 random(settings.lmc + 1);
    NoEvents events;
    PlanInput input{.fabric = std::make_shared<const Fabric>(with_some_hosts(site.fabric, random)),
                    .settings = std::make_shared<const Settings>(site.settings),
                    .router = std::make_shared<const routing::Router>(settings.routing)};
    for (const Node& node : site.fabric.nodes)
        if (node.description == "spine0") input.drained = {{node.guid, 0}};
    input.previous = std::make_shared<const Plan>(make_plan(input, events));
    for (unsigned step = 0; step < 6; ++step) {
        const auto fabric = std::make_shared<const Fabric>(with_some_hosts(site.fabric, random));
        input.delta = difference(*input.fabric, *fabric);
        input.fabric = fabric;
        const std::optional<HostChanges> changes = find_host_changes(*fabric, input);
        REQUIRE(changes);
        const Plan quick = plan_for_hosts(input, *changes, events).value();
        const Plan full = make_plan(input, events);
        CHECK((quick.lids == full.lids));
        CHECK(is_same(*quick.tables->network, *full.tables->network));
        CHECK(names_in(*quick.tables->network) == names_in(*full.tables->network));
        CHECK(has_same_lfts(*quick.tables, *full.tables));
        input.previous = std::make_shared<const Plan>(quick);
    }
}

TEST_CASE("a cable that fails as hosts and a switch arrive is repaired first, and the rest follows") {
    Lab lab(kSmallTree);
    const std::vector<PortRef> spine_cables = lab.as_built.linked_ports(lab.node("spine3"));
    const bool has_new_switch = GENERATE(false, true);
    lab.cut("node20", 1);
    for (const PortRef cable : has_new_switch ? spine_cables : std::vector<PortRef>{}) lab.network.cut(cable);
    const ManagerHost& sm = lab.bring_up();
    lab.clock.set_work_time(WorkQueue::routing, 5s);
    lab.restore("node20", 1);
    for (const PortRef cable : has_new_switch ? spine_cables : std::vector<PortRef>{}) lab.restore(cable);
    lab.run_for(3s);
    REQUIRE(lab.fabric()[lab.end_port("node20")].state() == PortState::init);

    const PortRef trunk = lab.port("leaf5", 7);
    const auto is_in_use = [&] {
        return std::ranges::any_of(lab.fabric().end_ports(), [&](PortRef to) {
            return lab.network.forward(trunk.node, lab.fabric()[to].lid()) == trunk.number;
        });
    };
    REQUIRE(is_in_use());
    lab.network.cut(trunk);
    lab.run_for(500ms);
    CHECK_FALSE(is_in_use());
    CHECK(lab.fabric()[lab.end_port("node20")].state() == PortState::init);

    lab.run_for(15s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(sm.log.count("link down:") == 1);
}

}  // namespace
}  // namespace weft
