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

}  // namespace
}  // namespace weft
