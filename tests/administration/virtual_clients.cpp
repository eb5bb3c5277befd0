// Clients on simulated virtual ports, under real managers.
#include "tests/clients/common.hpp"

namespace weft {
namespace {

struct Guests {
    Guests() {
        settings.virtual_ports = true;
        lab.bring_up(settings);
    }
    Gid gid(const char* host, std::uint16_t index) const {
        return {kLinkLocalPrefix, lab.network.virtual_ports(lab.end_port(host)).at(index).guid};
    }
    SaResponse ask(const char* host, std::uint16_t index, const SaRequest& request) {
        sim::Client client(lab.network, lab.end_port(host), sim::Function{index, true});
        return ask_sa(lab, client, client.administrator(), request);
    }
    Lid join(const char* host, std::uint16_t index) {
        const Lid mlid = ask(host, index, create_request(gid(host, index), ip_group(1)))[member_record::kMlid];
        lab.run_until_quiet();
        return mlid;
    }
    bool hears(const char* host, Lid mlid) const {
        return lab.network.forwards_multicast(lab.fabric()[lab.end_port(host)].peer, mlid);
    }

    Lab lab{std::string(kTree) + ",vports=2"};
    Settings settings = lab_settings();
};

TEST_CASE_METHOD(Guests, "a virtual port that needs a GRH gets paths and tables") {
    const std::uint16_t borrower = lab.network.add_virtual_port(lab.end_port("node1"), {.needs_lid = false});
    lab.run_until_quiet();
    for (const std::uint16_t index : {std::uint16_t{1}, borrower}) {
        const SaResponse path = ask("node1", index,
                                    SaRequest(SaAttribute::path_record)
                                        .with(path_record::kSourceGid, gid("node1", index))
                                        .with(path_record::kDestinationGid, gid("node9", 2)));
        CHECK(path[path_record::kSourceLid] == lab.network.virtual_lid(lab.end_port("node1"), index));
        CHECK(path[path_record::kDestinationLid] == lab.network.virtual_lid(lab.end_port("node9"), 2));
        CHECK(path[path_record::kHopLimit] == 2);
        CHECK(ask("node1", index, table_of(SaAttribute::node_record)).records.size() == 6 + 12 * 3);
    }
}

TEST_CASE_METHOD(Guests, "a virtual port's first request is answered, without a retry") {
    const PortRef host = lab.end_port("node1");
    const std::uint16_t index = lab.network.add_virtual_port(host);
    REQUIRE(lab.clock.run_until([&] { return lab.network.virtual_state(host, index) == PortState::active; }, 10s));
    CHECK(hears("node1", join("node1", index)));
}

TEST_CASE_METHOD(Guests, "a subscriber hears of a machine that migrates, and the tree leaves its old host") {
    sim::Client subscriber(lab.network, lab.end_port("node5"), sim::Function{1, true}, 7);
    std::vector<std::pair<unsigned, Gid>> notices;
    subscriber.listen([&](const Message& report) {
        const ByteView record = ByteView(report.mad).subspan(kSaHeaderSize);
        notices.emplace_back(notice::kTrapNumber.read(record), notice::kSubject.read(record));
        Mad response = Mad::from(report.mad);
        response.set_method(Method::report_response);
        subscriber.send(report.from, response.bytes, {}, {});
    });
    for (const unsigned number : {trap::kInService, trap::kOutOfService})
        REQUIRE(ask_sa(lab, subscriber, subscriber.administrator(), subscription_to(number)).answered);
    const Gid machine = gid("node1", 1);
    const Lid mlid = join("node1", 1);
    join("node4", 1);

    const sim::VirtualFunction function = lab.network.remove_virtual_port(lab.end_port("node1"), 1);
    const std::uint16_t index = lab.network.add_virtual_port(lab.end_port("node9"), function);
    lab.run_until_quiet();
    CHECK(join("node9", index) == mlid);
    CHECK(hears("node9", mlid));
    CHECK(!hears("node1", mlid));
    CHECK(notices == decltype(notices){{trap::kOutOfService, machine}, {trap::kInService, machine}});
}

TEST_CASE_METHOD(Guests, "the next master has a virtual port's membership, though it never joins again") {
    const Lid mlid = join("node1", 1);
    join("node9", 2);
    ManagerHost& first = lab.managers.front();
    SECTION("after a restart") {
        first.stop();
        first.start();
    }
    SECTION("after a crash") {
        lab.run_for(5s);
        first.kill();
        first.start();
    }
    SECTION("after a failover") {
        lab.start_manager("node4", settings);
        lab.run_for(10s);
        first.kill();
    }
    lab.run_for(2min);
    CHECK(hears("node1", mlid));
    CHECK(hears("node9", mlid));
    CHECK(ask("node1", 1, leave_request(gid("node1", 1), ip_group(1))).records.size() == 1);
    lab.run_until_quiet();
    CHECK(!hears("node1", mlid));
}

}  // namespace
}  // namespace weft
