#include "routing/algo/grid/grid_discovery.hpp"
#include "routing/algo/grid/grid_routing.hpp"
#include "routing/host/collector.hpp"
#include "routing/quality/quality.hpp"
#include "tests/lab/lab.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/torus/grids.hpp"

namespace weft::routing {
namespace {

using Radices = std::vector<unsigned>;

const std::string torus = "torus-2QoS";
/// Switch (x, y) has the number 5x + y and the GUID 0x100 more. The second seed is at (2, 2).
const std::string six_by_five = "torus 6 5 1\nxp_link 0x100 0x105\nyp_link 0x100 0x101\n";
const std::string second_seed = "next_seed\nxm_link 0x10c 0x107\nyp_link 0x10c 0x10d\nx_dateline -2\ny_dateline -2\n";

Option torus_file(const std::string& text) { return {"torus_config", "t.conf", text, {}}; }

Outcome attempt(const std::string& engine, const TestGrid& grid, const std::string& file = "",
                const Tables* previous = nullptr) {
    return Router({{engine, "no_fallback"}, {WEFT_PLUGIN_DIR}, {torus_file(file)}}).route(grid.build(), previous);
}

/// Throws the reason for a refusal.
Tables route(const std::string& engine, const TestGrid& grid, const std::string& file = "",
             const Tables* previous = nullptr) {
    const Outcome outcome = attempt(engine, grid, file, previous);
    if (!outcome.tables) throw Error(outcome.passed_over.at(0).reason);
    return *outcome.tables;
}

Tables route_on_sl0(const TestGrid& grid) {
    const auto network = grid.build();
    Collector collector(network);
    const Graph graph(network->view());
    Result result(graph, collector.abi());
    route_grid_on_sl0(graph, discover_layout(graph), result);
    return std::move(collector).finish();
}

TEST_CASE("shapes are found without a file, whatever the GUIDs and ports") {
    const auto [radices, wraps] = GENERATE(table<Radices, bool>({{{1}, false},
                                                                 {{2}, false},
                                                                 {{7}, true},
                                                                 {{5}, false},
                                                                 {{3, 3}, true},
                                                                 {{4, 4}, true},
                                                                 {{8, 6}, true},
                                                                 {{3, 4, 5}, true},
                                                                 {{2, 3, 4}, false},
                                                                 {{2, 2, 2, 2, 2}, false},
                                                                 {{3, 3, 3, 3}, true}}));
    CAPTURE(radices, wraps);
    std::mt19937 random(1);
    TestGrid grid(radices, wraps);
    grid.shuffle(random);
    for (const std::string& engine : {torus, std::string("dor")}) {
        const Tables tables = route(engine, grid);
        CHECK(find_fault(tables, {0, 8}).empty());
        CHECK(measure(tables).stretch == Approx(1));
    }
}

TEST_CASE("four long rings take all SLs, and five are refused") {
    const Tables tables = route(torus, TestGrid({4, 4, 4, 4}, true));
    CHECK_THAT(tables.explanation, contains("4x4x4x4 torus") && contains("one QoS level"));
    CHECK(find_fault(tables).empty());
    CHECK_THROWS_WITH(route(torus, TestGrid({3, 3, 3, 3, 3}, true)), contains("4 dimensions is the most"));
}

TEST_CASE("no fault changes an SL, and a single one is always routed") {
    const std::vector<Radices> shapes{{6, 5}, {7, 8}, {4, 5}, {3, 4, 5}, {3, 6}, {4, 4, 4}, {9}};
    unsigned routed = 0;
    for (unsigned seed = 0; seed < 140; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        const std::string engine = seed % 3 == 0 ? "dor" : torus;
        TestGrid grid(shapes[seed % shapes.size()], true);
        grid.hosts = 0;
        grid.shuffle(random);
        const Tables intact = route(engine, grid);
        const unsigned faults = 1 + seed / 7 % 4;
        for (unsigned fault = 0; fault < faults; ++fault) {
            if (fault == 0 && seed % 2 == 0)
                grid.dead.insert(random() % grid.guids.size());
            else if (grid.guids.size() > 9 || fault == 0)
                grid.cables.pop_back();
        }
        const Outcome outcome = attempt(engine, grid, "", &intact);
        if (faults == 1) REQUIRE(outcome.tables);
        if (!outcome.tables) continue;
        ++routed;
        CHECK(find_fault(*outcome.tables).empty());
        CHECK(changed_sls(intact, *outcome.tables) == 0);
        if (faults == 1) CHECK(find_fault(route(engine, grid)).empty());
    }
    CHECK(routed > 100);
}

TEST_CASE("any one switch may fail") {
    TestGrid grid(GENERATE(Radices{8, 8}, Radices{5, 3, 5}), true);
    grid.hosts = 0;
    for (unsigned number = 0; number < grid.guids.size(); number += 2) {
        CAPTURE(number);
        grid.dead = {number};
        CHECK(find_fault(route(torus, grid)).empty());
    }
}

TEST_CASE("a small torus is found although no row is clear of faults") {
    TestGrid grid({6, 5}, true);
    for (unsigned x = 0; x < 5; ++x) grid.cut(6 * x, 6 * x + 5);
    CHECK_THAT(route(torus, grid).explanation, contains("6x5 torus"));
}

TEST_CASE("detours take the long way round a link, and turn early before a switch") {
    TestGrid grid({6, 5}, true);
    CHECK(path_between(route(torus, grid, six_by_five), 6, 18) == "6 11 16 17 18");
    SECTION("a link") {
        grid.cut(6, 11);
        CHECK(path_between(route(torus, grid, six_by_five), 6, 18) == "6 1 26 21 16 17 18");
    }
    SECTION("a switch") {
        grid.dead = {16};
        CHECK(path_between(route(torus, grid, six_by_five), 6, 18) == "6 11 12 17 18");
    }
    SECTION("a switch, and the link of the turn back") {
        grid.dead = {16};
        grid.cut(12, 17);
        CHECK(path_between(route(torus, grid, six_by_five), 6, 18) == "6 11 10 15 19 18");
    }
    SECTION("two switches that are neighbours in the last dimension") {
        grid.dead = {16, 17};
        CHECK(path_between(route(torus, grid, six_by_five), 6, 18) == "6 11 12 13 18");
    }
    CHECK(find_fault(route(torus, grid, six_by_five), {0, 8}).empty());
}

TEST_CASE("what cannot be routed safely is refused with the reason") {
    TestGrid grid({6, 5}, true);
    SECTION("a ring in two pieces") {
        grid.cut(11, 16);
        grid.cut(16, 21);
        CHECK_THROWS_WITH(route(torus, grid, six_by_five), contains("cut in two: 11 and 16"));
    }
    SECTION("two switches that are neighbours in the first dimension") {
        grid.dead = {16, 21};
        CHECK_THROWS_WITH(route(torus, grid, six_by_five), contains("credit loop"));
    }
    SECTION("one VL") {
        grid.vls = 1;
        CHECK_THROWS_WITH(route(torus, grid), contains("too few VLs"));
        CHECK_THROWS_WITH(route("dor", grid), contains("too few VLs"));
    }
    SECTION("another size") {
        CHECK_THROWS_WITH(route(torus, TestGrid({7, 5}, true), six_by_five), contains("room for 30"));
        CHECK_THROWS_WITH(route(torus, TestGrid({5, 5}, true), six_by_five), contains("do not fit"));
        CHECK_THROWS_WITH(route(torus, grid, "torus 5 7 1"), contains("not the 5x7x1 torus"));
    }
    SECTION("a stray cable") {
        grid.cables.emplace_back(0, 17);
        CHECK_THROWS_WITH(route("dor", grid), contains("not a torus, mesh or hypercube"));
    }
}

TEST_CASE("with two VLs the QoS levels share them") {
    TestGrid grid({6, 5}, true);
    grid.vls = 2;
    grid.cut(6, 11);
    CHECK(find_fault(route(torus, grid), {0, 8}).empty());
}

TEST_CASE("seeds and datelines fix the SLs") {
    TestGrid grid({6, 5}, true);
    const Tables intact = route(torus, grid, six_by_five + second_seed);
    CHECK(sl_between(intact, 0, 25) == 1);
    CHECK(sl_between(intact, 0, 4) == 2);
    CHECK(sl_between(intact, 0, 6) == 0);
    CHECK(sl_between(route(torus, grid, six_by_five + "x_dateline 1", &intact), 0, 6) == 1);
    const Tables with_one_seed = route(torus, grid, six_by_five);

    grid.dead = {0};
    CHECK(changed_sls(intact, route(torus, grid, six_by_five + second_seed)) == 0);
    CHECK(changed_sls(intact, route(torus, grid, six_by_five, &with_one_seed)) == 0);
    CHECK_THROWS_WITH(route(torus, grid, six_by_five), contains("switch 0x100 is missing"));
}

TEST_CASE("the seed of a mesh may lie anywhere") {
    const Tables tables =
        route(torus, TestGrid({6, 5}, false), "torus 6m 5M 1\nxm_link 0x10c 0x107\nyp_link 0x10c 0x10d");
    CHECK(find_fault(tables, {0, 8}).empty());
    CHECK(tables.path_sls.empty());
}

TEST_CASE("a damaged memo does no harm") {
    const TestGrid grid({5, 3}, true);
    const Tables intact = route(torus, grid);
    for (std::size_t at = 0; at < intact.memo.size(); ++at) {
        Tables damaged = intact;
        damaged.memo[at] ^= 1 + at % 7;
        CHECK(find_fault(route(torus, grid, "", &damaged)).empty());
    }
}

TEST_CASE("parallel links and the halves of an even ring share the load") {
    TestGrid grid({8}, true, 3);
    grid.hosts = 6;
    grid.lmc = 1;
    const Tables tables = route(torus, grid);
    CHECK(find_fault(tables).empty());
    // A link carries 6 pairs of switches that have one shortest way, and at most 3 of the 4 that have two.
    CHECK(measure(tables).worst_link_load == (6 + 3) * 6 * 6 / 3);

    const weft_endpoint* far = &tables.network->endpoints[2 * 7];
    const auto& lft = *tables.lfts[0];
    CHECK(lft[far[1].lid] != lft[far[1].lid + 1]);
    const Tables ordered = route(torus, grid, "torus 8 1 1\nxp_link 0x100 0x101\nport_order 4 4 1");
    CHECK((*ordered.lfts[0])[far[4].lid] == lft[far[1].lid]);
    CHECK((*ordered.lfts[0])[far[1].lid] == lft[far[2].lid]);
}

TEST_CASE("dor needs no SL and one VL on meshes and hypercubes") {
    for (TestGrid grid : {TestGrid({4, 3, 3}, false), TestGrid(Radices(6, 2), false)}) {
        grid.vls = 1;
        const Tables tables = route("dor", grid);
        CHECK(find_fault(tables).empty());
        CHECK(tables.path_sls.empty());
        CHECK(tables.class_count == 0);
    }
}

TEST_CASE("rings of any size are safe on SL 0, also with a broken link") {
    for (const Radices& radices : {Radices{6, 6}, {5, 5, 5}, {3, 4, 6}, {6}, {2, 2, 2}, {7, 5}, {8, 8}, {13}}) {
        CAPTURE(radices);
        TestGrid grid(radices, true);
        grid.hosts = 0;
        grid.vls = 2;
        const Tables tables = route_on_sl0(grid);
        CHECK(tables.path_sls.empty());
        CHECK(find_fault(tables).empty());
        grid.cables.pop_back();
        CHECK(find_fault(route_on_sl0(grid)).empty());
    }
}

TEST_CASE("the file is read as people write it") {
    const TestGrid grid({6, 5}, true);
    const Tables typed =
        route(torus, grid,
              "# ours\r\n\r\n TORUS\t6T 5 1 racks\r\nxp_link 0X100 261 # east\r\nYP_LINK 0x100 0x101\r\n"
              "portgroup_max_ports 17\r\nmax_changes 8\r\nx_dateline +0\r\nnext_seed\r\n");
    CHECK(typed.memo == route(torus, grid, six_by_five).memo);
}

TEST_CASE("mistakes in the file are named with their line") {
    const auto [text, message] = GENERATE(table<std::string, std::string>({
        {"xp_link 1 2", "t.conf:1: the first keyword must be torus or mesh"},
        {"torus 5 5", "three radices"},
        {"torus 5 0 5", "is not a radix"},
        {"torus 4294967297 4294967297 2", "at most 49151 switches"},
        {"torus 5 1 1\n\nxp_lnik 1 2", "t.conf:3: unknown keyword"},
        {"torus 5 1 1\nxp_link 2c9 2ca", "is not a switch's GUID"},
        {"torus 5 1 1\nyp_link 1 2", "radix 1"},
        {"torus 5 5 1\nxp_link 1 2\nyp_link 2 3", "t.conf:3: all links of a seed"},
        {"torus 5 5 1\nxp_link 1 2", "t.conf:2: this seed needs yp_link or ym_link"},
        {"torus 4 1 1\nxp_link 1 2", "needs both xp_link and xm_link"},
        {"torus 5 1 1\nx_dateline -5", "from -4 to 4"},
        {"torus 5 1 1\nport_order 1 300", "no port 300"},
    }));
    CHECK_THROWS_WITH(Router({{torus}, {WEFT_PLUGIN_DIR}, {torus_file(text)}}), contains(message));
}

std::vector<std::vector<std::uint8_t>> programmed_tables(const Lab& lab) {
    std::vector<std::vector<std::uint8_t>> tables;
    for (const Node& node : lab.fabric().nodes)
        if (node.is_switch()) tables.push_back(*node.lft);
    return tables;
}

TEST_CASE("a torus file applied to a tree is refused, and the old tables stay") {
    Lab lab("fat-tree:leaves=4,spines=2");
    ManagerHost& host = lab.bring_up();
    const auto before = programmed_tables(lab);
    host.settings.routing.engines = {torus, "no_fallback"};
    host.settings.routing.options = {torus_file(six_by_five)};
    host.reload();
    lab.run_until_quiet();
    CHECK_THAT(host->status().passed_over.at(0).reason, contains("does not match the 6x5x1 torus of t.conf"));
    CHECK(programmed_tables(lab) == before);
    CHECK(lab.faults().empty());
}

TEST_CASE("a torus cut beyond repair keeps its tables until it is mended") {
    Lab lab("torus:size=5x5");
    ManagerHost& host = lab.bring_up(lab_settings({torus, "no_fallback"}));
    CHECK(lab.faults().empty());
    lab.cut("sw-2-2", 2);
    lab.run_until_quiet();
    CHECK(lab.faults().empty());

    const auto before = programmed_tables(lab);
    lab.cut("sw-2-2", 3);
    lab.run_until_quiet();
    CHECK_THAT(host->status().passed_over.at(0).reason, contains("cut in two") && contains("sw-2-2"));
    CHECK(host.log.count("cut in two") > 0);
    CHECK(programmed_tables(lab) == before);

    lab.restore("sw-2-2", 2);
    lab.run_until_quiet();
    CHECK(host->status().passed_over.empty());
    CHECK(lab.faults().empty());
}

}  // namespace
}  // namespace weft::routing
