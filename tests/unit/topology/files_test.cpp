#include <random>

#include "base/temporary_directory.hpp"
#include "model/lookup.hpp"
#include "tests/support/catch.hpp"
#include "topology/builder.hpp"
#include "topology/description.hpp"
#include "topology/ibnetdiscover.hpp"
#include "topology/topology.hpp"

namespace weft {
namespace {

constexpr const char* kDump = R"(# Initiated from node 00000000000000b0 port 00000000000000b9
vendid=0x8f1
devid=0x1234
sysimgguid=0xaf
switchguid=0xa0(a0)
Switch	8 "S-00000000000000a0"		# "rack # 7" enhanced port 0 lid 4 lmc 0
[1]	"H-00000000000000b0"[2](b9) 		# "head HCA-1" lid 65535 4xFDR10
[2][ext 14]	"R-00000000000000c0"[1](c1) 		# "gateway" lid 8 4xEDR
[5]	"S-00000000000000a0"[6]		# "rack # 7" lid 4 4xEDR
[6]	"S-00000000000000a0"[5]		# "rack # 7" lid 4 1xEDR

caguid=0xb0
Ca	2 "H-00000000000000b0"		# "head HCA-1"
[2](b9) 	"S-00000000000000a0"[1]		# lid 65535 lmc 0 "rack # 7" lid 4 4xFDR10

rtguid=0xc0
Rt	1 "R-00000000000000c0"		# "gateway"
[1](c1) 	"S-00000000000000a0"[2][ext 14]		# lid 8 lmc 2 "rack # 7" lid 4 4xEDR
)";

constexpr const char* kDescription = R"(rate: 4xEDR
manager: node1:2
switches:
  - leaf0
  - {name: leaf1, ports: 8, lft_capacity: 1024, guid: 0x1000, vls: 2}
hosts:
  - node0 mlx5_0
  - {name: node1, lid: 8, lmc: 2, mtu: 1024}
routers: [gateway]
links:
  - [leaf0, node0 mlx5_0]
  - [leaf0:1, leaf1:7]
  - {ends: [leaf1, node1:2], rate: 2xHDR}
  - [leaf1, gateway]
)";

using Cases = std::vector<std::array<std::string, 3>>;

std::string replaced(std::string text, const std::string& from, const std::string& to) {
    REQUIRE(text.find(from) != std::string::npos);
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
        text.replace(at, from.size(), to);
    return text;
}

Fabric dump(const std::string& text) { return read_ibnetdiscover({"site.ibnd", text}).fabric; }
Fabric description(const std::string& text) { return read_description({"lab.yaml", text}); }
PortRef port(const Fabric& fabric, const std::string& node, std::uint8_t number) {
    return {find_node(fabric, node), number};
}

}  // namespace

TEST_CASE("a dump gives identities, cables, rates and LIDs") {
    const Fabric fabric = dump(kDump);
    REQUIRE(fabric.nodes.size() == 3);
    const Node& rack = fabric.nodes[0];
    CHECK(rack.description == "rack # 7");
    CHECK(rack.port_count() == 8);
    CHECK(rack.info[IB_NODE_VENDORID_F] == 0x8f1);
    CHECK(rack.info[IB_NODE_DEVID_F] == 0x1234);
    CHECK(rack.info.wide(IB_NODE_SYSTEM_GUID_F) == 0xaf);
    CHECK(rack.switch_info[IB_SW_ENHANCED_PORT0_F] == 1);
    CHECK(rack.ports[0].lid() == 4);
    CHECK(rack.ports[5].peer == PortRef{0, 6});
    CHECK(fabric.rate({0, 5}).text() == "1xEDR");

    CHECK(fabric.local == PortRef{1, 2});
    CHECK(fabric[fabric.local].guid == 0xb9);
    CHECK(fabric[fabric.local].lid() == 65535);
    CHECK(fabric.rate(fabric.local).text() == "4xFDR10");
    CHECK(fabric.nodes[2].type == NodeType::router);
    CHECK(fabric.nodes[2].ports[1].lid_count() == 4);
}

