#include <numeric>

#include "routing/graph/graph.hpp"
#include "routing/model/lid_aliases.hpp"
#include "routing/quality/quality.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/adaptive/samples.hpp"
#include "tests/unit/adaptive/slow_groups.hpp"

namespace weft::routing {
namespace {

/// The first host of a switch.
unsigned lid_on(const Tables& tables, SwitchId id) {
    return tables.network->endpoints[tables.network->switches[id].first_endpoint + 1].lid;
}

std::size_t group_size(const Tables& tables, SwitchId at, unsigned lid) {
    return tables.forwarding(at).group(lid) ? tables.forwarding(at).group(lid)->count() : 0;
}

unsigned entry_of(const Tables& tables, SwitchId at, unsigned lid) {
    return tables.groups.empty() || !tables.groups[at] ? kNoGroup : tables.groups[at]->entry(lid);
}

/// The LIDs whose group entry changes on a switch where their static port does not.
std::set<unsigned> regrouped(const Tables& before, const Tables& after) {
    std::set<unsigned> lids;
    for (std::size_t id = 0; id < after.lfts.size(); ++id)
        for (unsigned lid = 0; lid < after.network->lid_limit; ++lid)
            if (entry_of(before, id, lid) != entry_of(after, id, lid) &&
                before.forwarding(id).port(lid) == after.forwarding(id).port(lid))
                lids.insert(lid);
    return lids;
}

TEST_CASE("on a tree a group has all shortest ways to a leaf, whichever engine has routed it") {
    for (const char* engine : {"auto", "ftree", "updn", "dnup", "minhop"}) {
        CAPTURE(engine);
        const SharedTables tables = spread_all(routed(engine, three_level_tree(6)));
        const unsigned lid = lid_on(*tables, 0);
        // The leaf itself, a leaf of its pod and of another, a spine of its pod and of another, and a core.
        std::vector<std::size_t> sizes;
        for (const SwitchId id : {0, 1, 3, 18, 21, 36}) sizes.push_back(group_size(*tables, id, lid));
        CHECK(sizes == std::vector<std::size_t>{0, 3, 3, 1, 3, 1});
        CHECK(tables->groups[5]->entry(lid) == tables->groups[5]->entry(lid + 2));
        CHECK(tables->groups[5]->entry(lid) != tables->groups[5]->entry(lid_on(*tables, 1)));
        CHECK(group_size(*tables, 5, lid - 1) == 0);
        CHECK(tables->groups[18]->entries == tables->groups[36]->entries);
        const Quality quality = measure(*tables);
        CHECK(quality.bisection < 0.8);
        CHECK(quality.spread_bisection.value() > 0.999);
    }
}

TEST_CASE("on a grid a group has the parallel links of the static port") {
    for (const bool wraps : {false, true}) {
        const SharedTables tables = spread_all(routed(wraps ? "auto" : "dor", grid(5, 2, wraps)));
        CHECK(tables->uses_lanes() == wraps);
        const Graph graph(tables->network->view());
        for (SwitchId id = 1; id < graph.switches.size(); ++id) {
            std::set<SwitchId> neighbours;
            for (const unsigned port : choices_of(*tables, id, lid_on(*tables, 0)))
                neighbours.insert(graph.to(graph.link_at(id, port)));
            CHECK(neighbours.size() == 1);
            CHECK(group_size(*tables, id, lid_on(*tables, 0)) == 2);
        }
    }
    const SharedTables single = routed("dor", grid(4, 1, false));
    CHECK(spread_all(single) == single);
}

TEST_CASE("hosts that need their packets in order are pinned where the switch recovers, and else static") {
    const SharedTables proved = routed("ftree", two_level_tree(6, 2, 2));
    Adaptivity adaptivity = all_adaptive(*proved->network);
    adaptivity.in_order = {1};
    adaptivity.switches[0x10002] = {64, true, true};
    adaptivity.switches[0x10003] = {64, false, true};
    adaptivity.switches[0x10004] = {64, false, false};
    adaptivity.switches.erase(0x10005);
    const SharedTables tables = spread(proved, adaptivity, {}, nullptr);
    const auto states = [&](unsigned lid) {
        std::string text;
        for (SwitchId id = 1; id < 6; ++id)
            text += tables->forwarding(id).spreads(lid) ? 'f' : tables->forwarding(id).group(lid) ? 'p' : '-';
        return text;
    };
    CHECK(states(lid_on(*tables, 0)) == "-pp--");
    CHECK(states(lid_on(*tables, 0) + 1) == "ffp--");
}

TEST_CASE("a switch with too few groups merges equal ones, and then leaves those of one port static") {
    const SharedTables proved = routed("ftree", three_level_tree(6));
    const SharedTables tables = spread(proved, all_adaptive(*proved->network, {.group_capacity = 2}), {}, nullptr);
    for (const GroupRow& row : tables->groups) CHECK(row->ports.size() == 2);
    CHECK(group_size(*tables, 18, lid_on(*tables, 0)) == 0);
    CHECK(group_size(*tables, 18, lid_on(*tables, 17)) == 3);
    CHECK(measure_spread_bisection(*tables) > 0.999);
    CHECK(spread(proved, all_adaptive(*proved->network, {.group_capacity = 1}), {}, nullptr) == proved);
}

TEST_CASE("a cable that fails changes no entry whose static port stays") {
    const auto [engine, cabling] =
        GENERATE(std::pair{"ftree", three_level_tree(4)}, std::pair{"updn", three_level_tree(6)},
                 std::pair{"auto", two_level_tree(4, 3, 3)}, std::pair{"dor", grid(3, 2, false)},
                 std::pair{"dor", grid(5, 3, true)});
    const Router router = load({engine}, {{"adaptive_routing", "true"}});
    CHECK(router.fingerprint() == load({engine}).fingerprint());
    const SharedTables proved = routed(engine, cabling);
    const SharedTables before = spread_all(proved);
    for (unsigned link = 0; link < proved->network->links.size(); link += 7) {
        CAPTURE(engine, link);
        const SharedTables mended = router.mend(without(proved->network, {link}), *proved);
        const SharedTables after = spread(mended, all_adaptive(*mended->network), {}, before.get());
        CHECK(regrouped(*before, *after).empty());
        CHECK(spread(mended, all_adaptive(*mended->network), held_by(*after), after.get())->groups == after->groups);
    }
}

TEST_CASE("hosts that come and go change only their own entries, also a leaf's first and last") {
    const Router router = load({"ftree"});
    const SharedTables proved = routed("ftree", three_level_tree(4));
    const Adaptivity adaptivity = all_adaptive(*proved->network);
    const SharedTables all = spread_all(proved);
    const SharedTables rest = router.mend(without(proved->network, {}, {1, 2, 7}), *proved);
    const SharedTables fewer = spread(rest, adaptivity, held_by(*all), nullptr);
    CHECK(regrouped(*all, *fewer).empty());
    const SharedTables back =
        spread(router.follow(proved->network, *rest).tables, adaptivity, held_by(*fewer), nullptr);
    CHECK(regrouped(*fewer, *back).empty());
    CHECK(group_size(*back, 7, lid_on(*back, 0)) == 2);
}

TEST_CASE("while a damaged tree boots, no host changes another's entries") {
    for (unsigned seed = 0; seed < 4; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        Cabling cabling = seed % 2 ? three_level_tree(4) : two_level_tree(8, 2, 3, 2);
        cabling.cut(2, random);
        const auto whole = cabling.build();
        std::vector<std::uint64_t> absent(16);
        std::iota(absent.begin(), absent.end(), 1);
        std::ranges::shuffle(absent, random);
        const Router router = load({"auto"});
        SharedTables proved;
        SharedTables last;
        for (absent.pop_back(); !absent.empty(); absent.pop_back()) {
            const auto network = without(whole, {}, {absent.begin(), absent.end()});
            proved = proved ? router.follow(network, *proved).tables : router.route(network, nullptr).tables;
            const SharedTables tables = spread(proved, all_adaptive(*whole), {}, last.get());
            CHECK((!last || regrouped(*last, *tables).empty()));
            last = tables;
        }
    }
}

TEST_CASE("a spine that has lost half its links to a leaf gets half the ports for it") {
    const SharedTables whole = routed("ftree", two_level_tree(4, 8, 2, 4));
    const SharedTables tables = spread_all(load({"ftree"}).mend(without(whole->network, {0, 1}), *whole));
    CHECK(group_size(*tables, 1, lid_on(*tables, 0)) == 6);
    CHECK(group_size(*tables, 0, lid_on(*tables, 1)) == 6);
    CHECK(group_size(*tables, 1, lid_on(*tables, 2)) == 8);
}

TEST_CASE("an engine's groups replace Weft's, outlast a repair and a restart, and lose the ports that would loop") {
    const Cabling tree = two_level_tree(4, 2, 3);
    const Router router = load({"grouping", "no_fallback"});
    const SharedTables proved = routed("grouping", tree);
    const unsigned lid = lid_on(*proved, 3);
    CHECK(choices_of(*spread_all(proved), 0, lid) == std::set<unsigned>{1, 2});
    CHECK(group_size(*spread_all(proved), 4, lid) == 0);

    const SharedTables mended = spread_all(router.mend(without(proved->network, {1}), *proved));
    CHECK(choices_of(*mended, 0, lid) == std::set<unsigned>{1});
    CHECK(choices_of(*mended, 1, lid) == std::set<unsigned>{1, 2});
    const Outcome adopted = router.adopt(proved->network, proved->lfts, proved.get(), proved->multicast_uplinks());
    CHECK(std::ranges::equal(spread_all(adopted.tables)->groups, spread_all(proved)->groups, have_same_groups));

    const SharedTables pruned =
        spread_all(std::make_shared<const Tables>(route("grouping", tree, {{"script", "loops"}})));
    const SlowGroups slow = follow_slowly(*pruned);
    CHECK(slow.looping.empty());
    CHECK(!has_cycle(slow.between_hosts));
    CHECK(choices_of(*pruned, 0, lid) == std::set<unsigned>{1, 2});
}

TEST_CASE("an engine that gives a malformed group is refused with the cause") {
    const auto [script, cause] = GENERATE(table<const char*, const char*>(
        {{"switch", "it set a group with switch 99, which does not exist"},
         {"own", "it gave switch0 a group for its own hosts"},
         {"host", "it put switch0 port 4 into a group, and that leads to no switch"},
         {"null", "it passed a null pointer to set_group"},
         {"count", "it gave switch0 a group of 1000 ports, which is more than it has"}}));
    CHECK_THROWS_WITH(route("grouping", two_level_tree(4, 2, 3), {{"script", script}}), cause);
}

TEST_CASE("aliases have the ports, groups and SLs of their LIDs, whatever the tables were before") {
    for (unsigned seed = 0; seed < 12; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        const Sample sample = random_sample(random);
        SharedTables last;
        for (unsigned step = 0; step < 4; ++step) {
            const SharedTables tables = spread_all(damaged(sample.router, sample.tables, random() % 2, random));
            const unsigned limit = tables->network->lid_limit;
            LidAliases aliases{{static_cast<std::uint16_t>(limit), 1}};
            for (std::uint16_t alias = limit + 1; alias < limit + 6; ++alias)
                if (random() % 2) aliases.push_back({alias, static_cast<std::uint16_t>(limit - 1 - random() % 2)});
            const SharedTables fresh = with_aliases(tables, aliases, nullptr);
            last = with_aliases(tables, aliases, last.get());
            const auto are_equal = [](const Row& a, const Row& b) { return a && b ? *a == *b : a == b; };
            CHECK(std::ranges::equal(last->lfts, fresh->lfts, are_equal));
            CHECK(std::ranges::equal(last->path_sls, fresh->path_sls, are_equal));
            CHECK(std::ranges::equal(last->groups, fresh->groups, have_same_groups));
            CHECK(choices_of(*last, 0, aliases.back().alias) == choices_of(*tables, 0, aliases.back().lid));
            CHECK(last->path_sl(0, aliases.back().alias) == tables->path_sl(0, aliases.back().lid));
            const SharedTables again = with_aliases(tables, aliases, last.get());
            CHECK((again->lfts == last->lfts && again->groups == last->groups && again->path_sls == last->path_sls));
        }
    }
}

}  // namespace
}  // namespace weft::routing
