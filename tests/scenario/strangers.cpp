// Which managers are handed a partitioned subnet.
#include "election/sm_info.hpp"
#include "tests/lab/members.hpp"
#include "tests/scenario/devices.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

Settings with_tenant(const Lab& lab, unsigned priority) {
    Settings settings = lab_settings();
    add_partition(settings, lab, 0x8001, {lab.end_port("node1"), lab.end_port("node4")});
    settings.sm_priority = priority;
    return settings;
}

Guid guid_of(const Lab& lab, std::string_view host) { return lab.fabric()[lab.end_port(host)].guid; }

TEST_CASE("a stranger that outranks the master gets a partitioned subnet only once it is allowed") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up(with_tenant(lab, 5));
    if (GENERATE(false, true)) disguise(lab, lab.end_port("node9"));
    const ManagerHost& stranger = lab.start_manager("node9", with_tenant(lab, 15));
    lab.run_for(2min);
    CHECK((sm.is_master() && !stranger.is_master()));
    CHECK(stranger->status().smps.sets == 0);
    CHECK_THAT(problems_of(sm), contains("allowed_sm_guids") && contains(guid_text(guid_of(lab, "node9"))));
    CHECK(sm.log.count("is not handed the subnet") == 1);
    lab.cut("leaf1", 4);
    lab.run_for(1s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));

    sm.settings.allowed_sm_guids = {{guid_of(lab, "node9")}};
    sm.reload();
    lab.run_for(5s);
    CHECK((stranger.is_master() && !sm.is_master()));
}

TEST_CASE("a master that restarts does not leave the subnet to a stranger that stands by") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up(with_tenant(lab, 5));
    lab.network.filter([](PortRef, PortRef, Mad& mad) {
        if (mad.is_smp() && mad.smp_attribute() == SmpAttribute::sm_info) std::fill_n(mad.bytes.begin() + 96, 4, 0);
        return true;
    });
    const ManagerHost& stranger = lab.start_manager("node9", with_tenant(lab, 15));
    lab.run_for(15s);
    sm.start();
    lab.run_for(2min);
    CHECK((sm.is_master() && !stranger.is_master()));
}

TEST_CASE("a master that we have stood by for gets the subnet back, also after our restart") {
    Lab lab(kTree);
    ManagerHost& preferred = lab.bring_up(with_tenant(lab, 9));
    ManagerHost& standby = lab.start_manager("node9", with_tenant(lab, 1));
    lab.run_for(5s);
    preferred.kill();
    lab.run_for(5s);
    standby.start();
    lab.run_for(5s);
    REQUIRE(standby.is_master());
    preferred.start();
    lab.run_for(10s);
    CHECK((preferred.is_master() && !standby.is_master()));
}

TEST_CASE("a master under which the fabric was open is not trusted for our having stood by") {
    Lab lab(kTree);
    ManagerHost& stray = lab.start_manager("node9");
    lab.run_until_quiet();
    const ManagerHost& sm = lab.start_manager("node0", with_tenant(lab, 5));
    lab.run_for(10s);
    REQUIRE(sm.is_master());
    stray.settings.sm_priority = 15;
    stray.start();
    lab.run_for(30s);
    CHECK(sm.is_master());
}

TEST_CASE("a manager that allowed_sm_guids lacks is ignored and named, with or without partitions") {
    Lab lab(kTree);
    Settings settings = lab_settings();
    settings.allowed_sm_guids.emplace();
    if (GENERATE(false, true)) settings.allowed_sm_guids->push_back(guid_of(lab, "node3"));
    ManagerHost& sm = lab.bring_up(settings);
    settings = lab_settings();
    settings.sm_priority = 9;
    lab.start_manager("node9", settings);
    lab.run_for(30s);
    CHECK(sm.is_master());
    CHECK_THAT(problems_of(sm), contains("allowed_sm_guids lacks the standby on node9"));
}

TEST_CASE("a standby drops the commands of a manager that allowed_sm_guids lacks") {
    Lab lab(kTree);
    lab.bring_up(with_tenant(lab, 9));
    Settings settings = with_tenant(lab, 1);
    settings.allowed_sm_guids = {{guid_of(lab, "node0")}};
    const ManagerHost& standby = lab.start_manager("node7", settings);
    lab.run_until_quiet();
    sim::Client tool(lab.network, lab.end_port("node3"));
    for (const char* sender : {"node3", "node0"}) {
        CHECK(standby->status().state == SmState::standby);
        Mad mad = Mad::request(MadClass::lid_routed, Method::set, static_cast<std::uint16_t>(SmpAttribute::sm_info),
                               static_cast<std::uint32_t>(SmCommand::disable));
        mad.set_smp_data(SmInfo{.guid = guid_of(lab, sender), .key = 1, .state = SmState::master}.encode());
        tool.send({lab.lid("node7")}, mad.bytes, {100ms, 0}, [](const Message&) {});
        lab.run_for(1s);
    }
    CHECK(standby->status().state == SmState::not_active);
}

