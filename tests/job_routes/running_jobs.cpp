// The routes of jobs under real managers, judged by what the simulated switches hold.
#include <nlohmann/json.hpp>

#include <random>

#include "plan/job_routes.hpp"
#include "state/codec.hpp"
#include "tests/lab/lab.hpp"
#include "tests/lab/referee.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

using Catch::Matchers::Contains;
using Catch::Matchers::Equals;
/// A line for each switch, with its port for each LID.
using Entries = std::string;
using policy::JobRoute;

/// Each leaf has its hosts on ports 1 to 4, and an uplink to spare on ports 5 to 9.
constexpr const char* kJobTree = "fat-tree:leaves=6,spines=5,hosts=4";

struct RunningSite {
    explicit RunningSite(const std::string& topology = kJobTree, const Settings& settings = lab_settings({"auto"}))
        : lab(topology), first(lab.add_manager("node0", settings)), second(lab.add_manager("node1", settings)) {
        first.settings.sm_priority = 9;
        first.start();
        settle();
        // The hosts of leaves 1 to 4, each of which sends to another leaf.
        for (const unsigned number : {4, 8, 5, 12, 6, 16, 7, 13, 9, 17, 10, 14, 18, 11, 15, 19})
            ring.push_back(lab.end_port(fmt::format("node{}", number)));
    }

    void settle() {
        lab.run_for(5s);
        lab.run_until_quiet();
    }
    ManagerHost& master() { return first.is_master() ? first : second; }
    void submit(Order order, bool is_about_job = true) {
        answer.reset();
        master()->submit({.check = [order = std::move(order)](const Status&) { return order; },
                          .find_failures = [](const Order&, const Status&) { return std::vector<std::string>{}; },
                          .answer = [this](const OrderOutcome& outcome) { answer = outcome; },
                          .is_about_job = is_about_job});
    }
    void await_answer() {
        REQUIRE(lab.clock.run_until([&] { return answer.has_value(); }, 60s));
        CHECK_THAT(answer->refusal, Equals(""));
        CHECK_FALSE(answer->is_unfinished);
    }
    void submit_start(JobRoute route = JobRoute::ring) {
        policy::Job job{.id = id, .route = route};
        for (const PortRef port : ring) job.hosts.push_back({lab.as_built.name(port), {lab.as_built[port].guid}});
        submit({.kind = Order::Kind::start_job, .job = std::make_shared<const policy::Job>(std::move(job))});
    }
    void start(JobRoute route = JobRoute::ring) {
        submit_start(route);
        await_answer();
    }
    void submit_end() {
        submit({.kind = Order::Kind::end_job, .job = std::make_shared<const policy::Job>(policy::Job{.id = id})});
    }
    void end() {
        submit_end();
        await_answer();
    }

    Entries entries() const {
        Entries all;
        for (const PortRef at : lab.as_built.end_ports()) {
            if (at.number != 0) continue;
            for (Lid lid = 1; lid < 80; ++lid) all += fmt::format("{:x}", lab.network.forward(at.node, lid) % 16);
            all += '\n';
        }
        return all;
    }
    /// The switch ports by which one flow of the ring goes on to another switch.
    std::vector<PortRef> path(std::size_t flow) const {
        const Fabric& fabric = lab.fabric();
        const Lid lid = fabric[ring[(flow + 1) % ring.size()]].lid();
        std::vector<PortRef> exits;
        for (NodeId at = fabric[ring[flow]].peer.node;; at = fabric[exits.back()].peer.node) {
            const PortRef exit{at, lab.network.forward(at, lid)};
            if (!fabric.is_trunk(exit)) return exits;
            exits.push_back(exit);
        }
    }
    /// The flows that share a link with another.
    unsigned collisions() const {
        std::map<PortRef, unsigned> flows;
        for (std::size_t flow = 0; flow < ring.size(); ++flow)
            for (const PortRef exit : path(flow)) ++flows[exit];
        unsigned count = 0;
        for (std::size_t flow = 0; flow < ring.size(); ++flow)
            count += std::ranges::any_of(path(flow), [&](PortRef exit) { return flows[exit] > 1; });
        return count;
    }
    PortRef used_uplink() const {
        for (std::size_t flow = 0;; ++flow)
            if (!path(flow).empty()) return path(flow).front();
    }
    std::string faults(const std::vector<std::string_view>& excused = {}) {
        referee.catch_up();
        return lab.faults(excused) + referee.violation();
    }

