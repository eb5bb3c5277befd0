// sa_enhanced_trust_model and sa_check_sgid_spoofing.
#include "tests/clients/common.hpp"
#include "tests/settings/site.hpp"

namespace weft {
namespace {

bool is_served(Lab& lab, const SaRequest& request) {
    const SaResponse response = ask_sa(lab, "node2", request);
    return response.answered && response.status == status::kOk;
}

TEST_CASE("under the enhanced trust model, only what hosts need is served without the key") {
    Lab lab(kTree);
    const bool is_strict = GENERATE(false, true);
    ManagerHost& sm = lab.bring_up(configured(is_strict ? "sa_enhanced_trust_model TRUE" : ""));
    const Gid own = gid_of(lab, "node2");
    for (const SaRequest& request :
         {SaRequest(SaAttribute::class_port_info), path_between(lab, "node2", "node9"),
          path_between(lab, "node2", "node9", Method::get_table), join_request(own, kBroadcast),
          table_of(SaAttribute::member_record), leave_request(own, kBroadcast), service_request(Method::set, 1, own),
          table_of(SaAttribute::service_record), subscription_to(64),
          alias_request(Method::set, lab.lid("node2"), 1, 0x77), join_request(gid_of(lab, "node3"), kBroadcast)})
        CHECK(is_served(lab, request));

    std::vector<SaRequest> guarded{table_of(SaAttribute::path_record).with(path_record::kSourceGid, own),
                                   SaRequest(SaAttribute::node_record).with(node_record::kLid, lab.lid("node9"))};
    for (const SaAttribute attribute :
         {SaAttribute::node_record, SaAttribute::port_info_record, SaAttribute::link_record, SaAttribute::lft_record,
          SaAttribute::sm_info_record, SaAttribute::pkey_table_record, SaAttribute::guid_info_record,
          SaAttribute::inform_info_record, SaAttribute::path_record})
        guarded.push_back(table_of(attribute));
    for (SaRequest& request : guarded) {
        CAPTURE(request.mad.attribute_id());
        CHECK(ask_sa(lab, "node2", request).answered == !is_strict);
        CHECK(is_served(lab, request.trusted()));
        CHECK(!ask_sa(lab, "node2", request.trusted(0x5ec2e7)).answered);
    }
    CHECK(sm.log.count("dropped an SA request from node2") == (is_strict ? 1 : 0));

    lab.run_for(1min);
    ask_sa(lab, "node2", path_between(lab, "node2", "node9").trusted(0x5ec2e7));
    CHECK(sm.log.count("it has a wrong sa_key; 21 more") == (is_strict ? 1 : 0));
    CHECK_THAT(sm.log.text, !contains("5ec2e7"));
}

TEST_CASE("the enhanced trust model can keep hosts from acting for others, and from setting aliases") {
    Lab lab(kTree);
    lab.bring_up(
        configured("sa_enhanced_trust_model TRUE\nsa_etm_allow_untrusted_proxy_requests FALSE\n"
                   "sa_etm_allow_untrusted_guidinfo_rec FALSE"));
    const Gid other = gid_of(lab, "node3");
    std::vector requests{join_request(other, kBroadcast), service_request(Method::set, 1, other),
                         alias_request(Method::set, lab.lid("node2"), 1, 0x77)};
    const Lid mlid = ask_sa(lab, "node2", join_request(gid_of(lab, "node2"), kBroadcast))[member_record::kMlid];
    const auto has_joined = [&] {
        return lab.network.forwards_multicast(lab.fabric()[lab.end_port("node3")].peer, mlid);
    };
    for (const SaRequest& request : requests) CHECK(!ask_sa(lab, "node2", request).answered);
    lab.run_until_quiet();
    CHECK(!has_joined());
    CHECK(lab.network.guids(lab.end_port("node2")).at(1) == 0);
    for (SaRequest& request : requests) CHECK(is_served(lab, request.trusted()));
    lab.run_until_quiet();
    CHECK(has_joined());
    CHECK(lab.network.guids(lab.end_port("node2")).at(1) == 0x77);
}

TEST_CASE("the enhanced trust model limits what a port registers without the key") {
    Lab lab(kTree);
    const bool is_strict = GENERATE(false, true);
    lab.bring_up(
        configured(fmt::format("sa_enhanced_trust_model {}\nsa_etm_max_num_mcgs 2\nsa_etm_max_num_srvcs 3\n"
                               "sa_etm_max_num_event_subs 1",
                               is_strict ? "TRUE" : "FALSE")));
    const Gid own = gid_of(lab, "node2");
    const auto check_limit = [&](unsigned most, const auto& request_for) {
        for (unsigned number = 0; number < most; ++number) CHECK(is_served(lab, request_for(number)));
        CHECK(ask_sa(lab, "node2", request_for(most)).status == (is_strict ? status::kNoResources : status::kOk));
        CHECK(is_served(lab, request_for(most).trusted()));
        CHECK(is_served(lab, request_for(0)));
    };
    check_limit(2, [&](unsigned number) { return create_request(own, {kBroadcast.prefix, number + 1}); });
    check_limit(3, [&](unsigned number) { return service_request(Method::set, number, own); });
    check_limit(1, [&](unsigned number) { return subscription_to(64 + number); });
}

/// Whether node2 gets a path when the GRH of its query has this source GUID.
bool is_served_as(Lab& lab, const ManagerHost& sm, Guid source) {
    const PortRef port = lab.end_port("node2");
    sim::Client client(lab.network, port);
    Address to = client.administrator();
    to.global = GlobalRoute{lab.network.gid(sm.port)};
    lab.network.mutable_fabric()[port].guid = source;
    const bool is_answered = ask_sa(lab, client, to, path_between(lab, "node2", "node9")).answered;
    lab.network.mutable_fabric()[port].guid = lab.as_built[port].guid;
    return is_answered;
}

TEST_CASE("a request under another port's GID is dropped") {
    constexpr Guid kOwnAlias = 0x77;
    constexpr Guid kOthersAlias = 0x78;
    constexpr Guid kUnknown = 0x79;
    const bool checks = GENERATE(true, false);
    const bool is_strict = GENERATE(false, true);
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up(
        configured(fmt::format("sweep_interval 0\nsa_enhanced_trust_model {}\n{}", is_strict ? "TRUE" : "FALSE",
                               checks ? "" : "sa_check_sgid_spoofing FALSE")));
    ask_sa(lab, "node2", alias_request(Method::set, lab.lid("node2"), 1, kOwnAlias));
    ask_sa(lab, "node3", alias_request(Method::set, lab.lid("node3"), 1, kOthersAlias));
    lab.run_until_quiet();
    CHECK(is_served_as(lab, sm, gid_of(lab, "node2").guid));
    CHECK(is_served_as(lab, sm, kOwnAlias));
    CHECK(is_served_as(lab, sm, gid_of(lab, "node3").guid) == !checks);
    CHECK(is_served_as(lab, sm, kOthersAlias) == !checks);
    CHECK(is_served_as(lab, sm, kUnknown) == !(checks && is_strict));
    CHECK(sm.log.count("its source GID is not that port's") == (checks ? 1 : 0));
}

}  // namespace
}  // namespace weft
