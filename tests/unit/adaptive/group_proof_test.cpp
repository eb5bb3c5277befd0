#include "routing/proof/changed_groups.hpp"
#include "routing/proof/proof.hpp"
#include "routing/proof/traffic.hpp"
#include "routing/transition/frozen.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/adaptive/samples.hpp"
#include "tests/unit/adaptive/slow_groups.hpp"

namespace weft::routing {
namespace {

SlowEdges as_slow_edges(const proof::DependencySet& turns) {
    SlowEdges edges;
    for (const auto& [from, to] : turns.edges()) edges.emplace(SlowLane{from.link, from.vl}, SlowLane{to.link, to.vl});
    return edges;
}

std::set<unsigned> astray_lids(const proof::GroupTraffic& traffic) {
    std::set<unsigned> lids;
    for (const proof::Destination& to : traffic.astray) lids.insert(to.lid);
    return lids;
}

proof::GroupTraffic follow_all(const Tables& tables) {
    return proof::follow_groups(tables.evidence->wiring, tables, proof::all_destinations(*tables.evidence->wiring));
}

void check_slowly(const Tables& tables) {
    SlowGroups slow = follow_slowly(tables);
    CHECK(slow.lost.empty());
    CHECK(slow.looping.empty());
    CHECK(!slow.names_empty_group);
    CHECK(std::ranges::includes(as_slow_edges(tables.evidence->dependencies->edges()), slow.between_hosts));
    CHECK(std::ranges::includes(as_slow_edges(tables.evidence->with_management), slow.with_management));
    CHECK(!(tables.verdict.management_is_safe && has_cycle(slow.with_management)));
    slow.between_hosts.merge(multicast_edges(tables));
    CHECK(!has_cycle(slow.between_hosts));
}

void check_spread_on_damaged_fabric(unsigned seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const Sample sample = random_sample(random);
    const SharedTables mended = damaged(sample.router, sample.tables, random() % 8, random);
    const Adaptivity adaptivity = seed % 2 ? mixed_abilities(*mended->network, random) : all_adaptive(*mended->network);
    const SharedTables tables = spread(mended, adaptivity, held_by(*spread_all(sample.tables)), nullptr);
    REQUIRE(tables);
    CHECK(tables->lfts == mended->lfts);
    check_slowly(*tables);

    const SharedTables adopted =
        sample.router.adopt(mended->network, mended->lfts, mended.get(), mended->multicast_uplinks()).tables;
    if (adopted->multicast_parent != mended->multicast_parent || !adopted->adopted) return;
    const SharedTables restarted = spread(adopted, adaptivity, held_by(*tables), nullptr);
    CHECK(std::ranges::equal(restarted->groups, tables->groups, have_same_groups));
}

TEST_CASE("groups on damaged fabrics pass the slow proof, and a restart comes to the same") {
    for (unsigned seed = 0; seed < 24; ++seed) check_spread_on_damaged_fabric(seed);
}

TEST_CASE("groups on many more damaged fabrics pass the slow proof", "[long]") {
    for (unsigned seed = 24; seed < 100; ++seed) check_spread_on_damaged_fabric(seed);
}

void check_steps(unsigned seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    const Sample sample = random_sample(random);
    const auto& whole = sample.tables->network;
    const Adaptivity adaptivity = seed % 2 ? mixed_abilities(*whole, random) : all_adaptive(*whole);
    SharedTables proved = sample.tables;
    SharedTables last = spread(proved, adaptivity, {}, nullptr);
    for (unsigned step = 0; step < 6; ++step) {
        if (step % 3 == 2)
            proved = sample.router.follow(without(step == 2 ? proved->network : whole, {}, {1 + random() % 4}), *proved)
                         .tables;
        else
            proved = damaged(sample.router, proved, 1, random);
        const SharedTables afresh = spread(proved, adaptivity, held_by(*last), nullptr);
        last = spread(proved, adaptivity, {}, last.get());
        CHECK(std::ranges::equal(last->groups, afresh->groups, have_same_groups));
        CHECK(last->verdict == afresh->verdict);
        check_slowly(*last);
    }
}

TEST_CASE("groups that build on the last proof are those of a whole one, as cables and hosts go and return") {
    for (unsigned seed = 0; seed < 12; ++seed) check_steps(seed);
}

TEST_CASE("after a fault the proof follows only new choices, and finds a bad one among them") {
    const SharedTables before = spread_all(routed("ftree", two_level_tree(6, 1, 2)));
    Tables tables = *before;
    REQUIRE(astray_lids(proof::changed_group_traffic(tables, *before).value()).empty());
    const unsigned lid = tables.network->endpoints[1].lid;
    Groups spine = *tables.groups[6];
    spine.ports[spine.entry(lid)].set(2);
    tables.groups[6] = std::make_shared<const Groups>(spine);
    CHECK(astray_lids(proof::changed_group_traffic(tables, *before).value()) == std::set{lid});
}

TEST_CASE("the proof finds the same turns and faults as the slow one, in good groups and in random ones") {
    std::size_t faults = 0;
    for (unsigned seed = 0; seed < 40; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        const Sample sample = random_sample(random);
        Tables tables = *spread_all(damaged(sample.router, sample.tables, random() % 3, random));
        if (seed % 3 != 0 || tables.groups.empty()) tables.groups = random_groups(tables, 12, random);
        const proof::GroupTraffic traffic = follow_all(tables);
        SlowGroups slow = follow_slowly(tables);
        CHECK(as_slow_edges(traffic.between_hosts) == slow.between_hosts);
        CHECK(as_slow_edges(traffic.with_management) == slow.with_management);
        slow.lost.merge(slow.looping);
        CHECK(astray_lids(traffic) == slow.lost);
        faults += slow.lost.size();
    }
    CHECK(faults > 100);
}

TEST_CASE("the proof objects to an empty group, a host's port in a group, and a port that a VL map drops") {
    Tables tables = *spread_all(routed("ftree", two_level_tree(2, 1, 2)));
    const unsigned lid = tables.network->endpoints[3].lid;
    REQUIRE(astray_lids(follow_all(tables)).empty());
    Groups groups = *tables.groups[0];
    SECTION("empty") { groups.ports[groups.entry(lid)].reset(); }
    SECTION("host") { groups.ports[groups.entry(lid)].set(3); }
    SECTION("dropped") {
        const unsigned other_link = 2 - tables.forwarding(0).port(lid);
        tables.class_count = 2;
        tables.port_classes.resize(tables.network->links.size());
        tables.port_classes[other_link] = 1;
        tables.vl_maps = {{}, {{15}}, {}, {}};
    }
    tables.groups[0] = std::make_shared<const Groups>(groups);
    CHECK(astray_lids(follow_all(tables)).contains(lid));
}

TEST_CASE("the groups of a frozen switch are kept, and the others give way to them or the tables are refused") {
    std::size_t kept = 0;
    std::size_t refused = 0;
    for (unsigned seed = 0; seed < 30; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        const SharedTables proved = routed("updn", two_level_tree(4, 2, 3));
        const std::uint32_t id = random() % proved->lfts.size();
        Tables alone = *proved;
        alone.groups.resize(proved->lfts.size());
        alone.groups[id] = random_groups(*proved, 5, random)[id];
        Adaptivity adaptivity = all_adaptive(*proved->network);
        adaptivity.frozen[proved->network->switches[id].guid] = alone.groups[id];
        const SharedTables tables = spread(proved, adaptivity, {}, nullptr);
        SlowGroups slow = follow_slowly(alone);
        slow.between_hosts.merge(multicast_edges(alone));
        REQUIRE((tables != nullptr) == (slow.lost.empty() && slow.looping.empty() && !has_cycle(slow.between_hosts)));
        ++(tables ? kept : refused);
        if (!tables) continue;
        CHECK(tables->groups[id] == alone.groups[id]);
        check_slowly(*tables);
    }
    CHECK(kept > 3);
    CHECK(refused > 3);
}

TEST_CASE("no group leads to a frozen switch whose own route is broken") {
    const SharedTables before = routed("ftree", two_level_tree(4, 2, 3));
    const SharedTables mended = load({"ftree"}).mend(without(before->network, {0}), *before);
    Frozen frozen{std::vector<Row>(7), std::vector<bool>(7), std::vector<bool>(mended->network->links.size())};
    // The second spine has never heard of the first host.
    const unsigned lid = before->network->endpoints[1].lid;
    std::vector<std::uint8_t> row = *mended->lfts[5];
    row[lid] = WEFT_NO_PORT;
    frozen.lfts[5] = std::make_shared<const std::vector<std::uint8_t>>(row);
    frozen.dependent[5] = true;
    Adaptivity adaptivity = all_adaptive(*mended->network);
    adaptivity.switches.erase(mended->network->switches[5].guid);
    const SharedTables tables = spread(with_frozen_rows(mended, frozen), adaptivity, {}, nullptr);
    CHECK(choices_of(*tables, 1, lid) == std::set<unsigned>{3});
    CHECK(choices_of(*tables, 1, tables->network->endpoints[7].lid) == std::set<unsigned>{1, 2, 3});
}

}  // namespace
}  // namespace weft::routing
