// What operators are told about adaptive routes.
#include "control/order_failures.hpp"
#include "mad/adaptive.hpp"
#include "offline/prediction.hpp"
#include "tests/hardware/prepared.hpp"
#include "web/metrics.hpp"

namespace weft {
namespace {

/// Three leaves with two hosts each, on ports 1 and 2, and a link to each of four spines.
constexpr const char* kFourSpines = "fat-tree:leaves=3,spines=4,hosts=2";

/// Gives a leaf one group of these ports, for the hosts of other leaves.
void give_group(Prepared& prepared, std::string_view leaf, const std::vector<unsigned>& ports, unsigned flags = 0) {
    Fabric& fabric = prepared.fabric;
    const NodeId id = prepared.port(leaf).node;
    std::vector<std::uint16_t> entries(fabric[id].lft->size());
    for (const PortRef host : fabric.end_ports())
        if (host.number != 0 && fabric[host].peer.node != id) entries[fabric[host].lid()] = 1 | flags;
    routing::Groups groups{std::vector<routing::PortSet>(2), std::make_shared<std::vector<std::uint16_t>>(entries)};
    for (const unsigned port : ports) groups.ports[1].set(port);
    fabric[id].groups = std::make_shared<const routing::Groups>(groups);
}

void spread_all_leaves(Prepared& prepared) {
    for (const char* leaf : {"leaf0", "leaf1", "leaf2"}) give_group(prepared, leaf, {3, 4, 5, 6});
}

TEST_CASE("path shows each hop's choices, and the share of every link") {
    Prepared prepared(kFourSpines);
    const Json ends{{"from", "node0"}, {"to", "node5"}};
    CHECK(prepared.ask("path", ends)["spread"].is_null());

    spread_all_leaves(prepared);
    Json path = prepared.ask("path", ends);
    CHECK(path["hops"][0]["choices"] == Json{3, 4, 5, 6});
    CHECK_FALSE(path["hops"][1].contains("choices"));
    CHECK(path["spread"]["model"] == "even spreading");
    CHECK(path["spread"]["links"].size() == 8);
    for (const Json& link : path["spread"]["links"]) CHECK(link["share"] == 0.25);

    SECTION("a port whose cable has just gone is no choice") {
        const std::uint8_t unused = path["hops"][0]["out_port"] == 3 ? 4 : 3;
        prepared.fabric.pull_cable({prepared.port("leaf0").node, unused});
        path = prepared.ask("path", ends);
        CHECK(path["hops"][0]["choices"].size() == 3);
        CHECK(path["spread"]["links"][0]["share"] == 1.0 / 3);
    }
    SECTION("a pinned entry has fallbacks, and does not spread") {
        give_group(prepared, "leaf0", {3, 4, 5, 6}, routing::kPinned);
        path = prepared.ask("path", ends);
        CHECK(path["hops"][0]["fallbacks"].size() == 3);
        CHECK(path["spread"].is_null());
    }
    SECTION("an SL outside ar_sl_mask does not spread") {
        Settings settings = *prepared.status.settings;
        settings.ar_sl_mask = 0xfffe;
        prepared.status.settings = std::make_shared<const Settings>(settings);
        CHECK(prepared.ask("path", ends)["spread"].is_null());
    }
}

TEST_CASE("who-uses and contention count the shares of even spreading") {
    Prepared prepared(kFourSpines);
    CHECK(prepared.ask("who-uses", {{"link", "leaf0:3"}})["model"].is_null());
    spread_all_leaves(prepared);

    Json users = prepared.ask("who-uses", {{"link", "leaf0:3"}});
    CHECK(users["model"] == "even spreading");
    for (const Json& direction : users["directions"]) {
        CHECK(direction["pairs"] == 2 * 4);
        CHECK(direction["weighted_pairs"] == 2.0);
    }
    users = prepared.ask("who-uses", {{"link", "spine1"}});
    CHECK(users["directions"][0]["pairs"] == 6 * 4);
    CHECK(users["directions"][0]["weighted_pairs"] == 6.0);

    for (const auto& [pattern, flows] : {std::pair{"all-to-all", 2.0}, {"shift", 0.5}}) {
        Json job = prepared.ask("contention", {{"hosts", "node[0-5]"}, {"pattern", pattern}});
        CHECK(job["model"] == "even spreading");
        CHECK(job["links"].size() == 2 * 3 * 4);
        for (const Json& link : job["links"]) {
            CHECK(link["weighted_flows"] == flows);
            CHECK(link["flows"] == std::ceil(flows));
            CHECK(link["collides"] == false);
        }
    }
}

TEST_CASE("a drain is not confirmed while a group has the link, or may have it") {
    Prepared prepared(kFourSpines);
    REQUIRE(prepared.desk.ask("drain", {{"link", "leaf0:3"}})["in_force"] == true);
    prepared.fabric = prepared.desk.sm->status().snapshot->fabric();
    const NodeId leaf = prepared.port("leaf0").node;
    const auto failures = [&] {
        Json result;
        const Order order{Order::Kind::drain, {prepared.fabric.place({leaf, 3})}, "the link"};
        return join(control::find_failures(order, prepared.changed(), result), "\n");
    };
    CHECK(failures().empty());
    Attribute enabled;
    ar_info::kEnable.write(enabled.bytes, 1);
    prepared.fabric[leaf].ar_info = std::make_shared<const Attribute>(enabled);
    CHECK_THAT(failures(), contains("groups of leaf0 are not known"));
    give_group(prepared, "leaf0", {3, 4, 5, 6}, GENERATE(0, routing::kPinned));
    CHECK_THAT(failures(), contains("still carries 4 routes"));
    give_group(prepared, "leaf0", {4, 5, 6});
    CHECK(failures().empty());
}

TEST_CASE("status and the metrics count adaptive switches, and doctor names the static ones") {
    Prepared prepared(kFourSpines);
    CHECK(prepared.ask("status")["routing"]["adaptive"].is_null());
    Settings settings = *prepared.status.settings;
    settings.adaptive_routing = true;
    prepared.status.settings = std::make_shared<const Settings>(settings);
    give_group(prepared, "leaf0", {3, 4});
    for (const char* leaf : {"leaf1", "leaf2"})
        prepared.fabric[prepared.port(leaf).node].adaptive_refusal = std::make_shared<const std::string>("no");
    prepared.fabric[prepared.port("spine0").node].ar_info = std::make_shared<const Attribute>();

    CHECK(prepared.ask("status")["routing"]["adaptive"] == Json{{"switches", 1}, {"refused", 2}});
    CHECK_THAT(web::metrics_text(prepared.changed(), web::PortMetrics::none),
               contains("\nweft_adaptive_switches 1\n") && contains("\nweft_adaptive_switches_refused 2\n"));
    CHECK_THAT(prepared.ask("doctor").dump(), contains("left static: leaf1, leaf2") && contains("stay static: spine0"));
}

struct AdaptiveDesk : Desk {
    AdaptiveDesk() : Desk(std::string(kFourSpines) + ",adaptive=1", adaptive_settings()) {}

