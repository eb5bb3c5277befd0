// Restarts, keys, and several managers.
#include "election/sm_info.hpp"
#include "tests/lab/sa_client.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"
#include "topology/builder.hpp"

namespace weft {
namespace {

Settings with_priority(unsigned priority) {
    Settings settings = lab_settings();
    settings.sm_priority = priority;
    return settings;
}

std::vector<Lid> lids_of(const Lab& lab) {
    std::vector<Lid> lids;
    for (const PortRef port : lab.as_built.end_ports()) lids.push_back(lab.fabric()[port].lid());
    return lids;
}

std::size_t masters(const Lab& lab) { return std::ranges::count_if(lab.managers, &ManagerHost::is_master); }

/// Two leaves with three hosts each, and one cable between their ports 4.
Fabric two_halves() {
    FabricBuilder builder;
    const std::array leaves{builder.add_switch("leaf0", 4), builder.add_switch("leaf1", 4)};
    for (unsigned host = 0; host < 6; ++host)
        builder.connect(builder.add_host("node" + std::to_string(host)), leaves.at(host / 3));
    builder.connect(leaves[0], leaves[1]);
    return builder.finish();
}

TEST_CASE("a restart moves nothing, whatever has become of the files") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up();
    lab.cut("leaf1", 4);
    lab.run_until_quiet();
    sm.stop();
    const std::string damage = GENERATE("none", "lost", "garbled", "wrong");
    for (auto& [name, text] : sm.store.files) {
        if (damage == "lost") text.clear();
        if (damage == "garbled") text = text.substr(0, text.size() / 2) + "\xff{";
        if (damage == "wrong" && name == "guid2lid")
            text = fmt::format("{:#x} 0x99 0x99\n", lab.fabric()[lab.end_port("node4")].guid);
    }
    sm.store.is_full = damage == "lost";
    const auto sets = lab.counters().sets;
    sm.start();
    lab.run_until_quiet();
    // Without its files, it asks each of the twelve hosts to register again.
    CHECK(lab.counters().sets - sets == (damage == "none" || damage == "wrong" ? 0 : 12));
    CHECK(sm.log.count(damage == "none" || damage == "wrong" ? "kept the running tables"
                                                             : "adopted the running tables") == 1);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("the first format of the routing record is read") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up();
    const std::string name = fmt::format("weft-routing-{:016x}.json", lab.fabric()[sm.port].guid);
    sm.store.files.at(name) = R"({"format": 1, "fingerprint": "0x1", "engine": "updn", "explanation": "",
                                 "uses_lanes": false, "foreign": false, "memo": "01ff"})";
    sm.start();
    lab.run_until_quiet();
    CHECK_THAT(sm.log.text, contains("not those of the last run") && !contains("cannot read"));
}

TEST_CASE("adopted tables get their missing routes to switches, and poor ones are pointed out") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up();
    sm.kill();
    sm.store.files.clear();
    for (unsigned leaf = 0; leaf < 4; ++leaf) {
        for (unsigned host = 0; host < 12; ++host)
            if (host / 3 != leaf)
                lab.network.set_forward(lab.node("leaf" + std::to_string(leaf)), lab.lid("node" + std::to_string(host)),
                                        4);
    }
    lab.network.set_forward(lab.node("spine0"), lab.lid("spine1"), kNoPort);
    const auto lft_sets = lab.counters().lft_sets;
    sm.start();
    lab.run_until_quiet();
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(lab.counters().lft_sets == lft_sets + 1);
    CHECK_THAT(sm->status().problems.at(0).text, contains("27 host pairs") && contains("weftctl reroute"));
    sm->reroute();
    lab.run_until_quiet();
    CHECK(sm->status().problems.empty());
    CHECK(sm->status().snapshot->tables()->verdict.worst_link_load < 27);
}

