// What a fault has displaced goes back, whoever is master by then.
#include "routing/model/displaced.hpp"

#include <nlohmann/json.hpp>

#include "state/codec.hpp"
#include "tests/lab/lab.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

using Entries = std::vector<unsigned>;

struct DisplacingSite {
    DisplacingSite(const std::string& topology, const std::string& engine)
        : lab(topology),
          first(lab.add_manager("node0", lab_settings({engine}))),
          second(lab.add_manager("node1", lab_settings({engine}))) {
        first.settings.sm_priority = 9;
        first.start();
        settle();
        for (NodeId node = 0; node < lab.as_built.nodes.size(); ++node)
            for (const PortRef port : lab.as_built.linked_ports(node))
                if (lab.as_built.is_trunk(port)) trunk = port;
    }

    void settle() {
        lab.run_for(5s);
        lab.run_until_quiet();
    }
    /// Of every switch, for every LID.
    Entries entries() const {
        Entries all;
        for (const PortRef at : lab.as_built.end_ports())
            for (Lid lid = 1; at.number == 0 && lid <= lab.as_built.end_ports().size(); ++lid)
                all.push_back(lab.network.forward(at.node, lid));
        return all;
    }
    std::string& routing_file() {
        return first.store.files.at(Codec<RoutingRecord>::file_name(lab.as_built[first.port].guid));
    }

    Lab lab;
    ManagerHost& first;
    ManagerHost& second;
    PortRef trunk;
};

TEST_CASE("a cable and a host get their routes back after a restart or a takeover") {
    const auto [topology, engine] =
        GENERATE(table<const char*, const char*>({{"fat-tree:leaves=6,spines=4,hosts=3,cut=2", "auto"},
                                                  {"dragonfly:groups=5,switches=4,hosts=2", "auto"},
                                                  {"torus:size=5x4,hosts=2", "lash"}}));
    const bool fails_over = GENERATE(false, true);
    CAPTURE(topology, engine, fails_over);
    DisplacingSite site(topology, engine);
    if (fails_over) site.second.start();
    site.settle();
    const Entries whole = site.entries();
    site.lab.network.cut(site.trunk);
    site.lab.network.power_off(site.lab.node("node7"));
    site.settle();
    const Entries mended = site.entries();
    REQUIRE(mended != whole);

    site.first.kill();
    if (!fails_over) site.first.start();
    site.settle();
    CHECK(site.entries() == mended);
    site.lab.restore(site.trunk);
    site.settle();
    site.lab.network.power_on(site.lab.node("node7"));
    site.settle();
    CHECK(site.entries() == whole);
}

TEST_CASE("a cable and a host that return while no master runs get their routes back") {
    DisplacingSite site(GENERATE("fat-tree:leaves=6,spines=4,hosts=3,cut=2", "dragonfly:groups=5,switches=4,hosts=2"),
                        "auto");
    const Entries whole = site.entries();
    site.lab.network.cut(site.trunk);
    site.lab.network.power_off(site.lab.node("node7"));
    site.settle();
    site.first.kill();
    site.lab.restore(site.trunk);
    site.lab.network.power_on(site.lab.node("node7"));
    site.settle();
    site.first.start();
    site.settle();
    CHECK(site.entries() == whole);
}

TEST_CASE("a cable gets its routes back although the master died before it could tell of the repair") {
    DisplacingSite site("fat-tree3:radix=6,cut=4", "auto");
    site.second.start();
    site.settle();
    const Entries whole = site.entries();
    site.lab.network.filter([&](PortRef, PortRef, Mad& mad) {
        return !site.first.running() || !mad.is_smp() || mad.smp_attribute() != SmpAttribute::sm_info ||
               mad.modifier() <= 5;
    });
    site.lab.network.cut(site.trunk);
    site.lab.run_for(100ms);
    REQUIRE(site.entries() != whole);
    site.first.kill();
    site.settle();
    site.lab.restore(site.trunk);
    site.settle();
    CHECK(site.entries() == whole);
}

