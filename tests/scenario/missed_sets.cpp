// Devices that have missed a Set, or that do not have the configured M_Key yet.
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

struct KeyedTree {
    ManagerHost& start(unsigned level) {
        Settings settings = lab_settings();
        settings.m_key = kOldKey;
        settings.m_key_protection_level = level;
        return lab.bring_up(settings);
    }
    std::uint64_t key_of(std::string_view name) const {
        return lab.fabric()[lab.end_port(name)].info.wide(IB_PORT_MKEY_F);
    }

    static constexpr std::uint64_t kOldKey = 0x1111;
    static constexpr std::uint64_t kNewKey = 0x2222;
    Lab lab{kTree};
};

TEST_CASE_METHOD(KeyedTree, "a device that has missed a new M_Key gets it when it recovers") {
    const unsigned level = GENERATE(0, 1, 2);
    const char* device = GENERATE("leaf2", "node5");
    const bool is_silent = GENERATE(false, true);
    const Duration sick_for = GENERATE(3s, 6s, 12s);
    CAPTURE(level, device, is_silent, sick_for.count());
    ManagerHost& sm = start(level);
    lab.behaviour(device) = {.silent = is_silent, .forgets_sets = !is_silent};
    sm.settings.m_key = kNewKey;
    sm.reload();
    lab.run_for(sick_for);
    lab.behaviour(device) = {};
    lab.run_for(40s);
    CHECK(key_of(device) == kNewKey);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE_METHOD(KeyedTree, "a port whose M_Key is unknown starts no storm of traps") {
    ManagerHost& sm = start(1);
    const PortRef port = lab.end_port(GENERATE("leaf2", "node5"));
    lab.network.mutable_fabric()[port].info.set_wide(IB_PORT_MKEY_F, kNewKey);
    lab.network.raise_trap(port, trap::kBadMKey);
    sm->sweep();
    const auto is_storm = [&] { return lab.network.counters(port.node).traps_sent > 200; };
    CHECK(!lab.clock.run_until(is_storm, 20s));
}

TEST_CASE_METHOD(KeyedTree, "a link comes up after one end has forgotten its MTU and VLs") {
    start(0);
    const PortRef end = lab.as_built.linked_ports(lab.node("spine1")).front();
    lab.network.cut(end);
    lab.network.mutable_fabric()[end].info.set(IB_PORT_OPER_VLS_F, 1);
    lab.run_until_quiet();
    lab.behaviour("spine1").forgets_sets = true;
    lab.restore(end);
    lab.run_for(5s);
    lab.behaviour("spine1") = {};
    lab.run_for(40s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE_METHOD(KeyedTree, "two managers with one M_Key elect a master while their ports have none") {
    Settings settings = lab_settings();
    settings.m_key = kOldKey;
    settings.m_key_protection_level = GENERATE(1, 2);
    for (const char* host : {"node0", "node7"}) lab.start_manager(host, settings);
    unsigned most_masters = 0;
    const auto count_masters = [&] {
        most_masters = std::max<unsigned>(most_masters, std::ranges::count_if(lab.managers, &ManagerHost::is_master));
        return false;
    };
    lab.clock.run_until(count_masters, 20s);
    CHECK(most_masters == 1);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a switch that lost the Set of a block above its top is taken back") {
    Lab lab(kTree);
    lab.network.power_off(lab.node("node5"));
    ManagerHost& sm = lab.add_manager();
    sm.store.files["guid2lid"] = fmt::format("{:#x} 200 200\n", lab.as_built[lab.end_port("node5")].guid);
    sm.start();
    lab.run_until_quiet();
    lab.behaviour("leaf2") = {.ignores_sets = true, .needs_top_before_blocks = true};
    lab.network.power_on(lab.node("node5"));
    lab.run_for(6s);
    lab.behaviour("leaf2").ignores_sets = false;
    lab.run_for(40s);
    REQUIRE(lab.lid("node5") == 200);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a frozen switch is taken back although its retry fell due while a second master was awaited") {
    Lab lab(kTree);
    Settings settings = lab_settings();
    ManagerHost& sm = lab.bring_up(settings);
    lab.behaviour("leaf2").refuses_sets = true;
    sm.settings.subnet_timeout = 17;
    sm.reload();
    lab.run_for(100ms);
    settings.ignore_other_sm = true;
    ManagerHost& stray = lab.start_manager("node4", settings);
    lab.run_for(30s);
    REQUIRE(sm.log.count("runs a second master") > 0);
    stray.kill();
    lab.behaviour("leaf2") = {};
    lab.run_for(90s);
    CHECK(lab.fabric()[lab.end_port("leaf2")].info[IB_PORT_SUBN_TIMEOUT_F] == 17);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

}  // namespace
}  // namespace weft
