#include "routing/transition/write_order.hpp"

#include <set>

#include "routing/proof/proof.hpp"
#include "tests/support/catch.hpp"
#include "tests/unit/routing/cabling.hpp"

namespace weft::routing {
namespace {

/// Routes to one port of switch 0 alone, which all go `step` switches on at each hop.
std::vector<Row> going_round(const Graph& graph, SwitchId step) {
    const weft_endpoint& target = graph.endpoints_on(0).back();
    std::vector<Row> rows;
    for (const SwitchId id : graph.switch_ids()) {
        std::vector<std::uint8_t> row(graph.lid_limit, WEFT_NO_PORT);
        for (const LinkId link : graph.links_from(id))
            if (graph.to(link) == (id + step) % graph.switches.size())
                row[target.lid] = id == 0 ? target.port : graph.port(link);
        rows.push_back(std::make_shared<const std::vector<std::uint8_t>>(std::move(row)));
    }
    return rows;
}

TEST_CASE("a route that turns round on a ring of 200 switches changes one switch at a time") {
    const auto network = ring(200).build();
    const Graph graph(network->view());
    const auto wiring = std::make_shared<const proof::Wiring>(network);
    auto wanted = std::make_shared<Tables>(Tables{.network = network, .lfts = going_round(graph, 1)});
    wanted->evidence = std::make_shared<const proof::Evidence>(proof::Evidence{wiring, {}, {wiring, 1}});
    const WriteOrder order(wanted, {.lfts = going_round(graph, 199), .closed = std::vector<bool>(graph.links.size())});
    REQUIRE(order.stage_count() == 200);
    for (unsigned stage = 1; stage < 200; ++stage) {
        const std::vector<Row> rows = order.rows_after(stage);
        CHECK(std::ranges::count(rows, nullptr) == 199);
        CHECK(rows[200 - stage] == wanted->lfts[200 - stage]);
    }
}

TEST_CASE("an old route is paused where it would close a credit loop with multicast") {
    const auto wiring = std::make_shared<const proof::Wiring>(ring(6).build());
    auto wanted = std::make_shared<Tables>(Tables{.network = wiring->network, .lfts = going_round(*wiring, 1)});
    wanted->evidence = std::make_shared<const proof::Evidence>(
        proof::Evidence{wiring, proof::DependencyGraph::from({wiring, 1}), {wiring, 1}});
    const auto order_with_multicast_on = [&](const std::set<SwitchId>& switches) {
        Holdings held{.lfts = going_round(*wiring, 5), .closed = std::vector<bool>(wiring->links.size())};
        for (const LinkId link : wiring->link_ids())
            if (switches.contains(wiring->links[link].from) && switches.contains(wiring->to(link)))
                held.multicast.push_back(link);
        return WriteOrder(wanted, held);
    };
    CHECK(order_with_multicast_on({1, 2, 3, 4}).paused_lids() == 0);
    // These make the two turns that the old route lacks.
    CHECK(order_with_multicast_on({4, 5, 0, 1}).paused_lids() == 1);
    CHECK(order_with_multicast_on({4, 5, 0, 1}).withheld_multicast().empty());
}

TEST_CASE("multicast that would close a credit loop loses links, but none of a switch that keeps its masks") {
    const auto wiring = std::make_shared<const proof::Wiring>(ring(6).build());
    auto wanted = std::make_shared<Tables>(Tables{.network = wiring->network, .lfts = going_round(*wiring, 1)});
    wanted->evidence = std::make_shared<const proof::Evidence>(
        proof::Evidence{wiring, proof::DependencyGraph::from({wiring, 1}), {wiring, 1}});
    Holdings held{.lfts = wanted->lfts, .closed = std::vector<bool>(wiring->links.size())};
    for (const LinkId link : wiring->link_ids()) held.multicast.push_back(link);
    held.keeps_masks = {false, false, false, true, false, false};
    const WriteOrder order(wanted, held);
    CHECK(order.fits_multicast());
    // One for each way round.
    CHECK(order.withheld_multicast().size() == 2);
    for (const LinkId link : order.withheld_multicast()) CHECK(wiring->to(link) == 3);
    held.keeps_masks.assign(6, true);
    CHECK(WriteOrder(wanted, held).withheld_multicast().empty());
    CHECK(!WriteOrder(wanted, held).fits_multicast());
}

}  // namespace
}  // namespace weft::routing
