#include "tests/past/recorded_desk.hpp"

namespace weft {

TEST_CASE_METHOD(RecordedDesk, "the map shows a flapping cable for 15 minutes, through a restart and in the past") {
    const auto bounce = [&] {
        lab.cut("node7", 1);
        pass(5s);
        lab.restore(lab.port("node7", 1));
        pass(5s);
    };
    bounce();
    bounce();
    restart();
    const double before = now();
    CHECK(report("map").at("flapping").empty());
    pass(1s);
    bounce();
    const Json ends = report("map").at("flapping");
    REQUIRE(ends.size() == 2);
    const Json host_end = Json::array({guid_text(lab.fabric()[lab.port("node7", 1).node].guid), 1});
    CHECK(std::ranges::count(ends, host_end) == 1);
    const double after = now();
    pass(15min);
    CHECK(report("map").at("flapping").empty());
    CHECK(report("map", {{"at", before}}).at("flapping").empty());
    CHECK(report("map", {{"at", after}}).at("flapping") == ends);
}

}  // namespace weft
