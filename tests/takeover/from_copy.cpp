// A takeover serves from the standby's copy, and leaves the devices as they are.
#include "model/hosts.hpp"
#include "tests/support/trunks.hpp"
#include "tests/takeover/common.hpp"

namespace weft {
namespace {

constexpr const char* kServesFromCopy = "from the copy of the last master's state";

/// All that steers a packet: the switches' tables, and the SLs that the SA gives.
struct PacketSteering {
    explicit PacketSteering(Lab& lab) {
        const Fabric& fabric = lab.fabric();
        for (NodeId node = 0; node < fabric.nodes.size(); ++node)
            if (fabric[node].is_switch()) read_switch(lab, node);
        const std::vector<PortRef> hosts = host_ports(fabric);
        for (const PortRef from : hosts) {
            sim::Client client(lab.network, from);
            const SaRequest all_paths = SaRequest(SaAttribute::path_record, Method::get_table)
                                            .with(path_record::kSourceLid, fabric[from].lid());
            for (const Bytes& path : ask_sa(lab, client, client.administrator(), all_paths).records)
                sls[{fabric[from].lid(), path_record::kDestinationLid.read(path)}] = path_record::kSl.read(path);
        }
        REQUIRE(sls.size() >= hosts.size() * hosts.size());
    }

    void read_switch(const Lab& lab, NodeId node) {
        const Fabric& fabric = lab.fabric();
        for (const PortRef port : fabric.end_ports()) routes.push_back(lab.network.forward(node, fabric[port].lid()));
        const std::set<Lid> mlids = lab.network.mlids();
        const std::vector<PortRef> ports = fabric.linked_ports(node);
        for (const PortRef out : ports) {
            for (const Lid mlid : mlids)
                if (lab.network.forwards_multicast(out, mlid)) branches.emplace(out, mlid);
            for (const PortRef in : ports)
                for (unsigned sl = 0; sl < 16; ++sl) vls.push_back(lab.network.vl(node, in.number, out.number, sl));
        }
    }

