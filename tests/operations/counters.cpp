#include "perf/counter_totals.hpp"
#include "tests/operations/desk.hpp"

namespace weft {
namespace {

perf::PortReading reading_of(Desk& desk, PortRef port) {
    return desk.sm->status().counters->ports.at({desk.lab.fabric()[port.node].guid, port.number});
}

TEST_CASE("no counter is read unless perfmgr is on") {
    Desk desk;
    desk.lab.run_for(10min);
    CHECK(desk.sm->status().counters == nullptr);
    CHECK_THAT(desk.says("errors"), contains("set perfmgr TRUE"));
}

TEST_CASE("errors are counted past the ceiling of the device's counter, wherever its agent is") {
    Desk desk(kWideTree, counting_settings());
    desk.lab.behaviour("leaf2").counter_qp = GENERATE(1, 77);
    desk.lab.behaviour("leaf2").has_wide_errors = GENERATE(false, true);
    // It is asked for its capabilities again after it has been silent.
    desk.lab.behaviour("leaf2").ignores_counter_queries = true;
    desk.lab.run_for(15s);
    desk.lab.behaviour("leaf2").ignores_counter_queries = false;
    desk.lab.run_for(15s);
    const PortRef bad = desk.lab.port("leaf2", 5);
    desk.lab.network.set_error_rate(bad, 1000);
    desk.lab.run_for(300s);
    desk.lab.network.set_error_rate(bad, 0);
    desk.lab.run_for(25s);
    CHECK(reading_of(desk, bad).totals[perf::kSymbolErrors] == Approx(300000).epsilon(0.001));
    const Json links = desk.ask("errors").at("links");
    REQUIRE(links.size() == 1);
    CHECK(links[0]["name"] == "leaf2 port 5 <-> spine1 port 3");
    CHECK(links[0]["in_last_round"] == false);

    desk.lab.run_for(perf::Readings::kMostRounds * 11s);
    CHECK(desk.ask("errors").at("links").empty());
    CHECK(desk.sm->status().counters->history.size() == perf::Readings::kMostRounds);
}

TEST_CASE("a counter that somebody else clears does not run backwards, and one that has stopped is cleared") {
    perf::CounterTotals ledger;
    Time now{};
    const auto show = [&](std::uint64_t symbol_errors) {
        return ledger.note({1, 1}, {symbol_errors}, perf::kDataCounters, now += 1s);
    };
    CHECK(show(65535) == 1);
    ledger.note_cleared({1, 1}, 1, {});
    ledger.close_round(now, 0, [](Place) { return true; });
    CHECK(show(40) + show(7) == 0);
    const auto readings = ledger.close_round(now, 0, [](Place) { return true; });
    CHECK(readings->ports.at({1, 1}).totals[0] == 65535 + 47);
    CHECK(readings->found.errors.at({1, 1})[0] == 65535);
}

TEST_CASE("traffic shows on the links that the routes use") {
    Desk desk(kWideTree, counting_settings());
    desk.lab.network.conditions().load = 0.5;
    desk.lab.behaviour("leaf1").busy_counter_replies = 1;
    desk.lab.run_for(45s);
    const Json links = desk.ask("links", {{"node", "leaf1"}}).at("links");
    REQUIRE(links.size() == 6);
    for (const Json& link : links) {
        // Of the 18 hosts, 15 are behind the spines.
        const double expected = link["to"]["name"].get<std::string>().starts_with("spine") ? 0.5 * 15 / 18 : 0.5;
        CHECK(link["load"][0].get<double>() == Approx(expected).epsilon(0.05));
    }
    for (const char* name : {"leaf1", "node3"}) desk.lab.behaviour(name).ignores_counter_queries = true;
    desk.lab.run_for(25s);
    CHECK(desk.ask("links", {{"node", "node3"}})["links"][0]["load"][0].is_null());
}

TEST_CASE("the map shows the same load as the list of links, whatever the line code") {
    Desk desk("fat-tree:leaves=2,spines=1,hosts=1,rate=4xQDR", counting_settings());
    desk.lab.network.conditions().load = 0.5;
    desk.lab.run_for(45s);
    double busiest = 0;
    const Json links = desk.ask("links").at("links");
    for (const Json& link : links) busiest = std::max(busiest, link["load"][0].get<double>());
    CHECK(busiest == Approx(0.5).epsilon(0.02));
    long shown = 0;
    const Json rows = desk.ask("map").at("links");
    for (const Json& row : rows) shown = std::max(shown, row.at(7).get<long>());
    CHECK(shown == 50);
}

TEST_CASE("a link of a torus is named with its direction") {
    Desk desk("torus:size=5x5,hosts=1", counting_settings({"torus-2QoS"}));
    desk.lab.network.set_error_rate(desk.lab.fabric().linked_ports(0).back(), 1.3);
    desk.lab.run_for(185s);
    const Json link = desk.ask("errors").at("links").at(0);
    CHECK_THAT(link["name"].get<std::string>(),
               Catch::Matches(R"(\S+ (\+([xy]) \(\d+\) <-> \S+ -\2|-([xy]) \(\d+\) <-> \S+ \+\3) \(\d+\))"));
    CHECK_THAT(link["text"].get<std::string>(), Catch::Matches(R"(23\d symbol errors in 3 min)"));
}

TEST_CASE("counter queries that go unanswered delay no repair") {
    const auto repair_time = [](bool are_answered) {
        Settings settings = counting_settings();
        settings.transaction_timeout = 5000;
        Desk desk(kWideTree, settings);
        for (NodeId node = 0; node < desk.lab.fabric().nodes.size(); ++node)
            desk.lab.network.behaviour(node).ignores_counter_queries = !are_answered;
        desk.lab.run_for(12s);
        desk.lab.cut("leaf2", 5);
        desk.lab.run_for(30s);
        CHECK_THAT(desk.lab.faults(), Catch::Matchers::Equals(""));
        CHECK(desk.sm->status().counters->silent_devices == (are_answered ? 0 : 27));
        return desk.sm->status().last_repair;
    };
    CHECK(repair_time(false) == repair_time(true));
}

TEST_CASE("drain_error_rate drains bad links until only one way is left") {
    Settings settings = counting_settings({"auto"});
    settings.drain_error_rate = 100;
    Desk desk(kWideTree, settings);
    desk.lab.network.set_error_rate(desk.lab.port("leaf1", 4), 1);
    for (const unsigned port : {1, 4, 5, 6}) desk.lab.network.set_error_rate(desk.lab.port("leaf2", port), 10 * port);
    desk.lab.run_for(2min);
    const Json drains = desk.ask("drains").at("drains");
    REQUIRE(drains.size() == 2);
    CHECK_THAT(drains.dump(), contains("leaf2 port 5") && contains("leaf2 port 6"));
    CHECK_THAT(desk.lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a link that trained below what both ends support is flagged") {
    Lab lab(kTree);
    for (const PortRef end : {lab.port("leaf1", 4), lab.fabric()[lab.port("leaf1", 4)].peer})
        lab.network.mutable_fabric()[end].info.set(IB_PORT_LINK_WIDTH_ACTIVE_F, 1);
    Desk desk(lab.fabric());
    const Json findings = desk.ask("doctor").at("findings");
    CHECK(findings[0]["problem"] == "leaf1 port 4 <-> spine0 port 2 runs at 1xHDR, and both ends support 4xHDR");
    CHECK_THAT(findings[0]["advice"].get<std::string>(), contains("weftctl drain leaf1:4"));
    CHECK(findings[1]["severity"] == "note");
}

TEST_CASE("a cut counts once, although both ends count it") {
    Desk desk(kWideTree, counting_settings());
    desk.lab.run_for(15s);
    desk.lab.cut("leaf2", 5);
    desk.lab.restore("leaf2", 5);
    desk.lab.run_for(25s);
    CHECK(desk.ask("errors").at("links").at(0).at("counts").at("link_downs") == 1);
}

}  // namespace
}  // namespace weft
