#include "routing/transition/write_order.hpp"

#include "routing/proof/proof.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/routing/cabling.hpp"

namespace weft::routing {
namespace {

TEST_CASE("a route that turns round on a ring of 200 switches changes one switch at a time") {
    const auto network = ring(200).build();
    const Graph graph(network->view());
    const weft_endpoint& target = graph.endpoints_on(0).front();
    const auto going_round = [&](SwitchId step) {
        std::vector<Row> rows;
        for (const SwitchId id : graph.switch_ids()) {
            std::vector<std::uint8_t> row(graph.lid_limit, WEFT_NO_PORT);
            for (const LinkId link : graph.links_from(id))
                if (graph.to(link) == (id + step) % 200) row[target.lid] = id == 0 ? target.port : graph.port(link);
            rows.push_back(std::make_shared<const std::vector<std::uint8_t>>(std::move(row)));
        }
        return rows;
    };
    const auto wiring = std::make_shared<const proof::Wiring>(network);
    auto wanted = std::make_shared<Tables>(Tables{.network = network, .lfts = going_round(1)});
    wanted->evidence = std::make_shared<const proof::Evidence>(proof::Evidence{wiring, {}, {wiring, 1}});
    const WriteOrder order(wanted, {going_round(199), std::vector<bool>(graph.links.size())});
    REQUIRE(order.stage_count() == 200);
    for (unsigned stage = 1; stage < 200; ++stage) {
        const std::vector<Row> rows = order.rows_after(stage);
        CHECK(std::ranges::count(rows, nullptr) == 199);
        CHECK(rows[200 - stage] == wanted->lfts[200 - stage]);
    }
}

}  // namespace
}  // namespace weft::routing
