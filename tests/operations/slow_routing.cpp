// Engines that take long or hang hold up neither a repair nor the election.
#include <dlfcn.h>

#include <thread>

#include "plan/router_settings.hpp"
#include "tests/operations/desk.hpp"

namespace weft {
namespace {

struct SlowDesk : Desk {
    SlowDesk() {
        lab.network.conditions().training_time = 100ms;
        lab.clock.set_work_time(WorkQueue::routing, 60s);
        lab.clock.set_work_time(WorkQueue::advice, 60s);
    }

    /// The pairs of hosts between which the devices deliver nothing.
    std::size_t lost_pairs(const std::vector<std::string_view>& excused = {}) const {
        std::vector<PortRef> hosts;
        for (unsigned number = 0; number < 18; ++number) {
            const std::string name = "node" + std::to_string(number);
            if (std::ranges::count(excused, name) == 0) hosts.push_back(lab.end_port(name));
        }
        std::size_t lost = 0;
        for (const PortRef from : hosts)
            lost += std::ranges::count_if(hosts, [&](PortRef to) { return from != to && route(from, to).empty(); });
        return lost;
    }

    bool carries_routes(const char* name, unsigned port) const {
        for (Lid lid = 1; lid < 64; ++lid)
            if (lab.network.forward(lab.node(name), lid) == port) return true;
        return false;
    }
};

TEST_CASE_METHOD(SlowDesk, "a repair goes before a full routing, which is made afterwards") {
    lab.cut("leaf5", 6);
    lab.run_until_quiet();
    const std::string cause = GENERATE("a cable returns", "reroute", "another engine");
    CAPTURE(cause);
    if (cause == "a cable returns") lab.restore("leaf5", 6);
    if (cause == "reroute") sm->reroute();
    if (cause == "another engine") {
        sm.settings = lab_settings({"updn"});
        sm.reload();
    }
    lab.run_for(5s);
    REQUIRE(!sm->idle());
    const std::size_t announcements = sm.log.count("the sweep took");

    if (GENERATE(false, true))
        lab.network.power_off(lab.node("spine1"));
    else
        lab.cut("leaf2", 4);
    REQUIRE(lost_pairs() > 0);
    lab.run_for(3s);
    CHECK(lost_pairs() == 0);
    CHECK(sm.log.count("the sweep took") == announcements);

    lab.run_until_quiet();
    CHECK(lost_pairs() == 0);
    CHECK(carries_routes("leaf5", 6) == (cause == "a cable returns"));
    CHECK(sm->status().snapshot->tables()->engine == (cause == "another engine" ? "updn" : "ftree"));
    CHECK(sm.log.count("the sweep took") == announcements + (cause == "a cable returns" ? 0 : 1));
}

TEST_CASE_METHOD(SlowDesk, "a cable that fails as a host arrives is repaired first") {
    lab.clock.set_work_time(WorkQueue::routing, 0s);
    lab.cut("node7", 1);
    lab.run_until_quiet();
    lab.clock.set_work_time(WorkQueue::routing, 60s);
    lab.network.conditions().training_time = 0s;
    lab.restore("node7", 1);
    lab.cut("leaf4", 5);
    lab.run_for(1s);
    CHECK(lost_pairs({"node7"}) == 0);
    CHECK(lab.fabric()[lab.end_port("node7")].state() == PortState::init);
    lab.run_until_quiet();
    CHECK(lab.faults().empty());
}

TEST_CASE_METHOD(SlowDesk, "a cable that bounces during a routing is Active again at once, and so is the next") {
    sm->reroute();
    lab.run_for(1s);
    for (const char* leaf : {"leaf2", "leaf3"}) {
        // The trap of the loss is not seen before the link is back.
        for (const char* name : {leaf, "spine0"}) lab.behaviour(name).sends_traps = false;
        lab.cut(leaf, 4);
        lab.restore(leaf, 4);
        lab.run_for(1s);
        lab.behaviour(leaf).sends_traps = true;
        lab.network.raise_trap(lab.port(leaf, 0), trap::kLinkStateChange);
        lab.run_for(1s);
        CHECK(lab.fabric()[lab.port(leaf, 4)].state() == PortState::active);
    }
    lab.run_until_quiet();
    CHECK(lab.faults().empty());
}

TEST_CASE_METHOD(SlowDesk, "a false alarm puts a routing off once, and a real loss still interrupts it") {
    sm->reroute();
    for (int alarm = 0; alarm < 3; ++alarm) {
        lab.run_for(2s);
        lab.network.raise_trap(lab.port("leaf4", 0), trap::kLinkStateChange);
        const std::uint64_t traps = sm->status().traps;
        REQUIRE(lab.clock.run_until([&] { return sm->status().traps > traps; }, 1s));
        lab.behaviour("leaf4").silent = true;
        lab.run_for(850ms);
        lab.behaviour("leaf4").silent = false;
    }
    lab.run_for(5s);
    CHECK(sm.log.count("putting the new routing off") == 1);
    lab.cut("leaf2", 4);
    lab.run_for(1s);
    CHECK(lost_pairs() == 0);
}

TEST_CASE_METHOD(SlowDesk, "hosts that come and go do not keep a routing from ending") {
    const std::size_t routings = sm.log.count("routing with");
    sm->reroute();
    for (int second = 0; second < 61; ++second) {
        if (second % 2 == 0)
            lab.cut("node7", 1);
        else
            lab.restore("node7", 1);
        lab.run_for(1s);
    }
    CHECK(sm.log.count("routing with") == routings + 1);
}

TEST_CASE_METHOD(SlowDesk, "a repair does not wait for the routing that is made only for advice") {
    sm.stop();
    sm.start();
    lab.run_for(5s);
    REQUIRE(sm->status().snapshot->tables()->adopted);
    lab.cut("leaf2", 4);
    lab.run_for(100ms);
    CHECK(lost_pairs() == 0);
}

TEST_CASE_METHOD(SlowDesk, "a standby stays one while its master routes, reloads and takes orders") {
    const ManagerHost& standby = lab.start_manager("node9");
    lab.run_until_quiet();
    sm->reroute();
    lab.run_for(1s);
    sm.reload();
    const auto added = send(sm, "partition", {{"action", "add"}, {"name", "A"}, {"pkey", "1"}, {"members", "node1"}});
    lab.run_for(5min);
    CHECK(standby.log.count("Entering MASTER") == 0);
    CHECK(added->is_string() == (std::ranges::count(lab.network.pkeys(lab.end_port("node1")), 0x8001) == 0));
}

/// While this lives, the test's engine does not return.
class Hang {
public:
    Hang() { set_hanging_(1); }
    Hang(const Hang&) = delete;
    Hang& operator=(const Hang&) = delete;
    ~Hang() {
        set_hanging_(0);
        const auto router = load_engines(settings());
        while (router->has_hung_engine()) std::this_thread::sleep_for(1ms);
    }

