#include "routing/proof/proof.hpp"

#include <tbb/global_control.h>

#include "routing/repair/multicast_tree.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/proof/slow_proof.hpp"
#include "tests/unit/routing/cabling.hpp"
#include "tests/unit/routing/checker.hpp"

namespace weft::routing {
namespace {

SlowEdges plain_edges(const std::vector<proof::Dependency>& edges) {
    SlowEdges all;
    for (const auto [from, to] : edges) all.insert({{from.link, from.vl}, {to.link, to.vl}});
    return all;
}

std::shared_ptr<const Network> with_random_vls(const Network& original, std::mt19937& random) {
    auto network = std::make_shared<Network>();
    network->switches = original.switches;
    network->links = original.links;
    network->endpoints = original.endpoints;
    network->lid_limit = original.lid_limit;
    for (weft_link& link : network->links) link.vls = std::array{1, 2, 4, 8, 15}[random() % 5];
    return network;
}

/// Sends some entries over another link, which may well work, and now and then to any port at all.
void disturb(Tables& tables, std::mt19937& random) {
    const Network& network = *tables.network;
    for (unsigned count = random() % 6; count > 0 && !network.links.empty(); --count) {
        const weft_link& link = network.links[random() % network.links.size()];
        std::vector<std::uint8_t> row = *tables.lfts[link.from];
        row[random() % row.size()] = random() % 10 ? link.port : random();
        tables.lfts[link.from] = std::make_shared<const std::vector<std::uint8_t>>(row);
    }
}

/// Sends about half of the LIDs the same way round a ring.
void turn_clockwise(Tables& tables, std::mt19937& random) {
    const Network& network = *tables.network;
    for (const weft_endpoint& to : network.endpoints) {
        if (random() % 2) continue;
        for (const weft_link& link : network.links) {
            if (link.from == to.attached_to || link.to != (link.from + 1) % network.switches.size()) continue;
            std::vector<std::uint8_t> row = *tables.lfts[link.from];
            row[to.lid] = link.port;
            tables.lfts[link.from] = std::make_shared<const std::vector<std::uint8_t>>(row);
        }
    }
}

void add_sls(Tables& tables, std::mt19937& random) {
    const unsigned sls = 1 + random() % WEFT_SLS;
    for (std::size_t id = 0; id < tables.lfts.size(); ++id) {
        std::vector<std::uint8_t> row(tables.network->lid_limit);
        for (std::uint8_t& sl : row) sl = random() % sls;
        tables.path_sls.push_back(random() % 8 ? std::make_shared<const std::vector<std::uint8_t>>(row) : nullptr);
    }
}

/// Gives each LID the SLs and routes of the one before it on its switch, as on a torus, but for an entry or two.
void make_alike(Tables& tables, std::mt19937& random) {
    const auto& endpoints = tables.network->endpoints;
    const auto copy_entries = [&](std::vector<Row>& rows, bool also_at_target) {
        for (SwitchId id = 0; id < rows.size(); ++id) {
            if (!rows[id]) continue;
            std::vector<std::uint8_t> row = *rows[id];
            for (std::size_t n = 1; n < endpoints.size(); ++n) {
                const weft_endpoint &before = endpoints[n - 1], &to = endpoints[n];
                const bool alike = before.attached_to == to.attached_to && (also_at_target || to.attached_to != id);
                if (alike && random() % (2 * rows.size())) row[to.lid] = row[before.lid];
            }
            rows[id] = std::make_shared<const std::vector<std::uint8_t>>(row);
        }
    };
    copy_entries(tables.lfts, false);
    copy_entries(tables.path_sls, true);
}

void add_maps(Tables& tables, std::mt19937& random) {
    tables.class_count = 1 + random() % 4;
    for (std::size_t n = 0; n < tables.network->links.size(); ++n)
        tables.port_classes.push_back(random() % tables.class_count);
    tables.vl_maps.resize(tables.class_count * tables.class_count);
    const unsigned vls = 1 + random() % 15;
    for (weft_vl_map& map : tables.vl_maps)
        for (std::uint8_t& vl : map.vl) vl = random() % 150 ? random() % vls : 15;
}

void check_same(const proof::Proof& fast, const SlowProof& slow) {
    CHECK(fast.verdict.credit_loop.empty() == !has_cycle(slow.between_hosts));
    CHECK(fast.verdict.management_is_safe == !has_cycle(slow.with_management));
    CHECK(fast.verdict.sls == slow.sls);
    CHECK(fast.verdict.vls == slow.vls);
    CHECK(fast.evidence->link_loads == slow.loads);
    CHECK((plain_edges(fast.evidence->with_management.edges()) == slow.with_management));
    if (fast.holds()) CHECK((plain_edges(fast.evidence->dependencies->edges().edges()) == slow.between_hosts));
}

TEST_CASE("the proof agrees with a slow one, on sound tables and on broken ones") {
    unsigned faults = 0, credit_loops = 0, only_management = 0, sound = 0;
    for (unsigned seed = 0; seed < 300; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        Cabling cabling = seed % 4 ? random_graph(random) : ring(4 + random() % 4);
        cabling.lmc = seed % 11 == 0;
        cabling.aggregation_nodes = seed % 7 == 0;
        Tables tables = route("updn", cabling);
        const auto owner_of_names = tables.network;
        tables.network = with_random_vls(*owner_of_names, random);
        (seed % 4 ? disturb : turn_clockwise)(tables, random);
        if (random() % 2) add_sls(tables, random);
        if (random() % 2) add_maps(tables, random);
        const std::uint16_t dropped_sls = random() % 4 ? 0 : 1 << random() % WEFT_SLS;

        const proof::Proof fast = proof::prove(tables, {dropped_sls});
        const SlowProof slow = prove_slowly(tables, dropped_sls);
        REQUIRE(fast.fault.empty() == slow.all_arrive);
        if (slow.all_arrive) check_same(fast, slow);
        ++(!slow.all_arrive                  ? faults
           : !fast.holds()                   ? credit_loops
           : fast.verdict.management_is_safe ? sound
                                             : only_management);

        const tbb::global_control one_thread(tbb::global_control::max_allowed_parallelism, 1);
        const proof::Proof alone = proof::prove(tables, {dropped_sls});
        CHECK((alone.fault == fast.fault && alone.verdict == fast.verdict));
    }
    CAPTURE(faults, credit_loops, only_management, sound);
    CHECK(std::min({faults, credit_loops, only_management, sound}) >= 5);
}

TEST_CASE("LIDs whose routes and SLs are nearly the same are each proved") {
    unsigned compared = 0;
    for (unsigned seed = 0; seed < 600; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        Cabling cabling = random_graph(random);
        cabling.aggregation_nodes = seed % 3 == 0;
        Tables tables = route("updn", cabling);
        const auto owner_of_names = tables.network;
        tables.network = with_random_vls(*owner_of_names, random);
        if (seed % 4) add_sls(tables, random);
        add_maps(tables, random);
        make_alike(tables, random);

        const proof::Proof fast = proof::prove(tables, {});
        const SlowProof slow = prove_slowly(tables, 0);
        REQUIRE(fast.fault.empty() == slow.all_arrive);
        if (slow.all_arrive) check_same(fast, slow);
        compared += slow.all_arrive;
    }
    CHECK(compared >= 100);
}

proof::Parents random_tree(const Network& network, SwitchId root, std::mt19937& random) {
    proof::Parents tree(network.switches.size(), WEFT_NONE);
    const auto is_joined = [&](SwitchId id) { return id == root || tree[id] != WEFT_NONE; };
    for (std::size_t joined = 1; joined < tree.size();) {
        const LinkId up = random() % network.links.size();
        if (is_joined(network.links[up].from) || !is_joined(network.links[up].to)) continue;
        tree[network.links[up].from] = up;
        ++joined;
    }
    return tree;
}

/// Gives some SLs the VLs of a lower one, or the same shifted, as an engine with QoS levels would.
void add_levels(Tables& tables, std::mt19937& random) {
    const unsigned shift = random() % 2 * 4;
    for (weft_vl_map& map : tables.vl_maps)
        for (unsigned sl = 0; sl < kUpperLevel; ++sl) {
            if (map.vl[sl] != 15) map.vl[sl] %= 3;
            map.vl[sl + kUpperLevel] = random() % 30 ? map.vl[sl] % 4 + shift : 4 + random() % 12;
        }
}

bool is_safe_slowly(const Tables& tables) {
    const SlowProof slow = prove_all_grants_slowly(tables);
    return slow.all_arrive && !has_cycle(slow.between_hosts);
}

TEST_CASE("the proof of multicast and QoS levels agrees with a slow one, and an unsafe tree is replaced") {
    unsigned safe = 0, unsafe = 0, replaced = 0, with_levels = 0, with_refusals = 0;
    for (unsigned seed = 0; seed < 200; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        Tables tables = route("updn", seed % 4 ? random_graph(random) : ring(4 + random() % 4));
        const auto owner_of_names = tables.network;
        tables.network = with_random_vls(*owner_of_names, random);
        tables.multicast_parent = random_tree(*tables.network, random() % tables.lfts.size(), random);
        if (seed % 3 == 0) add_sls(tables, random);
        if (seed % 5 > 0) add_maps(tables, random);
        if (seed % 5 > 1) add_levels(tables, random);
        const proof::Proof routes = proof::prove(tables);
        if (!routes.holds() || hosts_of(tables).empty()) continue;

        SlowProof slow = prove_slowly(tables);
        multicast_slowly(tables, 0, slow);
        const proof::MulticastFinding fast = proof::check_multicast(tables, *routes.evidence->dependencies);
        REQUIRE(fast.fault.empty() == slow.all_arrive);
        if (slow.all_arrive) REQUIRE(fast.credit_loop.empty() == !has_cycle(slow.between_hosts));
        ++(fast.is_safe() ? safe : unsafe);
        if (!fast.is_safe()) CHECK_THROWS_WITH(proof::certify(tables, routes), contains("multicast"));

        const proof::Parents given = tables.multicast_parent;
        repair::fit_multicast_tree(tables, *routes.evidence);
        REQUIRE(proof::is_spanning_tree(*routes.evidence->wiring, tables.multicast_parent));
        if (tables.multicast_parent == given && !fast.is_safe()) continue;
        CHECK((tables.multicast_parent == given) == fast.is_safe());
        proof::certify(tables, routes);
        CHECK(is_safe_slowly(tables));
        replaced += !fast.is_safe();
        with_levels += tables.class_count > 0 && tables.verdict.levels > 1;
        with_refusals += tables.verdict.levels != 0xffff;
    }
    CAPTURE(safe, unsafe, replaced, with_levels, with_refusals);
    CHECK(std::min({safe, unsafe, replaced, with_levels, with_refusals}) >= 10);
    CHECK(replaced * 10 >= unsafe * 8);
}

TEST_CASE("a multicast tree that is in pieces or has a cycle fails the proof, and is completed") {
    Tables tables = route("updn", ring(5));
    const proof::Proof routes = proof::prove(tables);
    const auto& links = tables.network->links;
    SECTION("in pieces") { std::ranges::fill(tables.multicast_parent, WEFT_NONE); }
    SECTION("all the way round") {
        for (LinkId id = 0; id < links.size(); ++id)
            if (links[id].to == (links[id].from + 1) % 5) tables.multicast_parent[links[id].from] = id;
    }
    CHECK_THROWS_WITH(proof::certify(tables, routes, true), contains("does not span"));
    repair::fit_multicast_tree(tables, *routes.evidence);
    proof::certify(tables, routes);
    CHECK(is_safe_slowly(tables));
}

/// Sends one host's LID over a random tree, unless that closes a credit loop. In the end, few turns are left free.
void wander(Tables& tables, std::mt19937& random) {
    const Network& network = *tables.network;
    const weft_endpoint to = hosts_of(tables).at(random() % hosts_of(tables).size());
    const proof::Parents tree = random_tree(network, to.attached_to, random);
    Tables trial = tables;
    for (SwitchId id = 0; id < tree.size(); ++id) {
        std::vector<std::uint8_t> row = *tables.lfts[id];
        if (tree[id] != WEFT_NONE) row[to.lid] = network.links[tree[id]].port;
        trial.lfts[id] = std::make_shared<const std::vector<std::uint8_t>>(row);
    }
    if (proof::prove(trial).holds()) tables = trial;
}

TEST_CASE("running tables that leave no room for a multicast tree are replaced, with the witness") {
    Cabling cabling = ring(6);
    for (unsigned id = 0; id < 3; ++id) cabling.cables.push_back({id, id + 3});
    Tables held = route("updn", cabling);
    const Router router = load({"updn"});
    std::mt19937 random(1);
    unsigned kept = 0, replaced = 0;
    for (unsigned round = 0; round < 200; ++round) {
        CAPTURE(round);
        for (unsigned step = 0; step < 40; ++step) wander(held, random);
        const Outcome outcome = router.adopt(held.network, held.lfts, nullptr);
        CHECK(is_safe_slowly(*outcome.tables));
        if (!outcome.tables->adopted) CHECK_THAT(outcome.note, contains("credit loop") && contains("with multicast"));
        ++(outcome.tables->adopted ? kept : replaced);
    }
    CAPTURE(kept, replaced);
    CHECK(std::min(kept, replaced) >= 3);
}

proof::Dependency random_turn(const Graph& graph, std::mt19937& random) {
    const LinkId in = random() % graph.links.size();
    const Ids outs = graph.links_from(graph.links[in].to);
    const auto vl = [&] { return static_cast<std::uint8_t>(random() % 8 ? 0 : random() % 3); };
    return {{in, vl()}, {outs[random() % outs.size()], vl()}};
}

TEST_CASE("a dependency graph takes a set of edges exactly when it stays acyclic, and a witness is a cycle") {
    for (unsigned seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        const auto wiring = std::make_shared<const proof::Wiring>(two_level_tree(4, 1, 3).build());
        proof::DependencyGraph graph = *proof::DependencyGraph::from({wiring, 1});
        proof::DependencySet offered(wiring, 3);
        SlowEdges taken;
        for (unsigned step = 0; step < 80; ++step) {
            const std::vector edges{random_turn(*wiring, random), random_turn(*wiring, random)};
            for (const proof::Dependency edge : edges) offered.add(edge);
            SlowEdges trial = taken;
            trial.merge(plain_edges(edges));
            const bool acyclic = !has_cycle(trial);
            REQUIRE(graph.allows(edges) == acyclic);
            REQUIRE(graph.try_add(edges) == acyclic);
            if (acyclic) taken = trial;
            REQUIRE((plain_edges(graph.edges().edges()) == taken));
            if (step % 16 == 0) graph = graph.carried_over(proof::Renumbering(wiring, wiring));
        }
        const std::vector<proof::Lane> cycle = proof::find_cycle(offered);
        REQUIRE_FALSE(cycle.empty());
        for (std::size_t n = 0; n < cycle.size(); ++n) {
            const proof::Dependency edge{cycle[n], cycle[(n + 1) % cycle.size()]};
            CHECK((offered.contains(edge) && wiring->links[edge.from.link].to == wiring->links[edge.to.link].from));
        }
    }
}

}  // namespace
}  // namespace weft::routing