    Lab lab;
    Referee referee{lab};
    ManagerHost& first;
    ManagerHost& second;
    std::string id = "17\n";
    std::vector<PortRef> ring;
    std::optional<OrderOutcome> answer;
};

TEST_CASE("a ring has its routes when its start is answered, and its end gives the old ones back") {
    Settings settings = lab_settings({GENERATE("auto", "minhop")});
    const std::string features = GENERATE("", ",adaptive=1");
    settings.adaptive_routing = !features.empty();
    settings.lmc = GENERATE(0, 1);
    CAPTURE(settings.routing.engines, features, settings.lmc);
    RunningSite site(kJobTree + features, settings);
    const Entries idle = site.entries();
    REQUIRE(site.collisions() > 0);
    site.start();
    CHECK(site.collisions() == 0);
    CHECK(site.first.log.count("0 flows of its ring collide") == 1);
    CHECK_THAT(site.faults(), Equals(""));
    site.end();
    CHECK(site.entries() == idle);
    CHECK_THAT(site.faults(), Equals(""));
    CHECK(site.first.log.count("pausing") == 0);
}

TEST_CASE("under an engine's SLs and VLs a ring moves to parallel cables, and no SL changes") {
    const char* engine = GENERATE("auto", "lash", "torus-2QoS");
    CAPTURE(engine);
    Settings settings = lab_settings({engine, "no_fallback"});
    settings.qos = true;
    RunningSite site("torus:size=7x3,hosts=2,trunk=3", settings);
    const Entries idle = site.entries();
    const auto before = site.first->status().snapshot->tables();
    const unsigned collisions = site.collisions();
    site.start();
    CHECK(site.collisions() < collisions);
    CHECK(site.first->status().snapshot->tables()->path_sls == before->path_sls);
    CHECK_THAT(site.faults(), Equals(""));
    site.first.kill();
    site.first.start();
    site.settle();
    CHECK(site.collisions() < collisions);
    site.end();
    CHECK(site.entries() == idle);
    CHECK(site.first.log.count("disruptive") == 0);
}

TEST_CASE("a job without a route causes no plan") {
    RunningSite site;
    const auto snapshot = site.first->status().snapshot;
    site.start(JobRoute::none);
    site.settle();
    CHECK(site.first->status().snapshot == snapshot);
}

TEST_CASE("the LID of a virtual port moves with that of its host") {
    Settings settings = lab_settings();
    settings.virtual_ports = true;
    RunningSite site(kJobTree + std::string(",vports=1"), settings);
    site.start();
    REQUIRE(site.collisions() == 0);
    unsigned compared = 0;
    for (const PortRef host : site.ring) {
        for (const auto& [index, guest] : site.lab.network.virtual_ports(host)) {
            for (const PortRef at : site.lab.as_built.end_ports()) {
                if (at.number != 0 || guest.lid == 0) continue;
                const sim::Network& network = site.lab.network;
                REQUIRE(network.forward(at.node, guest.lid) == network.forward(at.node, site.lab.fabric()[host].lid()));
                ++compared;
            }
        }
    }
    CHECK(compared > 0);
}

