// OpenSM's keys for steering routes and links.
#include "policy/congestion.hpp"
#include "tests/lab/inspection.hpp"
#include "tests/lab/lab.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"
#include "topology/builder.hpp"

namespace weft {
namespace {

routing::Option hint_for(const Lab& lab, const char* key, const char* name, const std::string& numbers) {
    const Guid guid = lab.as_built[lab.node(name)].guid;
    routing::Option option{key, "hints"};
    option.file_text = fmt::format("# remark\r\n{:#x}\t{} # more\r\n", guid, numbers);
    option.guids = {guid};
    return option;
}

Settings hinted(const char* engine, routing::Option option) {
    Settings settings = lab_settings({engine, "no_fallback"});
    settings.routing.options = {std::move(option)};
    return settings;
}

/// The ports by which leaf1 sends to the hosts of other leaves.
std::vector<unsigned> uplinks_taken(const Lab& lab) {
    std::vector<unsigned> ports;
    for (const char* host : {"node0", "node1", "node2", "node6", "node7", "node8"})
        ports.push_back(lab.network.forward(lab.node("leaf1"), lab.lid(host)));
    return ports;
}

TEST_CASE("weights keep routes off a port, and an ignored port draws them") {
    const auto [key, numbers] =
        GENERATE(table<const char*, std::string>({{"hop_weights_file", "4 9"}, {"port_prof_ignore_file", "5"}}));
    Lab lab(kTree);
    lab.bring_up(hinted(GENERATE("minhop", "updn"), hint_for(lab, key, "leaf1", numbers)));
    CHECK(uplinks_taken(lab) == std::vector(6, 5U));
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("the order of ports decides ties, and scattering keeps the balance") {
    const auto outcome = [](const std::function<routing::Option(const Lab&)>& option) {
        Lab lab(kTree);
        const ManagerHost& sm = lab.bring_up(hinted("updn", option(lab)));
        CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
        CHECK(Inspection(lab.network, sm.port).worst_link_load() <= 18);
        return uplinks_taken(lab);
    };
    const auto ordered = [&](const char* ports) {
        return outcome([&](const Lab& lab) { return hint_for(lab, "port_search_ordering_file", "leaf1", ports); });
    };
    CHECK(ordered("4 5") != ordered("5 4"));
    std::set<std::vector<unsigned>> scattered;
    for (const char* seed : {"1", "2", "3", "4"})
        scattered.insert(outcome([&](const Lab&) { return routing::Option{"scatter_ports", seed}; }));
    CHECK(scattered.size() > 1);
    CHECK(outcome([](const Lab&) { return routing::Option{"port_shifting", "TRUE"}; }) != ordered("4 5"));
    outcome([](const Lab&) { return routing::Option{"port_profile_switch_nodes", "TRUE"}; });
}

TEST_CASE("dor takes the listed dimension first") {
    for (const unsigned first : {2U, 3U}) {
        Lab lab("mesh:size=3x3,hosts=1");
        const Node& corner = lab.as_built[lab.as_built[lab.end_port("node0")].peer.node];
        const std::vector<PortRef> cabled = lab.as_built.linked_ports(lab.as_built.find(corner.guid));
        const unsigned port = cabled.at(first - 1).number;
        lab.bring_up(
            hinted("dor", hint_for(lab, "port_search_ordering_file", corner.name().c_str(), std::to_string(port))));
        CHECK(lab.network.forward(cabled.front().node, lab.lid("node8")) == port);
        CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    }
}

TEST_CASE("ids decide which of two equal switches updn puts on top") {
    std::set<unsigned> ways;
    for (const char* rank : {"1", "0xffffffffffffffff"}) {
        FabricBuilder ring;
        for (unsigned i = 0; i < 5; ++i) ring.add_switch(fmt::format("sw{}", i), 4);
        for (unsigned i = 0; i < 5; ++i) ring.connect(ring.add_host(fmt::format("node{}", i)), NodeId{i});
        for (unsigned i = 0; i < 5; ++i) ring.connect(NodeId{i}, NodeId{(i + 1) % 5});
        Lab lab(ring.finish());
        Settings settings = hinted("updn", hint_for(lab, "ids_guid_file", "sw2", rank));
        settings.routing.options.push_back(hint_for(lab, "root_guid_file", "sw0", ""));
        lab.bring_up(settings);
        ways.insert(lab.network.forward(lab.node("sw1"), lab.lid("node3")));
        CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    }
    CHECK(ways.size() == 2);
}

TEST_CASE("a bad hint names its line") {
    Lab lab(kTree);
    CHECK_THROWS_WITH(lab.start_manager("", hinted("updn", hint_for(lab, "hop_weights_file", "leaf1", "4 0"))),
                      contains("hints:2: expected a switch's GUID and a port and a weight"));
}

TEST_CASE("a link that trained too slow is avoided on request") {
    Lab lab(kTree);
    for (const PortRef end : {lab.port("leaf1", 4), lab.as_built[lab.port("leaf1", 4)].peer})
        lab.network.mutable_fabric()[end].info.set(IB_PORT_LINK_WIDTH_ACTIVE_F, 1);
    Settings settings = lab_settings();
    settings.avoid_throttled_links = true;
    lab.bring_up(settings);
    CHECK(uplinks_taken(lab) == std::vector(6, 5U));
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("forced widths and speeds are enabled without restarting a link, unless no link could have them") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up();
    const Attribute& info = lab.fabric()[lab.port("leaf1", 4)].info;
    const auto enabled_with = [&](unsigned width, unsigned speed, unsigned extended) {
        std::tie(sm.settings.force_link_width, sm.settings.force_link_speed, sm.settings.force_link_speed_ext) =
            std::tie(width, speed, extended);
        sm.reload();
        lab.run_until_quiet();
        return std::vector{info[IB_PORT_LINK_WIDTH_ENABLED_F], info[IB_PORT_LINK_SPEED_ENABLED_F],
                           info[IB_PORT_LINK_SPEED_EXT_ENABLED_F]};
    };
    CHECK(enabled_with(1, 3, 30) == std::vector{1U, 3U, 0U});
    CHECK(enabled_with(8, 0, 2) == std::vector{1U, 3U, 2U});
    CHECK(enabled_with(255, 15, 31) == std::vector{3U, 7U, 7U});
    CHECK(lab.counters().rejections + sm.log.count("link down") == 0);
}

TEST_CASE("fdr10 2 tells each switch port that runs FDR10 to give it up, once") {
    Lab lab("fat-tree:leaves=1,spines=0,hosts=2,rate=4xFDR10");
    unsigned sets = 0;
    lab.network.on_set(
        [&](NodeId, SmpAttribute attribute, std::uint32_t) { sets += attribute == SmpAttribute::mellanox_port_info; });
    Settings settings = lab_settings();
    settings.fdr10 = 2;
    lab.bring_up(settings)->sweep();
    lab.run_until_quiet();
    CHECK(sets == 2);
}

TEST_CASE("devices that do not take congestion control are named, and hold nothing up") {
    Lab lab(kTree);
    lab.behaviour("node4").has_congestion_control = false;
    lab.behaviour("node7").cc_key = 5;
    Settings settings = lab_settings();
    settings.congestion_control = true;
    policy::Congestion congestion;
    congestion.table.resize(200);
    settings.congestion = std::make_shared<const policy::Congestion>(congestion);
    const ManagerHost& sm = lab.bring_up(settings);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    for (const char* said : {"node4 mlx5_0 port 1 refuses it", "node7 mlx5_0 port 1 does not answer",
                             "first 128 entries of cc_cct; 11 such"})
        CHECK(sm.log.count(said) == 1);
}

}  // namespace
}  // namespace weft
