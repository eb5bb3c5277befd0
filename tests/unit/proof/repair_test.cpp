#include <algorithm>

#include "routing/graph/distances.hpp"
#include "routing/proof/proof.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/proof/slow_proof.hpp"
#include "tests/unit/routing/cabling.hpp"
#include "tests/unit/routing/checker.hpp"

namespace weft::routing {
namespace {

using Bytes = std::vector<std::uint8_t>;

/// What is gone from a network. All else keeps its ports and LIDs.
struct Losses {
    std::set<LinkId> cables = {};
    SwitchId dead_switch = WEFT_NONE;
    std::uint16_t lid = 0;
};

/// Null if the rest is not connected. Its names point into `whole`.
std::shared_ptr<const Network> without(const Network& whole, const Losses& lost) {
    auto rest = std::make_shared<Network>();
    const Graph graph(whole.view());
    const auto renumber = [&](SwitchId id) { return id - (id > lost.dead_switch); };
    std::vector<LinkId> numbers(whole.links.size());
    for (const SwitchId id : graph.switch_ids()) {
        if (id == lost.dead_switch) continue;
        weft_switch node = whole.switches[id];
        node.first_link = rest->links.size();
        node.first_endpoint = rest->endpoints.size();
        for (const LinkId number : graph.links_from(id)) {
            const weft_link& link = whole.links[number];
            if (link.to == lost.dead_switch || lost.cables.contains(number) || lost.cables.contains(link.reverse))
                continue;
            numbers[number] = rest->links.size();
            rest->links.push_back(link);
        }
        for (weft_endpoint endpoint : graph.endpoints_on(id)) {
            if (endpoint.lid == lost.lid) continue;
            endpoint.attached_to = renumber(id);
            rest->endpoints.push_back(endpoint);
            rest->lid_limit = std::max<unsigned>(rest->lid_limit, endpoint.lid + endpoint.lid_count);
        }
        node.link_count = rest->links.size() - node.first_link;
        node.endpoint_count = rest->endpoints.size() - node.first_endpoint;
        rest->switches.push_back(node);
    }
    for (weft_link& link : rest->links) {
        link.from = renumber(link.from);
        link.to = renumber(link.to);
        link.reverse = numbers[link.reverse];
    }
    return std::ranges::max(distances_from(Graph(rest->view()), 0)) == WEFT_NONE ? nullptr : rest;
}

/// The entries that have changed although their routes would still arrive.
unsigned count_needless_moves(const Tables& before, const Tables& after) {
    Tables untouched = after;
    const Graph old_graph(before.network->view());
    for (SwitchId id = 0; id < after.lfts.size(); ++id)
        untouched.lfts[id] = before.lfts[old_graph.find_switch(after.network->switches[id].guid)];
    unsigned moves = 0;
    for (const weft_endpoint& to : after.network->endpoints)
        for (SwitchId id = 0; id < after.lfts.size(); ++id)
            moves += untouched.lfts[id]->at(to.lid) != after.lfts[id]->at(to.lid) && trace(untouched, id, to);
    return moves;
}

void check_sound(const Tables& tables) {
    CHECK(find_fault(tables).empty());
    const SlowProof slow = prove_slowly(tables);
    CHECK(tables.evidence->link_loads == slow.loads);
    if (tables.verdict.management_is_safe) CHECK_FALSE(has_cycle(slow.with_management));
    CHECK(std::ranges::all_of(slow.between_hosts, [&](const auto& edge) {
        return tables.evidence->dependencies->edges().contains({{edge.first.first}, {edge.second.first}});
    }));
}

TEST_CASE("one loss after another is mended soundly, and routes that work stay") {
    const Router router = load({"updn"});
    unsigned untouched = 0, losses = 0;
    for (unsigned seed = 0; seed < 40; ++seed) {
        std::mt19937 random(seed);
        Cabling cabling = seed % 2 ? random_graph(random) : three_level_tree(4);
        cabling.lmc = seed % 5 == 0;
        const auto whole = cabling.build();
        auto tables = router.route(whole, nullptr).tables;
        for (unsigned step = 0; step < 4 && tables->network->links.size() > 2; ++step) {
            CAPTURE(seed, step);
            const Network& network = *tables->network;
            Losses lost{{static_cast<LinkId>(random() % network.links.size())}};
            if (random() % 4 == 0) lost.dead_switch = random() % network.switches.size();
            const auto rest = without(network, lost);
            if (!rest) continue;
            const Outcome outcome = router.follow(rest, *tables);
            REQUIRE(outcome.tables);
            check_sound(*outcome.tables);
            CHECK(outcome.mended);
            // Where up and down leave no way, some routes that work have to make room.
            const unsigned needless = count_needless_moves(*tables, *outcome.tables);
            CHECK((needless == 0 || seed % 2 == 1 || step > 0));
            untouched += needless == 0;
            ++losses;
            tables = outcome.tables;
        }
    }
    CAPTURE(untouched, losses);
    CHECK(untouched * 3 > losses * 2);
}

TEST_CASE("the traffic of any cable of a fat tree is spread, and comes back with the cable") {
    const Router router = load({"ftree"});
    const auto whole = three_level_tree(8).build();
    const auto first = router.route(whole, nullptr).tables;
    for (LinkId cable = 0; cable < whole->links.size(); cable += 7) {
        CAPTURE(cable);
        const Outcome cut = router.follow(without(*whole, {{cable}}), *first);
        REQUIRE(cut.mended);
        // Three cables share the load of four, which is a third more at best.
        CHECK(cut.tables->verdict.worst_link_load * 10 <= first->verdict.worst_link_load * 14);
        const Outcome back = router.follow(whole, *cut.tables);
        CHECK(std::ranges::equal(back.tables->lfts, first->lfts, [](const Row& a, const Row& b) { return *a == *b; }));
    }
}

std::size_t count_new_tree_cables(const Tables& before, const Tables& after) {
    const std::vector<Uplink> old = before.multicast_uplinks();
    return std::ranges::count_if(after.multicast_parent, [&](LinkId up) {
        const Network& network = *after.network;
        const auto was_uplink = [&](LinkId id) {
            return std::ranges::count(
                       old, Uplink{network.switches[network.links[id].from].guid, network.links[id].port}) > 0;
        };
        return up != WEFT_NONE && !was_uplink(up) && !was_uplink(network.links[up].reverse);
    });
}

TEST_CASE("the multicast tree loses little more than the lost cable, and a restart finds it again") {
    const Router router = load({"ftree"});
    const auto whole = three_level_tree(6).build();
    const auto first = router.route(whole, nullptr).tables;
    CHECK(router.adopt(whole, first->lfts, nullptr).tables->multicast_parent == first->multicast_parent);
    for (LinkId cable = 0; cable < whole->links.size(); ++cable) {
        if (cable > whole->links[cable].reverse) continue;
        CAPTURE(cable);
        const auto rest = without(*whole, {{cable}});
        const Outcome cut = router.follow(rest, *first);
        REQUIRE(cut.mended);
        const auto& tree = first->multicast_parent;
        const bool on_tree =
            std::ranges::count(tree, cable) + std::ranges::count(tree, whole->links[cable].reverse) > 0;
        // Of 44. A new branch may cross switches without hosts.
        CHECK(count_new_tree_cables(*first, *cut.tables) <= (on_tree ? 3 : 0));
        if (!on_tree) continue;
        CHECK(find_fault(*cut.tables).empty());
        const Outcome restart = router.adopt(rest, cut.tables->lfts, nullptr, cut.tables->multicast_uplinks());
        CHECK(restart.tables->multicast_parent == cut.tables->multicast_parent);
    }
}

TEST_CASE("a host that leaves and returns changes only its own LID") {
    const Router router = load({"ftree"});
    const auto whole = three_level_tree(6).build();
    const auto first = router.route(whole, nullptr).tables;
    const std::uint16_t lid = hosts_of(*first).at(3).lid;
    const Outcome gone = router.follow(without(*whole, {.lid = lid}), *first);
    check_sound(*gone.tables);
    CHECK(count_needless_moves(*first, *gone.tables) == 0);
    CHECK(std::ranges::all_of(gone.tables->lfts, [&](const Row& row) { return row->at(lid) == WEFT_NO_PORT; }));
    const Outcome back = router.follow(whole, *gone.tables);
    CHECK(back.mended);
    check_sound(*back.tables);
    CHECK(count_needless_moves(*first, *back.tables) == 0);
    CHECK(router.follow(whole, *first).tables->lfts == first->lfts);
}

TEST_CASE("the proof of a change sees a route that was left on a lost link") {
    const Tables first = route("ftree", two_level_tree(4, 2, 2));
    const Tables stale{.network = without(*first.network, {{0}}), .lfts = first.lfts};
    const proof::Renumbering change(first.evidence->wiring, std::make_shared<const proof::Wiring>(stale.network));
    CHECK_THAT(proof::prove_change(stale, first, change).fault, contains("does not lead there"));
}

TEST_CASE("tables of a running fabric are completed without moving a route") {
    Tables held = route("updn", three_level_tree(6));
    const Router router = load({"ftree"});
    CHECK(router.adopt(held.network, held.lfts, nullptr).tables->lfts == held.lfts);

    for (SwitchId id = 0; id < held.lfts.size(); ++id) {
        Bytes row = *held.lfts[id];
        for (const weft_endpoint& to : held.network->endpoints)
            if (to.kind == WEFT_SWITCH && (to.attached_to + id) % 3 == 0) row[to.lid] = id % 2 ? WEFT_NO_PORT : 1;
        row.resize(row.size() + 40, 1);
        held.lfts[id] = std::make_shared<const Bytes>(row);
    }
    std::vector<Row> rows = held.lfts;
    rows[2] = nullptr;
    held.lfts[2] = std::make_shared<const Bytes>(held.network->lid_limit, WEFT_NO_PORT);
    const Outcome outcome = router.adopt(held.network, rows, nullptr);
    CHECK(outcome.tables->adopted);
    CHECK(outcome.tables->engine == kAdopted);
    check_sound(*outcome.tables);
    CHECK(count_needless_moves(held, *outcome.tables) == 0);
}

TEST_CASE("tables that are unsound or in ruins are replaced, with the reason") {
    const auto network = ring(5).build();
    const Graph graph(network->view());
    std::vector<Row> clockwise;
    for (const weft_link& link : network->links) {
        if (link.to != (link.from + 1) % 5) continue;
        Bytes row(network->lid_limit, link.port);
        for (const weft_endpoint& local : graph.endpoints_on(link.from)) row[local.lid] = local.port;
        clockwise.push_back(std::make_shared<const Bytes>(row));
    }
    const Router router = load({"updn"});
    const Outcome outcome = router.adopt(network, clockwise, nullptr);
    CHECK_THAT(outcome.note, contains("credit loop"));
    CHECK_FALSE(outcome.tables->adopted);
    check_sound(*outcome.tables);
    CHECK_THAT(router.adopt(network, {clockwise[0]}, nullptr).note, contains("do not arrive"));
    CHECK(router.adopt(network, std::vector<Row>(5), nullptr).note.empty());
}

TEST_CASE("the proof of a change agrees with the slow one, wherever a few entries are changed at random") {
    unsigned sound = 0, broken = 0;
    for (unsigned seed = 0; seed < 300; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        const Tables first = route("updn", seed % 2 ? random_graph(random) : three_level_tree(6));
        const Graph graph(first.network->view());
        Tables changed{.network = first.network, .lfts = first.lfts};
        for (unsigned left = 1 + random() % 2; left > 0 && !graph.links.empty(); --left) {
            const weft_link& link = graph.links[random() % graph.links.size()];
            Bytes row = *changed.lfts[link.from];
            row.at(graph.endpoints[random() % graph.endpoints.size()].lid) = link.port;
            changed.lfts[link.from] = std::make_shared<const Bytes>(std::move(row));
        }
        const SlowProof slow = prove_slowly(changed);
        const proof::Renumbering change(first.evidence->wiring, first.evidence->wiring);
        for (const proof::Proof& found : {proof::prove_change(changed, first, change), proof::prove(changed)}) {
            REQUIRE(found.fault.empty() == slow.all_arrive);
            if (!slow.all_arrive) continue;
            CHECK(found.holds() == !has_cycle(slow.between_hosts));
            CHECK(found.evidence->link_loads == slow.loads);
            if (found.verdict.management_is_safe) CHECK_FALSE(has_cycle(slow.with_management));
        }
        ++(slow.all_arrive ? sound : broken);
    }
    CHECK(sound > 50);
    CHECK(broken > 50);
}

}  // namespace
}  // namespace weft::routing