TEST_CASE("one end that knows of FDR10 is enough, and only a link that looks like QDR can be FDR10") {
    Fabric fabric = dump(kDump);
    fabric[fabric.local].fdr10 = false;
    CHECK(fabric.rate(fabric.local).text() == "4xFDR10");
    fabric[fabric[fabric.local].peer].fdr10 = false;
    CHECK(fabric.rate(fabric.local).text() == "4xQDR");
    fabric[PortRef{0, 6}].fdr10 = true;
    CHECK(fabric.rate({0, 5}).text() == "1xEDR");
}

TEST_CASE("a dump taken on a switch puts the manager on its port 0") {
    CHECK(dump(replaced(kDump, "00000000000000b0 port 00000000000000b9", "a0 port a0")).local == PortRef{0, 0});
}

TEST_CASE("a terminal capture reads like the clean dump") {
    const std::string clean = kDump;
    const std::vector<std::string> captures{
        replaced(clean, "\n", "\r\r\n"),
        replaced(clean, "\t", ""),
        replaced(clean, " ", "\u00a0"),
        replaced(clean, "Switch", "\x1b[01;31m\x1b[KSwitch\x1b[m"),
        "\xef\xbb\xbf" + clean,
        "[root@head ~]# ibnetdiscover -g\nibwarn: [12] query failed\n" + clean + "switch01 [standalone] # ",
        replaced(clean, "caguid", "Chassis 1 (guid 0xaf)\nHostname: big\n# Spine Nodes\nNon-Chassis Nodes\ncaguid"),
        replaced(replaced(clean, "Switch", "SWITCH"), "4xEDR", "4Xedr s=4 w=2 v=4"),
    };
    for (const std::string& capture : captures) CHECK(to_ibnetdiscover(dump(capture)) == to_ibnetdiscover(dump(clean)));
}

TEST_CASE("ibsim's files need neither GUIDs nor comments") {
    const Fabric fabric = dump(
        "Switch 4 \"top\"\n[1] \"one\"[1]\n[2] \"two\" [1] w=1 s=2\n\n"
        "Hca 1 \"one\"\n[1] \"top\"[1]\n\nHca 1 \"two\"\n[1] \"top\"[2]\n");
    CHECK(fabric.name(fabric.local) == "one port 1");
    CHECK(fabric.rate(port(fabric, "one", 1)).text() == "4xSDR");
    CHECK(fabric.rate(port(fabric, "two", 1)).text() == "1xDDR");
}

TEST_CASE("a dump that contradicts itself, or is garbled, is refused with its line") {
    const Cases cases{
        {"Switch\t8", "Switch\t4", ":9: 'S-00000000000000a0' has no port 5"},
        {"Switch\t8", "Switch\t300", ":6: port count 300 is above the limit"},
        {"a0\"[5]", "a0\"[4]", ":9: line 10 says that port 6"},
        {"[5]\t\"S", "[x]\t\"S", ":9: 'x' is not a valid port number"},
        {"[2](b9) \t\"S", "[2](b8) \t\"S", ":14: head HCA-1 port 2 has two GUIDs"},
        {"(c1)", "(b9)", ":8: GUID 0x00000000000000b9 of gateway port 1 already belongs"},
        {"rtguid=0xc0", "rtguid=0xb0", ":17: node GUID 0x00000000000000b0 already belongs to head HCA-1"},
        {"Rt\t1 \"R-00000000000000c0", "Rt\t1 \"H-00000000000000b0", ":17: 'H-00000000000000b0' already has a record"},
        {"\"R-00000000000000c0\"[1]", "\"gatewy\"[1]", ":8: 'gatewy' has no record"},
    };
    for (const auto& [from, to, message] : cases) CHECK_THROWS_WITH(dump(replaced(kDump, from, to)), contains(message));
    CHECK_THROWS_WITH(dump("hello\n"), contains("site.ibnd: no Switch, Ca or Rt record"));
}