    static Settings adaptive_settings() {
        Settings settings = lab_settings();
        settings.adaptive_routing = true;
        return settings;
    }
    Bytes choices(const char* leaf, const char* host) const {
        return lab.network.choices(lab.node(leaf), lab.lid(host));
    }
};

TEST_CASE("the choices that path shows are the switch's, and a confirmed drain has left them") {
    AdaptiveDesk desk;
    const auto shown = [&] { return desk.ask("path", {{"from", "node0"}, {"to", "node5"}})["hops"][0]["choices"]; };
    REQUIRE(desk.choices("leaf0", "node5") == Bytes{3, 4, 5, 6});
    CHECK_FALSE(desk.ask("path", {{"from", "node0"}, {"to", "node5"}})["hops"][1].contains("choices"));
    CHECK(shown() == Json(desk.choices("leaf0", "node5")));

    const auto answer = Desk::send(desk.sm, "drain", {{"link", "leaf2:4"}});
    for (int step = 0; step < 10000 && answer->is_null(); ++step) desk.lab.run_for(1ms);
    CHECK(answer->at("failures").empty());
    CHECK(desk.choices("leaf2", "node0") == Bytes{3, 5, 6});
    CHECK(desk.choices("leaf0", "node5") == Bytes{3, 5, 6});
    CHECK(shown() == Json{3, 5, 6});
    CHECK(desk.ask("who-uses", {{"link", "leaf2:4"}})["hosts"].empty());
}

TEST_CASE("a capture keeps the keys, and predicts the groups after a fault") {
    AdaptiveDesk desk;
    Site site = captured_site(desk.ask("capture"), "capture", {});
    CHECK(site.settings.adaptive_routing);
    site.settings.routing.directories = desk.sm.settings.routing.directories;
    const PortRef cable{find_node(site.fabric, "leaf2"), 4};
    const Plan plan = predict(site, plan_site(site), {cable});
    desk.lab.cut("leaf2", 4);
    desk.lab.run_until_quiet();
    for (const char* leaf : {"leaf0", "leaf1", "leaf2"}) {
        const Guid guid = desk.lab.fabric()[desk.lab.node(leaf)].guid;
        const routing::Forwarding lft = plan.tables->forwarding(switch_number(*plan.tables->network, guid));
        for (const char* host : {"node0", "node3", "node5"}) {
            Bytes predicted;
            for (std::uint8_t port = 1; port <= 6; ++port)
                if (lft.sends(desk.lab.lid(host), port)) predicted.push_back(port);
            CHECK(predicted == desk.choices(leaf, host));
        }
    }
}

}  // namespace
}  // namespace weft
