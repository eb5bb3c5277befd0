// From the policy files to the P_Key tables of the devices.
#include <random>
#include <set>

#include "tests/lab/sa_client.hpp"
#include "tests/scenario/partitioned_site.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

TEST_CASE_METHOD(PartitionedSite, "hosts and the switch ports before them hold just their partitions") {
    if (GENERATE(false, true)) lab.network.scramble();
    define("Storage=0x20 : @node1=full, @node5; Boot=0x30, indx0 : @node5=full, @spine0;");
    start();
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(lab.counters().rejections == 0);
    const auto sorted = [](PKeys keys) {
        std::erase(keys, 0);
        std::ranges::sort(keys);
        return keys;
    };
    for (const auto& [host, keys] : std::map<std::string, PKeys>{{"node0", {0xffff}},
                                                                 {"node1", {0x7fff, 0x8020}},
                                                                 {"node2", {0x7fff}},
                                                                 {"node5", {0x8030, 0x7fff, 0x20}}}) {
        INFO(host);
        CHECK(table(host).at(0) == keys[0]);
        CHECK(sorted(table(host)) == sorted(keys));
        CHECK(sorted(table(facing(host))) == sorted(keys));
        CHECK(checks(facing(host)) == "inout");
    }
    CHECK(sorted(table("spine0")) == PKeys{0x30, 0x7fff});
    CHECK(checks(lab.port("spine0", 1)).empty());
    CHECK(ask_sa(lab, "node2", path_between(lab, "node2", "node0")).status == 0);
}

