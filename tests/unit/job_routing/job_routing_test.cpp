#include "tests/support/catch.hpp"
#include "tests/unit/job_routing/job_site.hpp"
#include "tests/unit/routing/checker.hpp"

namespace weft {
namespace {

using Catch::Matchers::Contains;
using Catch::Matchers::Equals;
using policy::JobRoute;

constexpr const char* kTree = "fat-tree:leaves=36,spines=18";

/// For each entry that differs, its LID.
std::multiset<Lid> moved_lids(const routing::Tables& before, const routing::Tables& after) {
    std::multiset<Lid> lids;
    for (std::uint32_t id = 0; id < before.lfts.size(); ++id)
        for (Lid lid = 0; before.lfts[id] != after.lfts[id] && lid < before.network->lid_limit; ++lid)
            if (before.forwarding(id).port(lid) != after.forwarding(id).port(lid)) lids.insert(lid);
    return lids;
}

bool are_all_of(std::multiset<Lid> lids, const JobSite& site, const JobHosts& hosts) {
    for (const policy::JobHost& host : hosts)
        for (const Guid port : host.ports) lids.erase(site.plan().lids.at(port).first);
    return lids.empty();
}

void check_one_ring(const JobSite& idle, unsigned seeds) {
    std::size_t collisions_before = 0;
    for (unsigned seed = 1; seed <= seeds; ++seed) {
        CAPTURE(seed);
        JobSite site = idle;
        std::mt19937 random(seed);
        const std::size_t count = seed % 2 == 0 ? site.hosts.size() : 1 + random() % site.hosts.size();
        const JobHosts hosts = site.shuffled_hosts(count, random);
        site.start("ring", hosts);
        REQUIRE(site.flows(site.tables()).collisions() == 0);
        const std::multiset<Lid> moved = moved_lids(idle.tables(), site.tables());
        CHECK(are_all_of(moved, site, hosts));
        CHECK(site.last_outcome().moved == moved.size());
        CHECK(site.last_outcome().collisions == 0);
        CHECK(site.last_outcome().collisions_before == site.flows(idle.tables()).collisions());
        collisions_before += site.last_outcome().collisions_before;
        if (seed == 2) CHECK_THAT(routing::find_fault(site.tables()), Equals(""));
        site.end("ring");
        CHECK(site.plan().tables == idle.plan().tables);
    }
    CHECK(collisions_before > 0);
}

TEST_CASE("no flow of a ring collides on a whole tree, wherever its hosts are") {
    const char* topology = GENERATE("fat-tree:leaves=7,spines=3,hosts=6,trunk=2", "fat-tree:leaves=5,spines=4,hosts=3",
                                    "fat-tree3:radix=6", "fat-tree3:radix=8,pods=3");
    CAPTURE(topology);
    check_one_ring(JobSite(topology), 20);
}

TEST_CASE("no flow of a ring collides on 648 hosts, or on rails with parallel cables", "[long]") {
    check_one_ring(JobSite(kTree), 30);
    check_one_ring(JobSite(railed_cluster(4)), 16);
}

TEST_CASE("a ring in the order of the cabling moves nothing") {
    JobSite site("fat-tree:leaves=6,spines=4");
    site.start("ring", {site.hosts.begin() + 4, site.hosts.begin() + 16});
    CHECK(site.tables().lfts == site.engine_tables().lfts);
}

TEST_CASE("rings that fill the fabric leave each other's routes alone, and few flows collide", "[long]") {
    JobSite site(kTree);
    std::mt19937 random(GENERATE(1, 2));
    const JobHosts all = site.shuffled_hosts(648, random);
    const auto hosts_of = [&](std::ptrdiff_t job) { return JobHosts(&all[job * 72], &all[job * 72] + 72); };
    for (unsigned job = 0; job < 9; ++job) {
        const auto before = site.plan().tables;
        site.start(std::to_string(job), hosts_of(job));
        CHECK(are_all_of(moved_lids(*before, site.tables()), site, hosts_of(job)));
    }
    const unsigned collisions = site.flows(site.tables()).collisions();
    CHECK(collisions * 4 <= site.flows(site.engine_tables()).collisions());
    std::size_t reported = 0;
    for (const JobRoutes::Outcome& outcome : site.plan().job_routes->outcomes) reported += outcome.collisions;
    CHECK(reported == collisions);
    const auto before = site.plan().tables;
    site.end("4");
    CHECK(are_all_of(moved_lids(*before, site.tables()), site, hosts_of(4)));
}

TEST_CASE("rings that start one after another leave paths for the next", "[long]") {
    const auto [topology, jobs, size, percent] = GENERATE(table<const char*, unsigned, unsigned, unsigned>(
        {{kTree, 2, 324, 4}, {kTree, 4, 162, 10}, {kTree, 9, 72, 17}, {"fat-tree3:radix=12", 6, 72, 33}}));
    CAPTURE(topology, jobs);
    const JobSite idle(topology);
    unsigned before = 0;
    unsigned after = 0;
    for (unsigned seed = 1; seed <= 10; ++seed) {
        JobSite site = idle;
        std::mt19937 random(seed);
        const JobHosts all = site.shuffled_hosts(std::size_t{jobs} * size, random);
        for (auto first = all.begin(); first != all.end(); first += size)
            site.start(std::to_string(first - all.begin()), {first, first + size});
        const FlowCount flows = site.flows(site.tables());
        CHECK(flows.worst_link() <= 2);
        before += site.flows(idle.tables()).collisions();
        after += flows.collisions();
    }
    CAPTURE(before, after);
    CHECK(after * 100 <= before * percent);
}

TEST_CASE("on a damaged tree a tenth of the collisions stay at most", "[long]") {
    const auto [topology, count] = GENERATE(table<const char*, unsigned>(
        {{"fat-tree:leaves=36,spines=18,cut=12", 600}, {"fat-tree3:radix=12,cut=12", 360}}));
    CAPTURE(topology);
    JobSite site(topology);
    std::mt19937 random(1);
    site.start("ring", site.shuffled_hosts(count, random));
    CHECK(site.flows(site.tables()).collisions() * 10 <= site.flows(site.engine_tables()).collisions());
}

TEST_CASE("with too few uplinks a ring shares them evenly") {
    JobSite site("fat-tree:leaves=12,spines=4,hosts=8");
    std::mt19937 random(1);
    site.start("ring", site.shuffled_hosts(96, random));
    CHECK(site.flows(site.engine_tables()).worst_link() > 3);
    CHECK(site.flows(site.tables()).worst_link() == 2);
}

TEST_CASE("the older of two jobs on one host has the routes to it") {
    JobSite site("fat-tree:leaves=8,spines=4");
    std::mt19937 random(1);
    const JobHosts hosts = site.shuffled_hosts(24, random);
    site.start("older", {hosts.begin(), hosts.begin() + 16});
    const auto before = site.plan().tables;
    site.start("newer", {hosts.rbegin(), hosts.rbegin() + 16});
    CHECK(are_all_of(moved_lids(*before, site.tables()), site, {hosts.begin() + 16, hosts.end()}));
}

TEST_CASE("a repair keeps the routes of a ring that still arrive, and the next plan improves them") {
    JobSite site("fat-tree:leaves=12,spines=7,hosts=6");
    std::mt19937 random(GENERATE(1, 2, 3));
    site.start("ring", site.shuffled_hosts(72, random));
    const std::size_t moved = site.last_outcome().moved;
    REQUIRE(site.cut(site.flows(site.tables()).paths.front().front()));
    CHECK_THAT(routing::find_fault(site.tables()), Equals(""));
    CHECK(site.last_outcome().moved > moved * 2 / 3);
    CHECK(site.plan().job_routes->is_due);
    site.follow_jobs();
    CHECK(site.flows(site.tables()).collisions() == 0);
    CHECK_FALSE(site.plan().job_routes->is_due);
}

/// Cuts each cable in turn, and returns how many of those repairs give all jobs the engine's routes.
unsigned count_repairs_that_take_all_back(const JobSite& running) {
    unsigned count = 0;
    const auto& links = running.tables().network->links;
    for (std::uint32_t link = 0; link < links.size(); ++link) {
        CAPTURE(link);
        JobSite site = running;
        if (links[link].reverse < link || !site.cut(link)) continue;
        CHECK_THAT(routing::find_fault(site.tables()), Equals(""));
        if (site.plan().tables != site.plan().basis.tables) continue;
        ++count;
        CHECK(site.plan().job_routes->is_due);
        for (const JobRoutes::Outcome& outcome : site.plan().job_routes->outcomes) {
            CHECK(outcome.moved == 0);
            CHECK_THAT(outcome.refusal, Equals(""));
        }
        site.follow_jobs();
        CHECK_THAT(routing::find_fault(site.tables()), Equals(""));
        CHECK(site.plan().tables != site.plan().basis.tables);
    }
    return count;
}

TEST_CASE("if the routes of jobs fail the proof in a repair, all become the engine's until the next plan") {
    const char* topology =
        GENERATE("fat-tree3:radix=6,cut=25", "fat-tree:leaves=12,spines=4,cut=10", "fat-tree:leaves=16,spines=3,cut=8");
    CAPTURE(topology);
    const JobSite idle(topology);
    unsigned taken_back = 0;
    for (unsigned seed = 1; seed <= 3; ++seed) {
        CAPTURE(seed);
        JobSite site = idle;
        std::mt19937 random(seed);
        const JobHosts hosts = site.shuffled_hosts(48, random);
        site.start("older", {hosts.begin(), hosts.begin() + 24});
        site.start("newer", {hosts.begin() + 24, hosts.end()});
        // One cable cannot break the routes to so many hosts, so only the proof can take them all back.
        const std::multiset<Lid> moved = moved_lids(idle.tables(), site.tables());
        REQUIRE(std::set(moved.begin(), moved.end()).size() >= 16);
        taken_back += count_repairs_that_take_all_back(site);
    }
    CHECK(taken_back > 0);
}

TEST_CASE("all-to-all lowers the worst link of the job") {
    const char* topology = GENERATE("fat-tree:leaves=12,spines=6", "fat-tree:leaves=12,spines=3,hosts=6,trunk=2,cut=3",
                                    "fat-tree3:radix=6");
    const JobSite idle(topology);
    unsigned gain = 0;
    for (unsigned seed = 1; seed <= 5; ++seed) {
        CAPTURE(topology, seed);
        JobSite site = idle;
        std::mt19937 random(seed);
        const JobHosts hosts = site.shuffled_hosts(30, random);
        site.start("all", hosts, JobRoute::all_to_all);
        const unsigned before = site.flows(idle.tables()).worst_link();
        const unsigned after = site.flows(site.tables()).worst_link();
        REQUIRE(after <= before);
        gain += before - after;
        CHECK(site.last_outcome().worst_link_before == before);
        CHECK(site.last_outcome().worst_link == after);
        CHECK(are_all_of(moved_lids(idle.tables(), site.tables()), site, hosts));
    }
    CHECK(gain >= 15);
}

TEST_CASE("the routes of jobs are safe beside detours, and on parallel cables") {
    const auto [topology, engine] =
        GENERATE(table<const char*, const char*>({{"fat-tree3:radix=6,cut=30", "auto"},
                                                  {"fat-tree3:radix=6,cut=12", "nue"},
                                                  {"fat-tree:leaves=8,spines=3,cut=7", "updn"},
                                                  {"mesh:size=3x4,trunk=2,hosts=2", "auto"}}));
    const JobSite idle(topology, engine);
    std::size_t moved = 0;
    for (unsigned seed = 1; seed <= 4; ++seed) {
        CAPTURE(topology, engine, seed);
        JobSite site = idle;
        std::mt19937 random(seed);
        site.start("job", site.shuffled_hosts(site.hosts.size() * 3 / 4, random),
                   seed == 1 ? JobRoute::all_to_all : JobRoute::ring);
        CHECK_THAT(routing::find_fault(site.tables()), Equals(""));
        CHECK(site.flows(site.tables()).worst_link() <= site.flows(idle.tables()).worst_link());
        UNSCOPED_INFO(site.last_outcome().refusal);
        moved += site.last_outcome().moved;
    }
    CHECK(moved > 0);
}

TEST_CASE("a job is told why its routes cannot move") {
    const auto [topology, engine, reason] = GENERATE(table<const char*, const char*, const char*>(
        {{"mesh:size=4x4", "auto", "not a tree"}, {"torus:size=7x7", "lash", "SLs and VLs"}}));
    JobSite site(topology, engine);
    site.start("ring", site.hosts);
    CHECK_THAT(site.last_outcome().refusal, Contains(reason));
    CHECK(site.plan().tables == site.plan().basis.tables);
}

}  // namespace
}  // namespace weft
