// A manager whose host has several ports.
#include "plan/router_settings.hpp"
#include "state/key_seed.hpp"
#include "tests/lab/inspection.hpp"
#include "tests/lab/members.hpp"
#include "tests/ports/head_node.hpp"

namespace weft {
namespace {

Settings ranked(unsigned priority, const std::string& engine = "updn") {
    Settings settings = lab_settings({engine});
    settings.sm_priority = priority;
    return settings;
}

constexpr auto kSecret = "what the managers of this site have in common";

struct Rails {
    Guid head_guid(unsigned port) const { return lab.as_built[lab.port("head", port)].guid; }
    Lid head_lid(unsigned port) const { return lab.fabric()[lab.port("head", port)].lid(); }
    std::vector<PortRef> hosts() const {
        return {lab.end_port("a1-host"), lab.end_port("a2-host"), lab.end_port("a3-host"), lab.end_port("a4-host")};
    }
    bool hosts_ask(Lid manager) const {
        return std::ranges::all_of(hosts(), [&](PortRef host) { return lab.network.sm_lid_of_host(host) == manager; });
    }
    /// The exit of each switch towards each host, and the SL that each host is given for it.
    std::vector<unsigned> routes() {
        std::vector<unsigned> all;
        for (const char* to : {"a0-host", "a1-host", "a2-host", "a3-host", "a4-host"}) {
            for (const std::string from : {"a0", "a1", "a2", "a3", "a4"}) {
                all.push_back(lab.network.forward(lab.node(from), lab.lid(to)));
                all.push_back(ask_sa(lab, from + "-host", path_between(lab, from + "-host", to))[path_record::kSl]);
            }
        }
        return all;
    }
    std::string faults(HeadNode& head) const {
        const Inspection inspection(lab.network, lab.port("head", head.port_number()));
        return inspection.all_faults(sls_of(lab.network, head->status().snapshot->tables()));
    }
    /// Of the end ports that can be reached from `manager`, those that lack their key or name another manager.
    std::size_t ports_locked_out(PortRef manager, const KeySeed& seed) const {
        const Inspection inspection(lab.network, manager);
        return std::ranges::count_if(inspection.end_ports(), [&](PortRef ref) {
            const Port& port = lab.fabric()[ref];
            return port.info.wide(IB_PORT_MKEY_F) != seed.key_for(port.guid) ||
                   port.info[IB_PORT_SMLID_F] != lab.fabric()[manager].lid();
        });
    }
    unsigned sets_on_second_rail() const {
        unsigned sets = 0;
        for (const char* name : {"b0", "b1", "b2"}) sets += lab.network.counters(lab.node(name)).sets;
        return sets;
    }

