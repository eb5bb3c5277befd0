// A manager without a partition policy takes over.
#include "tests/lab/sa_client.hpp"
#include "tests/scenario/devices.hpp"
#include "tests/scenario/partitioned_site.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

struct SiteWithTenants : PartitionedSite {
    SiteWithTenants() {
        flags = {"-p", "9", "-W"};
        define(
            "Default=0x7fff, ipoib : ALL, @node3=full; A=1, ipoib, mtu=5 : @node1=full, @node4=full, "
            "@node10=full;"
            "B=2, indx0 : @node2=both, @node5, @node11;");
        start();
    }

    /// The tables that a takeover by node7 must leave.
    auto expected_tables() const {
        auto tables = all_pkeys(lab);
        tables[lab.end_port("node7")] = tables[facing("node7")] = {0xffff};
        return tables;
    }

    ManagerHost& take_over() {
        sm.kill();
        ManagerHost& successor = lab.start_manager("node7");
        lab.run_for(10s);
        return successor;
    }
};

TEST_CASE_METHOD(SiteWithTenants, "a manager without a policy keeps the partitions that it finds") {
    const auto expected = expected_tables();
    const auto before = all_pkeys(lab);
    bool strayed = false;
    watch([&] {
        for (const auto& [port, keys] : all_pkeys(lab)) strayed |= keys != before.at(port) && keys != expected.at(port);
    });
    ManagerHost& successor = take_over();
    CHECK(!strayed);
    CHECK((all_pkeys(lab) == expected));
    CHECK(checks(facing("node4")) == "inout");
    CHECK_THAT(problems_of(successor), contains("no partitions are configured") && contains("partition file"));
    CHECK(ask_sa(lab, "node1", join_request(gid_of(lab, "node1"), Gid::broadcast(0x8001))).records.size() == 1);
    CHECK(ask_sa(lab, "node1", path_between(lab, "node1", "node4")).records.size() == 1);
    CHECK(ask_sa(lab, "node1", path_between(lab, "node1", "node5")).status == status::kNoRecords);

    lab.network.on_set({});
    for (const char* device : {"node4", "leaf0", "leaf1", "leaf3"}) lab.network.reboot(lab.node(device));
    successor.start();
    lab.run_for(20s);
    CHECK(table("node4") == expected.at(lab.end_port("node4")));
    CHECK(table("node6") == PKeys{0x7fff});

    successor.settings.partitions = std::make_shared<const policy::Partitions>(policy::Partitions::open());
    successor.reload();
    lab.run_until_quiet();
    CHECK(table("node6") == PKeys{0xffff});
    CHECK(successor->status().problems.empty());
}

TEST_CASE_METHOD(SiteWithTenants, "a standby without a policy keeps the values of the broadcast groups") {
    const ManagerHost& standby = lab.start_manager("node7");
    ask_sa(lab, "node1", join_request(gid_of(lab, "node1"), Gid::broadcast(0x8001)));
    lab.run_for(10s);
    sm.kill();
    lab.run_for(10s);
    REQUIRE(standby.is_master());
    CHECK(ask_sa(lab, "node10",
                 join_request(gid_of(lab, "node10"), Gid::broadcast(0x8001)))[member_record::kMtu.value] == 5);
}

TEST_CASE_METHOD(SiteWithTenants, "a key that a host has given itself is not adopted, and new ports are limited") {
    lab.network.set_pkeys(lab.end_port("node6"), {0xffff, 0x8001});
    lab.network.set_pkeys(lab.end_port("node5"), {0x8002, 0x7fff});
    lab.cut("node8", 1);
    take_over();
    lab.network.set_pkeys(lab.end_port("node8"), {0xffff, 0x8001});
    lab.restore("node8", 1);
    lab.run_for(5s);
    CHECK(table("node6") == PKeys{0x7fff});
    CHECK(table("node5") == PKeys{2, 0x7fff});
    CHECK(table("node8") == PKeys{0x7fff});

    open_fabric_from(lab, "node8");
    lab.run_for(11s);
    CHECK(table("node8") == PKeys{0x7fff});
    CHECK(table(facing("node8")) == PKeys{0x7fff});
}

