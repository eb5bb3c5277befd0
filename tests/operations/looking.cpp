#include "base/temporary_directory.hpp"
#include "capture/capture.hpp"
#include "config/configuration.hpp"
#include "model/hosts.hpp"
#include "tests/operations/desk.hpp"
#include "topology/builder.hpp"
#include "topology/captured_fabric.hpp"

namespace weft {
namespace {

using Names = std::vector<std::string>;

TEST_CASE("host lists are expanded as Slurm does") {
    CHECK(expand_hostlist("n[08-10,3]-ib, login1\r\nr[1-2]c[1-2]") ==
          Names{"n08-ib", "n09-ib", "n10-ib", "n3-ib", "login1", "r1c1", "r1c2", "r2c1", "r2c2"});
    CHECK_THROWS_WITH(expand_hostlist("n[1-"), contains("lacks a ]"));
    CHECK_THROWS_WITH(expand_hostlist("n[3-1]"), contains("not a range"));
    CHECK_THROWS_WITH(expand_hostlist("n[0-18446744073709551615]"), contains("at most"));
    CHECK_THROWS_WITH(expand_hostlist("n[1-999][1-999]"), contains("at most"));
}

TEST_CASE("path gives the VLs that the devices hold") {
    Desk desk("torus:size=5x5,hosts=1", lab_settings({"torus-2QoS"}));
    std::set<unsigned> lanes;
    for (const PortRef host : host_ports(desk.lab.fabric())) {
        const Json path = desk.ask("path", {{"from", "node0"}, {"to", std::to_string(desk.lab.fabric()[host].lid())}});
        for (const Json& hop : path.at("hops")) {
            CHECK(hop["vl"] == desk.lab.network.vl(desk.lab.node(hop["name"].get<std::string>()), hop["in_port"],
                                                   hop["out_port"], path["sl"]));
            lanes.insert(hop["vl"].get<unsigned>());
        }
    }
    CHECK(lanes.size() > 1);
}

TEST_CASE("contention counts the flows that the devices would carry") {
    Desk desk;
    const auto collisions = [&](const char* pattern) {
        const Json links = desk.ask("contention", {{"hosts", "node[0-17]"}, {"pattern", pattern}}).at("links");
        return std::ranges::count_if(links, [](const Json& link) { return link["collides"] == true; });
    };
    CHECK(collisions("shift") + collisions("all-to-all") == 0);
    desk.lab.cut("leaf2", 5);
    desk.lab.run_until_quiet();
    CHECK(collisions("shift") > 0);
    CHECK(collisions("all-to-all") > 0);

    const auto flows_among = [&](const Names& hosts, PortRef link) {
        std::size_t flows = 0;
        for (const std::string& from : hosts)
            for (const std::string& to : hosts)
                flows += std::ranges::count(desk.route(desk.lab.end_port(from), desk.lab.end_port(to)), link);
        return flows;
    };
    const Json links = desk.ask("contention", {{"hosts", "node[2-7]"}, {"with", "node[8-13]"}}).at("links");
    for (const Json& link : links) {
        const PortRef port = desk.lab.port(link["from"]["name"].get<std::string>(), link["from"]["port"]);
        CHECK(link["flows"] == flows_among(expand_hostlist("node[2-7]"), port));
        CHECK(link["other_flows"] == flows_among(expand_hostlist("node[8-13]"), port));
    }
    CHECK(std::ranges::any_of(links, [](const Json& link) { return link["other_flows"] != 0; }));
}

TEST_CASE("hostile descriptions stay text, and Slurm gets each host once") {
    FabricBuilder builder;
    const NodeId spine = builder.add_switch("MF0;core:MQM8700/U1", 8);
    const std::array leaves{builder.add_switch("a Nodes=x\nSwitchName=\"b\\", 12),
                            builder.add_switch("Quantum Mellanox Technologies", 12)};
    for (const NodeId leaf : leaves) builder.connect(leaf, spine);
    for (const char* name : {"good.example.org mlx5_0", "x Nodes=evil", "y,z[1-9]", "\x1b[2J\xff", "w\nSwitchName=evil",
                             "MT4123 ConnectX6 Mellanox Technologies", "<b>&lt;\"];"})
        builder.connect(leaves[0], builder.add_host(name));
    for (const char* name : {"good.example.org mlx5_1", "other HCA-1", "Mellanox Technologies Aggregation Node"})
        builder.connect(leaves[1], builder.add_host(name));
    builder.connect(spine, builder.add_host("storage HCA-1"));
    Desk desk(builder.finish(), lab_settings({"auto"}));

    const TextFile slurm{"", desk.ask("export", {{"format", "slurm"}}).at("text")};
    Names lines;
    for (const Line& line : slurm.lines_without_comments()) lines.emplace_back(line.text);
    const std::string second = fmt::format("sw-{:016x}", desk.lab.fabric()[leaves[1]].guid);
    REQUIRE(lines.size() == 4);
    CHECK_THAT(lines[0], Catch::Matches("SwitchName=a_Nodes_x_[a-zA-Z0-9_]+ Nodes=good,x"));
    CHECK(lines[1] == "SwitchName=" + second + " Nodes=other");
    CHECK(lines[2] == "SwitchName=core Nodes=storage");
    CHECK_THAT(lines[3], Catch::Matches("SwitchName=fabric Switches=a_[a-zA-Z0-9_]+,core," + second));

    const TextFile dot{"", desk.ask("export", {{"format", "dot"}}).at("text")};
    for (const Line& line : dot.lines())
        if (line.text.find("[label") != std::string::npos)
            CHECK_THAT(std::string(line.text),
                       Catch::Matches(R"(n[0-9a-f]{16} \[label="([ !#-\[\]-~]|\\["\\])*", shape=[a-z]+\];)"));
    for (const char* command : {"nodes", "links", "doctor"})
        CHECK_THAT(desk.says(command), !contains("\\u001b") && !contains("\\n"));
}

TEST_CASE("a host cannot stand in for another by taking its GUID for a name") {
    Lab lab(kTree);
    const std::string guid = fmt::format("{:#018x}", lab.fabric()[lab.node("node1")].guid);
    lab.network.mutable_fabric()[lab.node("node5")].description = guid;
    CHECK(find_hosts(lab.fabric(), guid) == std::vector<std::vector<PortRef>>{{lab.end_port("node1")}});
}

TEST_CASE("a capture holds no key, and its replay keeps tables, SLs and drains") {
    Settings settings = lab_settings({GENERATE("auto", "lash")});
    settings.m_key = settings.sm_key = settings.sa_key = settings.cc_key = 0x5ec2e75ec2e7;
    settings.log_file = "/somewhere/else";
    settings.lmc = 1;
    Desk site("torus:size=4x4,hosts=1", settings);
    site.lab.network.cut(site.lab.fabric().linked_ports(5).back());
    site.lab.run_until_quiet();
    site.ask("drain", {{"link", fmt::format("{:#x}:{}", site.lab.fabric()[2].guid,
                                            site.lab.fabric().linked_ports(2).back().number)}});
    site.ask("partition", {{"action", "add"}, {"name", "blue"}, {"members", "node1"}});
    const Json capture = site.ask("capture");
    CHECK_THAT(capture.dump(), !contains("5ec2e7") && !contains(std::to_string(settings.m_key)));

    const TemporaryDirectory folder;
    Settings replayed = config::load({.config_file = unpack_capture(capture, "it", folder.path())}, {}).settings;
    CHECK(replayed.log_file == Settings{}.log_file);
    replayed.routing.directories = settings.routing.directories;
    Lab lab(captured_fabric(capture, "it"));
    lab.network.run_as_found();
    CHECK(lab.network.pkeys(lab.end_port("node1")).size() == 2);
    ManagerHost& sm = lab.add_manager("", replayed);
    sm.store.files = capture.at("state");
    sm.start();
    lab.run_until_quiet();
    CHECK(sm->status().subnet_up);
    CHECK(lab.counters().lft_sets == 0);
    CHECK(sm.log.count("disruptive") == 0);
    CHECK(sm->status().steering->drained.size() == 1);
}

TEST_CASE("events are bounded, and followed from any number") {
    EventHistory log;
    for (int i = 1; i <= 1500; ++i) log.add({event::kRouting, std::to_string(i)});
    CHECK(log.after(0).size() == EventHistory::kMostKept);
    CHECK(log.after(1498).front().event.text == "1499");
    CHECK(log.after(1500).empty());
    CHECK(log.after(9999).size() == EventHistory::kMostKept);
}

}  // namespace
}  // namespace weft
