// A host that has never answered may have virtual ports, whose LIDs lie behind the same switch port.
#include "routing/graph/graph.hpp"
#include "tests/virtual_ports/cloud.hpp"

namespace weft {
namespace {

TEST_CASE("the proof counts a silent host that has virtual ports") {
    Cloud cloud(load_topology("mesh:size=3x3,hosts=1,vports=2"));
    cloud.sm.settings.routing = lab_settings({"updn"}).routing;
    cloud.sm.settings.lmc = GENERATE(0, 1);
    cloud.start();
    const auto before = cloud.running();
    cloud.lab.behaviour("node8").silent = true;
    cloud.sm.kill();
    cloud.sm.start();
    cloud.lab.run_for(15s);
    const auto snapshot = cloud.sm->status().snapshot;
    CHECK(std::ranges::count_if(snapshot->tables()->network->endpoints, routing::is_host) == 9);
    CHECK_THAT(cloud.lab.faults(), Catch::Matchers::Equals(""));

    cloud.lab.behaviour("node8").silent = false;
    cloud.wait(70s);
    CHECK(cloud.running() == before);
    CHECK_THAT(cloud.faults(), Catch::Matchers::Equals(""));
}

}  // namespace
}  // namespace weft
