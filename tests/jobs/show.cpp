// What a job has met, from the history.
#include "reports/job_reports.hpp"
#include "tests/history/recording/recording.hpp"
#include "tests/jobs/sites.hpp"
#include "tests/support/trunks.hpp"

namespace weft {
namespace {

constexpr const char* kJobHosts = "node[3-4,6]";

struct RecordedDesk : Desk {
    explicit RecordedDesk(Settings settings = counting_settings()) : Desk(kWideTree, std::move(settings)) {
        lab.run_for(25s);
    }

    Json report(const char* command, Json request) {
        request["command"] = command;
        const Json line = Json::parse(control::answer(request.dump(), recording.status()).line);
        return line.contains("error") ? line["error"] : line.at("result");
    }
    Json show() { return report("job", {{"id", "1"}}); }
    void start(const char* hosts = kJobHosts) {
        ask("job-start", {{"id", "1"}, {"hosts", hosts}});
        lab.run_for(25s);
    }
    void end() {
        ask("job-end", {{"id", "1"}});
        lab.run_for(25s);
    }
    /// One that the job uses now, or one that it does not.
    PortRef trunk(bool is_used) const {
        const std::set<PortRef> used = cables_among(*this, kJobHosts);
        const std::vector<PortRef> trunks = trunks_of(lab.fabric());
        return *std::ranges::find_if(trunks, [&](PortRef port) { return used.contains(port) == is_used; });
    }
    /// Returns when.
    double cut(PortRef port) {
        const double time = now();
        lab.network.cut(port);
        lab.run_for(25s);
        return time;
    }
    double now() const { return in_seconds(lab.clock.date()); }

