// What operators are told about virtual ports.
#include "tests/hardware/prepared.hpp"
#include "web/metrics.hpp"

namespace weft {
namespace {

/// They borrow their host's LID.
void host_guests(Prepared& prepared, std::string_view host, Guid first, const std::vector<std::string>& descriptions,
                 PortState state = PortState::active) {
    Virtualization virtualization;
    for (const std::string& description : descriptions) {
        const auto index = static_cast<std::uint16_t>(virtualization.ports.size() + 1);
        virtualization.ports.push_back({.index = index,
                                        .guid = first + index,
                                        .node_guid = ~(first + index),
                                        .description = description,
                                        .state = state});
    }
    if (state != PortState::active) std::swap(virtualization.ports, virtualization.waiting);
    prepared.fabric[prepared.port(host)].virtualization = std::make_shared<const Virtualization>(virtualization);
}

TEST_CASE("a guest is found by its GUID or description, and cannot pass for a host or a port") {
    Prepared prepared(kTree);
    host_guests(prepared, "node5", 0xaa00000, {"vm1 mlx5_0", "node9", "leaf0:1", "twin", "twin", "0xaa00001"});
    host_guests(prepared, "node6", 0xaa00000, {"booting"}, PortState::init);
    const auto path_to = [&](const char* name) { return prepared.ask("path", {{"from", "node0"}, {"to", name}}); };
    for (const char* name : {"vm1", "VM1 mlx5_0", "0xaa00001"}) {
        Json end = path_to(name)["destination"];
        CHECK_THAT(end["name"], contains("node5"));
        CHECK(end["virtual_port"]["index"] == 1);
    }
    CHECK(path_to("node9")["destination"]["lid"] == prepared.desk.lab.lid("node9"));
    CHECK_THAT(prepared.ask("who-uses", {{"link", "leaf0:1"}})["name"], !contains("node5"));
    CHECK_THAT(prepared.ask("who-uses", {{"link", "vm1"}})["name"], contains("node5"));
    CHECK(prepared.ask("links", {{"node", "vm1"}}) == prepared.ask("links", {{"node", "node5"}}));
    CHECK_THAT(path_to("twin"), contains("ambiguous") && contains("virtual port 5 of node5"));
    CHECK_THAT(path_to("booting"), contains("is not in service"));
}

TEST_CASE("nodes, status, doctor, the map and the metrics have virtual ports under their host, as text") {
    Prepared prepared(kTree);
    Settings settings = *prepared.status.settings;
    settings.virtual_ports = true;
    prepared.status.settings = std::make_shared<const Settings>(settings);
    const auto metrics = [&] { return web::metrics_text(prepared.changed(), web::PortMetrics::all); };
    host_guests(prepared, "node5", 0xaa00000, {"a\"} 1\n\x1b[31m\xff"}, PortState::init);
    host_guests(prepared, "node6", 0xbb00000, {""});
    const std::ptrdiff_t lines = std::ranges::count(metrics(), '\n');
    host_guests(prepared, "node6", 0xbb00000, std::vector<std::string>(100));

    const std::string safe = R"(a"} 1\x0a\x1b[31m\xff)";
    const PortRef host = prepared.port("node5");
    Json listed = prepared.ask("nodes")["nodes"][host.node]["ports"][0]["virtual_ports"];
    CHECK(listed.size() == 1);
    CHECK(listed[0]["name"] == safe);
    CHECK(listed[0]["state"] == "waiting");
    CHECK(prepared.ask("map")["nodes"][host.node][5][0][0] == safe);
    CHECK(prepared.ask("status")["fabric"]["virtual_ports"] == 101);
    CHECK_THAT(prepared.ask("doctor")["findings"][0]["problem"], contains(safe + " (virtual port 1 of node5"));
    CHECK_THAT(metrics(), contains("weft_virtual_ports{state=\"active\"} 100\n") &&
                              contains("weft_virtual_ports{state=\"waiting\"} 1\n") && contains("port=\"1\"} 100\n"));
    CHECK(std::ranges::count(metrics(), '\n') == lines);
}

}  // namespace
}  // namespace weft
