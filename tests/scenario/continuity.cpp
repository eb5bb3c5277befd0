// What a restart or takeover must leave as it is: routes, path SLs and running links.
#include "tests/lab/lab.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

using PathSls = std::map<std::pair<Guid, Lid>, unsigned>;

/// From each switch to each host, as the SA would give them.
PathSls path_sls_of(const ManagerHost& sm) {
    const auto tables = sm->status().snapshot->tables();
    PathSls sls;
    for (std::uint32_t source = 0; source < tables->network->switches.size(); ++source)
        for (const weft_endpoint& to : tables->network->endpoints)
            if (to.kind == WEFT_HOST)
                sls[{tables->network->switches[source].guid, to.lid}] = tables->path_sl(source, to.lid);
    return sls;
}

bool has_several_sls(const PathSls& sls) {
    return std::ranges::any_of(sls, [](const auto& entry) { return entry.second != 0; });
}

Settings ranked(const std::string& engine, unsigned priority) {
    Settings settings = lab_settings({engine});
    settings.sm_priority = priority;
    return settings;
}

PortRef nth_trunk(const Lab& lab, std::size_t number) {
    std::vector<PortRef> trunks;
    for (NodeId node = 0; node < lab.as_built.nodes.size(); ++node)
        for (const PortRef port : lab.as_built.linked_ports(node))
            if (lab.as_built.is_trunk(port) && port < lab.as_built[port].peer) trunks.push_back(port);
    return trunks.at(number % trunks.size());
}

ManagerHost& start_on_last_host(Lab& lab, const Settings& settings) {
    const auto last =
        std::find_if_not(lab.as_built.nodes.rbegin(), lab.as_built.nodes.rend(), std::mem_fn(&Node::is_switch));
    return lab.start_manager(last->name().substr(0, last->name().find(' ')), settings);
}

std::string& routing_record(Lab& lab, ManagerHost& sm) {
    return sm.store.files.at(fmt::format("weft-routing-{:016x}.json", lab.fabric()[sm.port].guid));
}

