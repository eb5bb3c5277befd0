// No kill or failover during a change of keys may lock a port out.
#include <random>

#include "tests/keys/keyed_site.hpp"

namespace weft {
namespace {

constexpr std::array kKeySettings{kNoKeys, kCommonKey, kFirstSeed, kSecondSeed};

class KeyChanges {
public:
    explicit KeyChanges(unsigned seed) : lab(kTree, seed), random_(seed) {
        lab.network.watch([this](const sim::ServedSmp& smp) {
            key_sets_ += smp.is_set() && smp.request.smp_attribute() == SmpAttribute::port_info &&
                         smp.before.wide(IB_PORT_MKEY_F) != smp.after.wide(IB_PORT_MKEY_F);
        });
    }

    unsigned below(unsigned limit) { return random_() % limit; }
    KeySeed any_seed() { return kKeySettings.at(below(kKeySettings.size())); }

    /// Runs until some ports have new keys, or for a moment. Returns whether the change is under way.
    bool run_into_change(const KeySeed& seed) {
        const unsigned enough = key_sets_ + 1 + below(18);
        const Duration limit = below(4) == 0 ? Duration(below(4000) * 1us) : Duration(10s);
        const unsigned before = key_sets_;
        lab.clock.run_until([&] { return key_sets_ >= enough; }, limit);
        return key_sets_ > before && ports_without(lab, seed) > 0;
    }

    Lab lab;

private:
    std::mt19937 random_;
    unsigned key_sets_ = 0;
};

TEST_CASE("a manager that is killed during changes of keys gets into every port, whatever it is given next", "[long]") {
    unsigned interrupted = 0;
    for (unsigned seed = 1; seed <= 150; ++seed) {
        CAPTURE(seed);
        KeyChanges changes(seed);
        ManagerHost& sm = changes.lab.add_manager("", with_keys(changes.any_seed()));
        if (changes.below(4) != 0) {
            sm.start();
            changes.lab.run_until_quiet();
        }
        for (unsigned kill = 0; kill < 4; ++kill) {
            const KeySeed next = changes.any_seed();
            give_keys(sm, next);
            if (!sm.running()) sm.start();
            interrupted += changes.run_into_change(next);
            sm.kill();
            changes.lab.run_for(10ms);
        }
        const KeySeed last = changes.any_seed();
        give_keys(sm, last);
        sm.start();
        changes.lab.run_until_quiet();
        REQUIRE(ports_without(changes.lab, last) == 0);
        REQUIRE_THAT(changes.lab.faults(), Catch::Matchers::Equals(""));
    }
    CHECK(interrupted > 150U);
}

TEST_CASE("a standby gets into every port when the master is killed during a change to keys per port", "[long]") {
    unsigned interrupted = 0;
    for (unsigned seed = 1; seed <= 100; ++seed) {
        CAPTURE(seed);
        KeyChanges changes(seed);
        Lab& lab = changes.lab;
        const KeySeed before = kKeySettings.at(changes.below(3));
        ManagerHost& master = lab.start_manager("node0", with_keys(before));
        if (changes.below(2) == 0) lab.run_until_quiet();
        ManagerHost& standby = lab.start_manager("node7", with_keys(before));
        lab.run_for(5s);
        REQUIRE(master.is_master());
        // The operator may have left the standby out.
        const KeySeed standbys = changes.below(4) == 0 ? before : kSecondSeed;
        give_keys(standby, standbys);
        if (changes.below(2) == 0) standby.start();
        lab.run_for(changes.below(2) * 3s);
        give_keys(master, kSecondSeed);
        interrupted += changes.run_into_change(kSecondSeed);
        master.kill();
        lab.run_for(20s);
        REQUIRE(standby.is_master());
        REQUIRE(ports_without(lab, standbys) == 0);
        REQUIRE_THAT(lab.faults(), Catch::Matchers::Equals(""));
    }
    CHECK(interrupted > 30U);
}

TEST_CASE("a port that was away through two changes of seed, or whose answer was lost, gets its key") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up(with_keys(kFirstSeed));
    const PortRef port = lab.end_port("node5");
    const std::uint64_t second_key = kSecondSeed.key_for(lab.as_built[port].guid);
    lab.network.filter([&](PortRef from, PortRef, Mad&) {
        return from != port || lab.fabric()[port].info.wide(IB_PORT_MKEY_F) != second_key;
    });
    give_keys(sm, kSecondSeed);
    lab.run_for(5s);
    REQUIRE(ports_without(lab, kSecondSeed) == 0);
    lab.network.cut(port);
    lab.network.filter({});
    give_keys(sm, kCommonKey);
    lab.run_for(5s);
    sm.start();
    lab.restore(port);
    lab.run_for(20s);
    CHECK(ports_without(lab, kCommonKey) == 0);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

}  // namespace
}  // namespace weft