TEST_CASE("a ring outlasts a cable that fails, a drain, a host that restarts, and a fresh routing") {
    RunningSite site;
    const Entries idle = site.entries();
    site.start();
    const PortRef uplink = site.used_uplink();
    site.lab.network.cut(uplink);
    site.settle();
    CHECK(site.collisions() == 0);
    site.lab.restore(uplink);
    site.settle();

    const PortRef drained = site.used_uplink();
    site.submit({.kind = Order::Kind::drain, .places = {site.lab.as_built.place(drained)}}, false);
    site.await_answer();
    site.settle();
    CHECK(site.collisions() == 0);
    for (Lid lid = 1; lid < 256; ++lid) REQUIRE(site.lab.network.forward(drained.node, lid) != drained.number);
    site.submit({.kind = Order::Kind::undrain, .places = {site.lab.as_built.place(drained)}}, false);
    site.await_answer();

    site.lab.network.power_off(site.ring[3].node);
    site.settle();
    site.lab.network.power_on(site.ring[3].node);
    site.settle();
    CHECK(site.collisions() == 0);
    site.first->reroute();
    site.settle();
    CHECK(site.collisions() == 0);
    site.end();
    CHECK(site.entries() == idle);
    CHECK_THAT(site.faults(), Equals(""));
}

TEST_CASE("reroute takes the collisions out of a fabric that small rings have filled one after another") {
    RunningSite site("fat-tree:leaves=8,spines=6,hosts=6");
    const Entries idle = site.entries();
    std::vector<PortRef> hosts;
    hosts.reserve(48);
    for (unsigned number = 0; number < 48; ++number) hosts.push_back(site.lab.end_port(fmt::format("node{}", number)));
    std::mt19937 random(1);
    for (std::size_t n = 1; n < hosts.size(); ++n) std::swap(hosts[n], hosts[random() % (n + 1)]);
    const auto for_each_job = [&](const std::function<void()>& visit) {
        for (auto first = hosts.begin(); first != hosts.end(); first += 4) {
            site.id = std::to_string(first - hosts.begin());
            site.ring.assign(first, first + 4);
            visit();
        }
    };
    const auto worst_link = [&] {
        std::map<PortRef, unsigned> flows;
        unsigned most = 0;
        for_each_job([&] {
            for (std::size_t flow = 0; flow < site.ring.size(); ++flow)
                for (const PortRef exit : site.path(flow)) most = std::max(most, ++flows[exit]);
        });
        return most;
    };
    for_each_job([&] { site.start(); });
    REQUIRE(worst_link() == 2);
    site.first->reroute();
    site.settle();
    CHECK(worst_link() == 1);
    site.lab.network.power_off(site.lab.node("spine2"));
    site.settle();
    site.lab.network.power_on(site.lab.node("spine2"));
    site.lab.run_for(15s);
    site.settle();
    CHECK(worst_link() == 1);
    for_each_job([&] { site.end(); });
    CHECK(site.entries() == idle);
    CHECK_THAT(site.faults(), Equals(""));
}

TEST_CASE("a repair does not wait for the routes of a job") {
    RunningSite site;
    site.lab.clock.set_work_time(WorkQueue::routing, 3s);
    const PortRef uplink = site.used_uplink();
    site.submit_start();
    site.lab.run_for(100ms);
    site.lab.network.cut(uplink);
    site.lab.run_for(100ms);
    CHECK_THAT(site.faults(), Equals(""));
    site.await_answer();
    CHECK(site.collisions() == 0);
}

TEST_CASE("the next master rewrites no route of a job, and undoes them at its end") {
    const std::string change = GENERATE("restart", "takeover", "handover");
    const JobRoute route = GENERATE(JobRoute::ring, JobRoute::all_to_all);
    CAPTURE(change, route);
    RunningSite site;
    // These are on the first two ports of their leaves, and so are reached over two spines.
    if (route == JobRoute::all_to_all)
        std::erase_if(site.ring, [&](PortRef host) { return site.lab.as_built[host].peer.number > 2; });
    if (change != "restart") site.second.start();
    site.settle();
    const Entries idle = site.entries();
    site.start(route);
    site.settle();
    const Entries routed = site.entries();
    REQUIRE(routed != idle);
    const std::uint64_t sets = site.lab.counters().lft_sets;
    site.referee.catch_up();
    if (change == "handover")
        site.first->hand_over({.answer = [](const HandoverOutcome&) {}});
    else
        site.first.kill();
    if (change == "restart") site.first.start();
    site.settle();
    REQUIRE(site.second.is_master() == (change != "restart"));
    CHECK(site.lab.counters().lft_sets == sets);
    CHECK_THAT(site.master()->status().summary, Contains("routed by auto"));
    CHECK(site.master()->status().job_routes->outcomes.at(0).moved > 0);
    site.end();
    CHECK(site.entries() == idle);
    CHECK_THAT(site.faults(), Equals(""));
}