TEST_CASE_METHOD(PartitionedSite, "a host that reboots just before it is armed does not start without its P_Keys") {
    define("Storage=0x20 : @node1=full, @node5;");
    const bool is_tenant = GENERATE(true, false);
    const PortRef host = lab.end_port(is_tenant ? "node1" : "node2");
    const PKeys keys = is_tenant ? PKeys{0x7fff, 0x8020} : PKeys{0x7fff};
    // The first Sets that arm the link are lost, and the kernel repeats them when it is back.
    lab.network.conditions().training_time = 100ms;
    const PortRef on_switch = lab.fabric()[host].peer;
    std::optional<Time> rebooted_at;
    lab.network.filter([&](PortRef, PortRef to, Mad& mad) {
        const bool arms = mad.is_smp() && mad.method() == Method::set &&
                          mad.smp_attribute() == SmpAttribute::port_info &&
                          state_of(mad.smp_data()) == PortState::armed;
        const bool is_for_link =
            to == host || (to.node == on_switch.node && (mad.modifier() & 0xff) == on_switch.number);
        if (!arms || !is_for_link) return true;
        if (!rebooted_at) {
            rebooted_at = lab.clock.now();
            lab.network.reboot(host.node);
        }
        return lab.clock.now() > *rebooted_at + 100ms;
    });
    bool ran_without = false;
    watch([&] { ran_without |= lab.fabric()[host].state() == PortState::active && table(host) != keys; });
    start();
    REQUIRE(rebooted_at);
    CHECK_FALSE(ran_without);
    CHECK(lab.fabric()[host].state() == PortState::active);
    CHECK(table(host) == keys);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE_METHOD(PartitionedSite, "enforcement follows the settings, and no link goes down for it") {
    define("A=1 : ALL=full;");
    start();
    bool stayed_up = true;
    watch([&] { stayed_up &= lab.fabric()[lab.end_port("node4")].state() == PortState::active; });
    for (const auto& [flag, expected] : std::vector<std::pair<std::string, std::string>>{
             {"-Zin", "in"}, {"-Zoff", ""}, {"-Zout", "out"}, {"-N", ""}, {"-Zboth", "inout"}}) {
        flags = {flag};
        reload();
        CHECK(checks(facing("node4")) == expected);
    }
    CHECK(stayed_up);
}

TEST_CASE_METHOD(PartitionedSite, "a switch stops a host that gives itself a key") {
    const bool enforces = GENERATE(true, false);
    if (!enforces) flags = {"-N"};
    define("A=1 : SELF=full;");
    start();
    lab.network.set_pkeys(lab.end_port("node4"), {0x8001});
    CHECK(ask_sa(lab, "node4", SaRequest(SaAttribute::class_port_info)).answered == !enforces);
}

TEST_CASE_METHOD(PartitionedSite, "with ALL=both, a port that is then named as full has only the full key") {
    flags = {"-W"};
    define("A=1 : ALL=both;");
    start();
    CHECK(table("node1") == PKeys{0x7fff, 0x8001, 1});
    define("A=1 : ALL=both, @node1=full;");
    reload();
    CHECK(table("node1") == PKeys{0x7fff, 0x8001});
    CHECK(table("node2") == PKeys{0x7fff, 0x8001, 1});
}

TEST_CASE("through 200 changes and some restarts, surviving keys keep their index", "[long]") {
    PartitionedSite site("fat-tree:leaves=1,spines=0,hosts=2");
    std::mt19937 random(1);
    std::set<std::uint16_t> defined;
    PKeys before;
    bool none_moved = true;
    site.watch([&] {
        const PKeys now = site.table("node1");
        for (std::size_t i = 0; i < before.size(); ++i)
            none_moved &= !defined.contains(before[i]) || pkey_at(now, i) == before[i];
    });
    for (int change = 0; change < 200; ++change) {
        for (int i = 0; i < 3; ++i)
            if (const std::uint16_t key = 0x8001 + random() % 30; defined.erase(key) == 0) defined.insert(key);
        std::string text = "Default : ALL;";
        for (const std::uint16_t key : defined) text += fmt::format("{:#x} : ALL_CAS=full;", key);
        site.define(text);
        change % 20 == 0 ? site.start() : site.reload();
        before = site.table("node1");
        for (const PKeys& keys : {before, site.table(site.facing("node1"))}) {
            std::multiset<std::uint16_t> held(keys.begin(), keys.end());
            held.erase(0);
            REQUIRE(held.erase(0x7fff) == 1);
            REQUIRE(std::ranges::equal(held, defined));
        }
    }
    CHECK(none_moved);
}

TEST_CASE_METHOD(PartitionedSite, "a restart or reload with the same partitions writes no table") {
    define("A=1 : ALL; B=2 : ALL=full;");
    start();
    define("B=2 : ALL=full;");
    reload();
    unsigned sets = 0;
    lab.network.on_set([&](NodeId, SmpAttribute what, std::uint32_t) { sets += what == SmpAttribute::pkey_table; });
    reload();
    start();
    CHECK(sets == 0);
    CHECK(table("node3") == PKeys{0x7fff, 0, 0x8002});
}

TEST_CASE_METHOD(PartitionedSite, "a key that changes hands is never held by both") {
    define("A=1 : @node11=full;");
    start();
    bool shared = false;
    watch([&] { shared |= table("node11").size() > 1 && table("node1").size() > 1; });
    define("A=1 : @node1=full;");
    reload();
    CHECK_FALSE(shared);
    CHECK(table("node1") == PKeys{0x7fff, 0x8001});
}

TEST_CASE_METHOD(PartitionedSite, "a device that reboots gets its keys back, also on a lossy fabric") {
    lab.network.conditions() = {.loss = 0.03, .repeat = 0.03};
    define("A=1 : ALL=full;");
    start();
    lab.network.reboot(lab.node(GENERATE("node4", "leaf1")));
    lab.run_for(30s);
    lab.run_until_quiet();
    for (const PortRef port : {lab.end_port("node4"), facing("node4"), lab.end_port("leaf1")})
        CHECK(table(port) == PKeys{0x7fff, 0x8001});
    CHECK(checks(facing("node4")) == "inout");
}

TEST_CASE_METHOD(PartitionedSite, "tables that are too small are reported, and the subnet comes up") {
    std::string text;
    for (unsigned key = 1; key <= 130; ++key) text += fmt::format("P{0}={0} : @node1;", key);
    define(text);
    start();
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(table("node1").size() == 128);
    CHECK(checks(facing("node1")).empty());
    CHECK(sm.log.count("has room for 128 of its 131 P_Keys; the first left out is 0x0080 of partition 'P128'") == 1);
    CHECK(sm.log.count("does not enforce partitions: it has room for 32 P_Keys") == 1);
}

TEST_CASE_METHOD(PartitionedSite, "without a policy, all ports are full members of the default partition") {
    if (GENERATE(false, true)) define("# nothing yet\n");
    start();
    for (const PortRef port : lab.fabric().end_ports()) CHECK(table(port) == PKeys{0xffff});
    CHECK(sm.log.count("partition") == 0);
}

TEST_CASE_METHOD(PartitionedSite, "a file that is lost or emptied opens nothing up, also after a restart") {
    define("A=1, indx0 : @node1=full;");
    start();
    const std::string rest = GENERATE("lost", "", "# A=1 : ALL;\n");
    rest == "lost" ? lose_file() : define(rest);
    reload();
    CHECK(table("node1") == PKeys{0x8001, 0x7fff});
    lab.network.reboot(lab.node("node1"));
    start();
    CHECK(table("node1") == PKeys{0x8001, 0x7fff});
    CHECK(table("node2") == PKeys{0x7fff});
    CHECK(sm.log.count("last in force stay; to drop them, put 'Default=0x7fff, ipoib : ALL=full;' into") == 2);

    define("Default=0x7fff, ipoib : ALL=full;");
    reload();
    lose_file();
    start();
    CHECK(table("node1") == PKeys{0xffff});
    CHECK(sm.log.count("last in force stay") == 2);
}

TEST_CASE_METHOD(PartitionedSite,
                 "a standby that gets no copy says so while its partitions are not those on the fabric") {
    flags = {"-p", "9"};
    define("A=1 : @node1=full, @node2;");
    start();
    Settings other = lab_settings();
    other.sa_key = 2;
    const bool is_outdated = GENERATE(false, true);
    if (is_outdated) other.partitions = sm.settings.partitions;
    define("A=1 : @node1=full, @node3;");
    reload();
    CHECK(sm.log.count("changing the P_Keys of 2 of the running ports, first node") == 1);

    ManagerHost& standby = lab.start_manager("node7", other);
    lab.run_for(10min);
    const std::string said =
        is_outdated ? "a takeover would change the P_Keys of 2 of its ports" : "this manager has none configured";
    CHECK(standby.log.count(said) == 1);
    CHECK_THAT(join(standby->status().problems, "\n"), contains(said));
    standby.settings.partitions = sm.settings.partitions;
    standby.settings.sa_key = sm.settings.sa_key;
    standby.reload();
    lab.run_for(10s);
    CHECK(standby->status().problems.empty());
}

TEST_CASE_METHOD(PartitionedSite, "members that are not on the fabric are counted") {
    define("A=1 : @node1, @spine0;");
    start();
    CHECK(sm.log.count("the fabric lacks") == 0);
    define("A=1 : @node1, 0xbad1, 0xbad2; B=2 : 0xbad1;");
    reload();
    CHECK(sm.log.count("lacks 2 of the ports that partitions name; the first is 0x000000000000bad1 of 'A'") == 1);
}

TEST_CASE_METHOD(PartitionedSite, "a broken file, or a lost one with a damaged copy, stops the start") {
    define("A=1 : @node1=full;");
    start();
    define("A=1 : @node1=full;\nB=2 ALL;");
    CHECK_THROWS_WITH(reload(), contains("partitions.conf:2: expected NAME=PKEY"));
    CHECK_THROWS_WITH(start(), contains("partitions.conf:2: expected NAME=PKEY"));
    lose_file();
    for (auto& [name, text] : sm.store.files)
        if (name.starts_with("weft-partitions")) text.resize(text.size() / 2);
    CHECK_THROWS_WITH(start(), contains("those last in force cannot be read: weft-partitions-"));
    lab.run_for(1min);
    CHECK(table("node1") == PKeys{0x7fff, 0x8001});

    define("B=2 : @node1;");
    start();
    lose_file();
    start();
    CHECK(table("node1") == PKeys{0x7fff, 0, 2});
}

TEST_CASE_METHOD(PartitionedSite, "partitions that could not be stored stay in force, and are stored later") {
    sm.store.is_full = true;
    define("A=1 : @node1=full;");
    start();
    CHECK(sm.log.count("cannot store the state") == 1);
    sm.store.is_full = false;
    lab.run_for(10s);
    lose_file();
    reload();
    start();
    CHECK(table("node1") == PKeys{0x7fff, 0x8001});
}

TEST_CASE_METHOD(PartitionedSite, "a partition's SL needs qos, and yields to the QoS policy with a warning") {
    define("A=1, ipoib, sl=1 : ALL=full;\nB=2, ipoib, sl=2 : ALL=full;");
    folder.write("qos.conf", "qos-ulps\ndefault: 0\nipoib, pkey 1: 1\nipoib, pkey 2: 3\nend-qos-ulps");
    start();
    CHECK(sm.log.count("uses SL 0: its sl= has no effect until qos is TRUE") == 2);
    flags = {"-Q"};
    reload();
    CHECK(sm.log.count("conflict: ") == 1);
    CHECK_THAT(sm.log.text,
               contains("partitions.conf:2 gives partition 'B' SL 2") && contains("qos.conf:4 gives it SL 3"));
}

TEST_CASE("an SL that the routing cannot grant is reported once, also on a reload that moves no route") {
    PartitionedSite site("torus:size=5x5");
    site.sm.settings = lab_settings({"lash", "no_fallback"});
    site.flags = {"-Q"};
    site.define("A=1, sl=3 : ALL=full;");
    site.start();
    CHECK(site.sm.log.count("ask for SL 3, which lash cannot grant") == 1);
    const auto lft_sets = site.lab.counters().lft_sets;
    site.folder.write("qos.conf", "qos-ulps\ndefault: 0\nrds: 5\nend-qos-ulps");
    site.reload();
    site.reload();
    CHECK(site.sm.log.count("ask for SL 3, 5, which lash cannot grant") == 1);
    CHECK(site.lab.counters().lft_sets == lft_sets);
    CHECK_THAT(site.lab.faults(), Catch::Matchers::Equals(""));
}

}  // namespace
}  // namespace weft