TEST_CASE("a split that cuts the standby off loses no home route") {
    DisplacingSite site("fat-tree3:radix=6,cut=4", "auto");
    ManagerHost& far = site.lab.add_manager("node40", lab_settings({"auto"}));
    for (ManagerHost* manager : {&site.first, &far}) manager->settings.manager_secret = std::string(32, 's');
    site.first.reload();
    far.start();
    site.settle();
    const Entries whole = site.entries();
    site.lab.network.cut(site.trunk);
    site.settle();
    std::vector<PortRef> uplinks = site.lab.as_built.linked_ports(site.lab.as_built[far.port].peer.node);
    std::erase_if(uplinks, [&](PortRef port) { return !site.lab.as_built.is_trunk(port); });
    for (const PortRef port : uplinks) site.lab.network.cut(port);
    site.settle();
    REQUIRE(far.is_master());
    for (const PortRef port : uplinks) site.lab.restore(port);
    site.lab.run_for(15s);
    site.lab.restore(site.trunk);
    site.settle();
    CHECK(site.entries() == whole);
}

TEST_CASE("the port that a host has left while no master ran is not taken for a lost cable") {
    const bool is_swap = GENERATE(false, true);
    CAPTURE(is_swap);
    DisplacingSite site("fat-tree:leaves=6,spines=4,hosts=3", "auto");
    const PortRef mover = site.lab.port("node7", 1);
    const PortRef other = site.lab.port("node12", 1);
    site.lab.network.cut(mover);
    site.settle();
    REQUIRE(site.first->status().routing->displaced);
    site.first.kill();
    site.lab.network.cut(other);
    site.lab.network.plug(mover, site.lab.as_built[other].peer);
    if (is_swap) site.lab.network.plug(other, site.lab.as_built[mover].peer);
    site.settle();
    site.first.start();
    site.settle();
    const auto displaced = site.first->status().routing->displaced;
    CHECK((!displaced || displaced->links.empty()));

    const Entries whole = site.entries();
    site.lab.network.cut(site.trunk);
    site.settle();
    site.lab.restore(site.trunk);
    site.settle();
    CHECK(site.entries() == whole);
}

TEST_CASE("routes stay although the record has no maps, and the engine would now make others") {
    DisplacingSite site("dragonfly:groups=5,switches=4,hosts=2", "dragonfly");
    site.lab.network.cut(site.trunk);
    site.settle();
    const Entries mended = site.entries();
    site.first.kill();
    nlohmann::json record = nlohmann::json::parse(site.routing_file());
    for (const char* key : {"vl_maps", "displaced", "left_to_host"}) REQUIRE(record.erase(key) == 1);
    site.routing_file() = record.dump();
    site.first.start();
    site.settle();
    CHECK(site.entries() == mended);
    site.first->reroute();
    site.settle();
    CHECK(site.entries() != mended);
}

TEST_CASE("damaged or misleading home routes cost no path") {
    const auto [sound, damaged, cause] = GENERATE(table<const char*, const char*, const char*>(
        {{R"("entries": "00)", R"("entries": "ff)", "a switch or an SL that does not exist"},
         {R"("entries": "00)", R"("entries": ")", "cut short"},
         {R"("entries": "00)", R"("entries": "zz)", "not hexadecimal"},
         {R"("lid": )", R"("lid": 4000)", "out of order"},
         {R"("peer_port": )", R"("peer_port": 1)", ""}}));
    CAPTURE(damaged);
    DisplacingSite site("fat-tree:leaves=6,spines=4,hosts=3", "auto");
    site.lab.network.cut(site.trunk);
    site.settle();
    site.first.kill();
    std::string& file = site.routing_file();
    file.replace(file.find(sound), std::string_view(sound).size(), damaged);
    site.first.start();
    site.settle();
    CHECK_THAT(site.first.log.text, contains(cause));
    site.lab.restore(site.trunk);
    site.settle();
    CHECK_THAT(site.lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a damaged tree that boots host by host ends within a quarter of a fresh routing") {
    Lab lab("fat-tree:leaves=8,spines=4,hosts=4,cut=1");
    std::vector<NodeId> late;
    for (unsigned host = 1; host < 32; ++host)
        if (host % 4 != 0) late.push_back(lab.node(fmt::format("node{}", host)));
    for (const NodeId host : late) lab.network.power_off(host);
    const ManagerHost& sm = lab.bring_up(lab_settings({"auto"}));
    for (const NodeId host : late) {
        lab.network.power_on(host);
        lab.run_for(1s);
    }
    lab.run_for(10s);
    const std::uint64_t kept = sm->status().snapshot->tables()->verdict.worst_link_load;
    lab.managers.front()->reroute();
    lab.run_for(10s);
    CHECK(kept * 4 <= sm->status().snapshot->tables()->verdict.worst_link_load * 5);
}

}  // namespace
}  // namespace weft
