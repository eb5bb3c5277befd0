// Real managers, and hardware that goes, returns, is replaced or is dismissed.
#include "tests/missing/common.hpp"
#include "tests/sharing/pair.hpp"
#include "web/metrics.hpp"

using namespace weft;

namespace {

std::string metrics_at(const ManagerHost& manager) {
    return web::metrics_text(manager->status(), web::PortMetrics::none);
}

Json named(const char* name) { return {{"names", Json::array({name})}}; }

}  // namespace

TEST_CASE("a dead switch, cable and host are each reported once, through a restart, until they return") {
    Desk desk(kTree);
    Lab& lab = desk.lab;
    CHECK(missing_at(desk.sm).empty());
    const WallTime before = lab.clock.date();
    lab.network.power_off(lab.node("leaf3"));
    lab.cut("leaf1", 4);
    settle(lab);
    const Json since = desk.ask("missing")["missing"][0]["since"];
    CHECK(since.get<double>() - in_seconds(before) == Approx(7.5).margin(7.5));
    desk.sm.stop();
    lab.network.power_off(lab.node("node7"));
    desk.sm.start();
    settle(lab);

    CHECK(missing_at(desk.sm) == Texts{"switch leaf3 +3", "cable leaf1 port 4 <-> spine0 port 2", "host node7 mlx5_0"});
    CHECK(desk.ask("missing")["missing"][0]["since"] == since);
    CHECK(desk.ask("missing")["missing"][0]["cables"].size() == 5);
    CHECK(codes_at(desk.sm) == Texts{"switch_missing", "cable_missing", "host_missing"});
    CHECK(warnings_at(desk.sm)[0]["guids"] == Json::array({guid_text(guid_of(lab, "leaf3"))}));
    CHECK_THAT(metrics_at(desk.sm), contains("weft_missing{kind=\"switch\",cause=\"down\"} 1\n") &&
                                        contains("weft_missing{kind=\"cable\",cause=\"down\"} 1\n") &&
                                        contains("weft_missing_behind_switches 3\n"));
    REQUIRE(events_of(desk.sm, event::kHardwareMissing).size() == 1);
    CHECK(events_of(desk.sm, event::kHardwareMissing)[0].kind.guids[0] == guid_of(lab, "leaf3"));

    lab.run_for(1min);
    const EventKind cable = events_of(desk.sm, event::kHardwareMissing).at(1).kind;
    CHECK(cable.guids == std::array{guid_of(lab, "leaf1"), guid_of(lab, "spine0")});
    CHECK(cable.ports == std::array<std::uint8_t, 2>{4, 2});
    switch_on(lab, "leaf3");
    CHECK(missing_at(desk.sm).size() == 2);
    lab.restore("leaf1", 4);
    switch_on(lab, "node7");
    CHECK(missing_at(desk.sm).empty());
    CHECK(codes_at(desk.sm).empty());
    CHECK(events_of(desk.sm, event::kHardwareReturned).size() == 2);
}

TEST_CASE("a host is logged as missing only if it stays away for longer than a reboot") {
    Desk desk(kTree);
    switch_off(desk.lab, "node4");
    switch_off(desk.lab, "node5");
    desk.lab.run_for(5min);
    switch_on(desk.lab, "node4");
    desk.lab.run_for(11min);
    REQUIRE(events_of(desk.sm, event::kHardwareMissing).size() == 1);
    CHECK(desk.sm.log.count("host node5 mlx5_0 is missing") == 1);
    CHECK(events_of(desk.sm, event::kHardwareReturned).empty());
}

TEST_CASE("the record is left alone while no cable changes, and while the manager has no link") {
    Desk desk(kTree);
    const auto record = desk.sm->status().hardware;
    REQUIRE(record->cables.size() == 20);
    desk.ask("sweep");
    desk.lab.cut("node0", 1);
    settle(desk.lab);
    REQUIRE(!desk.sm->status().has_link);
    desk.lab.restore("node0", 1);
    settle(desk.lab);
    REQUIRE(desk.sm->status().subnet_up);
    CHECK(desk.sm->status().hardware == record);
}

TEST_CASE("a new switch replaces a dead one while its cables are plugged in one by one, into other ports") {
    Desk desk(kTree);
    Lab& lab = desk.lab;
    const Guid old = guid_of(lab, "spine1");
    swap_device(lab, "spine1", 0xabc0);
    for (unsigned port = 1; port <= 4; ++port) lab.cut("spine1", port);
    switch_on(lab, "spine1");
    CHECK(missing_at(desk.sm) == Texts{"switch spine1"});
    for (unsigned leaf = 0; leaf < 4; ++leaf) {
        lab.network.plug(lab.port(fmt::format("leaf{}", leaf), 5), lab.port("spine1", 4 - leaf));
        settle(lab);
        const Texts missing = missing_at(desk.sm);
        CHECK(missing.size() == 3 - leaf);
        for (const std::string& each : missing) CHECK(each.starts_with("cable "));
    }
    REQUIRE(events_of(desk.sm, event::kHardwareReplaced).size() == 1);
    CHECK(events_of(desk.sm, event::kHardwareReplaced)[0].kind.guids == std::array<Guid, 2>{0xabc0, old});
    CHECK(codes_at(desk.sm).empty());
}