    std::vector<std::uint8_t> routes;
    std::set<std::pair<PortRef, Lid>> branches;
    std::vector<unsigned> vls;
    std::map<std::pair<Lid, Lid>, unsigned> sls;
};

/// Counts the Sets that change an LFT or MFT, also those that a later one takes back.
class TableChanges {
public:
    explicit TableChanges(Lab& lab) {
        lab.network.watch([count = count_](const sim::ServedSmp& smp) {
            const SmpAttribute attribute = smp.request.smp_attribute();
            if ((attribute == SmpAttribute::lft || attribute == SmpAttribute::mft) && smp.before != smp.after) ++*count;
        });
    }
    unsigned count() const { return *count_; }

private:
    std::shared_ptr<unsigned> count_ = std::make_shared<unsigned>();
};

/// As `lfts_file` has them.
std::string dump_of_lfts(const std::string& topology) {
    Lab lab(topology);
    lab.bring_up();
    const Fabric& fabric = lab.fabric();
    std::string text;
    for (NodeId node = 0; node < fabric.nodes.size(); ++node) {
        if (!fabric[node].is_switch()) continue;
        text += fmt::format("Unicast lids [0-{}] of switch Lid {} guid {:#018x} ('{}'):\n", fabric.end_ports().size(),
                            fabric[node].ports[0].lid(), fabric[node].guid, fabric[node].name());
        for (const PortRef port : fabric.end_ports())
            text += fmt::format("{:#06x} {:03} # portguid {:#018x}\n", fabric[port].lid(),
                                lab.network.forward(node, fabric[port].lid()), fabric[port].guid);
    }
    return text;
}

Settings for_engine(const std::string& engine, const std::string& topology) {
    Settings settings = lab_settings({engine});
    if (engine == "file") settings.routing.options.push_back({"lfts_file", "lfts.dump", dump_of_lfts(topology)});
    if (engine == "nue" && topology.starts_with("random")) settings.routing.options.push_back({"nue_max_num_vls", "4"});
    return settings;
}

TEST_CASE("a takeover changes no route, SL or multicast branch, with any engine, also after repairs", "[long]") {
    constexpr const char* kTorus = "torus:size=5x5,hosts=1";
    constexpr const char* kRandom = "random:switches=16,degree=3,hosts=1";
    using Pair = std::pair<std::string, std::string>;
    const Pair pair = GENERATE_COPY(values<Pair>({{"auto", kRandom},
                                                  {"ftree", kWideTree},
                                                  {"updn", kRandom},
                                                  {"dnup", kWideTree},
                                                  {"minhop", kWideTree},
                                                  {"sssp", kWideTree},
                                                  {"file", kWideTree},
                                                  {"nue", kTorus},
                                                  {"nue", kRandom},
                                                  {"lash", kTorus},
                                                  {"lash", kRandom},
                                                  {"dfsssp", kTorus},
                                                  {"dfsssp", kRandom},
                                                  {"dor", "mesh:size=4x4"},
                                                  {"dor", kTorus},
                                                  {"torus-2QoS", kTorus},
                                                  {"dragonfly", "dragonfly:groups=5,switches=4,hosts=1"},
                                                  {"dragonfly", "dragonfly-plus:groups=3,leaves=2,spines=2"}}));
    const unsigned faults = GENERATE(0, 1, 3);
    CAPTURE(pair.first, pair.second, faults);
    Lab lab(pair.second);
    const Settings settings = for_engine(pair.first, pair.second);
    ManagerHost& first = lab.bring_up(of_rank(9, settings));
    REQUIRE(first->status().snapshot->tables()->engine == pair.first);
    const ManagerHost& second = lab.start_manager("node9", of_rank(1, settings));
    Members members(lab);
    for (const PortRef host : host_ports(lab.fabric())) members.join(host, ip_group(host.node % 3));
    lab.run_for(3s);
    const std::vector<PortRef> trunks = trunks_of(lab.as_built);
    for (unsigned fault = 0; fault < faults; ++fault) {
        lab.network.cut(trunks.at((7 * fault + 3) % trunks.size()));
        lab.run_for(11s);
        if (fault == 2) lab.restore(trunks.at(3));
    }
    lab.run_for(15s);
    const PacketSteering before(lab);
    const TableChanges changes(lab);
    first.kill();
    // Branches that a new master finds are kept for two minutes in any case.
    lab.run_for(3min);
    REQUIRE(second.is_master());
    const PacketSteering after(lab);
    CHECK(changes.count() == 0);
    CHECK((after.routes == before.routes));
    CHECK((after.branches == before.branches));
    CHECK((after.vls == before.vls));
    CHECK((after.sls == before.sls));
    CHECK_THAT(second.log.text, contains(kServesFromCopy) && !contains("disruptive"));
    CHECK_THAT(lab.faults() + members.faults(), Catch::Matchers::Equals(""));
}

/// A master on node0 and its standby on node11.
struct TwoManagers {
    explicit TwoManagers(const std::function<Settings(const Lab&)>& settings_for =
                             [](const Lab&) { return lab_settings(); })
        : first(lab.bring_up(of_rank(9, settings_for(lab)))),
          second(lab.start_manager("node11", of_rank(1, settings_for(lab)))) {
        lab.run_for(5s);
    }

    /// The sweep reads each switch many times, and the spot check two or three times.
    void slow_switches_down() {
        for (NodeId node = 0; node < lab.fabric().nodes.size(); ++node)
            if (lab.fabric()[node].is_switch()) lab.network.behaviour(node).service_time = 10ms;
    }

