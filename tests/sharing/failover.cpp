// What a failover must not undo.
#include "tests/sharing/pair.hpp"

namespace weft {
namespace {

std::string file_of(ManagerPair& site, ManagerHost& manager, std::string_view stem) {
    return fmt::format("weft-{}-{:016x}.json", stem, site.lab.fabric()[manager.port].guid);
}

TEST_CASE("a partition and a drain outlive a master that is killed the moment that it has answered") {
    ManagerPair site;
    site.start_both();
    CHECK(site.partition(site.first, "add", "A", "node1,node4", "0x10").at("not_copied_to").empty());
    REQUIRE(site.is_routed_over("spine0"));
    CHECK(site.ask(site.first, "drain", {{"link", "spine0"}}).at("not_copied_to").empty());
    CHECK_THAT(site.ask(site.first, "doctor").dump(), !contains("would undo"));
    site.first.kill();
    const bool restarts_standby = GENERATE(false, true);
    if (restarts_standby) site.second.start();
    site.settle();
    REQUIRE(site.second.is_master());
    site.ask(site.second, "reroute");
    site.settle();
    CHECK(site.holds("node1", 0x8010));
    CHECK(site.holds("node4", 0x8010));
    CHECK_FALSE(site.is_routed_over("spine0"));
}

TEST_CASE("a host that changed tenants while the preferred manager was down never gets its old key back") {
    ManagerPair site;
    site.start_both();
    site.partition(site.first, "add", "A", "node1,node4", "0x10");
    site.first.kill();
    site.settle();
    site.partition(site.second, "remove", "A", "node4");
    const Json answer = site.partition(site.second, "add", "B", "node4", "0x11");
    CHECK(answer.at("not_copied_to") == Json::array({"node0 mlx5_0 port 1"}));

    bool was_back = false;
    site.lab.network.on_set([&](NodeId, SmpAttribute, std::uint32_t) { was_back |= site.holds("node4", 0x8010); });
    SECTION("it returns to a running master") { site.start(site.first); }
    SECTION("both start at once") {
        site.second.start();
        site.start(site.first);
    }
    CHECK(site.first.is_master());
    CHECK_FALSE(was_back);
    CHECK(site.holds("node4", 0x8011));
    CHECK(site.holds("node1", 0x8010));
}

TEST_CASE("a stale manager that is elected waits for a newer one that is still discovering") {
    ManagerPair site;
    site.start_both();
    site.partition(site.first, "add", "A", "node1,node4", "0x10");
    site.first.kill();
    site.settle();
    site.partition(site.second, "remove", "A", "node4");
    const Time slow_until = site.lab.clock.now() + 500ms;
    site.lab.network.filter([&](PortRef from, PortRef, Mad& mad) {
        return from != site.second.port || mad.is_response() || site.lab.clock.now() > slow_until;
    });
    site.second.start();
    site.start(site.first);
    CHECK(site.first.is_master());
    CHECK_FALSE(site.holds("node4", 0x8010));
}

TEST_CASE("a stale manager takes over with what it has, and gets the rest when the other returns") {
    ManagerPair site;
    site.first.settings.sm_priority = 0;
    site.second.settings.master_sm_priority = 14;
    site.start_both();
    site.partition(site.first, "add", "A", "node1,node4", "0x10");
    site.second.kill();
    site.partition(site.first, "remove", "A", "node4");
    site.first.kill();
    site.start(site.second);
    REQUIRE(site.second.is_master());
    CHECK(site.holds("node1", 0x8010));
    site.start(site.first);
    CHECK(site.second.is_master());
    CHECK_FALSE(site.holds("node4", 0x8010));
    CHECK(site.second->status().version == site.first->status().version);
}

TEST_CASE("after a split both histories stand, and a revoked key stays revoked") {
    ManagerPair site(with_secret);
    site.start_both();
    site.partition(site.first, "add", "A", "node1,node10,node11", "0x10");
    const std::string node10 = guid_text(site.lab.fabric()[site.lab.end_port("node10")].guid);
    site.set_split(true);
    REQUIRE(site.second.is_master());
    site.partition(site.second, "remove", "A", "node10");
    site.partition(site.second, "add", "B", "node11", "0x11");
    site.ask(site.first, "partition", {{"action", "add"}, {"name", "A"}, {"members", node10}, {"limited", true}});
    site.partition(site.first, "add", "A", "node2,node3");
    site.partition(site.second, "remove", "A", guid_text(site.lab.fabric()[site.lab.end_port("node3")].guid).c_str());

    bool was_back = false;
    site.lab.network.on_set([&](NodeId, SmpAttribute, std::uint32_t) {
        was_back |= site.holds("node10", 0x8010) || site.holds("node10", 0x0010);
    });
    site.set_split(false);
    CHECK(site.first.is_master());
    CHECK_FALSE(site.second.is_master());
    CHECK_FALSE(was_back);
    CHECK(site.holds("node11", 0x8011));
    CHECK(site.holds("node2", 0x8010));
    CHECK_FALSE(site.holds("node3", 0x8010));
}

TEST_CASE("without a secret, what a standby took away in a split stays away, and what it granted waits for trust") {
    ManagerPair site([](Settings& settings, const Lab& lab) {
        add_partition(settings, lab, 0x8001, {lab.end_port("node1"), lab.end_port("node10"), lab.end_port("node11")});
        add_partition(settings, lab, 0x8002, {lab.end_port("node2"), lab.end_port("node11")});
    });
    site.start_both();
    site.partition(site.first, "add", "job", "node3,node11", "0x10");
    site.set_split(true);
    REQUIRE(site.second.is_master());
    site.partition(site.second, "remove", "p8001", "node10");
    site.partition(site.second, "remove", "p8002", "");
    site.partition(site.second, "remove", "job", "");
    site.partition(site.second, "add", "B", "node11", "0x11");

    bool was_back = false;
    site.lab.network.on_set([&](NodeId, SmpAttribute, std::uint32_t) {
        was_back |= site.holds("node10", 0x8001) || site.holds("node11", 0x8002) || site.holds("node11", 0x8010);
    });
    site.set_split(false);
    REQUIRE(site.first.is_master());
    CHECK_FALSE(was_back);
    CHECK_FALSE(site.holds("node2", 0x8002));
    CHECK_FALSE(site.holds("node3", 0x8010));
    CHECK(site.holds("node11", 0x8001));
    CHECK_FALSE(site.holds("node11", 0x8011));
    CHECK_THAT(problems_of(site.first), contains("has orders that are not in force"));

    site.partition(site.first, "add", "p8001", "node10");
    site.settle();
    CHECK(site.holds("node10", 0x8001));
}

TEST_CASE("a standby that has never been master cannot take a key away") {
    ManagerPair site(
        [](Settings& settings, const Lab& lab) { add_partition(settings, lab, 0x8001, {lab.end_port("node1")}); });
    site.start_both();
    site.partition(site.second, "remove", "p8001", "node1");
    site.first.reload();
    site.set_split(true);
    site.second.kill();
    site.set_split(false);
    site.start(site.second);
    CHECK(site.holds("node1", 0x8001));
}

TEST_CASE("both managers log a P_Key that was given twice in a split") {
    ManagerPair site(with_secret);
    site.start_both();
    site.set_split(true);
    site.partition(site.first, "add", "A", "node1", "0x10");
    site.partition(site.second, "add", "B", "node10", "0x10");
    site.set_split(false);
    CHECK(site.holds("node1", 0x8010) != site.holds("node10", 0x8010));
    for (const ManagerHost* manager : {&site.first, &site.second})
        CHECK(manager->log.count("two managers gave the P_Key 0x0010 away") == 1);
}

TEST_CASE("a new master knows the standbys that its master knew") {
    ManagerPair site;
    ManagerHost& third = site.lab.add_manager("node4");
    site.start(site.first);
    site.start(third);
    third.kill();
    site.start(site.second);
    site.first.kill();
    site.settle();
    const Json answer = site.partition(site.second, "add", "A", "node1", "0x10");
    CHECK_THAT(answer.at("not_copied_to").dump(), contains("node4") && contains("node0"));
}

TEST_CASE("a running master takes no orders from a standby that it would not hand over to, and says so") {
    ManagerPair site(
        [](Settings& settings, const Lab& lab) { add_partition(settings, lab, 0x8001, {lab.end_port("node1")}); });
    site.start_both();
    site.partition(site.second, "add", "p8001", "node4");
    site.settle();
    CHECK_FALSE(site.holds("node4", 0x8001));
    CHECK_THAT(problems_of(site.first), contains("node9 mlx5_0 port 1 has orders that are not in force"));

    site.first.settings.allowed_sm_guids = {site.lab.fabric()[site.second.port].guid};
    site.first.reload();
    site.settle();
    CHECK(site.holds("node4", 0x8001));
    CHECK_THAT(problems_of(site.first), Catch::Matchers::Equals(""));
}

TEST_CASE("a standby without a policy keeps the one in force, also for a host that is down at the takeover") {
    ManagerPair site;
    add_partition(site.first.settings, site.lab, 0x8001, {site.lab.end_port("node1"), site.lab.end_port("node4")});
    site.lab.network.power_off(site.lab.node("node4"));
    site.start_both();
    CHECK_THAT(problems_of(site.second), Catch::Matchers::Equals(""));
    site.first.kill();
    site.settle();
    site.lab.network.power_on(site.lab.node("node4"));
    site.settle();
    CHECK(site.holds("node1", 0x8001));
    CHECK(site.holds("node4", 0x8001));
    CHECK_THAT(problems_of(site.second), Catch::Matchers::Equals(""));
}

TEST_CASE("a standby with another policy says where it differs, and applies its own under the shared orders") {
    ManagerPair site;
    add_partition(site.first.settings, site.lab, 0x8001, {site.lab.end_port("node1"), site.lab.end_port("node4")});
    add_partition(site.second.settings, site.lab, 0x8001, {site.lab.end_port("node2")});
    site.start_both();
    CHECK_THAT(problems_of(site.second), contains("a takeover would change the members of 'p8001' (0x0001)"));
    site.partition(site.first, "add", "p8001", "node5");
    site.partition(site.first, "remove", "p8001", "node4");
    site.first.kill();
    site.settle();
    CHECK_FALSE(site.holds("node1", 0x8001));
    CHECK(site.holds("node2", 0x8001));
    CHECK(site.holds("node5", 0x8001));

    // The second manager's file has no use for the removal, but the first one's has.
    site.second.reload();
    site.start(site.second);
    site.start(site.first);
    REQUIRE(site.first.is_master());
    CHECK(site.holds("node1", 0x8001));
    CHECK_FALSE(site.holds("node4", 0x8001));
}

TEST_CASE("a standby knows the LID of a host that it has never seen") {
    ManagerPair site;
    site.start(site.first);
    const Lid lid = site.lab.lid("node7");
    for (const char* host : {"node2", "node7"}) site.lab.network.power_off(site.lab.node(host));
    site.start(site.second);
    site.first.kill();
    site.settle();
    site.lab.network.power_on(site.lab.node("node7"));
    site.settle();
    CHECK(site.lab.lid("node7") == lid);
}

TEST_CASE("a link that flaps carries no routes after a takeover either") {
    ManagerPair site;
    site.start_both();
    const PortRef uplink = site.lab.as_built[site.lab.port("spine0", 2)].peer;
    const auto is_used = [&] {
        return std::ranges::any_of(site.lab.fabric().end_ports(), [&](PortRef port) {
            return site.lab.network.forward(uplink.node, site.lab.fabric()[port].lid()) == uplink.number;
        });
    };
    REQUIRE(is_used());
    for (unsigned flaps = 0; flaps < 3; ++flaps) {
        site.lab.network.cut(uplink);
        site.lab.run_for(1500ms);
        site.lab.restore(uplink);
        site.lab.run_for(3s);
    }
    REQUIRE(site.lab.fabric()[uplink].state() == PortState::active);
    REQUIRE_FALSE(is_used());
    const Problem flapping = site.first->status().problems.at(0);
    CHECK(flapping.code.word() == "link_flaps");
    site.first.kill();
    site.lab.run_for(2s);
    CHECK(std::ranges::count(site.second->status().problems, flapping) == 1);
    site.ask(site.second, "reroute");
    site.lab.run_for(1s);
    CHECK_FALSE(is_used());
}

TEST_CASE("an order's answer names a standby that cannot store it") {
    ManagerPair site;
    site.start_both();
    site.second.store.is_full = true;
    const Json answer = site.partition(site.first, "add", "A", "node1", "0x10");
    CHECK(answer.at("in_force") == true);
    CHECK(answer.at("not_copied_to") == Json::array({"node9 mlx5_0 port 1"}));
    const Time before = site.lab.clock.now();
    site.partition(site.first, "add", "A", "node2");
    CHECK(site.lab.clock.now() - before < 1s);
}

TEST_CASE("a removal is kept only until every known manager has it") {
    ManagerPair site;
    site.start_both();
    site.partition(site.first, "add", "job17", "node1", "0x10");
    site.second.kill();
    site.partition(site.first, "remove", "job17", "");
    site.settle();
    CHECK_THAT(site.first.store.files.at(file_of(site, site.first, "steering")), contains("job17"));
    site.start(site.second);
    for (ManagerHost* manager : {&site.first, &site.second})
        CHECK_THAT(manager->store.files.at(file_of(site, *manager, "steering")), !contains("job17"));
}

TEST_CASE("the orders in two files of format 1 are merged") {
    ManagerPair site;
    const auto steering = [&](const char* pkey, const char* host) {
        return fmt::format(
            R"({{"format":1,"drained":[],"partitions":{{"{0}":{{"fate":"added","name":"p{0}","ipoib":false,"members":{{"{1}":"full"}}}}}}}})",
            pkey, guid_text(site.lab.fabric()[site.lab.end_port(host)].guid));
    };
    site.first.store.files[file_of(site, site.first, "steering")] = steering("0x0010", "node1");
    site.second.store.files[file_of(site, site.second, "steering")] = steering("0x0011", "node2");
    for (ManagerHost* manager : {&site.first, &site.second}) with_secret(manager->settings, site.lab);
    site.start_both();
    CHECK(site.holds("node1", 0x8010));
    CHECK(site.holds("node2", 0x8011));
    site.first.kill();
    site.start(site.second);
    CHECK(site.holds("node1", 0x8010));
}

TEST_CASE("a master passes the term of a standby that is ahead, but no claim uses the terms up") {
    ManagerPair site;
    const std::uint32_t claimed = GENERATE(1500U, UINT32_MAX);
    site.second.store.files[file_of(site, site.second, "managers")] =
        fmt::format(R"({{"format":1,"stood_by_for":[],"partners":[],"term":{},"changes":9}})", claimed);
    site.start_both();
    site.lab.run_for(1min);
    const std::string version = site.first->status().version;
    CHECK(std::stoul(version) < 100'000);
    CHECK((site.second->status().version == version) == (claimed == 1500));
    if (claimed != 1500) CHECK_THAT(problems_of(site.second), contains("is older than our 4294967295.9"));
}

TEST_CASE("after the first copy only changes travel, and a quiet master is asked once a second") {
    Lab lab("fat-tree3:radix=12");
    ManagerHost& master = lab.bring_up();
    unsigned calls = 0;
    lab.network.filter([&](PortRef, PortRef, Mad& mad) {
        calls +=
            mad.is_smp() && mad.smp_attribute() == SmpAttribute::sm_info && mad.modifier() > 5 && !mad.is_response();
        return true;
    });
    ManagerHost& standby = lab.start_manager("node400");
    lab.run_until_quiet();
    const unsigned first_copy = std::exchange(calls, 0);
    REQUIRE(standby->status().version == master->status().version);

    lab.network.power_off(lab.node("node100"));
    lab.run_until_quiet();
    REQUIRE(standby->status().version == master->status().version);
    CHECK(calls > 0);
    CHECK(std::exchange(calls, 0) < first_copy / 2);
    lab.run_for(20s);
    CHECK(calls <= 24);
}

TEST_CASE("the copy gets through a wire that loses, repeats and reorders") {
    ManagerPair site(with_secret);
    site.start(site.first);
    site.partition(site.first, "add", "A", "node1,node4", "0x10");
    site.lab.network.conditions().loss = 0.02;
    site.lab.network.conditions().repeat = site.lab.network.conditions().reorder = 0.1;
    site.start(site.second);
    site.lab.run_for(20s);
    CHECK(site.second->status().steering->partitions == site.first->status().steering->partitions);
    CHECK(site.second->status().version == site.first->status().version);
}

}  // namespace
}  // namespace weft
