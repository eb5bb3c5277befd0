#include "model/hardware_limits.hpp"
#include "tests/operations/desk.hpp"

namespace weft {

TEST_CASE("doctor warns once the record of hardware is full", "[long]") {
    const Desk desk("fat-tree:leaves=1,spines=0,hosts=2");
    Status status = desk.sm->status();
    const auto hardware = std::make_shared<Hardware>(*status.hardware);
    status.hardware = hardware;
    const auto diagnosis = [&] { return control::answer(R"({"command":"doctor"})", status).line; };
    for (Guid guid = 1; guid < kMostMissingNodes; ++guid)
        hardware->nodes[guid] = {"fake", NodeType::switch_node, status.time};
    CHECK_THAT(diagnosis(), contains("fake") && !contains("record_full"));

    hardware->nodes[kMostMissingNodes] = {"fake", NodeType::switch_node, status.time};
    CHECK_THAT(diagnosis(), contains("record_full") && contains("more is missing than Weft can remember"));
}

}  // namespace weft
