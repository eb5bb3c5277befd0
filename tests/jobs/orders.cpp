// Starting and ending jobs, and what their lists of hosts stand for.
#include "policy/jobs.hpp"
#include "reports/job_hosts.hpp"
#include "tests/jobs/sites.hpp"

namespace weft {
namespace {

std::vector<Guid> rails_in_job(Desk& desk, const std::string& id, std::size_t host) {
    return desk.sm->status().jobs->running(id)->hosts.at(host).ports;
}

std::vector<Guid> rails_as_built(const Lab& lab, const std::string& host) {
    std::vector<Guid> guids;
    guids.reserve(3);
    for (unsigned rail = 0; rail < 3; ++rail) guids.push_back(lab.as_built[adapter_of(lab.as_built, host, rail)].guid);
    return guids;
}

TEST_CASE("a start or an end may be repeated, and other hosts make another run") {
    Desk desk;
    const Json start{{"id", "7"}, {"hosts", "node[5,1-3]"}};
    CHECK(desk.ask("job-start", start).at("was_running") == false);
    const Json first = desk.ask("jobs").at("jobs");
    REQUIRE(first.size() == 1);
    CHECK(first[0]["hostlist"] == "node[5,1-3]");
    desk.lab.run_for(5s);
    CHECK(desk.ask("job-start", start).at("was_running") == true);
    CHECK(desk.ask("jobs").at("jobs") == first);

    CHECK_THAT(desk.says("job-start", {{"id", "7"}, {"hosts", "node9"}}), contains("has been ended"));
    const Json second = desk.ask("job", {{"id", "7"}});
    CHECK(second["hostlist"] == "node9");
    REQUIRE(second["other_runs"].size() == 1);
    CHECK(second["other_runs"][0]["started"] == first[0]["started"]);
    CHECK(desk.ask("job", {{"id", "7"}, {"started", first[0]["started"]}})["hostlist"] == "node[5,1-3]");
    CHECK_THAT(second["notes"].dump(), contains("There is no history"));

    CHECK(desk.ask("job-end", {{"id", "7"}}).at("was_running") == true);
    CHECK(desk.ask("job-end", {{"id", "7"}}).at("was_running") == false);
    CHECK(desk.ask("jobs").at("jobs").empty());
    CHECK(desk.ask("jobs", {{"since", "1h"}}).at("jobs").size() == 2);
}

TEST_CASE("a bad job gets a message that names the fault, and changes nothing") {
    Desk desk;
    const auto refusal = [&](const std::string& id, const std::string& hosts, const char* route = "none") {
        return desk.ask("job-start", {{"id", id}, {"hosts", hosts}, {"route", route}}).get<std::string>();
    };
    CHECK_THAT(refusal(" ", "node1"), contains("ID is empty"));
    CHECK_THAT(refusal(std::string(129, 'x'), "node1"), contains("longer than 128"));
    CHECK_THAT(refusal("1", "node[1-"), contains("node[1-") && contains("lacks a ]"));
    CHECK_THAT(refusal("1", ","), contains("empty"));
    CHECK_THAT(refusal("1", "node[1-3],NODE2"), contains("NODE2") && contains("twice"));
    CHECK_THAT(refusal("1", fmt::format("node1,{}", desk.lab.lid("node1"))), contains("twice"));
    CHECK_THAT(refusal("1", "cpu[1-40000],leaf0"), contains("no host of the list") && contains("cpu[1-40000]"));
    CHECK_THAT(refusal("1", "[1000-40000]"), contains("name no port"));
    CHECK_THAT(refusal("1", "node1", "star"), contains("star"));
    CHECK(desk.sm->status().jobs->all.empty());
    CHECK_THAT(desk.says("job", {{"id", "1"}}), contains("no job"));
}

TEST_CASE("a job's ID and the names of its hosts stay text") {
    Desk desk;
    const std::string id = "'; drop table jobs; --\n\x1b[2J<b>";
    const Json done = desk.ask("job-start", {{"id", id}, {"hosts", "node1,\x1b]0;x"}});
    CHECK_THAT(done.at("name").dump() + done.at("warnings").dump(), !contains("\\u001b") && !contains("\\n"));
    const Json job = desk.ask("job", {{"id", id}});
    CHECK(job["id"] == id);
    CHECK(job["hostlist"] == "node1,\\x1b]0;x");
}

TEST_CASE("a host that is dead or unknown at the start stays in the job") {
    Desk desk;
    const Guid dead = desk.lab.fabric()[desk.lab.end_port("node4")].guid;
    desk.lab.network.power_off(desk.lab.node("node4"));
    desk.lab.run_until_quiet();
    const Json done = desk.ask("job-start", {{"id", "1"}, {"hosts", "node[3-5],stranger"}});
    CHECK_THAT(done["warnings"].dump(), contains("last known ports: node4") && contains("name alone: stranger"));
    CHECK(rails_in_job(desk, "1", 1) == std::vector{dead});
    CHECK(fields_of(desk.ask("job", {{"id", "1"}})["hosts"], "state") == Names{"up", "dead", "up", "unknown"});
    CHECK(desk.ask("jobs")["jobs"][0]["dead_hosts"] == Names{"node4", "stranger"});

    desk.lab.network.power_on(desk.lab.node("node4"));
    desk.lab.run_until_quiet();
    CHECK(desk.ask("job", {{"id", "1"}})["hosts"][1]["state"] == "up");
}

TEST_CASE("a host with a dead rail keeps the others in their places") {
    Desk desk(railed_fabric(), lab_settings({"auto"}));
    desk.lab.network.cut(adapter_of(desk.lab.fabric(), "gpu1", 0));
    for (const unsigned rail : {0, 1, 2}) desk.lab.network.cut(adapter_of(desk.lab.fabric(), "gpu4", rail));
    desk.lab.run_until_quiet();
    desk.ask("job-start", {{"id", "1"}, {"hosts", "gpu[1,2,4]"}});
    desk.ask("job-start", {{"id", "alone"}, {"hosts", "gpu1"}});
    CHECK(rails_in_job(desk, "1", 0) == rails_as_built(desk.lab, "gpu1"));
    CHECK(rails_in_job(desk, "1", 1) == rails_as_built(desk.lab, "gpu2"));
    CHECK(rails_in_job(desk, "1", 2) == rails_as_built(desk.lab, "gpu4"));
    CHECK(rails_in_job(desk, "alone", 0) == rails_as_built(desk.lab, "gpu1"));
    CHECK(fields_of(desk.ask("job", {{"id", "1"}})["hosts"], "state") == Names{"degraded", "up", "dead"});
}

TEST_CASE("so does one whose rail has never been seen, or has lost its name") {
    Lab lab(railed_fabric());
    lab.network.cut(adapter_of(lab.fabric(), "gpu1", 1));
    ManagerHost& sm = lab.bring_up(lab_settings({"auto"}));
    const NodeId booting = adapter_of(lab.fabric(), "gpu2", 0).node;
    lab.network.mutable_fabric()[booting].description = "MT4123 ConnectX6 Mellanox Technologies";
    lab.network.reboot(booting);
    lab.run_until_quiet();
    Desk::send(sm, "job-start", {{"id", "1"}, {"hosts", "gpu[1-3]"}});
    lab.run_until_quiet();
    const policy::JobPtr job = sm->status().jobs->running("1");
    std::vector<Guid> expected = rails_as_built(lab, "gpu1");
    expected[1] = 0;
    CHECK(job->hosts[0].ports == expected);
    CHECK(job->hosts[1].ports == rails_as_built(lab, "gpu2"));
}

TEST_CASE("a start that asks for routes tells what they do") {
    Desk desk("fat-tree:leaves=6,spines=3,hosts=3");
    const Json ring{{"hosts", "node[0,3,1,6,2,9,4,12,7,15]"}, {"pattern", "ring"}};
    const Json before = desk.ask("contention", ring).at("colliding_flows");
    REQUIRE(before > 0);
    const Json done = desk.ask("job-start", {{"id", "1"}, {"hosts", ring["hosts"]}, {"route", "ring"}});
    CHECK(done.at("in_force") == true);
    CHECK(done.at("routes").at("collisions_before") == before);
    CHECK(done["routes"]["collisions"] == 0);
    CHECK(desk.ask("contention", ring).at("colliding_flows") == 0);
    CHECK(desk.ask("job", {{"id", "1"}}).at("routes") == done["routes"]);
}

TEST_CASE("a start names the older job on its hosts, and an end the switch that may keep its routes") {
    Desk desk;
    const char* hosts = "node[3,6,4,9,5,12,7,10,13,8,11,14]";
    REQUIRE(desk.ask("job-start", {{"id", "a"}, {"hosts", hosts}, {"route", "ring"}}).at("routes").at("moved") > 0);
    const Json later = desk.ask("job-start", {{"id", "b"}, {"hosts", "node[3,6]"}, {"route", "ring"}});
    CHECK_THAT(later.at("warnings").dump(), contains("shares with them: 'a'"));
    CHECK(desk.ask("job-end", {{"id", "b"}}).at("failures").empty());
    for (const char* leaf : {"leaf1", "leaf2", "leaf3", "leaf4"}) desk.lab.behaviour(leaf).refuses_sets = true;
    const auto ended = Desk::send(desk.sm, "job-end", {{"id", "a"}});
    REQUIRE(desk.lab.clock.run_until([&] { return !ended->is_null(); }, 10min));
    CHECK(ended->at("in_force") == false);
}

TEST_CASE("a manager whose last look lacks a host finds it in the record of the hardware") {
    Desk desk;
    const auto hardware = desk.sm->status().hardware;
    const Guid port = desk.lab.fabric()[desk.lab.end_port("node7")].guid;
    desk.lab.network.power_off(desk.lab.node("leaf2"));
    desk.lab.run_for(15s);
    Status status = desk.sm->status();
    REQUIRE_FALSE(status.snapshot->by_guid(port));
    status.hardware = hardware;
    CHECK(control::find_job_hosts(status, "node7").hosts.at(0).ports == std::vector{port});
}

}  // namespace
}  // namespace weft
