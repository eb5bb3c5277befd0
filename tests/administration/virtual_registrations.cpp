// What virtual ports register, and what becomes of it when they come, go and move.
#include "tests/administration/shown_subnet.hpp"

namespace weft {
namespace {

using Notices = std::vector<std::pair<unsigned, Guid>>;

/// A guest on node1 has joined, registered a service and subscribed. node5 hears of ports that come and go.
struct Registered : ShownSubnet {
    Registered() {
        show();
        REQUIRE(grants(guest, join_request(guest.gid(), kBroadcast)));
        REQUIRE(grants(guest, service_request(Method::set, 1, guest.gid())));
        REQUIRE(grants(guest, subscription_to(trap::kGroupCreated)));
        for (const unsigned number : {trap::kInService, trap::kOutOfService})
            REQUIRE(grants({lab.lid("node5")}, subscription_to(number)));
        notices();
    }
    void check_kept_on(const char* host) {
        CHECK(receivers() == std::multiset{physical(host).guid});
        CHECK(registered().services.size() == 1);
        CHECK(registered().subscriptions.size() == 3);
    }
    void check_dropped() {
        CHECK(receivers().empty());
        CHECK(registered().services.empty());
        CHECK(registered().subscriptions.size() == 2);
    }

    Sender guest = add("node1", 0xa1, 100);
};

TEST_CASE_METHOD(Registered, "the tree leads to a physical port until the last member on it has left") {
    const Sender borrower = add("node1", 0xa2, 0);
    const Sender sender = add("node1", 0xa3, 0);
    show();
    for (const Sender& member : {borrower, physical("node1")})
        CHECK(grants(member, join_request(member.gid(), kBroadcast)));
    CHECK(grants(sender, join_request(sender.gid(), kBroadcast, join_state::kSendOnlyNonMember)));
    CHECK(!grants(borrower, leave_request(physical("node1").gid(), kBroadcast)));
    for (const Sender& member : {physical("node1"), guest, borrower}) {
        CHECK(receivers() == std::multiset{physical("node1").guid});
        CHECK(grants(member, leave_request(member.gid(), kBroadcast)));
    }
    CHECK(receivers().empty());
    CHECK(attachments.at(kFirstMulticastLid).size() == 1);
}

TEST_CASE_METHOD(Registered, "a virtual port leaves the groups of a partition that it has lost") {
    change("node1", [](std::vector<VirtualPort>& ports) { ports[0].pkeys = pkey_table({0x8011}); });
    show();
    CHECK(receivers().empty());
}

TEST_CASE_METHOD(Registered, "a virtual port that is lost takes its registrations along, and is announced") {
    SECTION("it is gone") { remove("node1", guest.guid); }
    SECTION("it has restarted") {
        change("node1", [](std::vector<VirtualPort>& ports) { ports[0].state = PortState::init; });
    }
    show(GENERATE(PortState::init, PortState::active));
    check_dropped();
    CHECK(notices() == Notices{{trap::kOutOfService, guest.guid}});
    remove("node1", guest.guid);
    add("node1", guest.guid, guest.lid);
    show();
    check_dropped();
    CHECK(notices() == Notices{{trap::kInService, guest.guid}});
}

TEST_CASE_METHOD(Registered, "paths, trees and Reports follow a GUID that is found running on another host") {
    remove("node1", guest.guid);
    const Sender moved = add("node9", guest.guid, GENERATE(0, 100, 101));
    show();
    check_kept_on("node9");
    CHECK(notices() == Notices{{trap::kOutOfService, guest.guid}, {trap::kInService, guest.guid}});
    CHECK(path(physical("node2"), moved)[path_record::kDestinationLid] == moved.lid);
    CHECK(!ask({lab.lid("node1"), guest.guid}, SaRequest(SaAttribute::class_port_info)).answered);
    CHECK(grants(physical("node2"), create_request(physical("node2").gid(), ip_group(1))));
    REQUIRE(Mad::from(sent.back().mad).method() == Method::report);
    CHECK(sent.back().from.lid == moved.lid);
    CHECK(BitField{64, 64}.read(sent.back().from.global.value().gid) == guest.guid);
}

TEST_CASE_METHOD(Registered, "registrations outlast a restart, and Reports then still have a GRH") {
    restart();
    show();
    check_kept_on("node1");
    CHECK(grants(physical("node2"), create_request(physical("node2").gid(), ip_group(1))));
    REQUIRE(Mad::from(sent.back().mad).method() == Method::report);
    CHECK(BitField{64, 64}.read(sent.back().from.global.value().gid) == guest.guid);
    CHECK(sent.back().from.global->hop_limit == 2);
}

TEST_CASE_METHOD(Registered, "registrations wait a while for a host whose virtual ports are not known yet") {
    const bool restarts = GENERATE(false, true);
    const auto known = std::exchange(fabric[port("node1")].virtualization, nullptr);
    const bool is_found = GENERATE(false, true);
    if (is_found)
        fabric[port("node1")].virtualization =
            std::make_shared<const Virtualization>(Virtualization{.waiting = known->ports});
    if (restarts) restart();
    show();
    lab.run_for(sa::Registry::kAwaitFor / 2);
    SECTION("they are read") {
        fabric[port("node1")].virtualization = known;
        show();
        lab.run_for(sa::Registry::kAwaitFor);
        check_kept_on("node1");
    }
    SECTION("they never are") {
        CHECK(member_record::kPortGid.read(registered().members.at(0)) == guest.gid());
        lab.run_for(sa::Registry::kAwaitFor);
        CHECK(member_record::kPortGid.read(registered().members.at(0)) == Gid{});
        if (!restarts) check_dropped();
    }
    SECTION("a host takes the GUID as an alias") {
        CHECK(grants(physical("node2"), alias_request(Method::set, lab.lid("node2"), 1, guest.guid)));
        CHECK(grants(physical("node2"), join_request(guest.gid(), kBroadcast)));
        lab.run_for(sa::Registry::kAwaitFor);
        CHECK(receivers() == std::multiset{physical("node2").guid});
    }
}

TEST_CASE_METHOD(Registered, "an alias gives way to a virtual port, which can have none") {
    const Sender host = physical("node2");
    const Sender borrower = add("node2", 0xb1, 0);
    show();
    CHECK(ask(host, alias_request(Method::set, host.lid, 1, guest.guid))[guid_info_record::slot(1)] == 0);
    CHECK(!grants(guest, alias_request(Method::set, guest.lid, 1, 0xc1)));
    CHECK(!grants(borrower, alias_request(Method::set, borrower.lid, 1, 0xc1)));
    CHECK(ask(host, alias_request(Method::set, host.lid, 1, 0xc1))[guid_info_record::slot(1)] == 0xc1);
    CHECK(grants({host.lid, 0xc1}, join_request({kLinkLocalPrefix, 0xc1}, kBroadcast)));
    add("node9", 0xc1, 101);
    show();
    CHECK(registered().aliases.empty());
    check_kept_on("node1");
}

TEST_CASE_METHOD(ShownSubnet, "each virtual port has limits of its own") {
    settings.sa_enhanced_trust_model = true;
    settings.sa_etm_max_num_srvcs = 1;
    const std::array senders{add("node1", 0xa1, 0), add("node1", 0xa2, 0), physical("node1")};
    show();
    for (const Sender& sender : senders) {
        CHECK(grants(sender, service_request(Method::set, 1, sender.gid())));
        CHECK(ask(sender, service_request(Method::set, 2, sender.gid())).status == status::kNoResources);
    }
}

TEST_CASE_METHOD(ShownSubnet, "a virtual port hears no trap that quotes a key") {
    const Sender guest = add("node1", 0xa1, 100);
    show();
    for (const Sender& subscriber : {guest, physical("node2")})
        CHECK(grants(subscriber, subscription_to(inform_info::kAny)));
    for (const unsigned number : {trap::kLocalChange, trap::kBadSwitchPKey}) {
        Attribute trap;
        trap.set(IB_NOTICE_IS_GENERIC_F, 1);
        trap.set(IB_NOTICE_TRAP_NUMBER_F, number);
        trap.set(IB_NOTICE_ISSUER_LID_F, lab.lid("leaf0"));
        server->forward(trap);
        lab.run_for(10ms);
        CHECK(notices().size() == (number == trap::kLocalChange ? 2 : 1));
    }
}

}  // namespace
}  // namespace weft
