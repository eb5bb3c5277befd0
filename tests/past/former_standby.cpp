#include "tests/past/recorded_desk.hpp"

namespace weft {

TEST_CASE_METHOD(Desk, "a former standby tells who used a dead link only if it died in its own term") {
    ManagerHost& heir = lab.start_manager("node17");
    Recording recording(heir, lab.clock);
    const auto users = [&](const char* link) { return report_of(recording.status(), "who-uses", {{"link", link}}); };
    lab.run_for(30s);
    REQUIRE(heir->status().state == SmState::standby);
    REQUIRE(heir->status().snapshot);
    lab.cut("leaf2", 5);
    lab.run_for(30s);
    sm.stop();
    lab.run_for(2min);
    REQUIRE(heir->status().state == SmState::master);
    CHECK_THAT(users("leaf2:5").dump(), contains("was not the master at") && contains("ask the one that was"));

    const Json alive = users("leaf3:5");
    REQUIRE(!alive.at("hosts").empty());
    lab.cut("leaf3", 5);
    lab.run_for(30s);
    const Json dead = users("leaf3:5");
    CHECK(dead.contains("died"));
    CHECK(dead.at("directions") == alive.at("directions"));
}

}  // namespace weft
