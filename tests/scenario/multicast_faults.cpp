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

}  // namespace
}  // namespace weft