TEST_CASE("a master that dies while it moves a job's routes leaves none behind") {
    const bool is_ending = GENERATE(false, true);
    const unsigned sets = GENERATE(1, 2);
    CAPTURE(is_ending, sets);
    RunningSite site;
    const Entries idle = site.entries();
    if (is_ending) site.start();
    const std::uint64_t last = site.lab.counters().lft_sets + sets;
    if (is_ending)
        site.submit_end();
    else
        site.submit_start();
    REQUIRE(site.lab.clock.run_until([&] { return site.lab.counters().lft_sets >= last; }, 1s));
    site.referee.catch_up();
    site.first.kill();
    site.first.start();
    site.settle();
    if (!is_ending) CHECK(site.collisions() == 0);
    site.end();
    CHECK(site.entries() == idle);
}

TEST_CASE("a master that dies while a cable returns leaves no entry of a job behind") {
    // With no uplink to spare, the ring has better routes once the cable is back.
    const unsigned sets = GENERATE(range(1U, 9U));
    CAPTURE(sets);
    RunningSite site("fat-tree:leaves=6,spines=4");
    const Entries idle = site.entries();
    site.lab.cut("leaf1", 5);
    site.settle();
    site.start();
    REQUIRE(site.collisions() > 0);
    const std::uint64_t last = site.lab.counters().lft_sets + sets;
    site.lab.restore("leaf1", 5);
    site.lab.clock.run_until([&] { return site.lab.counters().lft_sets >= last; }, 5s);
    site.referee.catch_up();
    site.first.kill();
    site.first.start();
    site.settle();
    CHECK(site.collisions() == 0);
    site.end();
    CHECK(site.entries() == idle);
}

TEST_CASE("a job on a frozen switch gets its routes when that recovers, and others need not wait") {
    const bool has_host_there = GENERATE(false, true);
    CAPTURE(has_host_there);
    RunningSite site;
    const Entries idle = site.entries();
    const char* leaf = has_host_there ? "leaf2" : "leaf5";
    site.lab.behaviour(leaf).silent = true;
    site.first->sweep();
    site.lab.run_for(10s);
    site.start();
    const JobRoutes::Outcome outcome = site.first->status().job_routes->outcomes.at(0);
    CHECK(outcome.refusal.empty() == !has_host_there);
    CHECK((site.collisions() == 0) == !has_host_there);
    site.lab.behaviour(leaf).silent = false;
    site.lab.run_for(70s);
    CHECK(site.collisions() == 0);
    site.end();
    CHECK(site.entries() == idle);
    CHECK_THAT(site.faults(), Equals(""));
}

TEST_CASE("stored entries that lead astray are not written") {
    RunningSite site;
    site.start();
    site.first.kill();
    std::string& file =
        site.first.store.files.at(Codec<RoutingRecord>::file_name(site.lab.as_built[site.first.port].guid));
    nlohmann::json record = nlohmann::json::parse(file);
    const Lid lid = site.lab.fabric()[site.ring[0]].lid();
    for (nlohmann::json& entry : record.at("job_routes").at("jobs").at(0).at("moved"))
        entry["entries"] = fmt::format("{:04x}0105{:04x}fe05ffff0505", lid, lid);
    file = record.dump();
    site.first.start();
    site.settle();
    CHECK(site.collisions() == 0);
    CHECK_THAT(site.faults(), Equals(""));
}

TEST_CASE("a job gets the routes to its hosts when an older job on them ends") {
    RunningSite site;
    const std::vector<PortRef> later = site.ring;
    std::ranges::reverse(site.ring);
    site.id = "older";
    site.start();
    site.ring = later;
    site.id = "later";
    site.start();
    REQUIRE(site.collisions() > 0);
    site.id = "older";
    site.end();
    CHECK(site.collisions() == 0);
}

}  // namespace
}  // namespace weft
