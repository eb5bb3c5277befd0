// The lab's own checks must be able to fail, also where the static routes are sound.
#include "sim/client.hpp"
#include "tests/lab/referee.hpp"
#include "tests/lab/virtual_inspection.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

/// Each leaf has a host on port 1, and spines 0 and 1 on ports 2 and 3. A spine has leaf N on port N + 1.
struct SpreadingLab : Lab {
    SpreadingLab() : Lab("fat-tree:leaves=3,spines=2,hosts=1,vports=1,adaptive=1") {
        Settings settings = lab_settings();
        settings.virtual_ports = true;
        settings.adaptive_routing = true;
        bring_up(settings).kill();
        REQUIRE(faults().empty());
    }

    Inspection inspect() const { return {network, as_built.local}; }
    /// Keeps the static port.
    void spread(std::string_view name, Lid lid, std::initializer_list<unsigned> ports) {
        sim::AdaptiveTables& tables = network.mutable_adaptive_tables(node(name));
        const std::uint16_t group = ++last_group;
        tables.masks.resize(std::max<std::size_t>(tables.masks.size(), group + 1));
        for (const unsigned number : ports) tables.masks[group].set(number);
        tables.entries.at(lid).state = sim::AdaptiveEntry::State::free;
        tables.entries.at(lid).group = group;
    }

    std::uint16_t last_group = 100;
};

TEST_CASE("one wrong port in a group loses packets, or makes them circulate") {
    SpreadingLab lab;
    const Lid lid = lab.lid("node2");
    lab.spread("leaf1", lid, {1, 2, 3});
    CHECK_THAT(lab.inspect().unreachable_ports(), contains("does not reach node2"));
    CHECK(lab.inspect().forwarding_loop().empty());
    lab.spread("spine0", lid, {2, 3});
    CHECK_THAT(lab.inspect().forwarding_loop(), contains("circulates"));
}

TEST_CASE("groups that turn from down to up close a credit loop, although every packet arrives") {
    SpreadingLab lab;
    const auto turn_at = [&](const char* leaf, const char* spine, const char* host, unsigned down, unsigned up) {
        lab.network.mutable_adaptive_tables(lab.node(leaf)).entries.at(lab.lid(host)).port = up;
        lab.spread(leaf, lab.lid(host), {up});
        lab.spread(spine, lab.lid(host), {down});
    };
    const sim::PathSl sl_0 = sls_of(lab.network, nullptr);
    turn_at("leaf1", "spine0", "node2", 2, 3);
    CHECK(lab.inspect().credit_loop(sl_0).empty());
    turn_at("leaf0", "spine1", "node1", 1, 2);
    CHECK(lab.inspect().unreachable_ports().empty());
    CHECK_THAT(lab.inspect().credit_loop(sl_0), contains("credit loop"));
}

TEST_CASE("the referee objects when a host's OOOSLMask is cleared while its packets are spread") {
    SpreadingLab lab;
    const Referee referee(lab);
    sim::Client client(lab.network, lab.as_built.local);
    const auto attribute = static_cast<std::uint16_t>(SmpAttribute::mellanox_port_info);
    for (const auto& [name, method] : {std::pair{"leaf0", Method::get}, {"node2", Method::set}}) {
        CHECK(referee.violation().empty());
        REQUIRE_FALSE(client.send({lab.lid(name)}, Mad::request(MadClass::lid_routed, method, attribute, 1).bytes,
                                  {100ms, 0}, {}));
        lab.run_for(1ms);
    }
    CHECK_THAT(referee.violation(), contains("which node2 mlx5_0 port 1 does not expect"));
}

TEST_CASE("a virtual port that is idle, filtered or without a route is found") {
    SpreadingLab lab;
    const PortRef host = lab.end_port("node2");
    CHECK(idle_virtual_port(lab.network, lab.inspect()).empty());
    lab.network.add_virtual_port(host);
    CHECK_THAT(idle_virtual_port(lab.network, lab.inspect()), contains("virtual port 2 of node2"));
    lab.spread("leaf1", lab.network.virtual_lid(host, 1), {1});
    CHECK_THAT(bad_virtual_ports(lab.network, lab.inspect()), contains("does not reach virtual port 1 of node2"));
    lab.network.mutable_fabric()[lab.port("leaf2", 1)].info.set(IB_PORT_PART_EN_INB_F, 1);
    lab.network.set_pkeys(lab.port("leaf2", 1), {0x7fff});
    CHECK_THAT(bad_virtual_ports(lab.network, lab.inspect()), contains("drops P_Key 0xffff"));
}

}  // namespace
}  // namespace weft