TEST_CASE_METHOD(SiteWithTenants, "hosts that are silent at the takeover keep their partitions") {
    const auto expected = expected_tables();
    sim::Behaviour& device = lab.behaviour(GENERATE("leaf3", "node10"));
    device.silent = true;
    take_over();
    CHECK((all_pkeys(lab) == expected));
    device.silent = false;
    lab.run_for(70s);
    CHECK((all_pkeys(lab) == expected));
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE_METHOD(SiteWithTenants, "a key that was revoked between two takeovers stays revoked") {
    take_over();
    define("A=1 : @node1=full, @node10=full;");
    start();
    lab.run_for(10s);
    // It has not stood by for the first master, so it has to be stopped.
    ManagerHost& successor = lab.managers.back();
    successor.kill();
    lab.run_for(10s);
    REQUIRE(table("node4").back() == 0x7fff);
    sm.kill();
    successor.start();
    lab.run_for(10s);
    CHECK(std::ranges::count(table("node4"), 0x8001) == 0);
    CHECK(std::ranges::count(table("node10"), 0x8001) == 1);
}

TEST_CASE_METHOD(SiteWithTenants, "a manager that took over alone adopts the partitions that it meets later") {
    const PKeys keys = table("node4");
    for (const unsigned port : {1, 3, 4, 5}) lab.cut("leaf2", port);
    lab.network.reboot(lab.node("leaf2"));
    lab.run_for(5s);
    const ManagerHost& successor = take_over();
    REQUIRE(successor->status().problems.empty());
    for (const unsigned port : {4, 5}) lab.restore("leaf2", port);
    lab.run_for(15s);
    CHECK(table("node4") == keys);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE_METHOD(SiteWithTenants, "a takeover after all switches have rebooted opens nothing") {
    const bool has_stood_by = GENERATE(false, true);
    if (has_stood_by) lab.start_manager("node7");
    lab.run_for(5s);
    const PKeys keys = table("node4");
    sm.kill();
    for (const char* device : {"leaf0", "leaf1", "leaf2", "leaf3", "node6"}) lab.network.reboot(lab.node(device));
    if (has_stood_by) lab.network.reboot(lab.node("node4"));
    lab.run_for(3s);
    const ManagerHost& successor = has_stood_by ? lab.managers.back() : lab.start_manager("node7");
    lab.run_for(10s);
    CHECK((table("node4") == keys && table(facing("node4")) == keys));
    CHECK(table("node6") == PKeys{0x7fff});
    // A standby has copied the policy itself, and need not adopt it.
    CHECK((problems_of(successor).find("no partitions are configured") == std::string::npos) == has_stood_by);
}

TEST_CASE_METHOD(SiteWithTenants, "a standby without a policy believes only the master that the partitions are gone") {
    ManagerHost& standby = lab.start_manager("node7");
    lab.run_for(5s);
    const bool is_stray = GENERATE(false, true);
    if (is_stray) {
        sm.kill();
        open_fabric_from(lab, "node9");
    } else {
        define("Default=0x7fff, ipoib : ALL=full;");
        reload();
        standby->sweep();
        lab.run_for(5s);
        sm.kill();
    }
    lab.run_for(10s);
    CHECK(table("node6") == PKeys{is_stray ? std::uint16_t{0x7fff} : kDefaultPKey});
}

TEST_CASE_METHOD(SiteWithTenants, "a manager that ran while we were stopped gives no port a right") {
    ManagerHost& successor = take_over();
    successor.stop();
    open_fabric_from(lab, "node9");
    for (const auto& [port, keys] : all_pkeys(lab)) lab.network.set_pkeys(port, {0xffff, 0x8001});
    successor.start();
    lab.run_for(10s);
    CHECK(table("node4") == PKeys{0x7fff, 0x8001});
    CHECK(table("node6") == PKeys{0x7fff});
}

TEST_CASE_METHOD(PartitionedSite,
                 "an empty copy of the partitions is damaged, unless 0.1.0 left it for a dropped policy") {
    const std::string name = fmt::format("weft-partitions-{:016x}.json", lab.fabric()[sm.port].guid);
    sm.store.files[name] = "";
    start();
    CHECK(table("node1") == PKeys{0xffff});
    CHECK(!sm.store.files[name].empty());
    define("A=1 : @node1;");
    reload();
    lose_file();
    sm.store.files[name] = "";
    CHECK_THROWS_WITH(start(), contains("those last in force cannot be read") && contains("it is empty"));
}

TEST_CASE_METHOD(PartitionedSite, "leftover keys do not make a fabric partitioned") {
    const bool enforces = GENERATE(false, true);
    if (!enforces) flags = {"-N"};
    start();
    lab.network.set_pkeys(lab.end_port("node4"), {0x7fff, 0x8005});
    if (enforces) {
        lab.network.set_pkeys(facing("node4"), {0x7fff, 0x8005});
        lab.network.set_pkeys(lab.end_port("node5"), {0x7fff, 0x8005});
    }
    sm.store.files.clear();
    start();
    for (const PortRef port : lab.fabric().end_ports()) CHECK(table(port) == PKeys{0xffff});
    CHECK(sm->status().problems.empty());
}

}  // namespace
}  // namespace weft