TEST_CASE("running tables with a credit loop are replaced, and the log says why") {
    Lab lab("torus:size=5x5,hosts=1");
    Settings careless = lab_settings({"minhop"});
    careless.allow_credit_loops = true;
    lab.bring_up(careless).kill();
    const ManagerHost& sm = lab.start_manager("node3");
    lab.run_until_quiet();
    CHECK_THAT(sm.log.text, contains("disruptive change") && contains("credit loop"));
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("field case: M_Key protection with a long lease, then a restart") {
    Lab lab(kTree);
    Settings settings = lab_settings();
    settings.m_key = 0x5ec2e7;
    settings.m_key_protection_level = GENERATE(0, 1, 2, 3);
    settings.m_key_lease_period = 600;
    ManagerHost& sm = lab.bring_up(settings);
    sm.settings.m_key = GENERATE(0x5ec2e7, 0x5ec2e8, 0);
    sm.start();
    lab.run_until_quiet();
    CHECK(sm.log.count("SUBNET UP") == 2);
    CHECK(sm->status().smps.timeouts == 0);
    for (const PortRef port : lab.fabric().end_ports())
        CHECK(lab.fabric()[port].info.wide(IB_PORT_MKEY_F) == sm.settings.m_key);
    lab.cut("leaf1", 4);
    lab.run_for(3s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(lab.network.unrepressed_traps() == 0);
    CHECK_THAT(sm.log.text, !contains("5ec2e"));
    CHECK_THAT(sm.store.files["guid2mkey"], contains(fmt::format(" {:#018x}\n\n", sm.settings.m_key)));
}

TEST_CASE("the manager survives the loss of its link, and of its device") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up();
    const auto lft_sets = lab.counters().lft_sets;
    sm.transport().remove_device();
    lab.run_for(30s);
    sm.transport().restore_device();
    lab.run_for(5s);
    CHECK(sm->status().subnet_up);
    lab.cut("node0", 1);
    lab.run_for(30s);
    CHECK(!sm->status().has_link);
    lab.restore("node0", 1);
    lab.run_for(5s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(lab.counters().lft_sets == lft_sets);
}

TEST_CASE("a standby takes over within three seconds") {
    Lab lab(kTree);
    ManagerHost& first = lab.bring_up(with_priority(9));
    const ManagerHost& second = lab.start_manager("node7");
    lab.run_for(10s + 50ms * GENERATE(0, 1, 2, 3, 4));
    const auto lft_sets = lab.counters().lft_sets;
    const std::string death = GENERATE("killed", "frozen", "silent");
    if (death == "killed") first.kill();
    if (death == "frozen") first.transport().freeze();
    if (death == "silent") first.kill(), lab.behaviour("node0").silent = true;
    CHECK(lab.clock.run_until([&] { return second.is_master(); }, 3s));
    lab.run_for(10s);
    CHECK(second->status().subnet_up);
    if (death != "silent") CHECK(lab.counters().lft_sets == lft_sets);
    CHECK(lab.network.reregistrations(lab.end_port("node4")) == 1);
}

TEST_CASE("a master that is not Weft gets OpenSM's patience") {
    Lab lab(kTree);
    ManagerHost& first = lab.bring_up(with_priority(9));
    lab.network.filter([](PortRef, PortRef, Mad& mad) {
        if (mad.is_smp() && mad.smp_attribute() == SmpAttribute::sm_info) std::fill_n(mad.bytes.begin() + 96, 4, 0);
        return true;
    });
    const ManagerHost& second = lab.start_manager("node7");
    lab.run_for(15s);
    first.transport().freeze();
    CHECK(!lab.clock.run_until([&] { return second.is_master(); }, 40s));
    CHECK(lab.clock.run_until([&] { return second.is_master(); }, 25s));
}

TEST_CASE("a standby obeys disable and standby, but only with the right SM_Key") {
    Lab lab(kTree);
    lab.bring_up(with_priority(9));
    const ManagerHost& standby = lab.start_manager("node7");
    lab.run_until_quiet();
    sim::Client tool(lab.network, lab.end_port("node3"));
    const auto state_after = [&](SmCommand command, std::uint64_t key) {
        Mad mad = Mad::request(MadClass::lid_routed, Method::set, static_cast<std::uint16_t>(SmpAttribute::sm_info),
                               static_cast<std::uint32_t>(command));
        mad.set_smp_data(SmInfo{.guid = 7, .key = key, .state = SmState::master}.encode());
        tool.send({lab.lid("node7")}, mad.bytes, {100ms, 0}, [](const Message&) {});
        lab.run_for(20s);
        return standby->status().state;
    };
    CHECK(state_after(SmCommand::disable, 2) == SmState::standby);
    CHECK(state_after(SmCommand::disable, 1) == SmState::not_active);
    CHECK(state_after(SmCommand::handover, 1) == SmState::not_active);
    CHECK(state_after(SmCommand::standby, 1) == SmState::standby);
}

TEST_CASE("field case: two hundred handovers at varied moments", "[long]") {
    Lab lab(kTree);
    ManagerHost& first = lab.bring_up(with_priority(9));
    lab.start_manager("node7");
    lab.run_until_quiet();
    const auto lids = lids_of(lab);
    const auto lft_sets = lab.counters().lft_sets;
    std::size_t most_masters = 0;
    lab.network.on_set(
        [&](NodeId, SmpAttribute, std::uint32_t) { most_masters = std::max(most_masters, masters(lab)); });
    for (int round = 0; round < 100; ++round) {
        first.kill();
        lab.run_for(round % 2 ? 3ms * round : 1s + 7ms * round);
        first.start();
        lab.run_for(round % 3 ? 3s : 100us * round);
        if (round % 3) REQUIRE((masters(lab) == 1 && first.is_master()));
    }
    lab.run_for(3s);
    CHECK(most_masters == 1);
    CHECK(lids_of(lab) == lids);
    CHECK(lab.counters().lft_sets == lft_sets);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("field case: two subnets are joined while traps are lost, and the loser vanishes") {
    Lab lab(two_halves());
    lab.cut("leaf0", 4);
    const ManagerHost& winner = lab.start_manager("node0", with_priority(9));
    ManagerHost& loser = lab.start_manager("node3");
    lab.run_until_quiet();
    REQUIRE(lab.lid("node0") == lab.lid("node3"));
    lab.network.conditions().trap_loss = 1;
    const bool vanishes = GENERATE(false, true);
    lab.network.filter([&](PortRef, PortRef, Mad& mad) {
        const bool is_handover = mad.smp_attribute() == SmpAttribute::sm_info && mad.method() == Method::set;
        if (is_handover && vanishes) lab.clock.post([&] { loser.kill(); });
        return !(is_handover && vanishes);
    });
    const Lid kept = lab.lid("node1");
    lab.restore("leaf0", 4);
    lab.run_for(40s);
    CHECK(masters(lab) == 1);
    CHECK(winner.is_master());
    CHECK(lab.lid("node1") == kept);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("field case: a split heals after the standby took over one half") {
    Lab lab(two_halves());
    lab.bring_up(with_priority(9));
    lab.start_manager("node3");
    lab.run_until_quiet();
    const auto lids = lids_of(lab);
    lab.cut("leaf0", 4);
    lab.run_for(10s);
    REQUIRE(masters(lab) == 2);
    lab.restore("leaf0", 4);
    lab.run_for(15s);
    CHECK(masters(lab) == 1);
    CHECK(lids_of(lab) == lids);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(lab.network.reregistrations(lab.end_port("node1")) == 0);
    CHECK(lab.network.reregistrations(lab.end_port("node4")) == 2);
}

TEST_CASE("a manager that exits as the master asks it is not reported, and one that hangs is") {
    Lab lab(kTree);
    ManagerHost& master = lab.bring_up(with_priority(9));
    ManagerHost& other = lab.start_manager("node7");
    lab.run_until_quiet();
    const bool exits = GENERATE(true, false);
    bool is_asked = false;
    lab.network.filter([&](PortRef, PortRef to, Mad& mad) {
        is_asked |=
            to == other.port && mad.is_smp() && mad.smp_attribute() == SmpAttribute::sm_info && !mad.is_response();
        return true;
    });
    other.transport().freeze();
    master.reload();
    REQUIRE(lab.clock.run_until([&] { return is_asked; }, 10s));
    if (exits) other.kill();
    lab.run_for(5s);
    CHECK(master.log.count("which does not answer") == (exits ? 0 : 1));
}

TEST_CASE("field case: twenty stray managers start, and one freezes") {
    Lab lab("fat-tree:leaves=4,spines=2,hosts=6");
    const ManagerHost& sm = lab.bring_up(with_priority(9));
    const auto sets = lab.counters().sets;
    for (int host = 1; host <= 20; ++host) {
        lab.start_manager("node" + std::to_string(host));
        lab.run_for(50ms);
    }
    lab.run_for(5s);
    lab.managers[5].transport().freeze();
    lab.run_for(1min);
    CHECK(masters(lab) == 1);
    CHECK(lab.counters().sets == sets);
    CHECK(sm->status().peers.size() == 20);
    CHECK(sm.log.count("does not answer") == 1);
}

TEST_CASE("field case: the Set that moves a clashing LID is lost") {
    Lab lab(kTree);
    lab.cut("node10", 1);
    lab.bring_up();
    const Lid contested = lab.lid("node4");
    lab.network.mutable_fabric()[lab.end_port("node10")].info.set(IB_PORT_LID_F, contested);
    lab.behaviour("node10").ignores_sets = true;
    lab.restore("node10", 1);
    lab.run_for(15s);
    CHECK(lab.lid("node4") == contested);
    CHECK_THAT(lab.faults({"node10"}), Catch::Matchers::Equals(""));
    CHECK(ask_sa(lab, "node1", path_between(lab, "node1", "node4"))[path_record::kDestinationGuid] ==
          lab.fabric()[lab.end_port("node4")].guid);
    lab.behaviour("node10").ignores_sets = false;
    lab.run_for(1min);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

}  // namespace
}  // namespace weft