TEST_CASE("neither a host's claims nor a standby's own readings put off the takeover from a hung master") {
    const auto [sweep_interval, has_claims] = GENERATE(table<unsigned, bool>({{0, true}, {1, false}}));
    CAPTURE(sweep_interval);
    Lab lab(kTree);
    const PortRef hung = lab.bring_up(with_tenant(lab, 9)).port;
    disguise(lab, hung);
    Settings settings = with_tenant(lab, 1);
    settings.sweep_interval = sweep_interval;
    const ManagerHost& standby = lab.start_manager("node7", settings);
    lab.run_for(2s);
    REQUIRE(standby->status().state == SmState::standby);

    lab.network.filter([&](PortRef, PortRef to, Mad& mad) {
        return to != hung || !mad.is_smp() || mad.smp_attribute() != SmpAttribute::sm_info;
    });
    sim::Client tool(lab.network, lab.end_port("node3"));
    const SmInfo claim{.guid = guid_of(lab, "node3"), .state = SmState::master, .is_weft = true};
    Mad poll = Mad::request(MadClass::lid_routed, Method::get, static_cast<std::uint16_t>(SmpAttribute::sm_info));
    poll.set_smp_data(claim.encode());
    // Five missed polls take 54 s.
    for (unsigned second = 0; second < 80 && !standby.is_master(); ++second) {
        if (has_claims) tool.send({lab.lid("node7")}, poll.bytes, {100ms, 0}, [](const Message&) {});
        lab.run_for(1s);
    }
    CHECK(standby.is_master());
}

TEST_CASE("a host that only claims to be master stops no repair") {
    Lab lab(kTree);
    const auto [priority, has_tenant] = GENERATE(table<unsigned, bool>({{0, true}, {15, true}, {0, false}}));
    Settings settings = with_tenant(lab, 5);
    if (!has_tenant) settings.partitions = nullptr;
    const ManagerHost& sm = lab.bring_up(settings);
    lab.network.filter([&, priority = priority](PortRef from, PortRef, Mad& mad) {
        if (from == lab.end_port("node9") && mad.is_smp() && mad.is_response() &&
            mad.smp_attribute() == SmpAttribute::sm_info)
            mad.set_smp_data(SmInfo{.key = 1, .priority = priority, .state = SmState::master}.encode());
        return true;
    });
    lab.start_manager("node9", with_tenant(lab, 0));
    lab.run_for(1s);
    if (GENERATE(false, true)) {
        // The claim is a lie, so its manager must not take over while it is cut off.
        lab.managers.back().transport().freeze();
        lab.network.reboot(lab.node("leaf3"));
        lab.run_for(5s);
        lab.managers.back().transport().thaw();
    }
    lab.run_for(15s);
    lab.cut("leaf1", 4);
    lab.run_for(1s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK_THAT(problems_of(sm), contains("node9") && contains("stop it"));
}

TEST_CASE("masters that do not know each other end up as one") {
    Lab lab("fat-tree:leaves=2,spines=1,hosts=3");
    const bool were_apart = GENERATE(false, true);
    if (were_apart) lab.cut("leaf1", 4);
    // Otherwise both win their first election, as neither hears the other.
    lab.network.filter([&](PortRef, PortRef, Mad& mad) {
        return !mad.is_smp() || mad.smp_attribute() != SmpAttribute::sm_info || lab.clock.now() > 2s;
    });
    lab.start_manager("node0", with_tenant(lab, GENERATE(1, 9)));
    lab.start_manager("node5", with_tenant(lab, 5));
    lab.run_for(1500ms);
    REQUIRE(std::ranges::count_if(lab.managers, &ManagerHost::is_master) == 2);
    if (were_apart) lab.restore("leaf1", 4);
    lab.run_for(40s);
    CHECK(std::ranges::count_if(lab.managers, &ManagerHost::is_master) == 1);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

}  // namespace
}  // namespace weft