TEST_CASE("forget takes names, GUIDs and ports of what is missing, and nothing else") {
    Desk desk(kTree);
    Lab& lab = desk.lab;
    for (const char* name : {"leaf3", "node4", "node5", "node7"}) lab.network.power_off(lab.node(name));
    lab.cut("leaf1", 4);
    settle(lab);
    for (const char* wrong : {"leaf1", "leaf1:5", "spine0:4", "node1", "", "0x1"})
        CHECK_THAT(desk.says("forget", named(wrong)), contains("nothing that is missing is called"));
    CHECK_THAT(desk.says("forget", {{"names", {"leaf3", "typo"}}}), contains("typo"));
    CHECK_THAT(desk.says("forget", {{"names", {1}}}), contains("needs a list"));
    REQUIRE(missing_at(desk.sm).size() == 5);

    desk.ask("forget", {{"names", {"LEAF3", "spine0:2", guid_text(guid_of(lab, "node4"))}}});
    desk.sm.kill();
    desk.sm.start();
    settle(lab);
    CHECK(missing_at(desk.sm) == Texts{"host node5 mlx5_0", "host node7 mlx5_0"});
    CHECK(desk.ask("forget", {{"all", true}})["forgotten"].size() == 2);
    CHECK(missing_at(desk.sm).empty());
    CHECK(desk.ask("links")["dead"].empty());

    switch_on(lab, "leaf3");
    switch_off(lab, "leaf3");
    CHECK(missing_at(desk.sm) == Texts{"switch leaf3 +3"});
}

TEST_CASE("what an order or a silent agent explains is not told as a dead device") {
    Desk desk(kTree);
    Lab& lab = desk.lab;
    SECTION("a disabled port") {
        desk.ask("port", {{"action", "disable"}, {"link", "leaf1:4"}});
        settle(lab);
        CHECK(desk.ask("missing")["missing"][0]["cause"] == "disabled");
        CHECK(codes_at(desk.sm) == Texts{"port_disabled"});
    }
    SECTION("a drained switch that is pulled") {
        desk.ask("drain", {{"link", "spine1"}});
        switch_off(lab, "spine1");
        CHECK(desk.ask("missing")["missing"][0]["cause"] == "drained");
    }
    SECTION("a running host that hangs, and a restart") {
        lab.behaviour("node4").silent = true;
        desk.ask("sweep");
        CHECK(missing_at(desk.sm).empty());
        CHECK(codes_at(desk.sm) == Texts{"device_silent"});
        CHECK(warnings_at(desk.sm)[0]["guids"] ==
              Json::array({guid_text(guid_of(lab, "node4")), guid_text(guid_of(lab, "leaf1"))}));
        desk.sm.stop();
        desk.sm.start();
        settle(lab);
        CHECK(desk.ask("missing")["missing"][0]["cause"] == "silent");
        CHECK(codes_at(desk.sm) == Texts{"device_silent"});
    }
    SECTION("a cable that flaps") {
        for (int flap = 0; flap < 3; ++flap) {
            lab.cut("leaf1", 4);
            lab.run_until_quiet();
            lab.restore("leaf1", 4);
            lab.run_until_quiet();
        }
        REQUIRE(codes_at(desk.sm) == Texts{"link_flaps"});
        CHECK(warnings_at(desk.sm)[0]["guids"] ==
              Json::array({guid_text(guid_of(lab, "leaf1")), guid_text(guid_of(lab, "spine0"))}));
    }
}

TEST_CASE("a replaced adapter is reported without its partitions until the command that is given has mended it") {
    Desk desk(kTree);
    Lab& lab = desk.lab;
    desk.ask("partition", {{"action", "add"}, {"name", "blue"}, {"members", "node4,node5"}, {"pkey", "0x12"}});
    for (const Guid guid : {0xa000, 0xb000}) {
        swap_device(lab, "node4", guid);
        switch_on(lab, "node4");
    }
    swap_device(lab, "node7", 0xc000);
    switch_on(lab, "node7");
    desk.sm.stop();
    desk.sm.start();
    settle(lab);
    const auto holds_key = [&] { return std::ranges::count(lab.network.pkeys(lab.end_port("node4")), 0x8012) > 0; };
    CHECK(!holds_key());
    CHECK(missing_at(desk.sm).empty());
    REQUIRE(codes_at(desk.sm) == Texts{"partitions_lost"});
    CHECK_THAT(warnings_at(desk.sm)[0]["advice"], contains("weftctl partition add 0x0012 0x000000000000b001"));
    CHECK_THAT(metrics_at(desk.sm), contains("weft_ports_lacking_partitions 1\n"));

    desk.ask("partition", {{"action", "add"}, {"name", "0x0012"}, {"members", "0x000000000000b001"}});
    CHECK(holds_key());
    CHECK(codes_at(desk.sm).empty());
    desk.ask("partition", {{"action", "remove"}, {"name", "blue"}, {"members", "0xb001"}});
    CHECK(codes_at(desk.sm).empty());
}

