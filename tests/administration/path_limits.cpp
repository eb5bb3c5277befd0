// The MTU and rate of paths: under adaptive routing, and at XDR.
#include <random>

#include "tests/administration/shown_subnet.hpp"

namespace weft {
namespace {

/// Gives every switch, for each host's LID, a group of all its ports on shortest paths.
void spread_over_shortest_paths(Fabric& fabric, std::uint16_t flags = 0) {
    std::map<NodeId, routing::Groups> groups;
    for (const PortRef host : fabric.end_ports()) {
        if (host.number == 0) continue;
        std::map<NodeId, unsigned> distances{{fabric[host].peer.node, 0}};
        for (std::deque<NodeId> open{fabric[host].peer.node}; !open.empty(); open.pop_front()) {
            for (const PortRef port : fabric.linked_ports(open.front())) {
                if (!fabric.is_trunk(port)) continue;
                const PortRef back = fabric[port].peer;
                if (distances.emplace(back.node, distances[port.node] + 1).second) open.push_back(back.node);
                if (distances[back.node] != distances[port.node] + 1) continue;
                std::vector<routing::PortSet>& by_lid = groups[back.node].ports;
                by_lid.resize(std::max<std::size_t>(by_lid.size(), fabric[host].lid() + 1U));
                by_lid[fabric[host].lid()].set(back.number);
            }
        }
    }
    for (auto& [node, own] : groups) {
        std::vector<std::uint16_t> entries(own.ports.size());
        for (unsigned lid = 0; lid < entries.size(); ++lid) entries[lid] = own.ports[lid].any() ? lid | flags : 0;
        own.entries = std::make_shared<const std::vector<std::uint16_t>>(std::move(entries));
        fabric[node].groups = std::make_shared<const routing::Groups>(std::move(own));
    }
}

using MtuAndRate = std::pair<unsigned, unsigned>;

/// Walks every choice, and adds the limits of each way that arrives.
void walk_all(const Fabric& fabric, PortRef out, PortRef target, MtuAndRate so_far, std::vector<MtuAndRate>& ways) {
    const PortRef next = fabric[out].peer;
    if (!next) return;
    so_far = {std::min(so_far.first, usable_mtu(fabric[out])), std::min(so_far.second, fabric.rate(out).mbps())};
    if (next == target) ways.push_back(so_far);
    for (const PortRef port : fabric.linked_ports(next.node))
        if (forwarding_of(fabric[next.node]).sends(fabric[target].lid(), port.number))
            walk_all(fabric, port, target, so_far, ways);
}

void damage_trunks(Fabric& fabric, unsigned seed) {
    std::mt19937 random(seed);
    for (unsigned faults = 0; faults < seed;) {
        const NodeId node = random() % fabric.nodes.size();
        const PortRef port{node, static_cast<std::uint8_t>(1 + random() % fabric[node].port_count())};
        if (!fabric.is_trunk(port)) continue;
        for (const PortRef end : {port, fabric[port].peer}) {
            if (faults % 3 == 0) LinkRate{1, faults % 2 == 0 ? Speed::qdr : Speed::sdr}.store(fabric[end].info);
            if (faults % 3 == 1) fabric[end].info.set(IB_PORT_NEIGHBOR_MTU_F, 2);
        }
        if (faults % 3 == 2) fabric.pull_cable(port);
        ++faults;
    }
}

TEST_CASE("a path has the least MTU and rate of all the ways that switches may choose") {
    const ShownSubnet subnet(GENERATE("fat-tree:leaves=6,spines=3,hosts=1", "mesh:size=3x3,hosts=1"), {"updn"});
    std::set<MtuAndRate> seen;
    for (unsigned seed = 0; seed < 8; ++seed) {
        Fabric fabric = subnet.fabric;
        spread_over_shortest_paths(fabric);
        damage_trunks(fabric, seed);
        const Snapshot snapshot(fabric, nullptr);
        for (const PortRef from : snapshot.end_ports()) {
            for (const PortRef to : snapshot.end_ports()) {
                if (from.number == 0 || to.number == 0 || from == to) continue;
                std::vector<MtuAndRate> ways;
                walk_all(fabric, from, to, {5, UINT32_MAX}, ways);
                const std::optional<Path> path = snapshot.path(from, fabric[to].lid());
                REQUIRE(path.has_value() == !ways.empty());
                if (!path) continue;
                CHECK(path->mtu == std::ranges::min(ways, {}, &MtuAndRate::first).first);
                CHECK(path->mbps == std::ranges::min(ways, {}, &MtuAndRate::second).second);
                CHECK(PortRef{path->hops.back().node, path->hops.back().out} == fabric[to].peer);
                seen.emplace(path->mtu, path->mbps);
            }
        }
    }
    CHECK(seen.size() >= 4);
}

TEST_CASE_METHOD(ShownSubnet, "a path is given while its static port is down, if the switch would take another") {
    const Hop first = running.snapshot->path(port("node1"), lab.lid("node9"))->hops.at(0);
    const Hop second = running.snapshot->path(port("node1"), lab.lid("node9"))->hops.at(1);
    const auto arrives = [&] { return Snapshot(fabric, nullptr).path(port("node1"), lab.lid("node9")).has_value(); };
    SECTION("without groups") {
        fabric.pull_cable({first.node, first.out});
        CHECK(!arrives());
    }
    SECTION("with groups") {
        spread_over_shortest_paths(fabric);
        fabric.pull_cable({first.node, first.out});
        show();
        CHECK(path(physical("node1"), physical("node9")).records.size() == 1);
    }
    SECTION("a pinned entry leaves only a port that has failed itself") {
        spread_over_shortest_paths(fabric, routing::kPinned);
        fabric.pull_cable({second.node, second.out});
        CHECK(!arrives());
        fabric.pull_cable({first.node, first.out});
        CHECK(arrives());
    }
}

TEST_CASE("paths and groups have the rates of XDR, as far as the ports and the settings know the codes") {
    const auto [lanes, code, before_xdr] = GENERATE(
        table<unsigned, unsigned, unsigned>({{1, 17, 17}, {2, 21, 21}, {4, 23, 23}, {8, 25, 24}, {12, 26, 24}}));
    ShownSubnet subnet(fmt::format("fat-tree:leaves=2,spines=1,hosts=2,rate={}xXDR", lanes));
    const ShownSubnet::Sender guest = subnet.add("node1", 0xa1, 100);
    const auto check_rates = [&](unsigned wanted) {
        subnet.show();
        CHECK(subnet.path(subnet.physical("node3"), guest)[path_record::kSelectedRate.value] == wanted);
        const Gid group{0xff12000000000000, subnet.registered().members.size()};
        const SaRequest fastest = create_request(guest.gid(), group).with(member_record::kRate, 2, Selector::best);
        CHECK(subnet.ask(guest, fastest)[member_record::kRate.value] == wanted);
    };
    check_rates(code);
    Attribute& info = subnet.fabric[subnet.port("node1")].info;
    info.set(IB_PORT_CAPMASK2_F, info[IB_PORT_CAPMASK2_F] & ~capability::kXdr);
    check_rates(before_xdr);
    subnet.settings.max_rate_enum = 22;
    check_rates(std::min(code, 22U));
}

TEST_CASE("the SA says that it knows XDR, and its port records show it") {
    ShownSubnet subnet("fat-tree:leaves=2,spines=1,hosts=2,rate=4xXDR");
    subnet.show();
    const ShownSubnet::Sender host = subnet.physical("node1");
    constexpr BitField kCapabilityMask2{32, 27};
    CHECK(subnet.ask(host, SaRequest(SaAttribute::class_port_info))[kCapabilityMask2] >> 19 == 3);
    SaRequest request = SaRequest(SaAttribute::port_info_record).with(port_info_record::kLid, host.lid);
    Attribute info;
    const auto read = [&] {
        const SaResponse response = subnet.ask(host, request);
        std::copy_n(response.records.at(0).begin() + port_info_record::kPortInfoAt, 64, info.bytes.begin());
    };
    read();
    CHECK(info[IB_PORT_LINK_SPEED_ACTIVE_F] == 4);
    request.with(port_info_record::kOptions, 0x80);
    read();
    CHECK(info.bytes[56] >> 5 == 1);
}

}  // namespace
}  // namespace weft
