// The engines that put paths into layers: lash, dfsssp and nue.
#include "routing/algo/layered/acyclic_turns.hpp"
#include "routing/quality/quality.hpp"
#include "tests/lab/lab.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/routing/cabling.hpp"
#include "tests/unit/routing/checker.hpp"
#include "topology/builder.hpp"

namespace weft::routing {
namespace {

Option option(const std::string& key, const std::string& value) { return {key, value, {}, {}}; }

unsigned vl_of(const Tables& tables, unsigned sl) { return tables.vl_maps.empty() ? 0 : tables.vl_maps[0].vl[sl]; }

/// Empty if every LID is reached, SLs are symmetric, and no VL has a credit loop.
std::string layered_fault(const Tables& tables, bool with_management = false) {
    const Graph graph(tables.network->view());
    const TurnGraph turns(graph);
    std::vector<TurnSet> lanes(8, TurnSet(turns));
    lanes.at(vl_of(tables, 0)).add_broadcast(tables.multicast_parent);
    for (const weft_endpoint& to : graph.endpoints) {
        for (unsigned offset = 0; offset < to.lid_count; ++offset) {
            for (const SwitchId from : graph.switch_ids()) {
                const auto path = trace(tables, from, to, offset);
                if (!path) return "no route";
                const unsigned sl = tables.path_sl(from, to.lid + offset);
                if (sl != tables.path_sl(to.attached_to, graph.endpoints_on(from).back().lid)) return "asymmetric SL";
                if (!with_management && (!is_host(to) || graph.hosts()[from] == 0)) continue;
                for (std::size_t hop = 1; hop < path->size(); ++hop)
                    lanes.at(vl_of(tables, sl)).add((*path)[hop - 1], (*path)[hop]);
            }
        }
    }
    if (std::ranges::count(tables.multicast_parent, WEFT_NONE) != 1) return "the multicast tree is in pieces";
    return std::ranges::any_of(lanes, &TurnSet::has_cycle) ? "credit loop" : "";
}

Cabling torus(unsigned side) {
    Cabling cabling;
    cabling.add_switches(side * side, 2);
    for (unsigned n = 0; n < side * side; ++n) cabling.cables.push_back({n, (n + side) % (side * side)});
    for (unsigned n = 0; n < side * side; ++n) cabling.cables.push_back({n, n / side * side + (n + 1) % side});
    return cabling;
}

TEST_CASE("turns are refused exactly when they would close a cycle") {
    const auto network = torus(3).build();
    const Graph graph(network->view());
    const TurnGraph turns(graph);
    for (unsigned seed = 0; seed < 20; ++seed) {
        std::mt19937 random(seed);
        AcyclicTurns fast(turns);
        std::vector<AcyclicTurns::Turn> accepted;
        for (unsigned step = 0; step < 100; ++step) {
            std::vector<AcyclicTurns::Turn> wanted(1 + random() % 3);
            for (auto& [in, out] : wanted) {
                in = random() % graph.links.size();
                out = turns.after(in).front() + random() % turns.after(in).size();
            }
            TurnSet plain(turns);
            for (const auto& turn : accepted) plain.add(turn.in, turn.out);
            for (const auto& turn : wanted) plain.add(turn.in, turn.out);
            REQUIRE(fast.try_add(wanted) == !plain.has_cycle());
            if (!plain.has_cycle()) accepted.insert(accepted.end(), wanted.begin(), wanted.end());
        }
    }
}

TEST_CASE("random graphs are routed without a fault, before and after damage") {
    for (unsigned seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        Cabling cabling = random_graph(random);
        cabling.lmc = seed % 5 == 0;
        cabling.aggregation_nodes = seed % 7 == 0;
        CHECK(layered_fault(route("nue", cabling), true).empty());
        CHECK(layered_fault(route("nue", cabling, {option("nue_max_num_vls", std::to_string(seed % 4))})).empty());
        Cabling damaged = cabling;
        damaged.cut(3, random);
        for (const char* engine : {"lash", "dfsssp"}) {
            CAPTURE(engine);
            const Tables before = route(engine, cabling);
            const auto after = load({engine}).route(damaged.build(), &before).tables;
            REQUIRE(after);
            CHECK(after->engine == engine);
            CHECK(layered_fault(before).empty());
            CHECK(layered_fault(*after).empty());
            CHECK(measure(*after).stretch == Approx(1));
        }
    }
}

TEST_CASE("nue uses one VL unless it is given more, which shorten its paths") {
    const Tables one = route("nue", torus(7));
    const Tables all = route("nue", torus(7), {option("nue_max_num_vls", "0")});
    CHECK(one.path_sls.empty());
    CHECK(one.vl_maps.empty());
    CHECK(layered_fault(one, true).empty());
    CHECK(layered_fault(all).empty());
    const Tables two = route("nue", torus(12), {option("nue_max_num_vls", "2")});
    CHECK_THAT(two.explanation, contains("close no credit loop, on 2 VLs"));
    CHECK(layered_fault(two, true).empty());
    CHECK(measure(all).stretch < measure(one).stretch);
    CHECK_THROWS_WITH(load({"nue"}, {option("nue_max_num_vls", "many")}), contains("from 0 to 15"));
}

TEST_CASE("lash stays at or above lash_start_vl, and refuses if too few VLs are left") {
    const Tables tables = route("lash", ring(8), {option("lash_start_vl", "5")});
    CHECK(layered_fault(tables).empty());
    for (unsigned sl = 0; sl < WEFT_SLS; ++sl) CHECK((vl_of(tables, sl) >= 5 && vl_of(tables, sl) < 8));
    const auto refusal = [](const std::string& first) {
        return load({"lash"}, {option("lash_start_vl", first)})
            .route(ring(8).build(), nullptr)
            .passed_over.at(0)
            .reason;
    };
    CHECK_THAT(refusal("7"), contains("need more VLs than the 1"));
    CHECK_THAT(refusal("8"), contains("highest VL that every link has is 7"));
}

TEST_CASE("lash loads every link of an odd torus alike") {
    CHECK(measure(route("lash", torus(5))).worst_link_load == 60);
}

TEST_CASE("lash spreads a switch's hosts over parallel cables") {
    CHECK(measure(route("lash", ring(2))).worst_link_load == 2);
}

TEST_CASE("a port's LIDs take different paths") {
    Cabling square = ring(4);
    square.lmc = 1;
    for (const char* engine : {"lash", "dfsssp"}) {
        const Tables tables = route(engine, square);
        const weft_endpoint host = hosts_of(tables).front();
        CHECK(trace(tables, 2, host, 0) != trace(tables, 2, host, 1));
    }
    Cabling trunk = ring(2);
    trunk.lmc = 1;
    const Tables tables = route("nue", trunk);
    CHECK(trace(tables, 1, hosts_of(tables).front(), 0) != trace(tables, 1, hosts_of(tables).front(), 1));
}

TEST_CASE("after a lost cable few path SLs change") {
    const std::string engine = GENERATE("lash", "dfsssp");
    Cabling cabling = torus(6);
    const Tables before = route(engine, cabling);
    const auto changed_sls = [&](const Tables* previous) {
        const auto after = load({engine}).route(cabling.build(), previous).tables;
        unsigned changed = 0;
        for (SwitchId from = 0; from < cabling.hosts.size(); ++from)
            for (const weft_endpoint& to : hosts_of(before))
                changed += after->path_sl(from, to.lid) != before.path_sl(from, to.lid);
        return changed;
    };
    CHECK(changed_sls(&before) == 0);
    // The last cable, so that the others keep their ports.
    cabling.cables.pop_back();
    CHECK(changed_sls(&before) * 4 < changed_sls(nullptr));
}

constexpr unsigned kMeshSwitches = 13;

/// Each switch has its host on port 1, and is cabled to those one and five places on.
Fabric mesh_of_13() {
    FabricBuilder builder;
    std::vector<NodeId> switches;
    for (unsigned n = 0; n < kMeshSwitches; ++n) {
        switches.push_back(builder.add_switch(fmt::format("sw{}", n), 8));
        builder.connect(switches.back(), builder.add_host(fmt::format("host{}", n)));
    }
    for (const unsigned step : {1U, 5U})
        for (unsigned n = 0; n < kMeshSwitches; ++n) builder.connect(switches[n], switches[(n + step) % kMeshSwitches]);
    return builder.finish();
}

TEST_CASE("field case: a 13-switch mesh under lash loses links and switches during sweeps") {
    const unsigned seed = GENERATE(range(1U, 9U));
    CAPTURE(seed);
    std::mt19937 random(seed);
    Lab lab(mesh_of_13(), seed);
    Settings settings = lab_settings({"lash", "no_fallback"});
    settings.qos = true;
    const ManagerHost& sm = lab.bring_up(settings);
    REQUIRE(lab.faults().empty());
    const auto any_switch = [&] { return fmt::format("sw{}", 1 + random() % (kMeshSwitches - 1)); };
    const auto run_into_sweep = [&] {
        const auto sent = [&] { return sm->status().smps.gets + sm->status().smps.sets; };
        const auto enough = sent() + 1 + random() % 30;
        for (unsigned step = 0; step < 5000 && sent() < enough; ++step) lab.run_for(50us);
    };
    for (unsigned round = 0; round < 3; ++round) {
        lab.cut(any_switch(), 2 + random() % 4);
        run_into_sweep();
        lab.network.power_off(lab.node(any_switch()));
        run_into_sweep();
        lab.cut(any_switch(), 2 + random() % 4);
        lab.run_for(15s);
        lab.run_until_quiet();
        CHECK(lab.faults().empty());
    }
    CHECK(sm.log.count("lash tables configured") > 0);
}

}  // namespace
}  // namespace weft::routing
