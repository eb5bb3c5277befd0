// `weftctl what-if` predicts, from a capture, the very tables that the daemon then gives the switches.
#include "offline/prediction.hpp"

#include <random>

#include "tests/operations/desk.hpp"
#include "tests/support/trunks.hpp"
#include "topology/topology.hpp"

namespace weft {
namespace {

/// The entries of the switches in the plan that are not as it says.
std::size_t differences(const Lab& lab, const Plan& plan) {
    const routing::Network& network = *plan.tables->network;
    std::size_t count = 0;
    for (std::size_t number = 0; number < network.switches.size(); ++number) {
        const NodeId node = lab.fabric().find(network.switches[number].guid);
        for (unsigned lid = 1; lid < network.lid_limit; ++lid)
            count += lab.network.forward(node, lid) != (*plan.tables->lfts[number])[lid] ? 1 : 0;
    }
    return count;
}

void hold_link(Desk& site, PortRef port) {
    for (int trap = 0; trap < 12; ++trap) {
        site.lab.network.raise_trap(port, trap::kLinkIntegrity);
        site.lab.run_for(20ms);
    }
    REQUIRE(site.sm->status().held.links.size() == 1);
}

TEST_CASE("what-if predicts the daemon's tables, with drains, held links and small switches") {
    const auto [topology, engine] = GENERATE(table<const char*, const char*>({{kSmallTree, "ftree"},
                                                                              {"torus:size=4x4,hosts=2", "updn"},
                                                                              {"torus:size=4x4,hosts=1", "lash"},
                                                                              {kSmallTree, "auto"}}));
    const unsigned seed = GENERATE(1U, 2U, 3U);
    CAPTURE(topology, engine, seed);
    std::mt19937 random(seed);
    Fabric fabric = load_topology(topology);
    std::vector<PortRef> trunks = trunks_of(fabric);
    std::ranges::shuffle(trunks, random);
    const auto has_no_manager = [&](NodeId id) {
        return fabric[id].is_switch() && id != fabric[fabric.local].peer.node;
    };
    std::vector<NodeId> switches;
    for (NodeId id = fabric.nodes.size(); id-- > 0;)
        if (has_no_manager(id)) switches.push_back(id);
    // With this LMC the LIDs pass the 64 that the small switch holds.
    fabric[switches.front()].switch_info.set(IB_SW_LINEAR_FDB_CAP_F, 64);
    Settings settings = lab_settings({engine});
    settings.lmc = 2;
    Desk site(fabric, settings);
    Lab& lab = site.lab;
    REQUIRE(site.sm.log.count("is left out") == 1);

    lab.network.cut(trunks[0]);
    site.ask("drain", {{"link", fmt::format("{:#x}:{}", fabric[trunks[1].node].guid, trunks[1].number)}});
    REQUIRE(site.sm->status().steering->drained.size() == 1);
    hold_link(site, trunks[2]);

    Site captured = captured_site(site.ask("capture"), "it", std::nullopt);
    captured.settings.routing.directories = settings.routing.directories;
    const Plan now = plan_site(captured);
    REQUIRE(now.is_routed);
    CHECK(differences(lab, now) == 0);
    CHECK(now.number_of(fabric[switches.front()]) == WEFT_NONE);

    const auto is_routed = [&](PortRef port) {
        return now.number_of(fabric[port.node]) != WEFT_NONE &&
               now.number_of(fabric[fabric[port].peer.node]) != WEFT_NONE;
    };
    const PortRef cable = *std::find_if(trunks.begin() + 3, trunks.end(), is_routed);
    const NodeId dying = switches.at(seed + 1);
    const bool switch_dies = seed == 3;
    const Fabric& copy = captured.fabric;
    const Plan then = predict(captured, now,
                              switch_dies ? copy.linked_ports(copy.find(fabric[dying].guid))
                                          : std::vector{copy.port_at(fabric.place(cable))});
    REQUIRE(then.is_routed);
    REQUIRE(differences(lab, then) > 0);
    if (switch_dies)
        lab.network.power_off(dying);
    else
        lab.network.cut(cable);
    lab.run_for(4s);
    CHECK(differences(lab, then) == 0);
}

}  // namespace
}  // namespace weft