TEST_CASE("a restart moves no route and no path SL, also after faults") {
    const std::string engine = GENERATE("lash", "dfsssp", "torus-2QoS");
    const std::string topology = GENERATE("torus:size=5x5,hosts=2", "random:switches=24,degree=3,hosts=2");
    if (engine == "torus-2QoS" && !topology.starts_with("torus")) return;
    const unsigned faults = GENERATE(0, 1, 3);
    CAPTURE(engine, topology, faults);
    Lab lab(topology);
    ManagerHost& sm = lab.bring_up(ranked(engine, 0));
    for (unsigned fault = 0; fault < faults; ++fault) {
        lab.network.cut(nth_trunk(lab, 7 * fault + 3));
        lab.run_for(11s);
        if (fault > 0) lab.restore(nth_trunk(lab, 7 * fault - 4));
        lab.run_for(11s);
    }
    const PathSls sls = path_sls_of(sm);
    REQUIRE(has_several_sls(sls));
    const auto lft_sets = lab.counters().lft_sets;
    sm.log.text.clear();
    sm.start();
    lab.run_until_quiet();
    CHECK((path_sls_of(sm) == sls));
    CHECK(lab.counters().lft_sets == lft_sets);
    CHECK_THAT(sm.log.text, contains("kept the running tables") && !contains("disruptive"));
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a restart that changes path SLs says so") {
    Lab lab("torus:size=7,hosts=1");
    ManagerHost& sm = lab.bring_up(ranked("lash", 0));
    const PathSls sls = path_sls_of(sm);
    const std::string cause = GENERATE("VLs", "engine");
    sm.kill();
    if (cause == "engine") sm.settings = ranked("updn", 0);
    if (cause == "VLs") sm.settings.max_op_vls = 1;
    sm.start();
    lab.run_for(30s);
    REQUIRE((path_sls_of(sm) != sls));
    CHECK_THAT(sm.log.text, contains("disruptive change: path SLs"));
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("damaged path SLs in the routing record get a warning") {
    Lab lab("torus:size=7,hosts=1");
    ManagerHost& sm = lab.bring_up(ranked("lash", 0));
    const PathSls sls = path_sls_of(sm);
    const std::string damage =
        GENERATE(R"("sls": "x)", R"("sls": "0)", R"("lids": [70000,)", R"("lids": [-1,)", R"("lids": [1e300,)");
    std::string& text = routing_record(lab, sm);
    const std::string start = damage.substr(0, damage.find(' ') + 2);
    text.replace(text.find(start), start.size(), damage);
    sm.start();
    lab.run_until_quiet();
    CHECK_THAT(sm.log.text, contains("cannot read which engine ran last") && contains("path_sls"));
    CHECK((path_sls_of(sm) == sls));
}

TEST_CASE("a failover keeps routes and path SLs that the standby can reproduce") {
    const std::string engine = GENERATE("lash", "dfsssp", "torus-2QoS");
    const bool loses_link = GENERATE(false, true);
    CAPTURE(engine, loses_link);
    Lab lab("torus:size=5x5,hosts=2");
    ManagerHost& first = lab.bring_up(ranked(engine, 9));
    const ManagerHost& second = start_on_last_host(lab, ranked(engine, 0));
    lab.run_for(15s);
    PathSls sls = path_sls_of(first);
    REQUIRE(has_several_sls(sls));
    const Fabric before = lab.fabric();
    first.kill();
    if (loses_link) {
        lab.network.cut(first.port);
        std::erase_if(sls, [&](const auto& entry) { return entry.first.second == before[first.port].lid(); });
    }
    const auto routes = [&] {
        std::vector<unsigned> ports;
        for (const auto& [path, sl] : sls) ports.push_back(lab.network.forward(before.find(path.first), path.second));
        return ports;
    };
    const auto old_routes = routes();
    lab.run_for(10s);
    REQUIRE(second.is_master());
    CHECK((path_sls_of(second) == sls));
    // The grid engines spread hosts by their order on a switch, which a departure changes.
    if (!loses_link || engine != "torus-2QoS") CHECK((routes() == old_routes));
    CHECK_THAT(second.log.text, !contains("disruptive") && !contains("pausing"));
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a failover says so where it cannot know the path SLs") {
    Lab lab("torus:size=5x5,hosts=2");
    ManagerHost& first = lab.bring_up(ranked("lash", 9));
    lab.network.cut(nth_trunk(lab, 3));
    lab.run_for(11s);
    ManagerHost& second = start_on_last_host(lab, ranked("lash", 0));
    lab.run_for(15s);
    first.kill();
    // Its copy of the routing goes with its files.
    second.kill();
    second.store.files.clear();
    second.start();
    lab.run_for(10s);
    CHECK_THAT(second.log.text, contains("disruptive change: the path SLs on the fabric cannot be known"));
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("the status tells the truth about tables that were kept") {
    Lab lab("torus:size=5x5,hosts=1");
    Settings settings = lab_settings({"ftree", "minhop", "updn"});
    settings.allow_credit_loops = GENERATE(false, true);
    ManagerHost& sm = lab.bring_up(settings);
    const Status before = sm->status();
    const auto lft_sets = lab.counters().lft_sets;
    sm.start();
    lab.run_until_quiet();
    CHECK(lab.counters().lft_sets == lft_sets);
    CHECK(sm->status().summary == before.summary);
    REQUIRE(sm->status().passed_over.size() == before.passed_over.size());
    CHECK(sm->status().passed_over.back().reason == before.passed_over.back().reason);
    CHECK_THAT(sm.log.text, !contains("disruptive"));
    CHECK(sm.log.count("; proved") + sm.log.count("pass the proof") == (settings.allow_credit_loops ? 0 : 2));
}

TEST_CASE("adopted tables are not credited to an engine that did not make them") {
    Lab lab("torus:size=4x4,hosts=1");
    lab.bring_up(ranked("nue", 0)).kill();
    ManagerHost& second = start_on_last_host(lab, lab_settings());
    for (int run = 0; run < 2; ++run) {
        second.start();
        lab.run_until_quiet();
        CHECK(second->status().snapshot->tables()->engine == routing::kAdopted);
        CHECK_THAT(second->status().summary, !contains("ftree"));
    }
}

TEST_CASE("a takeover with another max_op_vls restarts no link that the routing can use") {
    Lab lab("torus:size=5x5,hosts=1");
    Settings settings = ranked(GENERATE("updn", "lash"), 0);
    settings.qos = true;
    settings.max_op_vls = GENERATE(3, 4);
    lab.bring_up(settings).kill();
    settings.max_op_vls = settings.max_op_vls == 3 ? 4 : 3;
    ManagerHost& second = start_on_last_host(lab, settings);
    CHECK(!lab.clock.run_until([&] { return lab.network.training(); }, 15s));
    second.settings.subnet_timeout = 12;
    second.reload();
    CHECK(!lab.clock.run_until([&] { return lab.network.training(); }, 15s));
    CHECK(second->status().subnet_up);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("links that the routing needs wider are restarted, and waited for however slowly they train") {
    Lab lab("torus:size=5x5,hosts=1");
    Settings narrow = ranked("updn", 0);
    narrow.max_op_vls = 1;
    lab.bring_up(narrow).kill();
    lab.network.conditions().training_time = GENERATE(2s, 40s);
    Settings settings = ranked("lash", 0);
    settings.sweep_interval = 0;
    ManagerHost& sm = lab.managers.front();
    sm.settings = settings;
    sm.log.text.clear();
    sm.start();
    lab.run_for(50s);
    CHECK(sm.log.count("restarted links") == 1);
    CHECK(sm.log.count("SUBNET UP") == 1);
    CHECK_THAT(sm->status().summary, contains("25 switches, 25 hosts, routed by lash"));
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a switch that names another manager has its tables read again, and its hosts too") {
    Lab lab("fat-tree:leaves=3,spines=2,hosts=2");
    lab.bring_up();
    for (const auto* name : {"leaf1", "node2"})
        lab.network.mutable_fabric()[lab.end_port(name)].info.set(IB_PORT_SMLID_F, 77);
    lab.network.set_forward(lab.node("leaf1"), lab.lid("node3"), kNoPort);
    lab.cut("leaf1", 3);
    lab.run_for(2s);
    lab.restore("leaf1", 3);
    lab.run_for(3s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a manager that echoes the unused bytes of SMInfo is not taken for Weft") {
    Lab lab("fat-tree:leaves=2,spines=2,hosts=2");
    ManagerHost& first = lab.bring_up(ranked("ftree", 9));
    std::array<std::uint8_t, 4> asked{};
    lab.network.filter([&](PortRef, PortRef to, Mad& mad) {
        if (!mad.is_smp() || mad.smp_attribute() != SmpAttribute::sm_info) return true;
        if (to == first.port && !mad.is_response()) std::copy_n(mad.bytes.begin() + 96, 4, asked.begin());
        if (to != first.port && mad.is_response()) std::ranges::copy(asked, mad.bytes.begin() + 96);
        return true;
    });
    const ManagerHost& second = start_on_last_host(lab, ranked("ftree", 0));
    lab.run_for(15s);
    first.transport().freeze();
    CHECK(!lab.clock.run_until([&] { return second.is_master(); }, 30s));
}

}  // namespace
}  // namespace weft
