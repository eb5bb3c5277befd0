// Many clients, and greedy ones.
#include "sa/server.hpp"
#include "tests/clients/common.hpp"

namespace weft {
namespace {

TEST_CASE("requesters take turns, and repeats and stale requests are dropped") {
    sa::FairQueue queue(3, 7);
    const auto push = [&](Lid port, std::uint64_t tid, Time now = {}) {
        sa::Request request{{port, 1}, {}, now};
        request.mad.set_wide(IB_MAD_TRID_F, tid);
        return queue.push(port, request, now);
    };
    for (const unsigned tid : {1, 2, 2, 3}) CHECK(push(1, tid));
    CHECK(!push(1, 4));
    // The second port leaves room for a third.
    CHECK((push(2, 5) && push(2, 6) && !push(2, 7)));
    CHECK(push(3, 8));
    CHECK(push(1, 3, 4s));
    for (const unsigned tid : {1, 5, 8, 2}) CHECK(queue.pop(1s).value().mad.tid() == tid);
    CHECK(queue.pop(6s).value().mad.tid() == 3);
    CHECK(!queue.pop(6s));

    for (const unsigned tid : {1, 2, 3}) CHECK(push(1, tid, 10s));
    CHECK(push(1, 4, 16s));
    CHECK(queue.pop(16s).value().mad.tid() == 4);
}

TEST_CASE("tables under way are limited for each port and in all, but a short one always passes") {
    sa::TableBudget budget;
    for (const Lid port : {1, 2, 3, 4}) CHECK(budget.admits(port, sa::TableBudget::kMostPerPort, 0s));
    CHECK(!budget.admits(1, 100, 1s));
    CHECK(!budget.admits(5, kMebibyte, 1s));
    CHECK(budget.admits(5, 100, 1s));
    CHECK(budget.admits(1, kMebibyte, 9s));
}

TEST_CASE("past its share of groups, services or subscriptions a port gets no resources, and others still do") {
    Lab lab(kTree);
    for (Node& node : lab.network.mutable_fabric().nodes) node.switch_info.set(IB_SW_MCAST_FDB_CAP_F, 512);
    lab.bring_up();
    using Make = std::function<SaRequest(const Gid&, unsigned)>;
    const auto check_limit = [&](unsigned limit, const Make& make) {
        unsigned granted = 0;
        while (granted <= limit && ask_sa(lab, "node1", make(gid_of(lab, "node1"), granted)).status == status::kOk)
            ++granted;
        CHECK(granted == limit);
        CHECK(ask_sa(lab, "node1", make(gid_of(lab, "node1"), limit)).status == status::kNoResources);
        CHECK(ask_sa(lab, "node2", make(gid_of(lab, "node2"), limit)).status == status::kOk);
    };
    check_limit(128, [](const Gid& gid, unsigned number) { return create_request(gid, ip_group(number)); });
    check_limit(256, [](const Gid& gid, unsigned number) { return service_request(Method::set, number, gid); });
    check_limit(64, [](const Gid&, unsigned number) { return subscription_to(number); });
}

TEST_CASE("all hosts join a manager that has no snapshot yet, and none is refused or has to ask twice") {
    Lab lab("fat-tree:leaves=8,spines=2,hosts=16");
    ManagerHost& sm = lab.bring_up();
    lab.clock.set_work_time(WorkQueue::urgent, 1s);
    sm.start();
    REQUIRE(lab.clock.run_until([&] { return sm.is_master(); }, 1min));
    lab.run_for(100ms);
    std::deque<sim::Client> clients;
    std::size_t joined = 0;
    for (const PortRef port : hosts_of(lab)) {
        sim::Client& client = clients.emplace_back(lab.network, port);
        const SaRequest join = join_request({kLinkLocalPrefix, lab.as_built[port].guid}, kBroadcast);
        client.send(client.administrator(), join.mad.bytes, {5s, 0}, [&](const Message& answer) {
            joined += !answer.timed_out && Mad::from(answer.mad).status() == status::kOk ? 1 : 0;
        });
    }
    lab.run_for(100ms);
    CHECK(joined == 0);
    lab.run_for(5s);
    CHECK(joined == hosts_of(lab).size());
}

TEST_CASE("1,500 hosts ask for paths while a leaf dies: all are answered, and the repair takes no longer") {
    const auto repair_time = [](bool with_queries) {
        Lab lab("fat-tree:leaves=51,spines=2,hosts=30");
        const ManagerHost& sm = lab.bring_up();
        const NodeId victim = lab.node("leaf7");
        std::deque<sim::Client> clients;
        std::size_t answered = 0;
        const SaRequest request = path_between(lab, "node1", "node40");
        for (const PortRef port : with_queries ? hosts_of(lab) : std::vector<PortRef>{}) {
            if (lab.as_built[port].peer.node == victim) continue;
            sim::Client& client = clients.emplace_back(lab.network, port);
            client.send(client.administrator(), request.mad.bytes, {100ms, 0}, [&](const Message& answer) {
                answered += !answer.timed_out && Mad::from(answer.mad).status() == status::kOk ? 1 : 0;
            });
        }
        const Time start = lab.clock.now();
        lab.network.power_off(victim);
        REQUIRE(lab.clock.run_until([&] { return sm.log.count("link down") > 0; }, 5s));
        const Duration taken = lab.clock.now() - start;
        lab.run_for(200ms);
        CHECK(answered == (with_queries ? 1500 : 0));
        return taken;
    };
    CHECK(repair_time(true) <= repair_time(false));
}

}  // namespace
}  // namespace weft
