// What each common client sends, with its own component mask.
#include "tests/clients/common.hpp"

namespace weft::path_record {
namespace {

SaRequest kernel_path_query(const Lab& lab, std::string_view from, std::string_view to) {
    return SaRequest(SaAttribute::path_record)
        .with(kDestinationGid, gid_of(lab, to))
        .with(kSourceGid, gid_of(lab, from))
        .with(kPathCount, 1)
        .with(kPKey, kDefaultPKey);
}

TEST_CASE("IPoIB joins the broadcast group, makes others like it, and finds its neighbours") {
    Lab lab(kTree);
    lab.bring_up();
    constexpr unsigned kSendOnlyFullMember = 1U << 12;
    constexpr BitField kCapabilities2{32, 27};
    CHECK((ask_sa(lab, "node1", SaRequest(SaAttribute::class_port_info))[kCapabilities2] & kSendOnlyFullMember) != 0);
    const SaResponse broadcast = ask_sa(lab, "node1", join_request(gid_of(lab, "node1"), kBroadcast));
    CHECK(broadcast[member_record::kMlid] == kFirstMulticastLid);
    CHECK(broadcast[member_record::kQKey] == 0x0b1b);
    CHECK(broadcast[member_record::kMtu.value] == 4);
    CHECK(broadcast[member_record::kRate.value] == 3);

    const SaResponse sender =
        ask_sa(lab, "node1", create_request(gid_of(lab, "node1"), ip_group(1), join_state::kSendOnlyFull));
    const SaResponse receiver = ask_sa(lab, "node9", create_request(gid_of(lab, "node9"), ip_group(1)));
    const Lid mlid = sender[member_record::kMlid];
    CHECK(receiver[member_record::kMlid] == mlid);
    lab.run_until_quiet();
    CHECK(lab.network.multicast_receivers(lab.end_port("node1"), mlid) == std::vector{lab.end_port("node9")});
    CHECK(lab.network.multicast_receivers(lab.end_port("node9"), mlid) == std::vector<PortRef>{});
    const SaResponse path = ask_sa(lab, "node1", kernel_path_query(lab, "node1", "node9").with(kTrafficClass, 0));
    CHECK(path[kDestinationLid] == lab.lid("node9"));
}

TEST_CASE("rdma_cm and SRP get their paths with a ServiceID") {
    Lab lab(kTree);
    lab.bring_up();
    const SaRequest srp =
        kernel_path_query(lab, "node1", "node9").with(kServiceIdHigh, 0).with(kServiceIdLow, 0x10603db);
    const SaRequest cm = SaRequest(srp).with(kReversible, 1);
    for (const SaRequest& request : {srp, SaRequest(cm).with(kQosClass, 106), SaRequest(cm).with(kTrafficClass, 8)}) {
        const SaResponse path = ask_sa(lab, "node1", request);
        CHECK(path[kDestinationLid] == lab.lid("node9"));
        CHECK(path[kReversible] == 1);
        CHECK(path[kPKey] == kDefaultPKey);
    }
}

TEST_CASE("srp_daemon finds targets by capability, and hears of new ones on its own QP") {
    constexpr unsigned kDeviceManagement = 1U << 19;
    Lab lab(kTree);
    Attribute& target = lab.network.mutable_fabric()[lab.end_port("node7")].info;
    target.set(IB_PORT_CAPMASK_F, target[IB_PORT_CAPMASK_F] | kDeviceManagement);
    const PortRef late = lab.end_port("node10");
    lab.network.cut(late);
    lab.bring_up();
    Subscriber daemon(lab, "node1", 77);
    CHECK((daemon.ask(SaRequest(SaAttribute::class_port_info))[BitField{16, 16}] & 1U << 13) != 0);
    auto targets = table_of(SaAttribute::port_info_record).with(port_info_record::kCapabilities, kDeviceManagement);
    targets.mad.set(IB_MAD_ATTRMOD_F, 1U << 31);
    const SaResponse found = daemon.ask(targets);
    REQUIRE(found.records.size() == 1);
    CHECK(found[port_info_record::kLid] == lab.lid("node7"));
    CHECK(daemon.ask(
              SaRequest(SaAttribute::node_record).with(node_record::kLid, lab.lid("node7")))[node_record::kPortGuid] ==
          gid_of(lab, "node7").guid);
    CHECK(daemon.ask(SaRequest(SaAttribute::port_info_record).with(port_info_record::kLid, lab.lid("node7"))).status ==
          0);
    CHECK(daemon.ask(path_between(lab, "node1", "node7").with(kPKey, kDefaultPKey)).records.size() == 1);
    CHECK(daemon.ask(path_between(lab, "node1", "node1").with(kRawTraffic, 0).with(kPathCount, 1)).records.size() == 1);

    for (const unsigned number : {trap::kInService, trap::kLocalChange})
        CHECK(daemon.ask(subscription_to(number)).status == 0);
    lab.restore(late);
    lab.run_until_quiet();
    CHECK(daemon.heard(trap::kInService, gid_of(lab, "node10")) == 1);
    lab.network.raise_trap(lab.end_port("node7"), trap::kLocalChange);
    lab.run_until_quiet();
    CHECK(daemon.notices.back().first == trap::kLocalChange);
    CHECK(daemon.notices.size() == 2);
}

TEST_CASE("ibacm creates its own group, and resolves paths") {
    Lab lab(kTree);
    lab.bring_up();
    const Gid group{0xff154001ffff0000, 0x0403};
    const SaResponse joined =
        ask_sa(lab, "node2", create_request(gid_of(lab, "node2"), group).with(member_record::kScope, 5));
    CHECK(joined[member_record::kScope] == 5);
    CHECK(joined[member_record::kMlid] == kFirstMulticastLid + 1);
    const auto path = SaRequest(SaAttribute::path_record)
                          .with(kSourceGid, gid_of(lab, "node2"))
                          .with(kSourceLid, lab.lid("node2"))
                          .with(kReversible, 1)
                          .with(kPathCount, 1);
    CHECK(ask_sa(lab, "node2", SaRequest(path).with(kDestinationGid, gid_of(lab, "node8")))[kDestinationLid] ==
          lab.lid("node8"));
    CHECK(ask_sa(lab, "node2", SaRequest(path).with(kDestinationGid, group))[kDestinationLid] ==
          kFirstMulticastLid + 1);
}

TEST_CASE("Open MPI and MVAPICH2 ask by LIDs from an ordinary QP, and get the engine's SL") {
    Lab lab("torus:size=5x5,hosts=1");
    Settings settings = lab_settings({"torus-2QoS"});
    settings.qos = true;
    const ManagerHost& sm = lab.bring_up(settings);
    sim::Client rank(lab.network, lab.end_port("node4"), 0x4c2);
    const sim::PathSl engine_sl = sls_of(lab.network, sm->status().snapshot->tables());
    std::set<unsigned> sls;
    for (unsigned host = 0; host < 25; ++host) {
        const std::string name = fmt::format("node{}", host);
        const unsigned sl = ask_sa(lab, rank, rank.administrator(), path_between(lab, "node4", name))[kSl];
        CHECK(sl == engine_sl(lab.end_port("node4"), lab.lid(name)));
        sls.insert(sl);
    }
    CHECK(sls.size() > 1);
}

}  // namespace
}  // namespace weft::path_record
