// One host can neither undo nor use up what another registers.
#include "sa/registry.hpp"
#include "tests/clients/common.hpp"

namespace weft {
namespace {

struct Neighbours {
    Neighbours() {
        for (Node& node : lab.network.mutable_fabric().nodes) node.switch_info.set(IB_SW_MCAST_FDB_CAP_F, 256);
        lab.bring_up();
    }
    std::uint16_t status_of(const char* host, const SaRequest& request) {
        const SaResponse response = ask_sa(lab, host, request);
        REQUIRE(response.answered);
        return response.status;
    }
    /// How many of the requests are granted.
    unsigned granted(const char* host, unsigned count, const std::function<SaRequest(unsigned)>& make) {
        unsigned result = 0;
        for (unsigned number = 0; number < count; ++number) result += status_of(host, make(number)) == status::kOk;
        return result;
    }
    void restart() {
        lab.managers.front().stop();
        lab.managers.front().start();
        lab.run_until_quiet();
    }

    /// A quarter of the MLIDs.
    static constexpr unsigned kShare = 64;
    Lab lab{"fat-tree:leaves=1,spines=0,hosts=20"};
    const Gid one = gid_of(lab, "node1");
    const Gid two = gid_of(lab, "node2");
};

TEST_CASE_METHOD(Neighbours, "proxy joins and the groups that they create count against the requester") {
    const auto for_others = [&](unsigned number) {
        return create_request(gid_of(lab, fmt::format("node{}", 2 + number / kShare)), ip_group(number % kShare));
    };
    constexpr unsigned kMost = sa::Registry::kMostGroupsPerPort;
    CHECK(granted("node1", kMost + 1, for_others) == kMost);
    if (GENERATE(false, true)) restart();
    CHECK(status_of("node1", join_request(one, kBroadcast)) == status::kNoResources);
    CHECK(status_of("node2", join_request(two, kBroadcast)) == status::kOk);
    CHECK(status_of("node2", create_request(two, ip_group(100))) == status::kOk);

    // A port that joins by itself takes the membership over.
    CHECK(status_of("node2", join_request(two, ip_group(0))) == status::kOk);
    CHECK(status_of("node1", leave_request(two, ip_group(0))) == status::kInvalidRequest);
    CHECK(status_of("node1", create_request(one, ip_group(101))) == status::kNoResources);
    CHECK(status_of("node1", join_request(one, kBroadcast)) == status::kOk);
}

TEST_CASE_METHOD(Neighbours, "a proxy's join is undone only by that proxy, by the member, or with trust") {
    CHECK(granted("node1", 3, [&](unsigned number) { return create_request(two, ip_group(number)); }) == 3);
    if (GENERATE(false, true)) restart();
    CHECK(status_of("node3", leave_request(two, ip_group(0))) == status::kInvalidRequest);
    CHECK(status_of("node1", leave_request(two, ip_group(0))) == status::kOk);
    CHECK(status_of("node2", leave_request(two, ip_group(1))) == status::kOk);
    CHECK(status_of("node3", leave_request(two, ip_group(2)).trusted()) == status::kOk);
}

TEST_CASE_METHOD(Neighbours, "a group that its creator has left counts against a port that stays") {
    CHECK(granted("node2", kShare, [&](unsigned number) { return create_request(two, ip_group(number)); }) == kShare);
    CHECK(granted("node1", kShare, [&](unsigned number) { return join_request(one, ip_group(number)); }) == kShare);
    CHECK(granted("node2", kShare, [&](unsigned number) { return leave_request(two, ip_group(number)); }) == kShare);
    CHECK(status_of("node2", create_request(two, ip_group(100))) == status::kOk);
    CHECK(status_of("node1", create_request(one, ip_group(101))) == status::kNoResources);
}

TEST_CASE_METHOD(Neighbours, "nobody creates the broadcast group of another partition") {
    CHECK(status_of("node1", create_request(one, Gid::broadcast(0x8005)).with(member_record::kPKey, kDefaultPKey)) ==
          status::kInvalidRequest);
}

TEST_CASE_METHOD(Neighbours, "a service is replaced or deleted only by its port, or with trust") {
    const auto service = [&](Method method) { return service_request(method, 1, two); };
    CHECK(status_of("node2", service(Method::set)) == status::kOk);
    const std::string event = GENERATE("none", "restart", "takeover");
    if (event == "restart") restart();
    if (event == "takeover") {
        lab.start_manager("node9");
        lab.run_for(5s);
        lab.managers.front().kill();
        lab.run_for(1min);
    }
    CHECK(status_of("node1", service(Method::set).with(service_record::kLease, 0)) == status::kDenied);
    CHECK(status_of("node1", service(Method::remove)) == status::kDenied);
    CHECK(status_of("node3", service(Method::get)) == status::kOk);
    CHECK(status_of("node2", service(Method::set)) == status::kOk);
    CHECK(status_of("node1", service(Method::remove).trusted()) == status::kOk);
}

TEST_CASE_METHOD(Neighbours, "services in another's name count against the requester, and that other can take them") {
    constexpr unsigned kMost = sa::Services::kMostPerPort;
    CHECK(granted("node1", kMost + 1, [&](unsigned id) { return service_request(Method::set, id, two); }) == kMost);
    if (GENERATE(false, true)) restart();
    CHECK(status_of("node1", service_request(Method::set, 1000, one)) == status::kNoResources);
    CHECK(status_of("node1", service_request(Method::set, 5, two)) == status::kOk);
    CHECK(status_of("node2", service_request(Method::set, 1000, two)) == status::kOk);
    CHECK(status_of("node2", service_request(Method::set, 5, two)) == status::kOk);
    CHECK(status_of("node1", service_request(Method::remove, 5, two)) == status::kDenied);
}

TEST_CASE_METHOD(Neighbours, "a proxy's join does not pin an alias") {
    const Gid alias{kLinkLocalPrefix, 0xa11a5};
    CHECK(status_of("node2", alias_request(Method::set, lab.lid("node2"), 1, alias.guid)) == status::kOk);
    CHECK(status_of("node1", create_request(alias, ip_group(1))) == status::kOk);
    CHECK(status_of("node2", alias_request(Method::remove, lab.lid("node2"), 1, 0)) == status::kOk);
    CHECK(ask_sa(lab, "node3", table_of(SaAttribute::member_record).with(member_record::kMgid, ip_group(1)))
              .records.empty());
}

TEST_CASE_METHOD(Neighbours, "a host that returns gets its GUID back from one that took it as an alias") {
    const PortRef away = lab.end_port("node2");
    CHECK(status_of("node2", service_request(Method::set, 1, two)) == status::kOk);
    lab.network.cut(away);
    lab.run_until_quiet();
    CHECK(status_of("node1", alias_request(Method::set, lab.lid("node1"), 1, two.guid)) == status::kOk);
    CHECK(status_of("node1", join_request(two, kBroadcast)) == status::kOk);
    CHECK(status_of("node1", service_request(Method::remove, 1, two)) == status::kDenied);
    lab.restore(away);
    lab.run_until_quiet();
    CHECK(status_of("node2", join_request(two, kBroadcast)) == status::kOk);
    CHECK(status_of("node3", join_request(gid_of(lab, "node3"), kBroadcast)) == status::kOk);
    lab.run_until_quiet();
    CHECK(lab.network.multicast_receivers(lab.end_port("node3"), kFirstMulticastLid) == std::vector{away});
    CHECK(lab.network.guids(lab.end_port("node1")).at(1) == 0);
}

}  // namespace
}  // namespace weft
