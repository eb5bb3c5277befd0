#include "tests/clients/common.hpp"
#include "tests/settings/site.hpp"
#include "topology/builder.hpp"

namespace weft {
namespace {

/// What `probe` finds out on a fabric that has these settings.
struct Probe {
    const char* what;
    const char* lines;
    std::uint64_t by_default;
    std::uint64_t with_lines;
    std::uint64_t (*probe)(Lab&);
};

/// node4 is a Tavor adapter.
Fabric ndr_tree_with_tavor() {
    const Lab lab("fat-tree:leaves=2,spines=1,hosts=3,rate=4xNDR");
    Fabric fabric = lab.as_built;
    fabric[lab.node("node4")].info.set(IB_NODE_DEVID_F, 23108);
    return fabric;
}

std::uint64_t service_key_shown_to(Lab& lab, std::uint64_t sa_key) {
    const Gid gid = gid_of(lab, "node2");
    ask_sa(lab, "node2", service_request(Method::set, 1, gid).with(service_record::kKey, Gid{7, 7}));
    const SaResponse found = ask_sa(lab, "node1", service_request(Method::get, 1, gid).trusted(sa_key));
    return found.records.empty() ? 0 : found[service_record::kKey.guid];
}

std::uint64_t create_ip_group_with_other_q_key(Lab& lab) {
    return ask_sa(lab, "node1", create_request(gid_of(lab, "node1"), ip_group(1)).with(member_record::kQKey, 7)).status;
}

std::uint64_t join_with_other_q_key(Lab& lab) {
    return ask_sa(lab, "node1", join_request(gid_of(lab, "node1"), kBroadcast).with(member_record::kQKey, 7)).status;
}

std::uint64_t reports_after_absence(Lab& lab) {
    Subscriber subscriber(lab, "node1", 1);
    subscriber.ask(subscription_to(65));
    lab.cut("node1", 1);
    lab.run_until_quiet();
    lab.restore("node1", 1);
    lab.run_until_quiet();
    lab.cut("node5", 1);
    lab.run_for(5s);
    return subscriber.heard(65, gid_of(lab, "node5"));
}

std::uint64_t first_half_of_assigned_alias(Lab& lab) {
    ask_sa(lab, "node1", alias_request(Method::set, lab.lid("node1"), 1, 0));
    lab.run_for(1s);
    return lab.network.guids(lab.end_port("node1")).at(1) >> 32;
}

std::uint64_t path_field(Lab& lab, const char* to, const Component& field) {
    return ask_sa(lab, "node1", path_between(lab, "node1", to))[field];
}

std::uint64_t mtu_to_tavor_when_insisting(Lab& lab) {
    return ask_sa(lab, "node1",
                  path_between(lab, "node1", "node4").with(path_record::kSelectedMtu, 4))[path_record::kMtu];
}

std::uint64_t advertises_multicast_top(Lab& lab) {
    constexpr BitField kCapabilityMask2{32, 27};
    return ask_sa(lab, "node1", SaRequest(SaAttribute::class_port_info))[kCapabilityMask2] >> 3 & 1;
}

constexpr std::uint64_t kRefused = status::kInvalidRequest;
constexpr std::array kProbes{
    Probe{"the new key is trusted", "sa_key 0x99", 0, 7, [](Lab& lab) { return service_key_shown_to(lab, 0x99); }},
    Probe{"the default key is not", "sa_key 0x99", 7, 0, [](Lab& lab) { return service_key_shown_to(lab, 1); }},
    Probe{"an IP group may differ from its broadcast group", "ipoib_mcgroup_creation_validation FALSE", kRefused, 0,
          create_ip_group_with_other_q_key},
    Probe{"joins are still checked", "ipoib_mcgroup_creation_validation FALSE", kRefused, kRefused,
          join_with_other_q_key},
    Probe{"a join may differ from its group", "mcgroup_join_validation FALSE", kRefused, 0, join_with_other_q_key},
    Probe{"new groups are still checked", "mcgroup_join_validation FALSE", kRefused, kRefused,
          create_ip_group_with_other_q_key},
    Probe{"a port that was away hears nothing", "drop_event_subscriptions TRUE", 1, 0, reports_after_absence},
    Probe{"400 Gb/s shows as 300", "use_original_extended_sa_rates_only TRUE", 21, 18,
          [](Lab& lab) { return path_field(lab, "node5", path_record::kRate); }},
    Probe{"the byte follows the OUI", "sm_assigned_guid 0x7e", 0x00140500, 0x0014057e, first_half_of_assigned_alias},
    Probe{"a Tavor gets 1024 bytes", "enable_quirks TRUE", 5, 3,
          [](Lab& lab) { return path_field(lab, "node4", path_record::kMtu); }},
    Probe{"other adapters do not", "enable_quirks TRUE", 5, 5,
          [](Lab& lab) { return path_field(lab, "node5", path_record::kMtu); }},
    Probe{"nor does a client that insists", "enable_quirks TRUE", 4, 4, mtu_to_tavor_when_insisting},
    Probe{"the SA does not advertise it", "use_mfttop FALSE", 1, 0, advertises_multicast_top},
};

TEST_CASE("each key of the SA changes what clients are told") {
    for (const Probe& one : kProbes) {
        CAPTURE(one.lines, one.what);
        Lab plain(ndr_tree_with_tavor());
        plain.bring_up(configured(""));
        CHECK(one.probe(plain) == one.by_default);
        for (const Given given : kBothWays) {
            CAPTURE(given);
            Lab lab(ndr_tree_with_tavor());
            bring_up_with(lab, given, one.lines);
            CHECK(one.probe(lab) == one.with_lines);
        }
    }
}

TEST_CASE("qos_policy_file gives paths their SL, and prefix_routes_file their router") {
    const TemporaryDirectory folder;
    for (const Given given : kBothWays) {
        CAPTURE(given);
        FabricBuilder builder;
        const NodeId leaf = builder.add_switch("leaf0", 4);
        for (const char* host : {"node0", "node1"}) builder.connect(builder.add_host(host), leaf);
        for (const char* router : {"router0", "router1"})
            builder.connect(builder.add({NodeType::router, router}), leaf);
        Lab lab(builder.finish());
        const std::string routes = fmt::format("0xfec0000000000002 {:#x}\n* {:#x}\n", gid_of(lab, "router1").guid,
                                               gid_of(lab, "router0").guid);
        bring_up_with(lab, given,
                      fmt::format("qos_policy_file {}\nprefix_routes_file {}",
                                  folder.write("qos.conf", "qos-ulps\ndefault : 4\nend-qos-ulps\n"),
                                  folder.write("routes.conf", routes)),
                      "qos TRUE");
        CHECK(path_field(lab, "node0", path_record::kSl) == 4);
        for (const auto& [prefix, router] :
             {std::pair{0xfec0000000000002, "router1"}, {0xfec0000000000003, "router0"}}) {
            const SaRequest request = SaRequest(SaAttribute::path_record)
                                          .with(path_record::kSourceLid, lab.lid("node1"))
                                          .with(path_record::kDestinationGid, Gid{prefix, 42});
            CHECK(ask_sa(lab, "node1", request)[path_record::kDestinationLid] == lab.lid(router));
        }
    }
}

}  // namespace
}  // namespace weft
