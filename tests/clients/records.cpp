// The other records, and who may see them.
#include "policy/partitions.hpp"
#include "policy/qos_policy.hpp"
#include "tests/clients/common.hpp"
#include "topology/builder.hpp"

namespace weft {
namespace {

TEST_CASE("table records show what the devices hold") {
    Lab lab(kTree);
    Settings settings = lab_settings();
    settings.qos = true;
    lab.bring_up(settings);
    Members members(lab);
    for (const char* host : {"node3", "node9"}) members.join(lab.end_port(host), kBroadcast);
    lab.run_until_quiet();
    const auto of_leaf = [&](SaAttribute attribute) {
        return ask_sa(lab, "node1", table_of(attribute).with(node_record::kLid, lab.lid("leaf1")).trusted());
    };
    const Bytes lft = of_leaf(SaAttribute::lft_record).records.at(0);
    for (Lid lid = 1; lid <= 18; ++lid) CHECK(lft.at(8 + lid) == lab.network.forward(lab.node("leaf1"), lid));
    CHECK((of_leaf(SaAttribute::mft_record)[BitField{64, 16}] & 0xf) == 1U << 1);
    CHECK(of_leaf(SaAttribute::pkey_table_record)[BitField{64, 16}] == kDefaultPKey);
    CHECK(of_leaf(SaAttribute::link_record).records.size() == 5);
    CHECK(of_leaf(SaAttribute::switch_info_record)[BitField{80, 16}] == 62);
    CHECK(of_leaf(SaAttribute::switch_info_record)[BitField{176, 16}] == kFirstMulticastLid + 31);
    for (const Bytes& map : of_leaf(SaAttribute::sl2vl_record).records)
        CHECK(map.at(8) % 16 == lab.network.vl(lab.node("leaf1"), map.at(2), map.at(3), 1));
    const Bytes arbitration = of_leaf(SaAttribute::vl_arbitration_record).records.back();
    CHECK(
        std::ranges::equal(ByteView(arbitration).subspan(8),
                           lab.network.vl_arbitration(lab.port("leaf1", arbitration.at(2)), arbitration.at(3)).bytes));
    CHECK(ask_sa(lab, "node1", table_of(SaAttribute::sm_info_record))[node_record::kLid] == lab.lid("node0"));
    CHECK(ask_sa(lab, "node1", table_of(SaAttribute::pkey_table_record)).status == status::kInvalidRequest);
    CHECK(!ask_sa(lab, "node1", table_of(SaAttribute::node_record).trusted(0x666)).answered);
}

TEST_CASE("only trusted requests see an M_Key") {
    Lab lab(kTree);
    Settings settings = lab_settings();
    settings.m_key = 0xabcdef;
    lab.bring_up(settings);
    auto request = SaRequest(SaAttribute::port_info_record).with(port_info_record::kLid, lab.lid("node4"));
    constexpr BitField kMKey{32, 64};
    CHECK(ask_sa(lab, "node1", request)[kMKey] == 0);
    CHECK(ask_sa(lab, "node1", request.trusted())[kMKey] == settings.m_key);
}

TEST_CASE("tenants see only each other and the manager, even with the key") {
    Lab lab(kTree);
    Settings settings = lab_settings();
    policy::Partitions closed = policy::Partitions::open();
    closed.all.back().members.clear();
    settings.partitions = std::make_shared<const policy::Partitions>(closed);
    add_partition(settings, lab, 0x8001, {lab.end_port("node1"), lab.end_port("node4")});
    add_partition(settings, lab, 0x8002, {lab.end_port("node7"), lab.end_port("node8")});
    lab.bring_up(settings);
    CHECK(ask_sa(lab, "node1", table_of(SaAttribute::node_record).trusted()).records.size() == 3);
    CHECK(ask_sa(lab, "node1", path_between(lab, "node1", "node4"))[path_record::kPKey] == 0x8001);
    CHECK(ask_sa(lab, "node1", path_between(lab, "node1", "node7")).status == status::kNoRecords);
    CHECK(ask_sa(lab, "node1", path_between(lab, "node7", "node8")).status == status::kNoRecords);
    CHECK(ask_sa(lab, "node1", table_of(SaAttribute::member_record)).records.size() == 2);
    CHECK(ask_sa(lab, "node1", join_request(gid_of(lab, "node1"), Gid::broadcast(0x8001))).status == status::kOk);
    CHECK(ask_sa(lab, "node1", join_request(gid_of(lab, "node1"), Gid::broadcast(0x8002))).status ==
          status::kInvalidRequest);
    const SaRequest service = service_request(Method::set, 5, gid_of(lab, "node7")).with(service_record::kPKey, 0x8002);
    CHECK(ask_sa(lab, "node7", service).status == status::kOk);
    CHECK(ask_sa(lab, "node8", table_of(SaAttribute::service_record)).records.size() == 1);
    CHECK(ask_sa(lab, "node1", table_of(SaAttribute::service_record)).records.empty());
}

TEST_CASE("a host that loses its partition leaves that partition's groups") {
    Lab lab(kTree);
    Settings settings = lab_settings();
    add_partition(settings, lab, 0x8001, {lab.end_port("node1"), lab.end_port("node4"), lab.end_port("node7")});
    ManagerHost& sm = lab.bring_up(settings);
    Members members(lab);
    for (const char* host : {"node1", "node4", "node7"}) members.join(lab.end_port(host), Gid::broadcast(0x8001));
    lab.run_until_quiet();
    sm.settings = lab_settings();
    add_partition(sm.settings, lab, 0x8001, {lab.end_port("node1"), lab.end_port("node4")});
    sm.reload();
    lab.run_until_quiet();
    const Lid mlid = members.mlid(lab.end_port("node1"), Gid::broadcast(0x8001));
    CHECK(lab.network.multicast_receivers(lab.end_port("node1"), mlid) == std::vector{lab.end_port("node4")});
}

TEST_CASE("paths and broadcast groups carry their partition's SL, and the QoS policy wins a conflict") {
    Lab lab(kTree);
    Settings settings = lab_settings();
    settings.qos = true;
    add_partition(settings, lab, 0x8001, hosts_of(lab), 2);
    add_partition(settings, lab, 0x8002, hosts_of(lab), 3);
    policy::QosPolicy qos;
    qos.levels = {{.name = "default"}, {.name = "storage", .sl = 5, .mtu_limit = 3}};
    qos.rules = {{.pkeys = policy::Ranges({{2, 2}}), .level = 1}};
    settings.qos_policy = std::make_shared<const policy::QosPolicy>(qos);
    lab.bring_up(settings);
    for (const auto& [pkey, sl] : {std::pair{0xffffU, 0U}, {0x8001U, 2U}, {0x8002U, 5U}}) {
        const SaResponse path =
            ask_sa(lab, "node1", path_between(lab, "node1", "node9").with(path_record::kPKey, pkey));
        CHECK(path[path_record::kSl] == sl);
        CHECK(path[path_record::kMtu] == (sl == 5 ? 3 : 5));
        CHECK(ask_sa(lab, "node1", join_request(gid_of(lab, "node1"), Gid::broadcast(pkey)))[member_record::kSl] == sl);
    }
}

TEST_CASE("with max_rate_enum 18, HDR links are shown at the fastest old rate that they reach") {
    Lab lab("fat-tree:leaves=2,spines=1,hosts=2,rate=2xHDR");
    Settings settings = lab_settings();
    settings.max_rate_enum = 18;
    lab.bring_up(settings);
    Lab narrow("fat-tree:leaves=2,spines=1,hosts=2,rate=1xHDR");
    narrow.bring_up(settings);
    CHECK(ask_sa(narrow, "node1", path_between(narrow, "node1", "node2"))[path_record::kRate] == 7);
    CHECK(ask_sa(lab, "node1", path_between(lab, "node1", "node2"))[path_record::kRate] == 16);
    const auto below = path_between(lab, "node1", "node2").with(path_record::kSelectedRate, 12, Selector::less);
    CHECK(ask_sa(lab, "node1", below)[path_record::kRate] == 7);
    const SaRequest fastest = create_request(gid_of(lab, "node1"), {}).with(member_record::kRate, 0, Selector::best);
    CHECK(ask_sa(lab, "node1", fastest)[member_record::kRate.value] == 16);
}

TEST_CASE("a multipath query gives independent pairs first") {
    Lab lab(kTree);
    lab.bring_up();
    SaRequest request(SaAttribute::multipath_record, Method::get_multi);
    for (unsigned index = 0; const char* host : {"node1", "node2", "node7", "node8"}) {
        const GidComponent field = multipath_record::gid(index++);
        request.having(field.prefix, kLinkLocalPrefix).having(field.guid, gid_of(lab, host).guid);
    }
    CHECK(ask_sa(lab, "node1", request).status == status::kMissingComponents);
    request.with(multipath_record::kSourceCount, 2).with(multipath_record::kDestinationCount, 2);
    CHECK(ask_sa(lab, "node1", request).records.size() == 4);
    const SaResponse two = ask_sa(lab, "node1", request.with(multipath_record::kPathCount, 2));
    REQUIRE(two.records.size() == 2);
    for (const Component& end : {path_record::kSourceLid, path_record::kDestinationLid})
        CHECK(end.read(two.records[0]) != end.read(two.records[1]));
}

TEST_CASE("a foreign GID leads to the router of its prefix") {
    FabricBuilder builder;
    const NodeId leaf = builder.add_switch("leaf0", 4);
    builder.connect(builder.add_host("node0"), leaf);
    builder.connect(builder.add({NodeType::router, "router0"}), leaf);
    Lab lab(builder.finish());
    Settings settings = lab_settings();
    settings.prefix_routes = {{0xfec0000000000002, {}}};
    lab.bring_up(settings);
    const auto towards = [&](std::uint64_t prefix) {
        return ask_sa(lab, "node0",
                      SaRequest(SaAttribute::path_record)
                          .with(path_record::kSourceLid, lab.lid("node0"))
                          .with(path_record::kDestinationGid, Gid{prefix, 42}));
    };
    CHECK(towards(0xfec0000000000002)[path_record::kDestinationLid] == lab.lid("router0"));
    CHECK(towards(0xfec0000000000002)[path_record::kHopLimit] == 255);
    CHECK(towards(0xfec0000000000003).status == status::kNoRecords);
}

TEST_CASE("a service lasts for its lease, and hides its key") {
    Lab lab(kTree);
    lab.bring_up();
    const Gid gid = gid_of(lab, "node2");
    ask_sa(lab, "node2", service_request(Method::set, 1, gid).with(service_record::kKey, Gid{7, 7}));
    ask_sa(lab, "node2", service_request(Method::set, 2, gid).with(service_record::kLease, 10));
    SaRequest first = service_request(Method::get, 1, gid);
    CHECK(ask_sa(lab, "node9", first)[service_record::kKey.guid] == 0);
    CHECK(ask_sa(lab, "node9", first.trusted())[service_record::kKey.guid] == 7);
    lab.run_for(9s);
    CHECK(ask_sa(lab, "node9", table_of(SaAttribute::service_record)).records.size() == 2);
    lab.run_for(2s);
    CHECK(ask_sa(lab, "node2", service_request(Method::remove, 2, gid)).status == status::kNoRecords);
    CHECK(ask_sa(lab, "node2", service_request(Method::remove, 1, gid)).status == status::kOk);
    CHECK(ask_sa(lab, "node9", table_of(SaAttribute::service_record)).records.empty());
}

TEST_CASE("an alias reaches its port, answers for paths and groups, and is nobody else's") {
    Lab lab(kTree);
    lab.bring_up();
    const Gid alias{kLinkLocalPrefix, 0xa11a5};
    const Component slot = guid_info_record::slot(1);
    CHECK(ask_sa(lab, "node2", alias_request(Method::set, lab.lid("node2"), 1, alias.guid))[slot] == alias.guid);
    CHECK(ask_sa(lab, "node3", alias_request(Method::set, lab.lid("node3"), 1, alias.guid))[slot] == 0);
    CHECK(ask_sa(lab, "node3", alias_request(Method::set, lab.lid("node3"), 1, 0))[slot] >> 40 == 0x001405);
    CHECK(ask_sa(lab, "node3", alias_request(Method::set, lab.lid("node2"), 2, 9)).status == status::kDenied);
    lab.run_until_quiet();
    CHECK(lab.network.guids(lab.end_port("node2")).at(1) == alias.guid);
    const auto path = SaRequest(SaAttribute::path_record)
                          .with(path_record::kSourceLid, lab.lid("node9"))
                          .with(path_record::kDestinationGid, alias);
    CHECK(ask_sa(lab, "node9", path)[path_record::kDestinationLid] == lab.lid("node2"));

    const SaRequest removal = alias_request(Method::remove, lab.lid("node2"), 1, 0);
    CHECK(ask_sa(lab, "node2", join_request(alias, kBroadcast)).status == status::kOk);
    CHECK(ask_sa(lab, "node2", removal).status == status::kDenied);
    ask_sa(lab, "node2", leave_request(alias, kBroadcast));
    CHECK(ask_sa(lab, "node2", removal).status == status::kOk);
    lab.run_until_quiet();
    CHECK(lab.network.guids(lab.end_port("node2")).at(1) == 0);
    CHECK(ask_sa(lab, "node9", path).status == status::kNoRecords);
}

TEST_CASE("a subscriber hears of hosts that leave, until it unsubscribes") {
    Lab lab(kTree);
    lab.bring_up();
    Subscriber watcher(lab, "node1", 5);
    CHECK(watcher.ask(subscription_to(trap::kBadMKey)).status == status::kInvalidRequest);
    CHECK(watcher.ask(subscription_to(trap::kOutOfService, false)).status == status::kInvalidRequest);
    watcher.ask(subscription_to(trap::kOutOfService));
    lab.network.cut(lab.end_port("node7"));
    lab.run_until_quiet();
    CHECK(watcher.ask(subscription_to(trap::kOutOfService, false)).status == status::kOk);
    lab.network.cut(lab.end_port("node8"));
    lab.run_until_quiet();
    CHECK(watcher.heard(trap::kOutOfService, gid_of(lab, "node7")) == 1);
    CHECK(watcher.notices.size() == 1);
}

}  // namespace
}  // namespace weft
