// A new M_Key meets devices that are sick or out of reach.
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

}  // namespace
}  // namespace weft
