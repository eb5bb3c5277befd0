// ibsim's topology files, ibdiagnet's dumps and `ibnetdiscover -p`. The GUIDs expected of ibsim are those of version
// 0.10.
#include "base/temporary_directory.hpp"
#include "model/lookup.hpp"
#include "tests/support/catch.hpp"
#include "topology/ibnetdiscover.hpp"
#include "topology/topology.hpp"

namespace weft {
namespace {

const std::string kTop = "Switch 4 \"top\"\n[1] \"one\"[1]\n[2] \"two\"[1]\n\n";
const std::string kOne = "Hca 2 \"one\"\n[1] \"top\"[1]\n\n";
const std::string kTwo = "Hca 1 \"two\"\n[1] \"top\"[2]\n\n";

Fabric net(const std::string& text) { return read_ibnetdiscover({"lab.net", text}).fabric; }

/// The node GUID and the GUID of each end port, in the order of the file.
std::string guids_of(const Fabric& fabric) {
    std::vector<std::string> guids;
    for (const PortRef port : fabric.end_ports())
        guids.push_back(fmt::format("{:x}/{:x}", fabric[port.node].guid, fabric[port].guid));
    return join(guids, " ");
}

std::string far_end(const Fabric& fabric, const std::string& port) {
    const PortRef peer = fabric[find_numbered_port(fabric, port).value()].peer;
    return peer ? fabric.name(peer) + " " + fabric.rate(peer).text() : "nothing";
}

}  // namespace

TEST_CASE("missing GUIDs are numbered as ibsim does") {
    const auto [text, guids] = GENERATE(table<std::string, std::string>({
        {kTop + kOne + kTwo, "200000/200000 100000/100001 100003/100004"},
        {"caguid=0x900\nswitchguid = 0x50\n" + kTop + kOne + kTwo, "50/50 900/901 903/904"},
        {kTop + "caguid+0x300\n" + kOne + "caguid+0x400\n" + kTwo, "200000/200000 100300/100301 100400/100401"},
        {kTop + "hcaguid=0x300\n" + kOne + "hcaguids=1000\n" + kTwo, "200000/200000 100000/100001 3e8/3e9"},
        {kTop + "caguid=0x10\n" + kOne + "caguid=0x11\n" + kTwo, "200000/200000 10/11 11/12"},
        {kTop + "rtguid=0x300\nRt 3 \"one\"\n[1] \"top\"[1]\n\n" + kTwo, "200000/200000 300/301 100000/100001"},
        {"Switch 255 \"spare\"\n\n" + kTop + kOne + kTwo + "do Guid \"one\" 0x777\n",
         "200000/200000 200001/200001 777/778 100003/100004"},
    }));
    CHECK(guids_of(net(text)) == guids);
}

TEST_CASE("what ibsim passes over does no harm") {
    const Fabric fabric =
        net("title \"lab\"\nSwitch 0x4 \"top\" spare\n[1] \"two\"[1]\n[1] to \"one\" # it is 2\" long, lid off\n"
            "[2] \"two\"[1] w=1,s=6\n[4] \"top\"[4]\n\n#Hca 1 \"gone\"\n[3] \"gone\"[1]\n\nsay \"hello\"\n"
            "Card 2 \"one\"\n[1] \"top\"[1]\n\nHca1\"two\"\n[1] \"top\"[2] w=3 s=3 x=9\n\ndo Verbose 0\n");
    CHECK(far_end(fabric, "top:2") == "two port 1 1xDDR");
    CHECK(far_end(fabric, "top:1") == "one port 1 4xSDR");
    CHECK(far_end(fabric, "top:3") == "nothing");
    CHECK(far_end(fabric, "top:4") == "nothing");
}

TEST_CASE("ibsim's commands link, unlink and set LIDs") {
    const std::string linked = kTop + kOne + kTwo + "do Link \"top\"[3] \"one\"[2]\n";
    CHECK(far_end(net(linked), "top:3") == "one port 2 4xSDR");
    CHECK(far_end(net(linked + "do Unlink \"one\"\n"), "top:3") == "nothing");
    CHECK(far_end(net(linked + "do Unlink \"one\"\n"), "top:1") == "one port 1 4xSDR");
    CHECK(far_end(net(linked + "do Unlink \"top\"[3]\ndo Relink \"one\"\n"), "top:3") == "one port 2 4xSDR");
    const Fabric fabric = net(linked + "do Baselid \"two\"[1] 8 1\n");
    CHECK(fabric.name(find_end_port(fabric, "9")) == "two port 1");
    CHECK_THROWS_WITH(net(linked + "do Guid \"three\" 5\n"), contains("lab.net:12: 'three' has no record"));
}

TEST_CASE("one file is included as several modules, joined by the names of their ports") {
    const TemporaryDirectory folder;
    folder.write("rack.net", "Switch 4 \"leaf\"\n[1] \"host\"[1]\n@[4] \"up\"\n\nHca 1 \"host\"\n[1] \"leaf\"[1]\n");
    const Fabric fabric = load_topology(
        folder.write("site.net",
                     "module=\"a\"\ninclude \"rack.net\"\nmodule=\"b\"\ninclude \"rack.net\"\n"
                     "module=\"core\"\nSwitch 2 \"spine\"\n[1] \"a@up\"\n\ndo Link \"spine\"[2] \"b@up\"\n"));
    CHECK(guids_of(fabric) == "200000/200000 100000/100001 200001/200001 100002/100003 200002/200002");
    CHECK(far_end(fabric, "core#spine:1") == "a#leaf port 4 4xSDR");
    CHECK(far_end(fabric, "core#spine:2") == "b#leaf port 4 4xSDR");

    CHECK_THROWS_WITH(load_topology(folder.write("loop.net", "include \"loop.net\"\n")), contains("16 deep"));
    CHECK_THROWS_WITH(load_topology(folder.write("lost.net", "include \"gone\"\n")),
                      contains("lost.net:1: cannot include 'gone'"));
}

TEST_CASE("in ibdiagnet's dumps the node GUID is that of the id") {
    const Fabric fabric = net(R"(sysimgguid=0x0000000000000f00
switchguid=0x0000000000000f00(0000000000000010)
Switch  8 "S-0000000000000010"      # "box/L01" base port 0 lid 3 lmc 0
[7](7) "S-0000000000000020"[7](7)      # "box/L02" lid 4 4xHDR

switchguid=0x0000000000000f00(0000000000000020)
Switch  8 "S-0000000000000020"      # "box/L02" base port 0 lid 4 lmc 0
[7](7) "S-0000000000000010"[7]      # "box/L01" lid 3 2xXDR
)");
    CHECK(guids_of(fabric) == "10/10 20/20");
    for (const Node& node : fabric.nodes) CHECK(node.info.wide(IB_NODE_SYSTEM_GUID_F) == 0xf00);
    CHECK(far_end(fabric, "box/L01:7") == "box/L02 port 7 4xHDR");
}

TEST_CASE("the output of ibnetdiscover -p gives devices, cables, rates and LIDs") {
    const std::string text = R"([root@head ~]# ibnetdiscover -p
CA     1  1 0x0000000000000101 4x QDR - SW     3  1 0x0000000000000010 ( 'a' - 'b "x"' - 'top (1)' )
CA     2  2 0x0000000000000102 4x FDR10 - SW     3  2 0x0000000000000010 ( 'a' - 'b "x"' - 'top (1)' )
SW     3  8 0x0000000000000010 4x ???                                    'top (1)'
SW     3  1 0x0000000000000010 4x QDR - CA     1  1 0x0000000000000101 ( 'top (1)' - 'a' - 'b "x"' )
SW     3  2 0x0000000000000010 4x FDR10 - CA     2  2 0x0000000000000102 ( 'top (1)' - 'a' - 'b "x"' )
SW     3  3 0x0000000000000010 1x XDR - RT     9  1 0x0000000000000200 ( 'top (1)' - 'it's' )
RT     9  1 0x0000000000000200 1x XDR - SW     3  3 0x0000000000000010 ( 'it's' - 'top (1)' )
)";
    const auto [fabric, warnings] = read_ibnetdiscover({"ports.txt", text});
    CHECK(warnings.empty());
    CHECK(guids_of(fabric) == "100/101 100/102 10/10 200/200");
    CHECK(fabric[find_node(fabric, "3")].port_count() == 8);
    CHECK(fabric[find_node(fabric, "9")].type == NodeType::router);
    CHECK(far_end(fabric, "top:2") == "a' - 'b \"x\" port 2 4xFDR10");
    CHECK(far_end(fabric, "top:3") == "it's port 1 1xXDR");

    for (std::size_t length = text.rfind("RT"); length < text.size(); ++length)
        REQUIRE(to_ibnetdiscover(net(text.substr(0, length))) == to_ibnetdiscover(fabric));
    CHECK_THROWS_WITH(net(text + "SW 3 3 0x10 4x QDR - SW 3 8 0x10 ( 'top (1)' - 'top (1)' )\n"),
                      contains("lab.net:9: line 7 gives this port another cable"));
}

}  // namespace weft