TEST_CASE("what a dump lacks is restored or skipped, with a warning") {
    const Cases cases{
        {"Rt\t1", "Rx\t1", "site.ibnd:17: the garbled line"},
        {"Rt\t1", "#", "site.ibnd:8: 'R-00000000000000c0' has no record"},
        {"[2](b9) \t\"S", "#", ":7: the record of 'H-00000000000000b0' does not list this cable"},
        {"[1]\t\"H", "#", ":14: the record of 'S-00000000000000a0' does not list this cable"},
        {"1xEDR", "1xZDR", ":10: the unknown rate '1xZDR'"},
        {"node 00000000000000b0", "node 77", ":1: node 0x0000000000000077 has no record"},
    };
    CHECK(read_ibnetdiscover({"site.ibnd", kDump}).warnings.empty());
    for (const auto& [from, to, message] : cases) {
        const auto [fabric, warnings] = read_ibnetdiscover({"site.ibnd", replaced(kDump, from, to)});
        CHECK_THAT(join(warnings, "\n"), contains(message));
        CHECK(fabric.name(fabric[port(fabric, "rack", 1)].peer) == "head HCA-1 port 2");
        CHECK(fabric[port(fabric, "gateway", 1)].guid == 0xc1);
        CHECK(fabric[port(fabric, "gateway", 1)].lid() == 8);
        CHECK(fabric[find_node(fabric, "gateway")].type == NodeType::router);
    }
}

TEST_CASE("a dump cut anywhere after its first header gives only cables that the whole one has") {
    const std::string whole = kDump;
    const Fabric complete = dump(whole);
    for (std::size_t length = whole.find("[1]"); length < whole.size(); ++length) {
        const Fabric fabric = dump(whole.substr(0, length));
        for (const PortRef end : fabric.linked_ports(0)) {
            const PortRef peer = fabric[end].peer;
            REQUIRE(fabric.place(peer) == complete.place(complete[end].peer));
        }
        if (length >= whole.find("caguid")) {
            REQUIRE(fabric.linked_ports(0).size() == 4);
            REQUIRE(fabric[port(fabric, "head", 2)].lid() == 65535);
        }
    }
}

TEST_CASE("a dump without its GUID lines and comments keeps its GUIDs and cables") {
    const TextFile whole{"site.ibnd", kDump};
    std::string trimmed;
    for (const Line& line : whole.lines_without_comments())
        if (line.text.find('=') == std::string_view::npos) trimmed += fmt::format("{}\n\n", line.text);
    const Fabric fabric = dump(trimmed);
    REQUIRE(fabric.nodes.size() == 3);
    CHECK(fabric.place(fabric[PortRef{0, 1}].peer) == Place{0xb0, 2});
    CHECK(fabric[fabric[PortRef{0, 2}].peer].guid == 0xc1);
    CHECK(fabric[PortRef{0, 5}].peer == PortRef{0, 6});
}

TEST_CASE("a written dump reads back, whatever the descriptions hold") {
    FabricBuilder builder;
    const NodeId leaf = builder.add_switch("a\" lid 9 lmc 3\nCa 1 \"x\"");
    builder.connect(leaf, builder.add_host("lid 7 1xSDR s=9 \xff"), rate_named("4xFDR10"));
    const Fabric built = builder.finish();
    const Fabric read = dump(to_ibnetdiscover(built));

    REQUIRE(read.nodes.size() == 2);
    CHECK(read[read.local.node].description == "lid 7 1xSDR s=9 ?");
    CHECK(read[read.local].guid == built[built.local].guid);
    CHECK(read[read.local].info == built[built.local].info);
    const Node& read_leaf = read[read[read.local].peer.node];
    CHECK(read_leaf.description == "a? lid 9 lmc 3?Ca 1 ?x?");
    CHECK(read_leaf.ports[0].info == built[leaf].ports[0].info);
}

