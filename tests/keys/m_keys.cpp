// m_key_per_port: what the devices hold, what goes over the wire, and when keys are held back.
#include "tests/keys/keyed_site.hpp"
#include "tests/settings/site.hpp"

namespace weft {
namespace {

/// A manager on another host, which does not outrank the first.
ManagerHost& start_standby(Lab& lab, const KeySeed& seed) {
    ManagerHost& standby = lab.start_manager("node7", with_keys(seed));
    lab.run_until_quiet();
    REQUIRE(standby->status().state == SmState::standby);
    return standby;
}

Settings at_level(unsigned level, unsigned lease, const KeySeed& seed) {
    Settings settings = with_keys(seed);
    settings.m_key_protection_level = level;
    settings.m_key_lease_period = lease;
    return settings;
}

TEST_CASE("a port's key is the BLAKE2b hash that the manual describes") {
    CHECK(kFirstSeed.key_for(0x0002c90300a1b2c1) == 0xe52e06470e81d2dd);
    CHECK(kCommonKey.key_for(0x0002c90300a1b2c1) == kCommonKey.m_key);
}

TEST_CASE("m_key_per_port refuses a seed of 0, and warns of a level that would hide the GUIDs") {
    CHECK_THROWS_WITH(configured("m_key_per_port TRUE"), contains("opensm.conf:6") && contains("which is 0"));
    CHECK_THROWS_WITH(configured("m_key_per_port TRUE\nm_key 0x5ec2e7\nm_key_protection_level 2"),
                      contains("using m_key_protection_level 1") && !contains("5ec2e7"));
    CHECK_THROWS_WITH(configured("m_key_per_port TRUE\nm_key 0x5ec2e7\nm_key_protection_level 2\nm_key_lease_period 9"),
                      contains("guid2mkey and neighbors"));
}

TEST_CASE("keys per port are at level 1, or with a lease at the higher level that is asked for") {
    const auto [asked, lease, held] = GENERATE(
        table<unsigned, unsigned, unsigned>({{0, 0, 1}, {0, 60, 1}, {2, 0, 1}, {3, 0, 1}, {2, 60, 2}, {3, 60, 3}}));
    Lab lab(kTree);
    lab.bring_up(at_level(asked, lease, kFirstSeed));
    CHECK(ports_without(lab, kFirstSeed, held) == 0);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("at level 2 a standby with the master's caches takes over during a change of seed, before any lease ends") {
    const unsigned changed = GENERATE(0, 1, 7, 18);
    CAPTURE(changed);
    Lab lab(kTree);
    ManagerHost& master = lab.bring_up(at_level(2, 600, kFirstSeed));
    ManagerHost& standby = lab.add_manager("node7", at_level(2, 600, kFirstSeed));
    for (const char* file : {"guid2mkey", "neighbors"}) standby.store.files[file] = master.store.files[file];
    standby.start();
    lab.run_for(5s);
    for (ManagerHost* manager : {&standby, &master}) {
        manager->settings = at_level(2, 600, kSecondSeed);
        manager->reload();
        if (manager == &standby) lab.run_for(5s);
    }
    REQUIRE(lab.clock.run_until([&] { return ports_without(lab, kSecondSeed, 2) <= 18 - changed; }, 10s));
    if (changed == 18) lab.run_for(30s);
    CHECK(standby.log.count("Entering MASTER state") == 0);
    master.kill();
    lab.run_for(40s);
    CHECK(ports_without(lab, kSecondSeed, 2) == 0);
    CHECK(lab.network.sm_lid_of_host(lab.end_port("node11")) == lab.lid("node7"));
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("at level 2 a manager with an empty cache gets into every port as the leases end") {
    Lab lab(kTree);
    lab.bring_up(at_level(2, 10, kFirstSeed)).kill();
    lab.start_manager("node7", at_level(2, 10, kFirstSeed));
    lab.run_for(5min);
    CHECK(ports_without(lab, kFirstSeed, 2) == 0);
    for (const PortRef port : lab.as_built.end_ports())
        CHECK(lab.fabric()[port].info[IB_PORT_SMLID_F] == lab.lid("node7"));
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("at level 2 a new cable between two switches comes up, and no switch's key is shown to another port") {
    Lab lab(kTree);
    const PortRef trunk = lab.as_built.linked_ports(lab.node("spine0")).back();
    lab.network.cut(trunk);
    lab.bring_up(at_level(2, 60, kFirstSeed));
    unsigned leaks = 0;
    lab.network.filter([&](PortRef, PortRef to, Mad& mad) {
        const std::uint64_t key = mad.is_smp() && !mad.is_response() ? mad.wide(IB_MAD_MKEY_F) : 0;
        leaks += key != 0 && key != kFirstSeed.key_for(lab.as_built[to].guid);
        return true;
    });
    lab.restore(trunk);
    lab.run_for(30s);
    CHECK(lab.fabric()[trunk].state() == PortState::active);
    CHECK(ports_without(lab, kFirstSeed, 2) == 0);
    CHECK(leaks == 0);
    lab.network.filter({});
}

TEST_CASE("each end port gets a key of its own, which only that port is ever shown") {
    Lab lab(kTree);
    std::map<std::uint64_t, PortRef> owners;
    for (const PortRef port : lab.as_built.end_ports()) owners[kFirstSeed.key_for(lab.as_built[port].guid)] = port;
    REQUIRE(owners.size() == 18);
    unsigned leaks = 0;
    lab.network.filter([&](PortRef, PortRef to, Mad& mad) {
        const std::uint64_t key = mad.is_smp() && !mad.is_response() ? mad.wide(IB_MAD_MKEY_F) : 0;
        leaks += key != 0 && !(owners.contains(key) && owners.at(key) == to);
        return true;
    });
    ManagerHost& sm = lab.bring_up(configured("m_key_per_port TRUE\nm_key 0x8c1f5ec2e7a94d03"));
    CHECK(ports_without(lab, kFirstSeed) == 0);
    start_standby(lab, kFirstSeed);
    for (const char* name : {"leaf1", "node9"}) lab.network.reboot(lab.node(name));
    lab.run_for(30s);
    CHECK(ports_without(lab, kFirstSeed) == 0);
    CHECK(leaks == 0);
    CHECK(lab.network.unrepressed_traps() == 0);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    for (const auto& [key, port] : owners) {
        CHECK(lab.fabric()[port].info[IB_PORT_MKEY_VIOL_F] == 0);
        CHECK_THAT(sm.store.files["guid2mkey"],
                   contains(fmt::format("{:#018x} {:#018x}\n", lab.as_built[port].guid, key)));
        CHECK_THAT(sm.log.text, !contains(fmt::format("{:x}", key)));
    }
    CHECK_THAT(sm.log.text, !contains("5ec2e7"));
    lab.network.filter({});
}

TEST_CASE("a manager with an empty cache gets into every port, on another host and after a recabling") {
    Lab lab(kTree);
    lab.bring_up(with_keys(kFirstSeed)).kill();
    const PortRef first = lab.as_built[lab.end_port("node3")].peer;
    const PortRef second = lab.as_built[lab.end_port("node9")].peer;
    lab.network.plug(lab.end_port("node3"), second);
    lab.network.plug(lab.end_port("node9"), first);
    lab.run_until_quiet();
    ManagerHost& sm = lab.start_manager("node7", with_keys(kFirstSeed));
    lab.run_until_quiet();
    CHECK(sm->status().smps.timeouts == 0);
    CHECK(ports_without(lab, kFirstSeed) == 0);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("no port gets its key before the seed is on disk, and the subnet comes up all the same") {
    Lab lab(kTree);
    ManagerHost& sm = lab.add_manager("", with_keys(kFirstSeed));
    const bool is_full = GENERATE(false, true);
    sm.store.is_full = is_full;
    if (!is_full) lab.clock.set_work_time(WorkQueue::storage, 8s);
    sm.start();
    lab.run_for(5s);
    CHECK(ports_without(lab, kNoKeys) == 0);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK_THAT(problems_of(sm), contains("not on disk yet"));
    sm.store.is_full = false;
    lab.clock.set_work_time(WorkQueue::storage, 0s);
    lab.run_for(20s);
    CHECK(ports_without(lab, kFirstSeed) == 0);
    CHECK_THAT(problems_of(sm), Catch::Matchers::Equals(""));
}

TEST_CASE("a full disk does not leave ports without a common key") {
    Lab lab(kTree);
    ManagerHost& sm = lab.add_manager("", with_keys(kCommonKey));
    sm.store.is_full = true;
    sm.start();
    lab.run_until_quiet();
    CHECK(ports_without(lab, kCommonKey) == 0);
}

TEST_CASE("ports keep their keys while a standby could not derive the new ones") {
    const std::array seeds{kNoKeys, kCommonKey, kFirstSeed, KeySeed{kSecondSeed.m_key, false}};
    const KeySeed before = seeds.at(GENERATE(0, 1, 2, 3));
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up(with_keys(before));
    ManagerHost& standby = start_standby(lab, before);
    give_keys(sm, kSecondSeed);
    lab.run_for(10s);
    CHECK(ports_without(lab, before) == 0);
    CHECK_THAT(problems_of(sm), contains("the manager on node7") && contains("could not derive"));

    // Nothing else waits.
    sm.settings.subnet_timeout = 17;
    sm.reload();
    lab.cut("leaf1", 4);
    lab.run_for(10s);
    CHECK(lab.fabric()[lab.end_port("node5")].info[IB_PORT_SUBN_TIMEOUT_F] == 17);
    CHECK(ports_without(lab, before) == 0);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(!standby.is_master());

    if (GENERATE(false, true))
        give_keys(standby, kSecondSeed);
    else
        standby.kill();
    lab.run_for(15s);
    CHECK(ports_without(lab, kSecondSeed) == 0);
    CHECK_THAT(problems_of(sm), Catch::Matchers::Equals(""));
}

TEST_CASE("a manager that allowed_sm_guids lacks cannot hold keys back") {
    Lab lab(kTree);
    Settings settings = lab_settings();
    settings.allowed_sm_guids.emplace();
    ManagerHost& sm = lab.bring_up(settings);
    start_standby(lab, kNoKeys);
    give_keys(sm, kFirstSeed);
    lab.run_until_quiet();
    CHECK(ports_without(lab, kFirstSeed) == 0);
}

TEST_CASE("managers with keys per port hand over to each other, also after a change of seed") {
    Lab lab(kTree);
    Settings settings = with_keys(kFirstSeed);
    if (GENERATE(false, true)) settings.manager_secret = "a secret that both managers have been given";
    ManagerHost& first = lab.bring_up(settings);
    ManagerHost& second = lab.start_manager("node7", settings);
    lab.run_until_quiet();
    for (ManagerHost* manager : {&second, &first}) {
        give_keys(*manager, kSecondSeed);
        lab.run_for(5s);
    }
    REQUIRE(ports_without(lab, kSecondSeed) == 0);
    second.settings.sm_priority = 9;
    second.reload();
    lab.run_for(20s);
    CHECK(second.is_master());
    CHECK(!first.is_master());
    CHECK_THAT(first.log.text + second.log.text, !contains("another sm_key"));
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("the keys that another manager has set are replaced, given its guid2mkey and neighbors") {
    Lab lab(kTree);
    ManagerHost& other = lab.bring_up(with_keys(kFirstSeed));
    other.kill();
    for (const PortRef port : lab.fabric().end_ports())
        lab.network.mutable_fabric()[port].info.set(IB_PORT_MKEY_PROT_BITS_F, 2);
    ManagerHost& sm = lab.add_manager("node7", with_keys(kSecondSeed));
    for (const char* name : {"guid2mkey", "neighbors"}) sm.store.files[name] = other.store.files.at(name);
    sm.start();
    lab.run_until_quiet();
    CHECK(ports_without(lab, kSecondSeed) == 0);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

}  // namespace
}  // namespace weft
