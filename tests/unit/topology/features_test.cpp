#include "topology/features.hpp"

#include <nlohmann/json.hpp>

#include <set>

#include "model/virtual_ports.hpp"
#include "tests/support/catch.hpp"
#include "topology/captured_fabric.hpp"
#include "topology/description.hpp"
#include "topology/topology.hpp"

namespace weft {
namespace {

std::set<Guid> virtual_guids(const Fabric& fabric) {
    std::set<Guid> guids;
    for (const PortRef port : fabric.end_ports()) {
        if (!fabric[port].virtualization) continue;
        for (const VirtualPort& listed : fabric[port].virtualization->ports)
            guids.insert({listed.guid, listed.node_guid});
    }
    return guids;
}

}  // namespace

TEST_CASE("generators give hosts virtual ports with GUIDs of their own, and switches adaptive routing") {
    const Fabric fabric = load_topology("fat-tree:leaves=2,spines=2,hosts=2,vports=3,adaptive=1,ar_groups=300");
    CHECK(virtual_guids(fabric).size() == std::size_t{4} * 3 * 2);
    const Port& host = fabric[fabric.local];
    CHECK(host.virtualization->ports.back().index == 3);
    CHECK(host.virtualization->ports.back().needs_lid);
    CHECK(host.takes_reordered);
    const Attribute& info = *fabric[host.peer.node].ar_info;
    CHECK(info.bytes[6] * 256 + info.bytes[7] == 300);

    const Fabric plain = load_topology("fat-tree:leaves=2,spines=2,hosts=2");
    CHECK(virtual_guids(plain).empty());
    CHECK(!plain[host.peer.node].ar_info);
    CHECK_THROWS_WITH(load_topology("pair:vports=1025"), contains("vports must be"));
}

TEST_CASE("a description gives features to all devices or to one") {
    const Fabric fabric = read_description({"test.yaml", R"(
vports: 2
adaptive: true
rate: 4xXDR
switches: [a, {name: b, adaptive: 0}]
hosts: [x, {name: y, vports: 5, adaptive: false}]
links: [[a, b], [a, x], [b, y]]
)"});
    CHECK(fabric[0].ar_info);
    CHECK(!fabric[1].ar_info);
    CHECK(fabric[2].ports[1].virtualization->ports.size() == 2);
    CHECK(fabric[3].ports[1].virtualization->ports.size() == 5);
    CHECK(!fabric[3].ports[1].takes_reordered);
    CHECK(fabric.rate({2, 1}).speed == Speed::xdr);
    CHECK_THROWS_WITH(read_description({"test.yaml", "adaptive: 2\nhosts: [x]"}), contains("adaptive must be"));
}

TEST_CASE("features may follow the name of a dump") {
    const std::string dump = WEFT_SOURCE_DIR "/tests/fuzz/seeds/ibnetdiscover/dump";
    CHECK(virtual_guids(load_topology(dump)).empty());
    CHECK(!virtual_guids(load_topology(dump + ":vports=1,adaptive=1")).empty());
    CHECK_THROWS_WITH(load_topology(dump + ":hosts=2"), contains("unknown parameter"));
}

TEST_CASE("a capture keeps virtual ports, groups and what hosts were told") {
    Fabric fabric = load_topology("fat-tree:leaves=2,spines=2,hosts=1,vports=2,adaptive=1");
    Port& host = fabric[fabric.local];
    Virtualization virtualization = *host.virtualization;
    VirtualPort& running = virtualization.ports[1];
    running.description = "no\xff text\n";
    running.state = PortState::active;
    running.lid = 77;
    running.pkeys = std::make_shared<const std::vector<std::uint16_t>>(2, 0x8001);
    give_virtualization(host, virtualization);
    host.reordered_sls = 0x00f1;
    Node& leaf = fabric[host.peer.node];
    const std::vector<std::uint16_t> entries{0, 1, routing::kPinned | 1};
    leaf.lft = std::make_shared<const Bytes>(3, 2);
    leaf.groups = std::make_shared<const routing::Groups>(
        routing::Groups{{0, 0x0c}, std::make_shared<const std::vector<std::uint16_t>>(entries)});

    nlohmann::ordered_json capture = parse_capture({"test", capture_devices(fabric).dump()});
    const Fabric again = captured_fabric(capture, "test");
    const Port& same_host = again[again.port_at(fabric.place(fabric.local))];
    VirtualPort found = same_host.virtualization->ports.at(1);
    CHECK(*found.pkeys == *running.pkeys);
    found.pkeys = running.pkeys;
    CHECK((found == running));
    CHECK(same_host.takes_reordered);
    CHECK(same_host.reordered_sls == 0x00f1);
    const Node& same_leaf = again[again.find(leaf.guid)];
    CHECK(*same_leaf.ar_info == *leaf.ar_info);
    CHECK(same_leaf.groups->ports == leaf.groups->ports);
    CHECK(*same_leaf.groups->entries == entries);

    capture["devices"][host.peer.node]["groups"]["ports"][1][0] = 256;
    CHECK_THROWS_WITH(captured_fabric(capture, "test"), contains("up to 255"));
}

}  // namespace weft
