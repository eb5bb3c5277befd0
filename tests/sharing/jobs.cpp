// How managers share the jobs.
#include "policy/jobs.hpp"

#include <random>

#include "state/codec.hpp"
#include "tests/sharing/pair.hpp"

namespace weft {
namespace {

std::set<std::string> running_ids(const policy::Jobs& jobs) {
    std::set<std::string> ids;
    for (const auto& [key, job] : jobs.all)
        if (!job->ended) ids.insert(job->id);
    return ids;
}

std::set<std::string> jobs_of(const ManagerHost& manager) { return running_ids(*manager->status().jobs); }

policy::Job job_at(const std::string& id, unsigned second) {
    return {.id = id, .started = WallTime(std::chrono::seconds(second))};
}

Json start_job(ManagerPair& pair, ManagerHost& manager, const std::string& id, const char* hosts = "node[1-4]") {
    Json answer = pair.ask(manager, "job-start", {{"id", id}, {"hosts", hosts}});
    INFO(answer.dump());
    REQUIRE(answer.is_object());
    return answer;
}

using Ids = std::set<std::string>;

TEST_CASE("a job that ended long ago does not come back with a manager that was away, whatever the clocks say") {
    policy::Jobs master;
    master.start(job_at("ended", 5000), 1);
    master.start(job_at("long", 10), 1);
    policy::Jobs absent = master;
    master.end("ended", WallTime(1s));
    for (unsigned i = 0; i < 300; ++i) {
        master.start(job_at("short", 6000 + i), 1);
        master.end("short", WallTime(std::chrono::seconds(6001 + i)));
    }
    CHECK(master.all.size() == 257);
    absent.start(job_at("elsewhere", 20), 2);

    const policy::Jobs before = master;
    master.merge(absent);
    absent.merge(before);
    CHECK(running_ids(master) == Ids{"elsewhere", "long"});
    CHECK(running_ids(absent) == running_ids(master));
}

TEST_CASE("three managers come to the same jobs, in whatever order they hear of them") {
    for (unsigned seed = 1; seed <= 20; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        std::array<policy::Jobs, 3> managers;
        for (unsigned step = 0; step < 60; ++step) {
            const unsigned writer = random() % managers.size();
            const std::string id = std::to_string(random() % 6);
            const unsigned action = random() % 3;
            policy::Jobs& jobs = managers.at(writer);
            if (action == 0) jobs.start(job_at(id, random() % 40), writer + 1);
            if (action == 1) jobs.end(id, WallTime(std::chrono::seconds(random() % 40)));
            if (action == 2) jobs.merge(policy::Jobs(managers.at(random() % managers.size())));
        }
        managers[0].merge(managers[1]);
        managers[0].merge(managers[2]);
        for (policy::Jobs* standby : {&managers[1], &managers[2]}) standby->merge(managers[0]);
        const std::string agreed = Codec<policy::Jobs>::encode(managers[0]);
        CHECK(Codec<policy::Jobs>::encode(managers[1]) == agreed);
        CHECK(Codec<policy::Jobs>::encode(managers[2]) == agreed);
        CHECK(Codec<policy::Jobs>::decode({"jobs", agreed}).digest() == managers[1].digest());
    }
}

TEST_CASE("no job is taken that would make the record too large to be read") {
    policy::Job job = job_at("first", 1);
    job.hosts.assign(10000, {std::string(200, '\x01'), {1, 2}});
    policy::Jobs jobs;
    REQUIRE(jobs.has_room_for(job));
    jobs.start(job);
    CHECK(jobs.has_room_for(job));
    job.id = "second";
    CHECK_FALSE(jobs.has_room_for(job));
    jobs.end("first", WallTime(2s));
    CHECK(jobs.has_room_for(job));
}

TEST_CASE("a job that has been confirmed outlasts its master") {
    ManagerPair pair;
    pair.start_both();
    CHECK(start_job(pair, pair.first, "7")["not_copied_to"].empty());
    pair.first.kill();
    pair.lab.run_for(60s);
    REQUIRE(pair.second->status().state == SmState::master);
    CHECK(jobs_of(pair.second) == Ids{"7"});

    pair.ask(pair.second, "job-end", {{"id", "7"}});
    start_job(pair, pair.second, "8");
    pair.start(pair.first);
    REQUIRE(pair.first->status().state == SmState::master);
    CHECK(jobs_of(pair.first) == Ids{"8"});
}

TEST_CASE("a prolog and an epilog may each reach another manager") {
    ManagerPair pair(with_secret);
    pair.start_both();
    CHECK(start_job(pair, pair.second, "7")["in_force"] == false);
    start_job(pair, pair.first, "8");
    pair.settle();
    CHECK(jobs_of(pair.first) == Ids{"7", "8"});
    pair.ask(pair.second, "job-end", {{"id", "8"}});
    pair.settle();
    CHECK(jobs_of(pair.first) == Ids{"7"});
    CHECK(jobs_of(pair.second) == Ids{"7"});
    CHECK(problems_of(pair.first).empty());
}

TEST_CASE("a burst of jobs without routes costs no sweep") {
    Desk desk;
    const std::uint64_t sweeps = desk.sm->status().sweeps;
    std::vector<std::shared_ptr<const Json>> answers;
    for (unsigned i = 0; i < 50; ++i) {
        answers.push_back(Desk::send(desk.sm, "job-start", {{"id", std::to_string(i)}, {"hosts", "node[1-4]"}}));
        if (i % 2 == 0) answers.push_back(Desk::send(desk.sm, "job-end", {{"id", std::to_string(i)}}));
    }
    desk.lab.run_until_quiet();
    for (const auto& answer : answers) CHECK(answer->at("in_force") == true);
    CHECK(jobs_of(desk.sm).size() == 25);
    CHECK(desk.sm->status().sweeps == sweeps);
}

TEST_CASE("a job that starts while the manager is still looking at the subnet is not lost") {
    ManagerPair pair;
    pair.first.start();
    start_job(pair, pair.first, "7");
    CHECK(pair.first->status().jobs->running("7")->hosts.at(0).ports.size() == 1);
}

}  // namespace
}  // namespace weft