TEST_CASE("a standby shows what is missing, and keeps it when it takes over") {
    ManagerPair site;
    site.start_both();
    switch_off(site.lab, "spine1");
    CHECK(missing_at(site.second) == Texts{"switch spine1"});
    CHECK_THAT(metrics_at(site.first), contains("weft_standbys 1\n") && contains("weft_missing_managers 0\n"));
    site.first.kill();
    site.lab.run_for(1min);
    REQUIRE(site.second.is_master());
    CHECK(missing_at(site.second) == Texts{"switch spine1", "manager node0 mlx5_0 port 1"});
    CHECK(site.second.log.count("switch spine1 is missing") == 0);
}

TEST_CASE("a lost standby shows through a restart, until it returns or is dismissed") {
    ManagerPair site;
    site.start_both();
    site.second.stop();
    site.first.stop();
    site.start(site.first);
    CHECK(codes_at(site.first) == Texts{"manager_missing"});
    CHECK_THAT(metrics_at(site.first), contains("weft_standbys 0\n") && contains("weft_missing_managers 1\n"));
    site.ask(site.first, "forget", named("node9"));
    settle(site.lab);
    CHECK(missing_at(site.first).empty());
    site.start(site.second);
    site.second.kill();
    settle(site.lab);
    CHECK(missing_at(site.first) == Texts{"manager node9 mlx5_0 port 1"});
    site.start(site.second);
    CHECK(missing_at(site.first).empty());
}

TEST_CASE("each side of a split misses the other, until they are joined again") {
    ManagerPair site;
    site.start_both();
    site.set_split(true);
    site.lab.run_for(1min);
    CHECK(missing_at(site.first) == Texts{"switch leaf3 +3", "manager node9 mlx5_0 port 1"});
    CHECK(missing_at(site.second) == Texts{"switch spine0 +12", "switch spine1", "manager node0 mlx5_0 port 1"});
    site.set_split(false);
    settle(site.lab);
    CHECK(missing_at(site.first).empty());
    CHECK(missing_at(site.second).empty());
}

TEST_CASE("a manager with an old record does not bring back what has been dismissed") {
    ManagerPair site(with_secret);
    const bool has_seen_it_go = GENERATE(false, true);
    const bool stays_master = GENERATE(false, true);
    CAPTURE(has_seen_it_go, stays_master);
    site.start_both();
    if (has_seen_it_go) switch_off(site.lab, "spine1");
    site.second.stop();
    switch_off(site.lab, "spine1");
    site.ask(site.first, "forget", named("spine1"));
    site.first.stop();
    if (stays_master) site.second.settings.sm_priority = 12;
    site.start(site.second);
    REQUIRE(missing_at(site.second).at(0) == "switch spine1");
    site.start(site.first);
    settle(site.lab);
    CHECK(site.second.is_master() == stays_master);
    CHECK(missing_at(site.first).empty());
    CHECK(missing_at(site.second).empty());
}

TEST_CASE("forget answers once the standby has it on disk") {
    ManagerPair site;
    site.start_both();
    switch_off(site.lab, "spine1");
    CHECK(site.ask(site.first, "forget", named("spine1")).at("not_copied_to").empty());
    site.first.kill();
    site.second.kill();
    site.start(site.second);
    CHECK(missing_at(site.second) == Texts{"manager node0 mlx5_0 port 1"});
}

TEST_CASE("a manager that is moved to another subnet does not miss the old one") {
    Desk desk(kTree);
    desk.sm.stop();
    Fabric& fabric = desk.lab.network.mutable_fabric();
    for (const NodeId id : fabric.node_ids()) {
        if (id == desk.sm.port.node) continue;
        Node& node = fabric[id];
        node.guid += 0x1000000;
        node.info.set_wide(IB_NODE_GUID_F, node.guid);
        node.ports[node.is_switch() ? 0 : 1].guid += 0x1000000;
    }
    desk.sm.start();
    settle(desk.lab);
    REQUIRE(desk.sm.log.count("is of another subnet") == 1);
    CHECK(missing_at(desk.sm).empty());
    CHECK(events_of(desk.sm, event::kHardwareReplaced).empty());
}