    Lab lab{kTree};
    ManagerHost& first;
    ManagerHost& second;
};

TEST_CASE("hosts get paths and can join before the new master has read the fabric") {
    const bool loses_power = GENERATE(false, true);
    const bool has_tenants = GENERATE(false, true);
    CAPTURE(loses_power, has_tenants);
    TwoManagers site([&](const Lab& lab) {
        Settings settings = has_tenants ? with_tenants(lab, {"node4", "node9"}) : lab_settings();
        settings.m_key = has_tenants ? 0x5ec2e7 : 0;
        settings.m_key_protection_level = has_tenants ? 2 : 0;
        return settings;
    });
    Lab& lab = site.lab;
    const Asker asker(lab, "node4", "node9", 10ms);
    site.slow_switches_down();
    site.first.kill();
    if (loses_power) lab.network.power_off(lab.node("node0"));
    REQUIRE(lab.clock.run_until([&] { return asker.manager == lab.lid("node11"); }, 10s));
    // The old master's kernel has refused these.
    const unsigned refused = asker.refused;
    CHECK(asker.longest_gap() < (loses_power ? 800ms : 400ms));
    CHECK(ask_sa(lab, "node4", join_request(gid_of(lab, "node4"), Gid::broadcast(kDefaultPKey))).records.size() == 1);
    CHECK(site.second->status().snapshot == nullptr);
    lab.run_for(1min);
    CHECK(asker.refused == refused);
    CHECK(lab.network.reregistrations(lab.end_port("node4")) == 1);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a path that the copy lacks is not refused, and comes when the devices have been read") {
    TwoManagers site;
    Lab& lab = site.lab;
    lab.cut("node7", 1);
    lab.run_for(5s);
    const Lid lid = lab.lid("node7");
    site.first.kill();
    lab.restore("node7", 1);
    site.slow_switches_down();
    REQUIRE(lab.clock.run_until([&] { return site.second.log.count(kServesFromCopy) == 1; }, 1s));
    CHECK(!ask_sa(lab, "node4", path_between(lab, "node4", "node7")).answered);
    lab.run_for(1min);
    CHECK(lab.lid("node7") == lid);
    CHECK(ask_sa(lab, "node4", path_between(lab, "node4", "node7")).records.size() == 1);
}

TEST_CASE("a copy that the switches contradict is not served from, and no LFT is written on its word") {
    TwoManagers site;
    Lab& lab = site.lab;
    const NodeId leaf = lab.node("leaf1");
    const std::uint8_t other_uplink = lab.network.forward(leaf, lab.lid("node9")) == 4 ? 5 : 4;
    lab.network.set_forward(leaf, lab.lid("node9"), other_uplink);
    const TableChanges changes(lab);
    site.first.kill();
    lab.run_for(10s);
    CHECK_THAT(site.second.log.text, contains("the LFT of switch leaf1 has changed") && !contains(kServesFromCopy));
    CHECK(changes.count() == 0);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a master that dies in the middle of a repair leaves it to its successor") {
    TwoManagers site;
    Lab& lab = site.lab;
    unsigned sets_left = GENERATE(1, 2, 3);
    lab.network.on_set(
        [&](NodeId, SmpAttribute what, std::uint32_t) { sets_left -= what == SmpAttribute::lft && sets_left > 0; });
    lab.cut("leaf1", 4);
    REQUIRE(lab.clock.run_until([&] { return sets_left == 0; }, 2s));
    site.first.kill();
    lab.run_for(10s);
    REQUIRE(site.second.is_master());
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a standby does not take over because the cable on its way to the master has failed") {
    TwoManagers site;
    site.lab.cut(GENERATE("leaf0", "leaf3"), GENERATE(4, 5));
    site.lab.run_for(20s);
    CHECK(site.second.log.count("Entering MASTER") == 0);
    CHECK(site.lab.network.reregistrations(site.lab.end_port("node4")) == 0);
}

TEST_CASE("a master whose link is up keeps the subnet if it answers only the last try of a poll") {
    TwoManagers site;
    // Polls begin at all phases of the silence.
    for (unsigned round = 0; round < 10; ++round) {
        site.lab.behaviour("node0").silent = true;
        site.lab.run_for(590ms);
        site.lab.behaviour("node0").silent = false;
        site.lab.run_for(1s + round * 25ms);
    }
    CHECK(site.second.log.count("looking for another master") == 0);
}

TEST_CASE("a manager that started after the standby's last look takes part in the election") {
    TwoManagers site;
    const ManagerHost& third = site.lab.start_manager("node5", of_rank(5));
    site.lab.run_for(3s);
    site.first.kill();
    site.lab.run_for(10s);
    CHECK(third.is_master());
    CHECK(site.second.log.count("Entering MASTER") == 0);
}

TEST_CASE("a standby with other engines keeps the master's routes") {
    Lab lab("torus:size=4x4,hosts=1");
    ManagerHost& first = lab.bring_up(of_rank(9, lab_settings({"nue"})));
    const ManagerHost& second = lab.start_manager("node9", of_rank(1, lab_settings({"updn"})));
    lab.run_for(5s);
    const TableChanges changes(lab);
    first.kill();
    lab.run_for(10s);
    CHECK(changes.count() == 0);
    CHECK_THAT(second.log.text, contains("until weftctl reroute"));
}

TEST_CASE("a standby looks at the fabric again only when the master has changed it") {
    TwoManagers site;
    const auto looks = [&] { return site.second->status().sweeps; };
    site.lab.run_for(20s);
    const auto before = looks();
    site.lab.run_for(1min);
    CHECK(looks() == before);
    site.lab.cut("node7", 1);
    site.lab.run_for(5s);
    CHECK(looks() == before + 1);
}

}  // namespace
}  // namespace weft