    static Settings settings(const char* next = "no_fallback") {
        Settings settings = lab_settings({WEFT_HANGING_ENGINE, next});
        settings.routing_timeout = 1;
        return settings;
    }

private:
    void (*set_hanging_)(int) = reinterpret_cast<void (*)(int)>(dlsym(dlopen(WEFT_HANGING_ENGINE, RTLD_NOW),
                                                                      "set_hanging"));
};

TEST_CASE("an engine that hangs is passed over and named") {
    const Hang hang;
    Desk site(kWideTree, Hang::settings("ftree"));
    CHECK(site.lab.faults().empty());
    CHECK_THAT(site.sm.log.text,
               contains("routing engine hanging passed over: it hangs: it has not returned within 1 s"));
    CHECK_THAT(join(site.sm->status().problems, "\n"), contains("routing engine hanging did not return in time"));
    CHECK(!load_engines(site.sm.settings)->is_reentrant());
    site.sm.reload();
    site.sm->reroute();
    site.lab.run_until_quiet();
    CHECK(site.sm.log.count("still not returned from an earlier call") == 1);
    CHECK(site.lab.faults().empty());
}

TEST_CASE_METHOD(SlowDesk, "a failed cable is repaired although no engine can route") {
    const Hang hang;
    sm.settings = Hang::settings();
    sm.reload();
    lab.run_until_quiet();
    REQUIRE(!sm->status().subnet_up);
    for (const char* leaf : {"leaf2", "leaf3"}) {
        lab.cut(leaf, 4);
        lab.run_for(1s);
        CHECK(lost_pairs() == 0);
    }
    lab.run_until_quiet();
    CHECK(sm->status().summary == "master, but no engine can route the fabric");
}

TEST_CASE("a master whose only engine hangs steps down, but only for a standby") {
    const Hang hang;
    Settings settings = Hang::settings();
    settings.sm_priority = 9;
    Desk site(kWideTree, settings);
    site.lab.run_for(1min);
    CHECK(site.sm.is_master());

    ManagerHost& standby = site.lab.start_manager("node9");
    site.lab.run_for(3min);
    CHECK((standby.is_master() && !site.sm.is_master()));
    CHECK(standby.log.count("Entering MASTER") == 1);
    CHECK(site.lab.faults().empty());
    CHECK_THAT(join(site.sm->status().problems, "\n"), contains("has stepped down, as routing engine hanging hangs"));

    if (GENERATE(false, true)) {
        standby.kill();
    } else {
        site.sm.settings.routing = lab_settings().routing;
        site.sm.reload();
    }
    site.lab.run_for(1min);
    CHECK((site.sm.is_master() && !standby.is_master()));
    CHECK(site.lab.faults().empty());
}

}  // namespace
}  // namespace weft
