#include "tests/settings/site.hpp"

namespace weft {
namespace {

/// The ports by which each leaf sends to these devices.
std::vector<unsigned> exits_to(const Lab& lab, const std::vector<std::string>& names) {
    std::vector<unsigned> ports;
    for (const char* leaf : {"leaf0", "leaf1", "leaf2", "leaf3"})
        for (const std::string& name : names) ports.push_back(lab.network.forward(lab.node(leaf), lab.lid(name)));
    return ports;
}

TEST_CASE("guid_routing_order_no_scatter spares the listed ports the scattering, and no others") {
    const TemporaryDirectory folder;
    const std::vector<std::string> listed{"node4", "node5", "node6", "node7"};
    for (const auto& [lines, is_spared] : {std::pair{"", false}, {"guid_routing_order_no_scatter TRUE", true}}) {
        CAPTURE(lines);
        std::set<std::vector<unsigned>> to_listed;
        std::set<std::vector<unsigned>> to_others;
        for (const unsigned seed : {1, 2, 3, 4}) {
            // The uplinks share the hosts evenly, so no route is moved afterwards for the sake of balance.
            Lab lab("fat-tree:leaves=4,spines=4,hosts=4");
            std::string guids;
            for (const std::string& host : listed)
                guids += fmt::format("{:#x}\n", lab.as_built[lab.end_port(host)].guid);
            const std::string order = folder.write("order", guids);
            lab.bring_up(configured(fmt::format(
                "routing_engine minhop\nguid_routing_order_file {}\nscatter_ports {}\n{}", order, seed, lines)));
            to_listed.insert(exits_to(lab, listed));
            to_others.insert(exits_to(lab, {"node0", "node1", "node8", "node9", "node12", "node13"}));
        }
        CHECK((to_listed.size() == 1) == is_spared);
        CHECK(to_others.size() > 1);
    }
}

TEST_CASE("port_profile_switch_nodes sends the route to a switch over the uplink that the hosts leave idle") {
    for (const auto& [lines, uplinks] : {std::pair{"", 3U}, {"port_profile_switch_nodes TRUE", 4U}}) {
        CAPTURE(lines);
        Lab lab("fat-tree:leaves=2,spines=4,hosts=3");
        lab.bring_up(configured(std::string("routing_engine minhop\n") + lines));
        std::set<unsigned> used;
        for (const char* name : {"node0", "node1", "node2", "leaf0"})
            used.insert(lab.network.forward(lab.node("leaf1"), lab.lid(name)));
        CHECK(used.size() == uplinks);
    }
}

TEST_CASE("with lid_matrix_dump_file, the file engine takes the ports that have the fewest hops there") {
    Lab lab("fat-tree:leaves=2,spines=2,hosts=2");
    ManagerHost& sm = lab.bring_up();
    const auto exits = [&] {
        return std::set<unsigned>{lab.network.forward(lab.node("leaf0"), lab.lid("node2")),
                                  lab.network.forward(lab.node("leaf0"), lab.lid("node3"))};
    };
    REQUIRE(exits().size() == 2);

    // Rows and columns are in this order. Every route between the leaves is to go by spine1, which is on port 4.
    const std::array<const char*, 4> switches{"leaf0", "leaf1", "spine0", "spine1"};
    const std::array<std::array<const char*, 4>, 4> hops{{
        {"00", "ff ff ff 05 02", "ff ff ff 01 03", "ff ff ff 03 01"},
        {"ff ff ff 05 02", "00", "ff ff ff 01 03", "ff ff ff 03 01"},
        {"ff 01 03", "ff 03 01", "00", "ff 02 04"},
        {"ff 01 03", "ff 03 01", "ff 02 04", "00"},
    }};
    std::string matrix;
    for (std::size_t from = 0; from < switches.size(); ++from) {
        matrix += fmt::format("Switch: guid {:#x}\n", lab.as_built[lab.node(switches.at(from))].guid);
        for (std::size_t to = 0; to < switches.size(); ++to)
            matrix += fmt::format("{:#06x}: {}\n", lab.lid(switches.at(to)), hops.at(from).at(to));
    }
    const TemporaryDirectory folder;
    reload_with(lab, sm, "routing_engine file,no_fallback\nlid_matrix_dump_file " + folder.write("matrix", matrix));
    CHECK(exits() == std::set{4U});
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

}  // namespace
}  // namespace weft