    Recording recording{sm, lab.clock};
};

TEST_CASE("a job has the faults of the links that it used then, also after its end and a restart") {
    RecordedDesk desk;
    desk.cut(desk.trunk(false));
    desk.start();
    const PortRef used = desk.trunk(true);
    const double died = desk.cut(used);
    const double restored = desk.now();
    desk.lab.restore(used);
    desk.lab.run_for(25s);
    desk.cut(desk.trunk(false));
    const Json running = desk.show();
    desk.end();
    desk.cut(desk.trunk(true));
    desk.sm.kill();
    desk.sm.start();
    desk.lab.run_for(25s);

    const Json job = desk.show();
    CHECK(job.at("faults") == running.at("faults"));
    REQUIRE(job["faults"].size() == 1);
    const Json& fault = job["faults"][0];
    CHECK(fault["kind"] == "link_down");
    CHECK(cable_in(desk.lab, fault["ends"][0], fault["ends"][1]) == used);
    CHECK(fault["time"].get<double>() - died == Approx(0.5).margin(0.501));
    CHECK(fault["until"].get<double>() - restored == Approx(5).margin(5.001));
    CHECK(desk.report("job", {{"id", "1"}, {"at", died - 1}}).at("faults").empty());
    CHECK_THAT(desk.report("job", {{"id", "1"}, {"at", job.at("started").get<double>() - 1}}).dump(),
               contains("started later"));
    CHECK(desk.report("jobs", {{"since", died}, {"until", died}}).at("jobs").size() == 1);
    CHECK(desk.report("jobs", {{"since", "10s"}}).at("jobs").empty());
}

TEST_CASE("the errors of a dying cable go to the job that it met, and not to one that sees it return") {
    RecordedDesk desk;
    desk.start();
    const PortRef used = desk.trunk(true);
    desk.lab.network.set_error_rate(used, 1000);
    desk.lab.run_for(100ms);
    desk.lab.network.set_error_rate(used, 0);
    desk.cut(used);
    desk.end();
    const Json first = desk.show();
    REQUIRE(first.at("errors").size() == 1);
    CHECK(first["errors"][0]["counts"]["symbol_errors"].get<double>() >= 99);

    desk.start();
    desk.lab.restore(used);
    desk.lab.run_for(45s);
    REQUIRE(cables_among(desk, kJobHosts).contains(used));
    CHECK(desk.show().at("errors").empty());
}

TEST_CASE("a job shows when a flapping link was used again") {
    RecordedDesk desk;
    desk.start();
    const PortRef used = desk.trunk(true);
    for (unsigned flap = 0; flap < 4; ++flap) {
        desk.lab.network.cut(used);
        desk.lab.run_for(500ms);
        desk.lab.restore(used);
        desk.lab.run_for(3s);
    }
    desk.lab.run_for(2min);
    REQUIRE(desk.sm->status().problems.empty());
    const Json faults = desk.show().at("faults");
    CHECK(std::ranges::count(fields_of(faults, "kind"), "device_fault") > 0);
    for (const Json& fault : faults) CHECK(fault.at("until") > fault.at("time"));
}

TEST_CASE("a job shows when a silent switch answered again") {
    RecordedDesk desk;
    desk.start();
    sim::Behaviour& spine = desk.lab.network.behaviour(desk.lab.fabric()[desk.trunk(true)].peer.node);
    spine.silent = true;
    desk.lab.run_for(25s);
    spine.silent = false;
    const double recovered = desk.now();
    desk.lab.run_for(2min);
    const Json faults = desk.show().at("faults");
    REQUIRE(!faults.empty());
    for (const Json& fault : faults) CHECK(fault.at("until") >= recovered);
}

TEST_CASE("a link counts from the repair that gives it the job's traffic") {
    RecordedDesk desk;
    desk.start();
    const std::set<PortRef> at_first = cables_among(desk, kJobHosts);
    const PortRef first = desk.trunk(true);
    desk.cut(first);
    std::set<PortRef> gained = cables_among(desk, kJobHosts);
    std::erase_if(gained, [&](PortRef port) { return at_first.contains(port); });
    REQUIRE(!gained.empty());
    desk.cut(*gained.begin());
    desk.end();
    const Json job = desk.show();
    REQUIRE(job.at("faults").size() == 2);
    CHECK(cable_in(desk.lab, job["faults"][1]["ends"][0], job["faults"][1]["ends"][1]) == *gained.begin());
    std::set<PortRef> in_use;
    std::set<PortRef> given_up;
    for (const Json& link : job.at("links"))
        (link["in_use"] == true ? in_use : given_up).insert(cable_in(desk.lab, link["from"], link["to"]));
    CHECK(in_use == cables_among(desk, kJobHosts));
    CHECK(given_up.contains(first));
}

TEST_CASE("a dead switch is one fault, and hosts are shown as they were at the job's end") {
    RecordedDesk desk;
    desk.start();
    desk.lab.network.power_off(desk.lab.node("node4"));
    desk.lab.network.power_off(desk.lab.node("node10"));
    desk.lab.run_for(25s);
    desk.cut(desk.lab.port("leaf4", 4));
    desk.lab.cut("leaf2", 4);
    desk.lab.run_for(1s);
    desk.lab.network.power_off(desk.lab.node("leaf2"));
    desk.lab.run_for(25s);
    desk.end();
    desk.lab.network.power_on(desk.lab.node("node4"));
    desk.lab.run_for(25s);
    const Json job = desk.show();
    CHECK(fields_of(job.at("faults"), "kind") == Names{"host_down", "switch_down"});
    CHECK_THAT(job["faults"][1]["text"].get<std::string>(), contains("leaf2"));
    CHECK(fields_of(job.at("hosts"), "state") == Names{"up", "dead", "dead"});
    CHECK(job.at("errors").empty());
}

TEST_CASE("a cable that died while the manager was stopped counts") {
    RecordedDesk desk;
    desk.start();
    const PortRef used = desk.trunk(true);
    desk.sm.kill();
    desk.cut(used);
    desk.sm.start();
    desk.lab.run_for(25s);
    const Json job = desk.show();
    REQUIRE(job.at("faults").size() == 1);
    CHECK(cable_in(desk.lab, job["faults"][0]["ends"][0], job["faults"][0]["ends"][1]) == used);
    CHECK_THAT(job["notes"].dump(), contains("Nothing was recorded"));
}

TEST_CASE("a history that cannot be read costs a job only its past") {
    RecordedDesk desk;
    desk.start();
    history::Recorder broken({.path = desk.recording.path() + "/below-a-file"});
    broken.flush();
    Status status = desk.sm->status();
    status.history = broken.reader();
    const Json job = control::job_report({{{"id", "1"}}, status});
    CHECK(job.at("links").size() == cables_among(desk, kJobHosts).size());
    CHECK_THAT(job["notes"].dump(), contains("has failed"));
}

TEST_CASE("a job has the traffic of its hosts, and the errors of its links in its time") {
    RecordedDesk desk;
    desk.lab.network.conditions().load = 0.25;
    const PortRef used = desk.trunk(true);
    const auto give_errors = [&](PortRef port) {
        desk.lab.network.set_error_rate(port, 1);
        desk.lab.run_for(20s);
        desk.lab.network.set_error_rate(port, 0);
        desk.lab.run_for(25s);
    };
    give_errors(used);
    desk.start();
    const double began = desk.now();
    give_errors(used);
    give_errors(desk.trunk(false));
    const Node& node = desk.lab.fabric()[used.node];
    desk.ask("drain", {{"link", fmt::format("{}:{}", node.name(), used.number)}});
    desk.lab.run_for(25s);
    give_errors(used);
    desk.end();

    const Json job = desk.show();
    REQUIRE(job.at("errors").size() == 1);
    const Json& errors = job["errors"][0];
    CHECK(cable_in(desk.lab, errors["from"], errors["to"]) == used);
    CHECK(errors["counts"]["symbol_errors"].get<double>() == Approx(20).margin(1));
    CHECK(errors["since"].get<double>() - began == Approx(-5).margin(5.5));
    CHECK(errors["until"].get<double>() - began == Approx(25).margin(5.5));
    const Json& traffic = job.at("traffic");
    const double seconds = traffic["until"].get<double>() - traffic["since"].get<double>();
    const double rate = perf::data_bytes_per_second(desk.lab.fabric().rate(desk.lab.end_port("node3")));
    CHECK(traffic["sent_bytes"].get<double>() == Approx(3 * 0.25 * rate * seconds).epsilon(0.02));
    CHECK_THAT(job["notes"].dump(), contains("other jobs"));
}

TEST_CASE("without counters a job says so, and an ID that is used again shows its last run") {
    RecordedDesk desk(lab_settings());
    desk.start();
    desk.cut(desk.trunk(true));
    desk.end();
    const double between = desk.now();
    desk.lab.run_for(5s);
    desk.start("node[9-12]");
    const Json job = desk.show();
    CHECK(job.at("hostlist") == "node[9-12]");
    CHECK(job.at("faults").empty());
    CHECK(job.at("other_runs").size() == 1);
    CHECK(job.at("traffic").is_null());
    CHECK_THAT(job["notes"].dump(), contains("perfmgr TRUE"));
    const Json earlier = desk.report("job", {{"id", "1"}, {"at", between}});
    CHECK(earlier.at("hostlist") == kJobHosts);
    CHECK(earlier.at("faults").size() == 1);
}

}  // namespace
}  // namespace weft
