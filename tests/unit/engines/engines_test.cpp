#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "base/text.hpp"
#include "routing/host/engine.hpp"
#include "routing/quality/quality.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/engines/fabrics.hpp"
#include "topology/topology.hpp"

namespace weft::routing {
namespace {

Tables routed(const std::string& engine, const std::shared_ptr<const Network>& network,
              std::vector<Option> options = {}) {
    const Outcome outcome = route_with(engine, network, std::move(options));
    if (!outcome.tables) FAIL(outcome.passed_over.at(0).reason);
    return *outcome.tables;
}

Tables routed(const std::string& engine, const std::string& topology) {
    return routed(engine, network_of(load_topology(topology)));
}

std::string refusal(const Outcome& outcome) {
    REQUIRE_FALSE(outcome.tables);
    return outcome.passed_over.at(0).reason;
}

Option lfts_file(std::string text) { return {"lfts_file", "lfts.dump", std::move(text)}; }

std::string dump(const Tables& tables) {
    std::string text;
    for (std::size_t id = 0; id < tables.lfts.size(); ++id) {
        const weft_switch& node = tables.network->switches[id];
        text += fmt::format("Unicast lids [0-99] of switch Lid 1 guid {:#018x} ('{}'):\n", node.guid, node.name);
        for (const weft_endpoint& to : tables.network->endpoints)
            for (unsigned lid = to.lid; lid < to.lid + to.lid_count; ++lid)
                text += fmt::format("{:#06x} {:03} # Channel Adapter portguid {:#018x}: '{}'\n", lid,
                                    tables.lfts[id]->at(lid), to.guid, to.name);
        text += "99 lids dumped\n";
    }
    return text;
}

/// Every kind of fabric in turn: first intact, then with cables missing, and some with a dead switch too.
Fabric random_fabric(unsigned seed) {
    constexpr std::array kShapes{"fat-tree:leaves=6,spines=3",
                                 "fat-tree3:radix=4",
                                 "islands:islands=3,leaves=3,spines=2",
                                 "torus:size=5x4",
                                 "torus:size=3x3x4",
                                 "mesh:size=4x4,trunk=2",
                                 "hypercube:dimensions=4",
                                 "dragonfly:groups=7,switches=4,hosts=1",
                                 "dragonfly-plus:groups=4,leaves=3,spines=3,hosts=1,trunk=2",
                                 "random:switches=20,degree=3",
                                 "random:switches=12,degree=5"};
    const unsigned damage = seed / kShapes.size();
    Fabric fabric = load_topology(fmt::format("{},cut={},seed={}", kShapes[seed % kShapes.size()], damage % 6, seed));
    std::mt19937 random(seed);
    while (damage % 3 == 2) {
        const NodeId id = random() % fabric.nodes.size();
        if (!fabric[id].is_switch() || id == fabric[fabric.local].peer.node) continue;
        for (const PortRef port : fabric.linked_ports(id)) fabric.unlink(port);
        break;
    }
    return fabric;
}

TEST_CASE("every engine routes a random or damaged fabric without a fault or says why not, in any order of discovery") {
    const std::set<std::string> never_refuse{"auto", "dnup", "file", "nue", "updn"};
    const std::vector<std::string> engines = available_engines({WEFT_PLUGIN_DIR});
    REQUIRE(std::ranges::includes(engines, never_refuse));
    std::map<std::string, unsigned> successes;
    for (unsigned seed = 0; seed < 88; ++seed) {
        const Fabric fabric = random_fabric(seed);
        const unsigned lmc = seed % 4 == 3;
        const unsigned max_op_vls = seed % 5 == 4 ? 1 + seed % 3 : 5;
        const auto network = network_of(fabric, lmc, max_op_vls);
        const auto same_network = network_of(rediscovered(fabric, seed), lmc, max_op_vls);
        const Option tables = lfts_file(dump(routed("updn", network)));
        for (const std::string& engine : engines) {
            CAPTURE(seed, engine);
            const Outcome outcome = route_with(engine, network, {tables});
            if (!outcome.tables) {
                CAPTURE(refusal(outcome));
                CHECK_FALSE(never_refuse.contains(engine));
                CHECK(refusal(outcome) != "it gave no reason");
                continue;
            }
            ++successes[engine];
            CHECK(find_fault(*outcome.tables).empty());
            CHECK(have_same_routes(*outcome.tables, routed(engine, same_network, {tables})));
            if (engine == "auto") CHECK(outcome.tables->path_sls.empty());
        }
    }
    CHECK(successes.size() == engines.size());
}

TEST_CASE("auto says what it has recognised") {
    CHECK_THAT(routed("auto", "fat-tree:leaves=3,spines=3").explanation, contains("2-level tree"));
    CHECK_THAT(routed("auto", "islands").explanation, contains("3-level tree"));
    CHECK_THAT(routed("auto", "dragonfly").explanation, contains("Dragonfly of 9 groups"));
    CHECK_THAT(routed("auto", "dragonfly-plus").explanation, contains("Dragonfly+ of 5 groups"));
    CHECK_THAT(routed("auto", "random:switches=40").explanation, contains("no tree, dragonfly or grid"));
    CHECK_THAT(routed("auto", "mesh:size=4x4").explanation, contains("4x4"));
    CHECK_THAT(routed("auto", "fat-tree:leaves=1,spines=0").explanation, contains("1-level tree"));
}

TEST_CASE("auto routes an irregular fabric no worse than nue or updn") {
    for (const std::string topology : {"random:switches=40", "random:switches=10,degree=3,seed=4"})
        for (const std::string engine : {"nue", "updn"})
            CHECK(measure(routed("auto", topology)).worst_link_load <=
                  measure(routed(engine, topology)).worst_link_load);
}

TEST_CASE("minhop and sssp take shortest paths, and are refused where those have a credit loop") {
    for (const std::string engine : {"minhop", "sssp"}) {
        const Quality quality = measure(routed(engine, "fat-tree:leaves=6,spines=3"));
        CHECK(quality.stretch == 1);
        CHECK(quality.worst_link_load == 15);
        CHECK_THAT(refusal(route_with(engine, network_of(load_topology("torus:size=5")))), contains("credit loop"));
    }
    CHECK(measure(routed("minhop", "mesh:size=5x5")).stretch == 1);
}

TEST_CASE("a dragonfly takes minimal routes, and needs its second VL") {
    const Fabric fabric = load_topology("dragonfly:groups=9,switches=4,hosts=2");
    Tables tables = routed("dragonfly", network_of(fabric));
    // A local link: 2 x 2 hosts, and 2 hosts to and from the 2 groups of 8 behind its ends.
    CHECK(measure(tables).worst_link_load == 4 + 2 * 2 * 16);
    CHECK(tables.path_sls.empty());
    tables.class_count = 0;
    CHECK(find_fault(tables, false) == "credit loop");
    CHECK_THAT(refusal(route_with("dragonfly", network_of(fabric, 0, 1))), contains("need two VLs"));
    CHECK(find_fault(routed("auto", network_of(fabric, 0, 1))).empty());
}

TEST_CASE("Dragonfly+ takes shortest paths on one VL") {
    const Tables tables = routed("dragonfly", "dragonfly-plus:groups=9");
    CHECK(tables.class_count == 0);
    CHECK(measure(tables).stretch == 1);
    // The 4 uplinks of a leaf carry 4 hosts' traffic to 140 others.
    CHECK(measure(tables).worst_link_load == 140);
}

TEST_CASE("the dragonfly engine survives any one missing cable, and refuses other shapes") {
    for (unsigned seed = 0; seed < 20; ++seed)
        for (const char* shape : {"dragonfly:hosts=1", "dragonfly-plus:hosts=1,trunk=1"})
            CHECK(find_fault(routed("dragonfly", fmt::format("{},cut=1,seed={}", shape, seed))).empty());
    for (const std::string other : {"torus", "fat-tree3", "random:switches=64,degree=8"})
        CHECK_THAT(refusal(route_with("dragonfly", network_of(load_topology(other)))), contains("not a dragonfly"));
}

TEST_CASE("an engine's entries for a LID that no port has are dropped, since nothing proves them") {
    // Four switches come first, and the hosts' pairs of LIDs start at 6.
    const auto network = network_of(load_topology("fat-tree:leaves=2,spines=2"), 1);
    std::string stale = dump(routed("updn", network));
    stale.insert(stale.find('\n') + 1, "0x0005 001\n");
    CHECK(routed("file", network, {lfts_file(stale)}).lfts.front()->at(5) == WEFT_NO_PORT);
}

TEST_CASE("the file engine loads a dump") {
    const Fabric fabric = load_topology("fat-tree:leaves=3,spines=2");
    const auto network = network_of(fabric, 1);
    const Tables original = routed("updn", network);
    const std::string text = dump(original);

    SECTION("as it was written") { CHECK(have_same_routes(original, routed("file", network, {lfts_file(text)}))); }
    SECTION("from a terminal capture, in capitals and with CRLF") {
        std::string capture = "$ dump_fts\n" + text + "Multicast mlids [0xc000-0xc001] of switch\n0xc000  x x\n";
        std::ranges::transform(capture, capture.begin(), [](char letter) { return std::toupper(letter); });
        std::string saved;
        for (const std::string_view line : split(capture, "\n")) saved += fmt::format("  {}\r\n\r\n", line);
        CHECK(have_same_routes(original, routed("file", network, {lfts_file(saved)})));
    }
    SECTION("with colour codes and no-break spaces") {
        std::string saved;
        for (const std::string_view line : split(text, "\n"))
            saved += fmt::format("\x1b[1;32m{}\x1b[0m\n", fmt::join(split(line, " "), "\u00a0"));
        CHECK(have_same_routes(original, routed("file", network, {lfts_file(saved)})));
    }
    SECTION("after the ports have got other LIDs") {
        const auto renumbered = std::const_pointer_cast<Network>(network_of(fabric, 1));
        for (weft_endpoint& endpoint : renumbered->endpoints) endpoint.lid += 4;
        renumbered->lid_limit += 4;
        const Tables moved = routed("file", renumbered, {lfts_file(text)});
        for (std::size_t id = 0; id < moved.lfts.size(); ++id)
            CHECK(std::ranges::equal(std::span(*moved.lfts[id]).subspan(4), *original.lfts[id]));
    }
    SECTION("or names what is wrong with it") {
        const std::string heading = text.substr(0, text.find('\n') + 1);
        const auto load = [&](std::string dumped) {
            return route_with("file", network, {lfts_file(std::move(dumped))});
        };
        CHECK_THROWS_WITH(load("hello\n"), contains("lfts.dump: no line starts with 'Unicast lids'"));
        CHECK_THROWS_WITH(load("\n0x0001 001\n"), contains("lfts.dump:2: an entry comes before"));
        CHECK_THROWS_WITH(load("Unicast lids [0-9] of switch\n"), contains("lfts.dump:1: the heading names no switch"));
        CHECK_THROWS_WITH(load(heading + "0x0001\n"), contains("lfts.dump:2: expected a port"));
        CHECK_THROWS_WITH(load(heading + "0xc000 001\n"), contains("lfts.dump:2: '0xc000' is not a unicast LID"));
        CHECK_THAT(refusal(load(heading + "0x0001 200\n")), contains("lfts.dump:2: ") && contains("has no port 200"));
        CHECK_THAT(refusal(load(heading)), contains("has no table for"));
        CHECK_FALSE(load(text + heading).tables);
        CHECK_THAT(refusal(route_with("file", network)), contains("no lfts_file"));
    }
}

}  // namespace
TEST_CASE("the engines that follow every pair's path refuse a fabric with paths beyond their limit") {
    const auto network = network_of(load_topology("mesh:size=502,hosts=0"));
    CHECK_THAT(refusal(route_with("lash", network)), contains("paths of 501 hops are above this engine's limit"));
}

}  // namespace weft::routing
