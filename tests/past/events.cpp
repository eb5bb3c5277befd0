// Events across restarts, and the records of orders.
#include <random>

#include "base/temporary_directory.hpp"
#include "base/text.hpp"
#include "events/kind_names.hpp"
#include "events/summariser.hpp"
#include "history/recorder.hpp"
#include "tests/past/recorded_desk.hpp"

namespace weft {
namespace {

/// The runs of a daemon, whose events count upwards, and whose writer lags until `store` is called.
struct Runs {
    void restart() {
        store();
        const WallTime before = memory->started();
        while (memory->started() == before) memory = std::make_shared<EventHistory>();
        stored = 0;
    }
    void emit(unsigned count) {
        for (unsigned i = 0; i < count; ++i) {
            ++emitted;
            memory->add({emitted % 2 == 0 ? event::kLinkDown.on({7, 3}) : event::kRouting, std::to_string(emitted)},
                        start + std::chrono::milliseconds(emitted));
            if (emitted % 500 == 0) store();
        }
    }
    void store() {
        for (const EventHistory::Entry& entry : memory->after(stored)) {
            recorder.add(memory->started(), entry);
            stored = entry.number;
        }
        recorder.flush();
    }
    Json ask(Json request, bool has_history = true) const {
        Status status;
        status.time = start + 1h;
        status.events = memory;
        if (has_history) status.history = recorder.reader();
        return report_of(status, "events", std::move(request));
    }

