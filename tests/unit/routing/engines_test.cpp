#include <algorithm>
#include <set>

#include "routing/host/collector.hpp"
#include "routing/quality/quality.hpp"
#include "routing/sdk/balancer.hpp"
#include "routing/sdk/turns.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/routing/cabling.hpp"
#include "tests/unit/routing/checker.hpp"

namespace weft::routing {
namespace {

using Switches = std::vector<std::uint32_t>;

Option guid_file(const std::string& key, std::vector<std::uint64_t> guids) { return {key, "f", {}, std::move(guids)}; }

unsigned worst_load(const Tables& tables, unsigned lid_offset = 0) {
    return std::ranges::max(link_loads(tables, lid_offset));
}

void check_with_both_engines(const Cabling& cabling, const std::vector<Option>& options = {}) {
    CHECK(find_fault(route("updn", cabling, options)).empty());
    const Outcome outcome = load({"ftree", "no_fallback"}, options).route(cabling.build(), nullptr);
    if (outcome.tables)
        CHECK(find_fault(*outcome.tables).empty());
    else
        CHECK_THAT(outcome.passed_over.at(0).reason, contains("not a tree"));
}

TEST_CASE("random graphs are routed without a fault, whichever roots are given") {
    for (unsigned seed = 0; seed < 150; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        Cabling cabling = random_graph(random);
        cabling.lmc = seed % 5 == 0;
        cabling.aggregation_nodes = seed % 7 == 0;
        check_with_both_engines(cabling);
        const auto any = [&] { return cabling.first_guid + random() % cabling.hosts.size(); };
        check_with_both_engines(cabling, {guid_file("root_guid_file", {any(), any(), any()})});
    }
}

TEST_CASE("damaged trees are routed without a fault") {
    for (unsigned seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        Cabling tree = seed % 2 ? three_level_tree(6) : two_level_tree(9, 2, 4, 1 + seed % 4 / 2);
        tree.cut(random() % (tree.cables.size() / 2), random);
        if (seed % 3 == 0) tree.hosts[random() % tree.hosts.size()] = 1;
        check_with_both_engines(tree);
    }
}

TEST_CASE("shortest paths round a ring are balanced, and have a credit loop that both checks find") {
    const auto network = ring(5).build();
    const Graph graph(network->view());
    Collector collector(network);
    Result result(graph, collector.abi());
    const NextHopRule rule = [&](SwitchId target) { return shortest_hops(graph, target); };
    route_balanced(graph, Options({}), rule, result);
    result.set_multicast_tree(route("updn", ring(5)).multicast_parent);
    const Tables tables = std::move(collector).finish();
    CHECK(find_fault(tables) == "credit loop");
    CHECK(link_loads(tables) == std::vector<unsigned>(10, 12));

    const TurnGraph turns(graph);
    TurnSet used(turns);
    used.add_paths_from_hosts(rule(0));
    CHECK_FALSE(used.has_cycle());
    for (const SwitchId target : graph.switch_ids()) used.add_paths_from_hosts(rule(target));
    CHECK(used.has_cycle());
}

TEST_CASE("a full tree has no contention on shift traffic, whichever ports its cables use") {
    Cabling tree = GENERATE(two_level_tree(8, 4, 4), two_level_tree(4, 6, 2, 3), three_level_tree(4),
                            three_level_tree(6), three_level_tree(8));
    std::mt19937 random(1);
    tree.shuffle(random);
    const Tables tables = route("ftree", tree);
    const auto hosts = hosts_of(tables);
    CHECK(find_fault(tables, /*with_management=*/true).empty());
    CHECK(shift_congestion(tables, hosts) == 1);
    CHECK(worst_load(tables) == hosts.size() - tree.hosts[0]);
}

TEST_CASE("a leaf that lacks an uplink spreads its load over the others") {
    Cabling tree = two_level_tree(16, 8, 8);
    tree.cables.erase(tree.cables.begin());
    const unsigned least = 8 * 120 / 7;
    CHECK(worst_load(route(GENERATE("ftree", "updn"), tree)) <= least * 5 / 4);
}

TEST_CASE("slow links get less traffic") {
    Cabling tree = two_level_tree(6, 8, 2);
    for (auto& cable : tree.cables) cable.mbps = cable.b == 6 ? 300'000 : 100'000;
    const auto loads = link_loads(route("ftree", tree));
    CHECK(loads[0] == 3 * loads[1]);
}

TEST_CASE("the LIDs of a port take different paths, each offset balanced") {
    Cabling tree = two_level_tree(6, 4, 4);
    tree.lmc = 2;
    const Tables tables = route(GENERATE("ftree", "updn"), tree);
    for (const weft_endpoint& host : hosts_of(tables)) {
        std::set<Path> paths;
        for (unsigned offset = 0; offset < 4; ++offset)
            paths.insert(trace(tables, (host.attached_to + 1) % 6, host, offset).value());
        CHECK(paths.size() == 4);
    }
    for (unsigned offset = 0; offset < 4; ++offset) CHECK(worst_load(tables, offset) <= 2 * 20);
}

TEST_CASE("roots are found in spite of hosts on a spine, aggregation nodes, a spare leaf and a missing cable") {
    Cabling tree = two_level_tree(7, 4, 3);
    tree.aggregation_nodes = true;
    tree.hosts[3] = 0;
    tree.hosts[8] = 2;
    tree.cables.pop_back();
    const Tables tables = route(GENERATE("ftree", "updn"), tree);
    CHECK(tables.roots == Switches{7, 8, 9});
    CHECK(tables.explanation == "2-level tree");
}

TEST_CASE("a spine that reaches few leaves is still a root") {
    Cabling tree = two_level_tree(8, 4, 2);
    const unsigned spine = tree.add_switches(1, 0);
    tree.cables.insert(tree.cables.end(), {{0, spine}, {1, spine}});
    const Tables tables = route("ftree", tree);
    CHECK(tables.roots == Switches{8, 9, spine});
    CHECK(link_loads(tables).back() > 0);
}

TEST_CASE("roots that leave hosts without a legal path get detours or, if those could deadlock, are replaced") {
    unsigned detoured = 0;
    unsigned replaced = 0;
    for (unsigned seed = 0; seed < 150; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        const Cabling cabling = random_graph(random);
        std::vector<std::uint64_t> roots(5);
        for (std::uint64_t& root : roots) root = cabling.first_guid + random() % cabling.hosts.size();
        const Tables tables = route("updn", cabling, {guid_file("root_guid_file", roots)});
        CHECK(find_fault(tables).empty());
        detoured += contains("take a detour").match(tables.explanation);
        replaced += contains("to rule out a credit loop").match(tables.explanation);
    }
    CHECK(detoured > 0);
    CHECK(replaced > 0);
}

TEST_CASE("root_guid_file sets the roots, unless it names none of the fabric") {
    const Cabling tree = two_level_tree(4, 2, 2);
    const std::string engine = GENERATE("ftree", "updn");
    CHECK(route(engine, tree, {guid_file("root_guid_file", {7, tree.first_guid + 5})}).roots == Switches{5});
    const Tables tables = route(engine, tree, {guid_file("root_guid_file", {7})});
    CHECK(tables.roots == Switches{4, 5});
    CHECK_THAT(tables.explanation, contains("root_guid_file names no switch"));
}

TEST_CASE("ftree takes a single switch and refuses a ring, which updn ranks from one root") {
    CHECK(find_fault(route("ftree", two_level_tree(1, 5, 0))).empty());
    CHECK_THROWS_WITH(route("ftree", ring(8)), contains("not on leaf switches"));
    CHECK(route("updn", ring(8)).roots.size() == 1);
}

TEST_CASE("shifts among compute nodes stay free of contention beside storage") {
    Cabling tree = two_level_tree(4, 4, 4);
    tree.hosts[0] = 5;
    tree.hosts[2] = 5;
    std::vector<weft_endpoint> compute = hosts_of(route("ftree", tree));
    std::erase_if(compute, [](const weft_endpoint& host) { return host.guid == 2 || host.guid == 12; });
    std::vector<std::uint64_t> guids(compute.size());
    std::ranges::transform(compute, guids.begin(), &weft_endpoint::guid);
    CHECK(shift_congestion(route("ftree", tree), compute) > 1);
    CHECK(shift_congestion(route("ftree", tree, {guid_file("cn_guid_file", guids)}), compute) == 1);
    CHECK(shift_congestion(route("ftree", tree, {guid_file("io_guid_file", {2, 12})}), compute) == 1);
}

TEST_CASE("guid_routing_order_file sets the order in which shifts are free of contention") {
    const Cabling tree = two_level_tree(3, 3, 3);
    const std::vector<std::uint64_t> order{1, 2, 3, 6, 4, 5, 8, 9, 7};
    const Tables plain = route("ftree", tree);
    std::vector<weft_endpoint> hosts(order.size());
    std::ranges::transform(order, hosts.begin(), [&](std::uint64_t guid) { return hosts_of(plain)[guid - 1]; });
    CHECK(shift_congestion(plain, hosts) > 1);
    CHECK(shift_congestion(route("ftree", tree, {guid_file("guid_routing_order_file", order)}), hosts) == 1);
}

TEST_CASE("quality is measured") {
    // Of the three pairings of four hosts, two put both flows of each direction on the one cable.
    const Quality narrow = measure(route("ftree", two_level_tree(2, 2, 1)));
    CHECK(narrow.worst_link_load == 4);
    CHECK(std::abs(narrow.bisection - 2.0 / 3) < 0.08);
    CHECK(narrow.stretch == 1);

    // Up*/down* sends two of a five-ring's twenty switch pairs the long way: 32 hops instead of 30.
    Tables tables = route("updn", ring(5));
    CHECK(measure(tables).stretch == 32.0 / 30);
    CHECK(measure(tables).worst_link_load == worst_load(tables));
    CHECK(measure(tables).unreachable_pairs == 0);
    const Row dropping = std::make_shared<std::vector<std::uint8_t>>(tables.network->lid_limit, WEFT_NO_PORT);
    std::ranges::fill(tables.lfts, dropping);
    CHECK(measure(tables).unreachable_pairs == 90);
}

}  // namespace
}  // namespace weft::routing