TEST_CASE("a description gives devices, cables and the manager's place") {
    const TemporaryDirectory folder;
    const Fabric fabric = load_topology(folder.write("lab.YML", kDescription));
    CHECK(fabric.name(fabric[port(fabric, "leaf0", 1)].peer) == "leaf1 port 7");
    CHECK(fabric.name(fabric[port(fabric, "node0", 1)].peer) == "leaf0 port 2");
    CHECK(fabric.rate(port(fabric, "leaf0", 1)).text() == "4xEDR");
    CHECK(fabric[find_node(fabric, "gateway")].type == NodeType::router);

    const Node& leaf = fabric[find_node(fabric, "leaf1")];
    CHECK(leaf.guid == 0x1000);
    CHECK(leaf.port_count() == 8);
    CHECK(leaf.switch_info[IB_SW_LINEAR_FDB_CAP_F] == 1024);
    CHECK(vl_count(leaf.ports[1].info[IB_PORT_VL_CAP_F]) == 2);

    CHECK(fabric.name(fabric.local) == "node1 port 2");
    CHECK(fabric.rate(fabric.local).text() == "2xHDR");
    CHECK(fabric[fabric.local].lid() == 8);
    CHECK(fabric[fabric.local].lid_count() == 4);
    CHECK(mtu_bytes(fabric[fabric.local].info[IB_PORT_MTU_CAP_F]) == 1024);

    for (const char* line_end : {"\r\n", "\r"})
        CHECK(to_ibnetdiscover(description(replaced(kDescription, "\n", line_end))) == to_ibnetdiscover(fabric));
}

TEST_CASE("a bad description is refused with its line") {
    const Cases cases{
        {"routers", "roters", "lab.yaml:9: unknown key 'roters'"},
        {"routers", "hosts", ":9: hosts is given twice"},
        {"lmc: 2", "lft_capacity: 2", ":8: unknown key 'lft_capacity'"},
        {"mtu: 1024", "mtu: 1000", ":8: mtu must be 256, 512"},
        {"ports: 8", "ports: 4", ":12: leaf1 has no port 7"},
        {"[gateway]", "[leaf0]", ":9: two devices are named 'leaf0'"},
        {"[leaf1, gateway]", "[leaf2:1, gateway]", ":14: no device is named 'leaf2'"},
        {"[leaf1, gateway]", "[leaf1:7, gateway]", ":14: leaf1 port 7 is already cabled to leaf0 port 1"},
        {"[leaf1, gateway]", "[leaf1: 3, gateway]", ":14: expected NAME or NAME:PORT"},
        {"[leaf1, gateway]", "[leaf1]", ":14: a link needs two ends"},
        {"2xHDR", "fast", ":13: unknown rate 'fast'"},
        {"links:", "---\nlinks:", ":11: expected one YAML document"},
        {"rate: 4xEDR", "rate: 4xEDR: x", ":1: not valid YAML"},
        {"  - leaf0", "\t- leaf0", "line 4 is indented with a tab"},
        {"rate: 4xEDR", "rate:\u00a04xEDR", "no-break space"},
        {"2xHDR", "fast", "in '- {ends: [leaf1, node1:2], rate: fast}'"},
    };
    for (const auto& [from, to, message] : cases)
        CHECK_THROWS_WITH(description(replaced(kDescription, from, to)), contains(message));
}

TEST_CASE("a description with too many values is refused before it is parsed") {
    CHECK_THROWS_WITH(description("hosts: [" + std::string(600'000, ',')), contains("lab.yaml: more keys and values"));
}

TEST_CASE("a file with random damage gives a fabric or a message naming the file") {
    std::mt19937 random(1);
    const auto damaged = [&](std::string text) {
        constexpr std::string_view kLetters = "0129[](){}\"#:,-*& \nx";
        for (int i = 0; i < 3; ++i) text[random() % text.size()] = kLetters[random() % kLetters.size()];
        return text;
    };
    for (int round = 0; round < 600; ++round) {
        try {
            const Fabric fabric = round % 2 ? dump(damaged(kDump)) : description(damaged(kDescription));
            REQUIRE(fabric[fabric.local].known);
        } catch (const Error& error) {
            REQUIRE_THAT(error.what(), contains(round % 2 ? "site.ibnd:" : "lab.yaml:"));
        }
    }
}

}  // namespace weft
