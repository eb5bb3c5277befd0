#include "base/temporary_directory.hpp"
#include "routing/quality/quality.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/routing/cabling.hpp"

namespace weft::routing {
namespace {

std::vector<Option> script(const std::string& word) { return {{"script", word}}; }

TEST_CASE("engines are found by name in any case, or by path") {
    CHECK(route("UpDn", ring(3)).engine == "updn");
    CHECK(route(WEFT_PLUGIN_DIR "/updn.so", ring(3)).engine == "updn");
    CHECK(std::filesystem::equivalent(built_in_engine_directory(), WEFT_PLUGIN_DIR));
}

TEST_CASE("an engine that cannot be used is refused with the cause") {
    CHECK_THROWS_WITH(load({"fttree"}), contains("fttree") && contains("ftree, ") && contains("updn"));
    CHECK_THROWS_WITH(load({"future"}), contains("ABI version 99"));
    CHECK_THROWS_WITH(load({"misnamed"}), contains("does not export weft_engine_entry"));
    CHECK_THROWS_WITH(load({"scripted"}, script("object")), contains("told to object"));
    CHECK_THROWS_WITH(load({"no_fallback"}), contains("names no engine"));
    const TemporaryDirectory directory;
    CHECK_THROWS_WITH(load({directory.write("text.so", "not a library")}), contains("cannot load"));
}

TEST_CASE("a malformed or unsound result is passed over for the next engine") {
    const auto [word, cause] = GENERATE(table<std::string, std::string>({
        {"refuse", "one\\x0atwo"},
        {"port", "LID 3 to switch1 port 77"},
        {"sl", "SL 16"},
        {"vl", "VL 16"},
        {"source", "path SLs for switch 99"},
        {"class", "port class 1"},
        {"classes", "17 port classes"},
        {"root", "switch 99 as a root"},
        {"parent", "leaves switch1"},
        {"cycle", "cycle"},
        {"hole", "switch1 cannot reach endpoint (LID 1): switch1 has no route"},
        {"astray", "switch0 sends it to port"},
        {"loop", "loops through switch1 port"},
        {"drop", "SL 0 is mapped to VL15"},
        {"clockwise", "credit loop: switch"},
    }));
    const Outcome outcome = load({"scripted", "no_fallback", "updn"}, script(word)).route(ring(3).build(), nullptr);
    REQUIRE(outcome.passed_over.size() == 1);
    CHECK(outcome.passed_over[0].engine == "scripted");
    CHECK_THAT(outcome.passed_over[0].reason, contains(cause));
    REQUIRE(outcome.tables);
    CHECK(outcome.tables->engine == "updn");
}

TEST_CASE("auto is the last resort, unless that is forbidden") {
    const auto network = ring(4).build();
    const Outcome outcome = load({"scripted"}, script("clockwise")).route(network, nullptr);
    REQUIRE(outcome.tables);
    CHECK(outcome.tables->engine == "auto");
    CHECK_FALSE(load({"scripted", "No_Fallback"}, script("clockwise")).route(network, nullptr).tables);
}

TEST_CASE("an operator may allow a credit loop, but no other fault") {
    const auto run = [](const std::string& word) {
        const Router router({{"scripted", "no_fallback"}, {WEFT_TEST_ENGINE_DIR}, script(word), true});
        return router.route(ring(4).build(), nullptr).tables;
    };
    const auto tables = run("clockwise");
    REQUIRE(tables);
    for (const char* name : {"switch0 port", "switch1 port", "switch2 port", "switch3 port"})
        CHECK_THAT(tables->verdict.credit_loop, contains(name));
    CHECK_FALSE(run("hole"));
}

TEST_CASE("SLs that the configuration drops count only against an engine without maps") {
    const Router router(
        {.engines = {"updn", "scripted"}, .directories = {WEFT_TEST_ENGINE_DIR, WEFT_PLUGIN_DIR}, .dropped_sls = 1});
    const Outcome outcome = router.route(ring(3).build(), nullptr);
    CHECK_THAT(outcome.passed_over.at(0).reason, contains("SL 0 is mapped to VL15"));
    CHECK(outcome.tables->engine == "scripted");
}

TEST_CASE("tables with SLs are adopted through their engine, and are never mended") {
    const Router router = load({"updn", "scripted"});
    const Tables first = route("scripted", ring(3));
    const Tables stored{.class_count = 1, .memo = first.memo, .engine = "scripted"};
    const Outcome outcome = router.adopt(ring(3).build(), first.lfts, &stored);
    CHECK(outcome.tables->adopted);
    CHECK(outcome.tables->path_sl(1, 1) == 5);
    CHECK(outcome.tables->memo == std::vector<std::uint8_t>{2, 0, 1, 2});
    CHECK_THAT(load({"updn"}).adopt(ring(3).build(), first.lfts, &stored).note, contains("no longer configured"));
    CHECK_FALSE(router.follow(ring(3).build(), first).mended);
}

TEST_CASE("SLs and VL maps come through") {
    const Tables tables = route("scripted", ring(3));
    CHECK(tables.path_sl(1, 1) == 5);
    CHECK(tables.path_sl(0, 1) == 0);
    CHECK(tables.port_classes.size() == 6);
    CHECK(tables.vl_maps.at(0).vl[0] == 3);
}

TEST_CASE("an engine sees its own earlier rows under today's switch numbers") {
    const Router router = load({"scripted"});
    const Tables first = route("scripted", ring(3));
    Cabling moved = ring(3);
    ++moved.first_guid;
    const auto second = router.route(moved.build(), &first).tables;
    CHECK(second->memo == std::vector<std::uint8_t>{2, 1, 2, WEFT_NO_PORT});

    const Tables foreign = route("updn", ring(3));
    CHECK(router.route(ring(3).build(), &foreign).tables->memo.at(1) == WEFT_NO_PORT);
}

TEST_CASE("the same fabric gets the same rows, shared with the earlier tables") {
    std::mt19937 random(1);
    Cabling tree = three_level_tree(6);
    tree.cut(8, random);
    const Tables first = route("ftree", tree);
    CHECK(load({"ftree"}).route(tree.build(), &first).tables->lfts == first.lfts);
}

TEST_CASE("hosts cabled back to back need no routing") {
    const Tables tables = route("ftree", Cabling{});
    CHECK(tables.engine == "ftree");
    CHECK(tables.lfts.empty());
    CHECK(measure(tables).worst_link_load == 0);
}

TEST_CASE("the fingerprint follows engines and files") {
    const auto with_root = [](std::uint64_t guid) { return load({"updn"}, {{"root_guid_file", "f", {}, {guid}}}); };
    CHECK(with_root(1).fingerprint() == with_root(1).fingerprint());
    CHECK(with_root(1).fingerprint() != with_root(2).fingerprint());
    CHECK(load({"updn"}).fingerprint() != load({"ftree"}).fingerprint());
}

}  // namespace
}  // namespace weft::routing
