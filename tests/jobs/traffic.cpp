// Which links a job uses and where its ring collides, against the packets' ways through the devices.
#include "reports/traffic.hpp"

#include <random>

#include "offline/prediction.hpp"
#include "tests/jobs/sites.hpp"
#include "tests/support/trunks.hpp"
#include "topology/topology.hpp"

namespace weft {
namespace {

std::string random_nodes(unsigned count, unsigned of, unsigned seed) {
    Names names = expand_hostlist(fmt::format("node[0-{}]", of - 1));
    std::mt19937 random(seed);
    std::ranges::shuffle(names, random);
    names.resize(count);
    return join(names, ",");
}

std::size_t colliding_on_devices(const Desk& desk, const std::vector<std::vector<PortRef>>& rings) {
    std::vector<std::vector<PortRef>> routes;
    std::map<PortRef, unsigned> flows;
    for (const std::vector<PortRef>& ring : rings)
        for (std::size_t i = 0; i < ring.size(); ++i)
            for (const PortRef exit : routes.emplace_back(desk.route(ring[i], ring[(i + 1) % ring.size()])))
                ++flows[exit];
    return std::ranges::count_if(routes, [&](const std::vector<PortRef>& route) {
        return std::ranges::any_of(route, [&](PortRef exit) { return flows[exit] > 1; });
    });
}

TEST_CASE("a job's links and its ring's collisions are those of the devices") {
    Desk desk(GENERATE("fat-tree3:radix=4,hosts=3", "torus:size=4x3,hosts=2"), lab_settings({"auto"}));
    desk.lab.network.cut(trunks_of(desk.lab.fabric()).at(3));
    desk.lab.run_until_quiet();
    for (unsigned seed = 1; seed <= 4; ++seed) {
        const std::string list = random_nodes(5 * seed - 2, 24, seed);
        CAPTURE(list);
        desk.ask("job-start", {{"id", "1"}, {"hosts", list}});
        const Json job = desk.ask("job", {{"id", "1"}});
        std::set<PortRef> shown;
        for (const Json& link : job.at("links")) shown.insert(cable_in(desk.lab, link["from"], link["to"]));
        CHECK(shown == cables_among(desk, list));
        for (const PortRef trunk : trunks_of(desk.lab.fabric())) {
            const std::string link = fmt::format("{}:{}", desk.lab.fabric()[trunk.node].name(), trunk.number);
            CHECK(desk.ask("who-uses", {{"link", link}}).at("jobs").size() == shown.count(trunk));
        }

        std::vector<PortRef> ring;
        for (const std::string& name : expand_hostlist(list)) ring.push_back(desk.lab.end_port(name));
        const Json report = desk.ask("contention", {{"hosts", list}, {"pattern", "ring"}});
        CHECK(report.at("flows") == ring.size());
        CHECK(report.at("colliding_flows") == colliding_on_devices(desk, {ring}));
    }
}

TEST_CASE("with adaptive routing a job has every link that a switch may choose") {
    Settings settings = lab_settings();
    settings.adaptive_routing = true;
    Desk desk("fat-tree:leaves=4,spines=3,hosts=3,adaptive=1", settings);
    REQUIRE(desk.lab.network.choices(desk.lab.node("leaf0"), desk.lab.lid("node3")).size() == 3);
    desk.ask("job-start", {{"id", "1"}, {"hosts", "node[0,3]"}});
    CHECK(desk.ask("job", {{"id", "1"}}).at("links").size() == 2 + 2 * 3);
}

TEST_CASE("a ring goes rail by rail, and loses the flows of a dead rail") {
    Desk desk(railed_fabric(), lab_settings({"auto"}));
    const Json request{{"hosts", "gpu[0,3,1,4,2,5]"}, {"pattern", "ring"}};
    std::vector<std::vector<PortRef>> rings(3);
    for (unsigned rail = 0; rail < 3; ++rail)
        for (const std::string& host : expand_hostlist(request["hosts"].get<std::string>()))
            rings[rail].push_back(adapter_of(desk.lab.fabric(), host, rail));
    CHECK(desk.ask("contention", request).at("colliding_flows") == colliding_on_devices(desk, rings));
    desk.lab.network.cut(rings[0][2]);
    desk.lab.run_until_quiet();
    const Json report = desk.ask("contention", request);
    CHECK(report.at("flows") == 16);
    CHECK(report.at("lost_flows") == 2);
    CHECK_THAT(desk.says("contention", {{"hosts", "gpu0,gpu77"}}), contains("gpu77"));
    CHECK_THAT(desk.says("contention", {{"hosts", "gpu0,spine0"}}), contains("spine0 is a switch"));
}

TEST_CASE("more than half the flows of a random ring collide on the 648-host tree") {
    const Site site = site_of(load_topology("fat-tree:leaves=36,spines=18"), lab_settings());
    const Status status{.snapshot = std::make_shared<const Snapshot>(programmed(site.fabric, plan_site(site).tables))};
    double colliding = 0;
    for (unsigned seed = 1; seed <= 10; ++seed) {
        const Json request{{"hosts", random_nodes(600, 648, seed)}, {"pattern", "ring"}};
        colliding += control::contention_report({request, status}).at("colliding_flows").get<double>() / 10;
    }
    CHECK(colliding == Approx(334).margin(15));
}

TEST_CASE("contention after a failure is what the daemon then has, with a job's routes") {
    Desk desk("fat-tree:leaves=6,spines=3,hosts=3");
    const Json request{{"hosts", random_nodes(16, 18, 1)}, {"pattern", "ring"}};
    desk.ask("job-start", {{"id", "1"}, {"hosts", request["hosts"]}, {"route", "ring"}});
    const Site site = captured_site(desk.ask("capture"), "capture", desk.sm.settings);
    const char* victim = GENERATE("spine1", "leaf4");
    const std::vector<PortRef> cables =
        site.fabric.linked_ports(site.fabric.find(desk.lab.fabric()[desk.lab.node(victim)].guid));
    Fabric damaged = site.fabric;
    pull_cables(damaged, cables);
    const Snapshot then = programmed(std::move(damaged), predict(site, plan_site(site), cables).tables);
    const Json predicted = control::contention_on(then, {request, desk.sm->status()});

    desk.lab.network.power_off(desk.lab.node(victim));
    desk.lab.run_for(1min);
    const Json real = desk.ask("contention", request);
    for (const char* key : {"flows", "colliding_flows", "lost_flows", "dead_hosts"})
        CHECK(predicted.at(key) == real.at(key));
    const auto loads = [](const Json& report) {
        std::map<std::string, unsigned> flows;
        for (const Json& link : report.at("links")) flows[link.at("name")] = link.at("flows");
        return flows;
    };
    CHECK(loads(predicted) == loads(real));
}

}  // namespace
}  // namespace weft
