// A master that has stood still holds an election before its next Set.
#include "tests/lab/pausable_clock.hpp"
#include "tests/takeover/common.hpp"

namespace weft {
namespace {

struct PausedSite {
    PausedSite() {
        first.start();
        lab.run_until_quiet();
        lab.network.watch([this](const sim::ServedSmp& smp) {
            const bool has_rival = lab.managers.size() > 1 && lab.managers.back().is_master();
            if (!smp.is_set() || smp.sender != first.port || smp.sent_at < resumed_at) return;
            ++sets_since_pause;
            if (has_rival) ++sets_beside_rival;
        });
    }
    PausedSite(const PausedSite&) = delete;
    PausedSite& operator=(const PausedSite&) = delete;
    ~PausedSite() { first.kill(); }

    ManagerHost& start_standby() {
        ManagerHost& second = lab.start_manager("node11", of_rank(1));
        lab.run_for(5s);
        return second;
    }
    void pause() {
        clock.pause();
        first.transport().freeze();
    }
    /// When its next Set of this kind has arrived.
    void pause_in(SmpAttribute attribute) {
        bool has_come = false;
        lab.network.on_set([&](NodeId, SmpAttribute what, std::uint32_t) { has_come |= what == attribute; });
        REQUIRE(lab.clock.run_until([&] { return has_come; }, 10s));
        lab.network.on_set({});
        pause();
    }
    void resume(bool hides_pause = false) {
        resumed_at = lab.clock.now();
        first.transport().thaw();
        clock.resume(hides_pause);
    }

    Lab lab{kSmallTree};
    PausableClock clock{lab.clock};
    ManagerHost& first = lab.managers.emplace_back(lab.network, clock, lab.end_port("node0"), of_rank(9));
    Time resumed_at = Time::max();
    unsigned sets_since_pause = 0;
    unsigned sets_beside_rival = 0;
};

TEST_CASE("a master that was replaced during a pause sends none of the Sets that it had begun") {
    const std::string work = GENERATE("repair", "multicast", "ClientReregister");
    CAPTURE(work);
    PausedSite site;
    Lab& lab = site.lab;
    const ManagerHost& second = site.start_standby();
    Members members(lab);
    if (work == "repair") {
        lab.network.reboot(lab.node("spine1"));
        site.pause_in(SmpAttribute::lft);
    } else if (work == "multicast") {
        for (unsigned host = 1; host < 48; host += 3)
            members.join(lab.end_port("node" + std::to_string(host)), ip_group(host % 2));
        site.pause_in(SmpAttribute::mft);
    } else {
        site.first.start();
        site.pause_in(SmpAttribute::port_info);
    }
    lab.run_for(10s);
    REQUIRE(second.is_master());
    site.resume();
    lab.run_for(30s);
    CHECK(site.sets_beside_rival == 0);
    CHECK(site.first.log.count("may have taken over") == 1);
    CHECK((site.first.is_master() && !second.is_master()));
    CHECK_THAT(lab.faults() + members.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a master whose clock stood still with it learns of the pause from its successor") {
    PausedSite site;
    const ManagerHost& second = site.start_standby();
    site.pause();
    site.lab.run_for(10s);
    REQUIRE(second.is_master());
    site.resume(true);
    site.first->reroute();
    site.lab.run_for(30s);
    CHECK(site.sets_beside_rival == 0);
    CHECK(site.first.log.count("may have taken over") == 1);
    CHECK_THAT(site.lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a paused master finds a successor that it has never seen") {
    PausedSite site;
    site.lab.network.reboot(site.lab.node("spine1"));
    site.pause_in(SmpAttribute::lft);
    const ManagerHost& second = site.lab.start_manager("node11", of_rank(1));
    site.lab.run_for(2min);
    REQUIRE(second.is_master());
    site.resume();
    site.lab.run_for(30s);
    CHECK(site.sets_beside_rival == 0);
    CHECK_THAT(site.lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a master that nobody has replaced goes on after a pause, with the Sets that waited") {
    PausedSite site;
    const bool has_standby = GENERATE(false, true);
    if (has_standby) site.start_standby();
    site.lab.network.reboot(site.lab.node("spine1"));
    site.pause_in(SmpAttribute::lft);
    site.lab.run_for(has_standby ? 600ms : 10s);
    site.resume();
    site.lab.run_for(30s);
    CHECK(site.sets_since_pause > 0);
    CHECK(site.first.log.count("Entering") == 2);
    CHECK_THAT(site.lab.faults(), Catch::Matchers::Equals(""));
}

}  // namespace
}  // namespace weft