    Lab lab{two_rails()};
    MemoryFiles files;
};

TEST_CASE_METHOD(Rails, "a master whose port fails stays master on another, and hosts lose nothing") {
    const std::string engine = GENERATE("updn", "lash", "dfsssp");
    const std::string failure = GENERATE("cable", "device", "cable in a sweep");
    const auto phase = GENERATE(0ms, 130ms);
    CAPTURE(engine, failure, phase.count());
    Members members(lab);
    HeadNode head(lab, files, {1, 2, 3}, ranked(5, engine));
    lab.run_for(2s);
    const ManagerHost& standby = lab.start_manager("backup", ranked(1, engine));
    head.order("partition", {{"action", "add"}, {"name", "red"}, {"pkey", "0x30"}, {"members", "a1-host"}});
    for (const PortRef host : hosts()) members.join(host, ip_group(7));
    lab.run_for(7s);
    const Lid mlid = members.mlid(hosts().front(), ip_group(7));
    const std::vector<unsigned> before = routes();
    // So that only the manager can remember the group.
    lab.network.on_reregister({});
    lab.run_for(phase);

    if (failure == "cable in a sweep") {
        head->sweep();
        const auto gets = lab.counters().gets;
        REQUIRE(lab.clock.run_until([&] { return lab.counters().gets > gets + 20; }, 1s));
    }
    if (failure == "device")
        head.remove_device();
    else
        lab.cut("head", 1);
    CHECK(lab.clock.run_until([&] { return hosts_ask(head_lid(3)); }, failure == "cable in a sweep" ? 700ms : 300ms));
    CHECK_FALSE(lab.clock.run_until([&] { return !head.is_master() || standby.is_master(); }, 30s));

    CHECK(head.port_number() == 3);
    CHECK(head->status().port.guid == head_guid(3));
    CHECK(head.log.count("Entering MASTER state") == 1);
    CHECK(standby->status().state == SmState::standby);
    CHECK(routes() == before);
    CHECK_THAT(faults(head), Catch::Matchers::Equals(""));
    CHECK_THAT(members.faults(), Catch::Matchers::Equals(""));
    CHECK(ask_sa(lab, "a0-host", join_request(gid_of(lab, "a0-host"), ip_group(7)))[member_record::kMlid] == mlid);
    CHECK(holds_pkey(lab, "a1-host", 0x8030));
    CHECK_THAT(join(head->status().problems, "\n"), Catch::Matchers::Equals(""));
    CHECK(sets_on_second_rail() == 0);
}

TEST_CASE_METHOD(Rails, "a master outlives its own switch, and later uses its first port again") {
    HeadNode head(lab, files, {1, 2, 3}, ranked(5));
    lab.run_for(2s);
    const ManagerHost& standby = lab.start_manager("backup", ranked(1));
    lab.run_for(2s);
    lab.network.power_off(lab.node("a0"));
    lab.run_for(5s);
    CHECK(hosts_ask(head_lid(3)));
    lab.network.power_on(lab.node("a0"));
    lab.run_for(20s);
    CHECK(head.port_number() == 3);

    lab.cut("head", 3);
    lab.run_for(5s);
    CHECK(hosts_ask(head_lid(1)));
    CHECK_THAT(faults(head), Catch::Matchers::Equals(""));
    CHECK(head.log.count("Entering MASTER state") == 1);
    CHECK(standby.log.count("Entering MASTER state") == 0);
}

TEST_CASE_METHOD(Rails, "a port that cannot serve is not taken, and the standby takes over") {
    const std::string cause = GENERATE("no link", "recabled", "has a manager", "refuses", "not named", "not allowed");
    CAPTURE(cause);
    Settings settings = ranked(5);
    if (cause == "not allowed") settings.allowed_sm_guids = {head_guid(1), lab.as_built[lab.end_port("backup")].guid};
    HeadNode head(lab, files, cause == "not named" ? std::vector{1U, 2U} : std::vector{1U, 2U, 3U}, settings);
    lab.run_for(2s);
    lab.start_manager("backup", ranked(2));
    if (cause == "has a manager")
        lab.managers.emplace_back(lab.network, lab.clock, lab.port("head", 3), ranked(1)).start();
    if (cause == "refuses") head.refusing_port = 3;
    lab.run_for(3s);

    lab.cut("head", 1);
    if (cause == "no link") lab.cut("head", 3);
    if (cause == "recabled") lab.network.plug(lab.port("head", 3), lab.port("b2", 8));
    lab.run_for(30s);
    CHECK(head.port_number() == 1);
    CHECK_FALSE(head.is_master());
    CHECK(hosts_ask(lab.lid("backup")));
    CHECK(sets_on_second_rail() == 0);
    CHECK(lab.network.counters(lab.node("b0")).gets <= 1);
    CHECK(head.log.count("to allowed_sm_guids") == (cause == "not allowed" ? 1 : 0));
}

TEST_CASE_METHOD(Rails, "a manager without a link takes a port that joins its subnet later") {
    lab.cut("head", 3);
    HeadNode head(lab, files, {1, 2, 3});
    lab.run_for(2s);
    lab.cut("head", 1);
    lab.run_for(30s);
    REQUIRE_FALSE(head.is_master());
    lab.restore("head", 3);
    lab.run_for(10s);
    CHECK(hosts_ask(head_lid(3)));
    CHECK_THAT(faults(head), Catch::Matchers::Equals(""));
    CHECK(sets_on_second_rail() == 0);
}

TEST_CASE_METHOD(Rails, "a standby moves too, and can still take over") {
    ManagerHost& master = lab.start_manager("backup", ranked(5));
    lab.run_for(2s);
    HeadNode head(lab, files, {1, 2, 3}, ranked(1));
    lab.run_for(2s);
    lab.cut("head", 1);
    lab.run_for(5s);
    CHECK(head.port_number() == 3);
    CHECK(head.log.count("Entering MASTER state") == 0);
    master.kill();
    lab.run_for(5s);
    CHECK(hosts_ask(head_lid(3)));
}

TEST_CASE_METHOD(Rails, "a move works with protected M_Keys and with allowed_sm_guids") {
    Settings settings = ranked(5);
    settings.m_key = 0x1234;
    settings.m_key_protection_level = 2;
    settings.allowed_sm_guids = {head_guid(1), head_guid(3), lab.as_built[lab.end_port("backup")].guid};
    HeadNode head(lab, files, {1, 2, 3}, settings);
    lab.run_for(2s);
    settings.sm_priority = 1;
    const ManagerHost& standby = lab.start_manager("backup", settings);
    lab.run_for(3s);
    lab.cut("head", 1);
    lab.run_for(10s);
    CHECK(hosts_ask(head_lid(3)));
    CHECK(head.log.count("Entering MASTER state") == 1);
    CHECK(head.log.count("wrong M_Key") == 0);
    CHECK(standby.log.count("Entering MASTER state") == 0);
}

TEST_CASE_METHOD(Rails, "a move locks no port out with keys per port, also during a change of seed") {
    const unsigned level = GENERATE(1, 2);
    const unsigned changed_keys = GENERATE(0, 1, 3, 6, 9, 12);
    CAPTURE(level, changed_keys);
    KeySeed seed{0x8c1f5ec2e7a94d03, true};
    const auto keyed = [&](unsigned priority) {
        Settings settings = ranked(priority);
        settings.manager_secret = kSecret;
        settings.m_key = seed.m_key;
        settings.m_key_per_port = true;
        settings.m_key_protection_level = level;
        settings.m_key_lease_period = 600;
        return settings;
    };
    HeadNode head(lab, files, {1, 2, 3}, keyed(5));
    lab.run_for(2s);
    ManagerHost& standby = lab.add_manager("backup", keyed(1));
    if (level == 2)
        for (const char* file : {"guid2mkey", "neighbors"}) standby.store.files[file] = files.files[file];
    standby.start();
    lab.run_for(3s);
    REQUIRE(ports_locked_out(lab.port("head", 1), seed) == 0);
    if (changed_keys > 0) {
        seed.m_key = 0xd2405ec2e7b1186f;
        standby.settings = keyed(1);
        standby.reload();
        lab.run_for(3s);
        const std::size_t left = ports_locked_out(lab.port("head", 1), seed) - changed_keys;
        head->reload(keyed(5), load_engines(keyed(5)));
        REQUIRE(lab.clock.run_until([&] { return ports_locked_out(lab.port("head", 1), seed) <= left; }, 5s));
    }

    lab.cut("head", 1);
    lab.run_for(30s);
    CHECK(ports_locked_out(lab.port("head", 3), seed) == 0);
    // At level 2 each key that a port no longer has costs a timeout, and a standby does not wait for that.
    if (level == 1 || changed_keys == 0) CHECK(standby.log.count("Entering MASTER state") == 0);
    CHECK(sets_on_second_rail() == 0);

    lab.restore("head", 1);
    lab.run_for(20s);
    CHECK(ports_locked_out(lab.port("head", 3), seed) == 0);
    lab.network.power_off(lab.node("head"));
    lab.run_for(20s);
    CHECK(ports_locked_out(standby.port, seed) == 0);
}

TEST_CASE_METHOD(Rails, "a move hands nothing over at equal priority, but a higher one still gets the subnet") {
    Settings settings = ranked(3);
    if (GENERATE(false, true)) settings.manager_secret = kSecret;
    REQUIRE(head_guid(1) < lab.as_built[lab.end_port("backup")].guid);
    REQUIRE(head_guid(3) > lab.as_built[lab.end_port("backup")].guid);
    const HeadNode head(lab, files, {1, 2, 3}, settings);
    lab.run_for(2s);
    ManagerHost& standby = lab.start_manager("backup", settings);
    lab.run_for(3s);
    lab.cut("head", 1);
    lab.run_for(60s);
    CHECK(hosts_ask(head_lid(3)));
    standby.start();
    lab.run_for(60s);
    CHECK(hosts_ask(head_lid(3)));
    CHECK(standby.log.count("Entering MASTER state") == 0);

    standby.settings.sm_priority = 4;
    standby.reload();
    lab.run_for(30s);
    CHECK(hosts_ask(lab.lid("backup")));
}

TEST_CASE_METHOD(Rails, "a master moves to a port that has just returned, and that the tables no longer reach") {
    const std::string engine = GENERATE("updn", "lash", "dfsssp");
    const auto head_start = GENERATE(0us, 500us, 1200us);
    CAPTURE(engine, head_start.count());
    HeadNode head(lab, files, {1, 2, 3}, ranked(5, engine));
    lab.run_for(2s);
    const ManagerHost& standby = lab.start_manager("backup", ranked(1, engine));
    lab.run_for(3s);
    lab.cut("head", 3);
    lab.run_for(30s);
    const std::vector<unsigned> before = routes();
    lab.restore("head", 3);
    REQUIRE(lab.clock.run_until([&] { return lab.fabric()[lab.port("head", 3)].state() != PortState::down; }, 5s));
    lab.run_for(head_start);
    lab.cut("head", 1);
    lab.run_for(30s);
    CHECK(hosts_ask(head_lid(3)));
    CHECK(routes() == before);
    CHECK_THAT(faults(head), Catch::Matchers::Equals(""));
    CHECK(standby.log.count("Entering MASTER state") == 0);
}

TEST_CASE_METHOD(Rails, "a move changes no route of tables that have been repaired") {
    const std::string engine = GENERATE("updn", "lash", "dfsssp");
    const std::string repair = GENERATE("of a trunk", "by the standby");
    CAPTURE(engine, repair);
    HeadNode head(lab, files, {1, 2, 3}, ranked(5, engine));
    lab.run_for(2s);
    const ManagerHost& standby = lab.start_manager("backup", ranked(1, engine));
    lab.run_for(3s);
    const bool has_spare = repair == "of a trunk";
    if (has_spare) {
        lab.cut("a0", 2);
    } else {
        lab.cut("head", 3);
        lab.cut("head", 1);
    }
    lab.run_for(30s);
    REQUIRE(hosts_ask(has_spare ? head_lid(1) : lab.lid("backup")));
    const std::vector<unsigned> before = routes();
    if (has_spare)
        lab.cut("head", 1);
    else
        lab.restore("head", 3);
    lab.run_for(30s);
    CHECK(hosts_ask(head_lid(3)));
    CHECK(routes() == before);
    CHECK_THAT(faults(head), Catch::Matchers::Equals(""));
    CHECK(standby.log.count("Entering MASTER state") == (has_spare ? 0 : 1));
}

TEST_CASE_METHOD(Rails, "a manager without a spare port does not poll its own") {
    Settings settings = ranked(1);
    settings.sweep_interval = 0;
    const HeadNode head(lab, files, {1, 2}, settings);
    lab.run_for(5s);
    const auto gets = lab.counters().gets;
    lab.run_for(60s);
    CHECK(lab.counters().gets == gets);
}

}  // namespace
}  // namespace weft