    TemporaryDirectory folder;
    history::Recorder recorder{{.path = folder.path() + "/history.db"}};
    std::shared_ptr<EventHistory> memory = std::make_shared<EventHistory>();
    WallTime start = wall_now();
    unsigned emitted = 0;
    std::uint64_t stored = 0;
};

TEST_CASE_METHOD(Runs, "who follows the events gets each once, across restarts and bursts") {
    std::mt19937 random(GENERATE(1, 2));
    Json report = ask(Json::object());
    unsigned seen = 0;
    for (int round = 0; round < 12; ++round) {
        for (unsigned step = random() % 4; step > 0; --step) {
            emit(random() % 10 == 0 ? 1200 : random() % 5);
            if (random() % 3 == 0) restart();
            if (random() % 3 == 0) store();
        }
        report = ask({{"after", report["last"]}, {"run", report["run"].dump()}, {"most", 5000}});
        CHECK(report.at("cut_off") == false);
        for (const Json& event : report["events"]) {
            ++seen;
            if (event["text"] != std::to_string(seen)) FAIL("expected " << seen << ", not " << event);
        }
        REQUIRE(seen == emitted);
    }
}

TEST_CASE_METHOD(Runs, "events are chosen by time, kind and GUID, and a cut shows where to go on") {
    emit(10);
    restart();
    emit(10);
    const auto texts = [&](const Json& request, bool has_history = true) {
        std::vector<std::string> all;
        const Json report = ask(request, has_history);
        for (const Json& event : report.at("events")) all.push_back(event["text"]);
        return join(all, " ") + (report["cut_off"] == true ? " cut" : "");
    };
    const double first = in_seconds(start + 8ms);
    const double last = in_seconds(start + 13ms);
    CHECK(texts({{"since", first}, {"until", last}}) == "8 9 10 11 12 13");
    CHECK(texts({{"since", first}, {"at", last}, {"kind", "link_down,link_up"}}) == "8 10 12");
    CHECK(texts({{"until", last}, {"guid", "0x7"}, {"most", 3}}) == "8 10 12 cut");
    CHECK(texts({{"until", first}, {"guid", "0x7"}, {"most", 4}}) == "2 4 6 8");
    CHECK(texts({{"since", first}, {"until", last}}, false) == "11 12 13");
    CHECK(texts({{"after", "8"}}) == "19 20");
    CHECK(ask(Json::object(), false)["kept"] == false);
    CHECK_THAT(ask({{"kind", "linkdown"}}).dump(), contains("'linkdown'") && contains("link_down"));
    emit(1000);
    CHECK(ask(Json::object(), false)["cut_off"] == true);
}

TEST_CASE("every kind of event can be asked for, and is in the manual") {
    const std::string kinds = read_text_file(WEFT_PAST_SOURCE "/lib/events/kinds.hpp", kMebibyte).text;
    const std::string manual = read_text_file(WEFT_PAST_SOURCE "/docs/past.md", kMebibyte).text;
    std::size_t count = 0;
    for (const std::string_view line : split(kinds, "\n")) {
        if (!line.starts_with("constexpr EventKind")) continue;
        const std::string name(split(line, "\"").at(1));
        INFO(name);
        CHECK(std::ranges::count(kEventKindNames, name) == 1);
        CHECK(manual.find("`" + name + "`") != std::string::npos);
        ++count;
    }
    CHECK(count > 40);
}

TEST_CASE("a summary keeps apart cables whose devices have one name") {
    sim::VirtualClock clock;
    EventList passed;
    Summariser summariser(passed, clock);
    for (Guid guid = 1; guid <= 20; ++guid) summariser.emit(event::kLinkDown.on({guid, 1}), "link down: switch; 1 ms");
    CHECK(passed.events.size() == 20);
    for (int i = 0; i < 10; ++i) summariser.emit(event::kLinkDown.on({20, 1}), "link down: switch; 1 ms");
    clock.run_for(61s);
    CHECK(passed.events.back().kind.guids[0] == 20);
    CHECK(passed.events.back().fields == EventFields{{"repeats", "6"}});
}

/// The fields of the one event that records the order, with its text, kind and first port.
std::map<std::string, std::string> record_of(Desk& desk, ManagerHost& manager, const Json& request) {
    manager.log.events.clear();
    const control::Answer answer = control::answer(request.dump(), manager->status(), [] {
        return control::Caller{"alice", {{"uid", "1000"}}};
    });
    answer.work(*manager.operator->(), [](const std::string&) {});
    desk.lab.run_until_quiet();
    std::vector<Event> records;
    std::ranges::copy_if(manager.log.events, std::back_inserter(records), [](const Event& event) {
        return event.kind.name == "order_result" || event.kind.name == "job";
    });
    REQUIRE(records.size() == 1);
    const Event& record = records.front();
    std::map<std::string, std::string> fields(record.fields.begin(), record.fields.end());
    fields["text"] = record.text;
    fields["kind"] = record.kind.name;
    fields["ports"] = fmt::format("{} {}", record.kind.ports[0], record.kind.ports[1]);
    return fields;
}

TEST_CASE_METHOD(Desk, "each order is recorded once, with who gave it and what came of it") {
    auto record = record_of(*this, sm, {{"command", "drain"}, {"link", "leaf2:5"}, {"force", false}});
    CHECK(record["text"] == "alice ordered drain link=leaf2:5 (leaf2 port 5 <-> spine1 port 3); done");
    CHECK(record["uid"] == "1000");
    CHECK(record["ports"] == "5 3");
    CHECK_THAT(record["changed"], contains("hosts_cut_off=0"));

    record = record_of(*this, sm, {{"command", "drain"}, {"link", "no\nbody"}});
    CHECK(record["result"] == "refused");
    CHECK_THAT(record["text"], contains("link=no\\x0abody; refused: nothing has the name") && !contains("\n"));
    CHECK_FALSE(record.contains("changed"));

    record =
        record_of(*this, sm, {{"command", "partition"}, {"action", "add"}, {"name", "blue"}, {"members", "node[1-2]"}});
    CHECK_THAT(record["changed"], contains("created=true") && contains("node2"));
    CHECK(record_of(*this, sm, {{"command", "sweep"}})["text"] == "alice ordered sweep; started");
    CHECK(record_of(*this, sm, {{"command", "reroute"}})["result"] == "started");
    CHECK(record_of(*this, sm, {{"command", "handover"}})["result"] == "refused");

    record = record_of(*this, sm, {{"command", "job-start"}, {"id", "42"}, {"hosts", "node[0-17]"}});
    CHECK(record["text"] == "start of job 42, by alice; done");
    CHECK(record["kind"] == "job");

    ManagerHost& standby = lab.start_manager("node17");
    lab.run_until_quiet();
    CHECK_THAT(record_of(*this, standby, {{"command", "sweep"}})["cause"], contains("not the master"));
    CHECK(record_of(*this, standby, {{"command", "drain"}, {"link", "leaf3:5"}})["result"] == "stored");
    CHECK_THAT(record_of(*this, sm, {{"command", "handover"}, {"node", "node17"}})["text"],
               contains("node17") && contains("; done"));
}

}  // namespace
}  // namespace weft
