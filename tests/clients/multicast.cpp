// Groups, and the tables that carry them.
#include "tests/clients/common.hpp"
#include "topology/builder.hpp"

namespace weft::member_record {
namespace {

TEST_CASE("join states add up, and a group goes with its last full member") {
    Lab lab(kTree);
    lab.bring_up();
    const Gid one = gid_of(lab, "node1");
    const Gid nine = gid_of(lab, "node9");
    Subscriber watcher(lab, "node5", 9);
    watcher.ask(subscription_to(inform_info::kAny));
    CHECK(ask_sa(lab, "node1", join_request(one, ip_group(7))).status == status::kMissingComponents);
    CHECK(ask_sa(lab, "node1", create_request(one, ip_group(7), join_state::kNonMember)).status ==
          status::kInvalidRequest);
    const Lid mlid = ask_sa(lab, "node1", create_request(one, ip_group(7)))[kMlid];
    CHECK(ask_sa(lab, "node9", join_request(nine, ip_group(7), join_state::kNonMember))[kJoinState] == 2);
    CHECK(ask_sa(lab, "node9", join_request(nine, ip_group(7), join_state::kSendOnlyNonMember))[kJoinState] == 6);
    CHECK(ask_sa(lab, "node9", leave_request(nine, ip_group(7))).status == status::kInvalidRequest);
    CHECK(ask_sa(lab, "node9", leave_request(one, ip_group(7))).status == status::kInvalidRequest);
    CHECK(ask_sa(lab, "node9", join_request({0x1234, nine.guid}, ip_group(7))).status == status::kInvalidGid);
    const auto listed = table_of(SaAttribute::member_record).with(kMgid, ip_group(7));
    CHECK(kPortGid.read(ask_sa(lab, "node3", listed).records.at(0)) == Gid{});
    CHECK(ask_sa(lab, "node3", SaRequest(listed).trusted()).records.size() == 2);
    lab.run_until_quiet();
    CHECK(lab.network.multicast_receivers(lab.end_port("node1"), mlid) == std::vector{lab.end_port("node9")});

    CHECK(ask_sa(lab, "node1", leave_request(one, ip_group(7)))[kJoinState] == 0);
    lab.run_until_quiet();
    CHECK(ask_sa(lab, "node3", listed).records.empty());
    CHECK(lab.network.multicast_receivers(lab.end_port("node1"), mlid) == std::vector<PortRef>{});
    CHECK(watcher.heard(trap::kGroupCreated, ip_group(7)) == 1);
    CHECK(watcher.heard(trap::kGroupDeleted, ip_group(7)) == 1);
    const SaResponse assigned = ask_sa(lab, "node1", create_request(one, {}));
    CHECK(kMgid.read(assigned.records.at(0)).signature() == 0xa01b);
    CHECK(assigned[kMlid] == mlid);
}

TEST_CASE("a join writes only what changes, and a storm of them is written together") {
    Lab lab("fat-tree:leaves=8,spines=4,hosts=8");
    lab.bring_up();
    Members members(lab);
    std::vector<PortRef> hosts = hosts_of(lab);
    const PortRef last = hosts.back();
    hosts.pop_back();
    const auto sets_for = [&](const std::vector<PortRef>& ports) {
        const std::uint64_t before = lab.counters().sets;
        for (const PortRef port : ports) members.join(port, kBroadcast);
        lab.run_until_quiet();
        CHECK_THAT(members.faults(), Catch::Matchers::Equals(""));
        return lab.counters().sets - before;
    };
    CHECK(sets_for(hosts) <= 9);
    CHECK(sets_for({last}) == 1);
    CHECK(sets_for({last}) == 0);
}

TEST_CASE("a leaf that cannot be programmed keeps its members, and holds no other join back") {
    Lab lab(kTree);
    lab.bring_up();
    Members members(lab);
    for (const auto* host : {"node1", "node7"}) members.join(lab.end_port(host), kBroadcast);
    lab.run_until_quiet();
    (GENERATE(false, true) ? lab.behaviour("leaf2").silent : lab.behaviour("leaf2").refuses_sets) = true;
    members.join(lab.end_port("node8"), kBroadcast);
    lab.run_for(20s);
    members.join(lab.end_port("node10"), kBroadcast);
    lab.run_for(1s);
    CHECK(lab.network.multicast_receivers(lab.end_port("node1"), kFirstMulticastLid) ==
          std::vector{lab.end_port("node7"), lab.end_port("node10")});

    // The tree moves to the other spine, or stays.
    lab.cut("leaf1", GENERATE(4, 5));
    lab.cut("leaf0", GENERATE(4, 5));
    lab.run_for(15s);
    const auto receivers = lab.network.multicast_receivers(lab.end_port("node1"), kFirstMulticastLid);
    REQUIRE(receivers);
    CHECK(std::ranges::count(*receivers, lab.end_port("node10")) == 1);
    lab.behaviour("leaf2") = {};
    lab.run_for(70s);
    CHECK_THAT(members.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("members are reconnected when any switch dies or returns, and no Set closes a cycle") {
    const auto [topology, engine] = GENERATE(table<std::string, std::string>(
        {{kTree, "auto"}, {"torus:size=3x3,hosts=1", "auto"}, {"torus:size=5x3,hosts=1", "lash"}}));
    Lab lab(topology);
    Settings settings = lab_settings({engine});
    settings.qos = engine == "lash";
    const ManagerHost& sm = lab.bring_up(settings);
    Members members(lab);
    for (const PortRef port : hosts_of(lab)) members.join(port, kBroadcast);
    lab.run_until_quiet();
    std::string loops;
    lab.network.on_set([&](NodeId, SmpAttribute attribute, std::uint32_t) {
        if (attribute == SmpAttribute::mft || attribute == SmpAttribute::port_info)
            loops += Inspection(lab.network, sm.port).multicast_loop();
    });
    for (NodeId node = 0; node < lab.as_built.nodes.size(); ++node) {
        if (!lab.as_built[node].is_switch() || node == lab.as_built[sm.port].peer.node) continue;
        INFO(topology << " without " << lab.as_built[node].name());
        lab.network.power_off(node);
        lab.run_until_quiet();
        CHECK_THAT(members.faults(), Catch::Matchers::Equals(""));
        lab.network.power_on(node);
        lab.run_for(5s);
        CHECK_THAT(members.faults(), Catch::Matchers::Equals(""));
    }
    CHECK_THAT(loops, Catch::Matchers::Equals(""));
}

TEST_CASE("a switch that rejects MulticastFDBTop costs one warning") {
    Lab lab(kTree);
    for (const char* name : {"leaf1", "leaf2"}) lab.behaviour(name).rejects_multicast_top = true;
    ManagerHost& sm = lab.bring_up();
    Members members(lab);
    for (const PortRef port : hosts_of(lab))
        for (unsigned number = 0; number < 40; ++number) members.join(port, ip_group(number));
    lab.run_until_quiet();
    sm->sweep();
    lab.run_until_quiet();
    CHECK_THAT(members.faults() + lab.faults(), Catch::Matchers::Equals(""));
    CHECK(sm.log.count("MulticastFDBTop") == 1);
    CHECK(lab.fabric()[lab.node("leaf0")].switch_info[IB_SW_MCAST_FDB_TOP_F] == kFirstMulticastLid + 63);
}

TEST_CASE("a slow host is refused with both rates and the cure") {
    FabricBuilder builder;
    const NodeId leaf = builder.add_switch("leaf0", 4);
    builder.connect(builder.add_host("node0"), leaf);
    builder.connect(builder.add_host("node1"), leaf, rate_named("1xSDR"));
    Lab lab(builder.finish());
    const ManagerHost& sm = lab.bring_up();
    CHECK(ask_sa(lab, "node1", join_request(gid_of(lab, "node1"), kBroadcast)).status == status::kInvalidRequest);
    lab.run_for(2s);
    CHECK_THAT(sm.log.text, Catch::Matches("[^]*node1[^\n]* 2.5 Gb/s[^\n]* 10 Gb/s[^\n]*rate=2[^]*"));
}

TEST_CASE("refused joins are summarised, and leave the members alone") {
    Lab lab(kTree);
    const ManagerHost& sm = lab.bring_up();
    Members members(lab);
    for (const PortRef port : hosts_of(lab)) members.join(port, kBroadcast);
    for (unsigned i = 0; i < 100; ++i) ask_sa(lab, "node4", join_request(gid_of(lab, "node4"), ip_group(22)));
    CHECK(ask_sa(lab, "node4", join_request(gid_of(lab, "node4"), kBroadcast).with(kMtu, 5)).status ==
          status::kInvalidRequest);
    lab.run_for(2min);
    CHECK(sm.log.count(ip_group(22).text()) == 1);
    CHECK(sm.log.count("refused 100 joins") == 1);
    CHECK(sm.log.count("an MTU of 4096 bytes, and the group has 2048") == 1);
    CHECK_THAT(members.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("2,000 solicited-node groups fit 1,024 MLIDs with consolidation") {
    Lab lab("fat-tree:leaves=50,spines=1,hosts=40");
    for (Node& node : lab.network.mutable_fabric().nodes) node.switch_info.set(IB_SW_MCAST_FDB_CAP_F, 1024);
    Settings settings = lab_settings();
    settings.consolidate_ipv6_snm_req = GENERATE(true, false);
    const ManagerHost& sm = lab.bring_up(settings);
    Members members(lab);
    const auto group_of = [](PortRef port) { return Gid{0xff12601bffff0000, 0x1ff000000U + port.node}; };
    for (const PortRef port : hosts_of(lab)) members.join(port, group_of(port));
    lab.run_for(1500ms);
    const auto joined =
        std::ranges::count_if(hosts_of(lab), [&](PortRef port) { return members.mlid(port, group_of(port)) != 0; });
    CHECK(joined == (settings.consolidate_ipv6_snm_req ? 2000 : 1023));
    CHECK((sm.log.count("set consolidate_ipv6_snm_req") == 0) == settings.consolidate_ipv6_snm_req);
}

TEST_CASE("with disable_multicast there are no groups, and the SA says so") {
    Lab lab(kTree);
    Settings settings = lab_settings();
    settings.disable_multicast = true;
    lab.bring_up(settings);
    CHECK(ask_sa(lab, "node1", create_request(gid_of(lab, "node1"), ip_group(1))).status == status::kUnsupported);
    CHECK((ask_sa(lab, "node1", SaRequest(SaAttribute::class_port_info))[BitField{16, 16}] & 1U << 9) == 0);
}

TEST_CASE("a group in a block that a silent switch has never shown waits for that switch, without spinning") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up();
    lab.behaviour("leaf2").silent = true;
    sm->sweep();
    lab.run_for(20s);
    Members members(lab);
    for (unsigned number = 1; number <= kMlidsPerBlock + 1; ++number)
        for (const char* host : {"node1", "node7"}) members.join(lab.end_port(host), ip_group(number));
    lab.run_for(5s);
    REQUIRE(members.mlid(lab.end_port("node7"), ip_group(kMlidsPerBlock + 1)) >= kFirstMulticastLid + kMlidsPerBlock);
    CHECK(sm->status().is_at_rest);
    lab.behaviour("leaf2").silent = false;
    lab.run_for(2min);
    CHECK_THAT(members.faults(), Catch::Matchers::Equals(""));
}

}  // namespace
}  // namespace weft::member_record
