// Switches whose multicast tables do not hold what was written.
#include "tests/lab/members.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

TEST_CASE("a multicast Set that is acknowledged with the old masks is made again") {
    Lab lab(kTree);
    Settings settings = lab_settings();
    settings.sweep_interval = 0;
    lab.bring_up(settings);
    lab.behaviour("leaf2").forgets_sets = true;
    Members members(lab);
    for (const char* host : {"node1", "node7"}) members.join(lab.end_port(host), Gid::broadcast(kDefaultPKey));
    lab.run_for(50ms);
    REQUIRE(!members.faults().empty());
    lab.behaviour("leaf2").forgets_sets = false;
    lab.run_for(1s);
    CHECK_THAT(members.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a multicast table that somebody else has emptied is written again") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up();
    Members members(lab);
    for (const char* host : {"node1", "node7"}) members.join(lab.end_port(host), Gid::broadcast(kDefaultPKey));
    lab.run_until_quiet();
    sim::Client writer(lab.network, lab.end_port("node2"));
    const Mad set = Mad::request(MadClass::lid_routed, Method::set, static_cast<std::uint16_t>(SmpAttribute::mft));
    REQUIRE(!writer.send({lab.lid("leaf2"), 0}, set.bytes, {10ms, 0}, [](const Message&) {}));
    lab.run_for(1ms);
    REQUIRE(!members.faults().empty());
    const bool is_asked = GENERATE(false, true);
    if (is_asked) sm->sweep();
    lab.run_for(is_asked ? 1s : 1min);
    CHECK_THAT(members.faults(), Catch::Matchers::Equals(""));
    CHECK(sm.log.count("the multicast table of switch leaf2 has changed behind our back") == 1);
}

TEST_CASE("multicast Sets that a cut cable has lost are not held against a healthy switch") {
    Lab lab(kTree);
    const ManagerHost& sm = lab.bring_up();
    const bool sends_traps = GENERATE(true, false);
    const Duration routing_time = GENERATE(0s, 4s);
    CAPTURE(sends_traps, routing_time.count());
    lab.clock.set_work_time(WorkQueue::urgent, routing_time);
    lab.network.conditions().trap_loss = sends_traps ? 0 : 1;
    // The first Set that reaches leaf2 is lost with the cable that it came by.
    PortRef cable;
    lab.network.watch([&](const sim::ServedSmp& smp) {
        if (smp.entry.node == lab.node("leaf2")) cable = smp.entry;
    });
    Members members(lab);
    for (const char* host : {"node1", "node7"}) members.join(lab.end_port(host), Gid::broadcast(kDefaultPKey));
    lab.run_until_quiet();
    REQUIRE(cable);
    lab.network.filter([&](PortRef, PortRef to, Mad& mad) {
        if (to.node != cable.node || !mad.is_smp() || mad.smp_attribute() != SmpAttribute::mft) return true;
        lab.network.cut(cable);
        lab.network.filter({});
        return false;
    });
    for (const char* host : {"node1", "node7"}) members.join(lab.end_port(host), ip_group(1));
    lab.run_for(40s);
    REQUIRE(lab.network.fabric().linked_ports(cable.node).size() < lab.as_built.linked_ports(cable.node).size());
    CHECK(sm.log.count("is routed around") == 0);
    CHECK_THAT(lab.faults() + members.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a host that refused ClientReregister rejoins its groups when it recovers") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up();
    Members members(lab);
    for (const char* host : {"node1", "node7"}) members.join(lab.end_port(host), Gid::broadcast(kDefaultPKey));
    lab.run_until_quiet();
    lab.behaviour("node7").refuses_sets = true;
    sm.kill();
    sm.store.files.clear();
    sm.start();
    lab.run_for(5s);
    lab.behaviour("node7") = {};
    lab.run_for(3min);
    CHECK_THAT(members.faults(), Catch::Matchers::Equals(""));
}

}  // namespace
}  // namespace weft
