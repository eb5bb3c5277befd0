// What became of the cables, asked afterwards.
#include "base/text.hpp"
#include "tests/past/recorded_desk.hpp"

namespace weft {
namespace {

/// The entry of `list` whose name has this end.
Json entry_with(const Json& list, const std::string& end) {
    for (const Json& entry : list)
        if ((entry.at("name").get<std::string>() + " ").find(end + " ") != std::string::npos) return entry;
    return {};
}

Approx about_then(double time, double margin = 1) { return Approx(time).epsilon(0).margin(margin); }

TEST_CASE_METHOD(RecordedDesk, "a report at a moment is what it was then") {
    const double before = now();
    const Json nodes = report("nodes")["nodes"];
    std::vector<Json> paths;
    for (const char* to : {"node0", "node1", "node2"}) paths.push_back(report("path", {{"from", "node6"}, {"to", to}}));
    lab.run_for(1s);
    lab.cut("leaf2", 5);
    pass();
    restart();

    const Json then = report("nodes", {{"at", before}});
    CHECK(then["nodes"] == nodes);
    CHECK(then["at"] == before);
    CHECK(then["recorded"] <= before);
    CHECK(report("nodes", {{"at", "now"}})["nodes"] != nodes);
    unsigned moved = 0;
    for (const Json& path : paths) {
        Json request{{"from", "node6"}, {"to", path["destination"]["guid"]}};
        moved += report("path", request)["hops"] != path["hops"] ? 1 : 0;
        request["at"] = std::to_string(before);
        CHECK(report("path", request)["hops"] == path["hops"]);
    }
    CHECK(moved == 1);
    for (const char* command : {"status", "links", "errors", "drains", "managers", "doctor", "map", "shape", "events"})
        CHECK(report(command, {{"at", before}}).contains("at"));

    CHECK_THAT(report("nodes", {{"at", "1d"}}).dump(), contains("the history begins at"));
    CHECK_THAT(report("nodes", {{"at", now() + 3600}}).dump(), contains("is in the future"));
    CHECK_THAT(report("nodes", {{"at", "soon"}}).dump(), contains("'soon' is not a time"));
    CHECK_THAT(report("partitions", {{"at", before}}).dump(), contains("does not keep partitions"));
    CHECK_THAT(says("nodes", {{"at", before}}), contains("no history is kept"));
    CHECK_THAT(says("drain", {{"link", "spine0"}, {"at", "1m"}}), contains("is an order"));
    CHECK(sm->status().steering->drained.empty());
}

TEST_CASE_METHOD(RecordedDesk, "a past problem has its code and its GUIDs") {
    lab.behaviour("node4").silent = true;
    ask("sweep");
    pass();
    const double then = now();
    const Json findings = report("doctor")["findings"];
    REQUIRE(findings[0]["code"] == "device_silent");
    lab.behaviour("node4").silent = false;
    restart();
    CHECK(report("doctor")["findings"][0] != findings[0]);
    CHECK(report("doctor", {{"at", then}})["findings"][0] == findings[0]);
}

TEST_CASE_METHOD(RecordedDesk, "the event of a cable has the names of its ends as fields") {
    lab.cut("leaf2", 5);
    pass();
    const Json down = report("events", {{"since", "1h"}, {"kind", "link_down"}})["events"].at(0);
    const auto end = [&](const char* field, unsigned index) {
        return fmt::format("{} port {}", down["fields"].at(field).get<std::string>(), down["ports"][index].dump());
    };
    CHECK_THAT(down["text"], contains("link down: " + end("from", 0) + " <-> " + end("to", 1) + ";"));
}

TEST_CASE_METHOD(RecordedDesk, "who-uses answers for what has died with the routes from just before") {
    const auto [subject, ports] = GENERATE(table<std::string, std::vector<unsigned>>(
        {{"leaf2:5", {}}, {"spine1", {1, 2, 3, 4, 5, 6}}, {"spine1:2", {2, 1, 3, 4, 5, 6}}, {"node7", {1}}}));
    const Json alive = report("who-uses", {{"link", subject}});
    REQUIRE(alive.at("hosts").size() > 3);
    const double died = now();
    if (ports.empty()) lab.cut("leaf2", 5);
    for (const unsigned port : ports) {
        lab.cut(subject.substr(0, subject.find(':')), port);
        lab.run_for(300ms);
    }
    pass();
    for (const unsigned leaf : {1, 3, 4, 5}) {
        lab.cut("leaf" + std::to_string(leaf), 1);
        pass(5s);
    }
    for (const bool is_restarted : {false, true}) {
        if (is_restarted) restart();
        const Json dead = report("who-uses", {{"link", subject}});
        INFO(subject << ": " << dead);
        CHECK(dead.at("died").get<double>() == about_then(died));
        CHECK(dead["directions"] == alive["directions"]);
    }
    CHECK_THAT(report("who-uses", {{"link", "nobody"}}).dump(), contains("nothing has the name"));
    CHECK_FALSE(report("who-uses", {{"link", "leaf2:4"}}).contains("died"));
}

TEST_CASE_METHOD(RecordedDesk, "cables die and come back while no manager runs") {
    const Json alive = report("who-uses", {{"link", "leaf2:5"}});
    const double stopped = now();
    restart([&] { lab.cut("leaf2", 5); });
    CHECK(report("who-uses", {{"link", "leaf2:5"}}).at("directions") == alive["directions"]);
    CHECK(report("nodes", {{"at", stopped + 2}}).at("in_gap") == true);
    CHECK(report("nodes", {{"at", stopped - 2}}).at("in_gap") == false);
    CHECK(report("history").at("recordings").size() == 2);

    lab.cut("leaf3", 5);
    pass();
    const double mended = now();
    restart([&] { lab.restore("leaf3", 5); });
    const Json outages = entry_with(report("links", {{"since", stopped}}).at("links"), "leaf3 port 5").at("down");
    CHECK(outages.at(0)["until"].get<double>() == about_then(mended + 5));
}

TEST_CASE_METHOD(RecordedDesk, "the errors of a period have their times, also on a link that has died") {
    const double start = now();
    pass(60s);
    const double began = now();
    lab.network.set_error_rate(lab.port("leaf2", 5), 100);
    lab.network.set_error_rate(lab.port("leaf3", 4), 1);
    lab.run_for(100s);
    const double ended = now();
    lab.network.set_error_rate(lab.port("leaf2", 5), 0);
    lab.network.set_error_rate(lab.port("leaf3", 4), 0);
    pass();
    const double quiet = now();
    lab.cut("leaf2", 5);
    pass(300s);
    restart();

    const Json links = report("errors", {{"since", start}}).at("links");
    REQUIRE(links.size() == 2);
    CHECK(links[0]["name"] == "leaf2 port 5 <-> spine1 port 3");
    CHECK(links[0]["dead"] == true);
    CHECK(links[0]["counts"]["symbol_errors"].get<double>() == Approx(10000).epsilon(0.01));
    CHECK(links[1]["dead"] == false);
    CHECK(links[1]["began"].get<double>() == about_then(began - 5, 6));
    CHECK(links[1]["ended"].get<double>() == about_then(ended + 5, 6));
    CHECK(report("errors", {{"since", start}, {"until", began - 15}}).at("links").empty());
    CHECK(report("errors", {{"since", start}, {"at", quiet}}).at("links").at(0)["dead"] == false);
    CHECK_THAT(report("errors", {{"since", "1m"}, {"until", "2m"}}).dump(), contains("is after"));

    const Json plot = report("link-history", {{"link", "leaf2:5"}, {"since", start}, {"steps", "20"}});
    CHECK(plot.at("ends").at(1)["name"] == "spine1");
    CHECK(plot["ends"][0]["steps"].size() <= 20);
    std::uint64_t plotted = 0;
    for (const Json& end : plot["ends"])
        for (const Json& step : end["steps"]) plotted += step["counts"].value("symbol_errors", 0);
    CHECK(plotted == links[0]["counts"]["symbol_errors"]);
    CHECK(plot.at("down").at(0)["since"].get<double>() == about_then(quiet));
    CHECK_THAT(report("link-history", {{"link", "leaf2"}}).dump(), contains("is a switch"));
    CHECK_THAT(report("link-history", {{"link", "leaf2:4"}, {"steps", "0"}}).dump(), contains("from 1 to"));
}

TEST_CASE_METHOD(RecordedDesk, "the links of a period have its load and its outages") {
    lab.network.conditions().load = 0.5;
    pass();
    const double busy = now();
    pass(200s);
    lab.network.conditions().load = 0;
    pass(200s);
    const Json host = entry_with(report("links", {{"since", busy}})["links"], "leaf1 port 1");
    CHECK(host.at("load")[0].get<double>() == Approx(0.25).epsilon(0.1));
    CHECK(host["down"].empty());
    const Json step = report("link-history", {{"link", "leaf1:1"}, {"since", busy}, {"until", busy + 100}});
    CHECK(step.at("ends")[0]["steps"].at(0)["sent_bytes_per_second"].get<double>() ==
          Approx(0.5 * step["bytes_per_second"].get<double>()).epsilon(0.05));

    const double cut = now();
    lab.cut("leaf2", 5);
    lab.cut("node17", 1);
    pass();
    const double mended = now();
    lab.restore("leaf2", 5);
    pass();
    restart();
    const Json after = report("links", {{"since", busy}});
    const Json outages = entry_with(after.at("links"), "leaf2 port 5").at("down");
    REQUIRE(outages.size() == 1);
    CHECK(outages[0]["since"].get<double>() == about_then(cut));
    CHECK(outages[0]["until"].get<double>() == about_then(mended, 5));
    REQUIRE(after["dead"].size() == 1);
    CHECK_THAT(after["dead"][0]["name"].get<std::string>(), contains("node17") && contains("leaf5"));
    CHECK(after["dead"][0]["down"].at(0)["until"].is_null());
    CHECK(report("links", {{"since", busy}, {"node", "node17"}}).at("dead") == after["dead"]);

    const Json during = report("links", {{"since", busy}, {"until", mended - 1}, {"node", "leaf2"}});
    CHECK(during.at("links").size() == 5);
    REQUIRE(during["dead"].size() == 1);
    CHECK(during["dead"][0]["down"].at(0)["since"].get<double>() == about_then(cut));
}

TEST_CASE_METHOD(RecordedDesk, "every cable of a burst has an event with both of its ends") {
    const double before = now();
    std::set<std::set<std::pair<std::string, unsigned>>> cables;
    const auto end_of = [&](PortRef port) { return std::pair{guid_text(lab.fabric()[port.node].guid), +port.number}; };
    for (const char* name : {"leaf2", "leaf3", "leaf4", "leaf5"}) {
        for (const unsigned number : {1, 2, 3, 5, 6}) {
            const PortRef port = lab.port(name, number);
            cables.insert({end_of(port), end_of(lab.fabric()[port].peer)});
            lab.network.cut(port);
        }
    }
    pass();
    const Json events = report("events", {{"kind", "link_down"}, {"since", before}}).at("events");
    std::set<std::set<std::pair<std::string, unsigned>>> told;
    const auto end_in = [](const Json& event, unsigned end) {
        return std::pair{event.at("guids").at(end).get<std::string>(), event.at("ports").at(end).get<unsigned>()};
    };
    for (const Json& event : events) told.insert({end_in(event, 0), end_in(event, 1)});
    CHECK(told == cables);

    const Json axis = report("history", {{"since", before}});
    std::size_t marked = 0;
    for (const Json& mark : axis.at("marks")) marked += mark["kind"] == "link_down" ? mark["count"].get<unsigned>() : 0;
    CHECK(marked == cables.size());
    CHECK(axis["changes"].at(0).get<double>() == about_then(before));
    CHECK(axis["first"] < before);
    CHECK(ask("history")["kept"] == false);
}

TEST_CASE_METHOD(RecordedDesk, "a host's outage behind a dead switch has its start") {
    const double died = now();
    lab.network.power_off(lab.node("leaf2"));
    pass();
    lab.network.power_on(lab.node("leaf2"));
    pass();
    const Json down = report("links", {{"node", "node7"}, {"since", died - 10}}).at("links").at(0).at("down");
    REQUIRE(down.size() == 1);
    CHECK(down[0].at("since").get<double>() == about_then(died, 11));
}

TEST_CASE_METHOD(RecordedDesk, "the errors of a period say when none were counted") {
    CHECK(report("errors", {{"since", "1h"}}).at("notes").empty());
    restart([&] { lab.run_for(5min); });
    CHECK_THAT(report("errors", {{"since", "1h"}}).at("notes").dump(), contains("Nothing was recorded from"));
    CHECK_THAT(report("errors", {{"since", now() + 3600}}).dump(), contains("is in the future"));
}

}  // namespace
}  // namespace weft
