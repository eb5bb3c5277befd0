// The bytes here are those of the published layouts, and do not come from Weft's own constants.
#include "model/link_health.hpp"
#include "opensm/dumps.hpp"
#include "tests/operations/desk.hpp"
#include "topology/builder.hpp"
#include "topology/topology.hpp"

namespace weft {
namespace {

constexpr const char* kXdrTree = "fat-tree:leaves=2,spines=2,hosts=2,rate=4xXDR";
constexpr std::size_t kSpeedByte = 56;

PortRef first_trunk(const Fabric& fabric) {
    for (const NodeId node : fabric.node_ids())
        for (const PortRef port : fabric.linked_ports(node))
            if (fabric.is_trunk(port)) return port;
    return {};
}

TEST_CASE("XDR is read only where port 0 of the switch says that the field is valid") {
    Fabric fabric = load_topology("fat-tree:leaves=2,spines=2,hosts=2,rate=4xNDR");
    const PortRef trunk = first_trunk(fabric);
    for (const PortRef end : {trunk, fabric[trunk].peer}) {
        fabric[end].info.bytes[kSpeedByte] = 0xff;
        fabric[end].info.set(IB_PORT_CAPMASK2_F, 0xffff);
    }
    CHECK(fabric.rate(trunk).text() == "4xNDR");
    CHECK(best_rate(fabric, trunk).text() == "4xNDR");

    Attribute& own = fabric[trunk.node].ports[0].info;
    own.set(IB_PORT_CAPMASK2_F, 0x1800);
    fabric[trunk].info.bytes[kSpeedByte] = 0x29;
    CHECK(fabric.rate(trunk).text() == "4xXDR");
    own.set(IB_PORT_CAPMASK_F, own[IB_PORT_CAPMASK_F] & ~0x8000U);
    CHECK(fabric.rate(trunk).text() == "4xNDR");
}

TEST_CASE("an XDR link that has trained at NDR is throttled") {
    Fabric fabric = load_topology(kXdrTree);
    const PortRef trunk = first_trunk(fabric);
    CHECK_FALSE(is_throttled(fabric, trunk));
    for (const PortRef end : {trunk, fabric[trunk].peer}) fabric[end].info.bytes[kSpeedByte] = 0x09;
    CHECK(is_throttled(fabric, trunk));
    CHECK(best_rate(fabric, trunk).text() == "4xXDR");
    fabric[trunk].info.bytes[kSpeedByte] = 0;
    CHECK_FALSE(is_throttled(fabric, trunk));
}

TEST_CASE("an XDR fabric comes up with its enabled speeds untouched, and reports and dumps have its rate") {
    Lab lab(kXdrTree);
    std::set<unsigned> written;
    lab.network.watch([&](const sim::ServedSmp& smp) {
        if (smp.is_set() && smp.request.smp_attribute() == SmpAttribute::port_info)
            written.insert(smp.request.smp_data().bytes[kSpeedByte] & 0x07);
    });
    ManagerHost& sm = lab.bring_up();
    CHECK(written == std::set{1U});
    CHECK(Desk::send(sm, "path", {{"from", "node0"}, {"to", "node3"}})->at("rate_gbps") == 800);
    CHECK(Desk::send(sm, "links", Json::object())->at("links").at(0).at("rate") == "4xXDR");
    CHECK_THAT(Desk::send(sm, "export", {{"format", "ibnetdiscover"}})->dump(), contains("4xXDR") && !contains("NDR"));

    std::array<char, 1 << 14> text{};
    std::FILE* out = fmemopen(text.data(), text.size() - 1, "w");
    dump::write_subnet(out, {.snapshot = sm->status().snapshot});
    std::fclose(out);
    CHECK_THAT(text.data(), contains("PHY=4x LOG=ACT SPD=200\n"));
}

/// Two ASICs, a manager on an ordinary adapter, and adapters that have a cable to each ASIC and one port GUID.
struct PlaneLab {
    PlaneLab(unsigned twins, unsigned ordinary) : lab(cabling(twins, ordinary)) {
        for (unsigned i = 0; i < twins; ++i) {
            Node& host = lab.network.mutable_fabric()[lab.node(fmt::format("gpu{}", i))];
            host.ports[2].guid = host.ports[1].guid;
        }
        lab.network.filter([this](PortRef from, PortRef, Mad& mad) {
            if (!mad.is_smp() || !mad.is_response() || mad.attribute_id() != 0xff91) return true;
            const Node& node = lab.fabric()[from.node];
            Attribute info;
            info.bytes[15] = adapters_have_planes && node.description.starts_with("gpu") ? 2 : 0;
            info.bytes[19] = switches_have_planes && node.is_switch() ? 4 : 0;
            mad = mad.smp_response(status::kOk, info);
            return true;
        });
        lab.network.watch([this](const sim::ServedSmp& smp) { sets += smp.is_set() ? 1 : 0; });
    }

    static Fabric cabling(unsigned twins, unsigned ordinary) {
        FabricBuilder builder(rate_named("4xXDR"));
        const std::array asics{builder.add_switch("asic0"), builder.add_switch("asic1")};
        builder.connect(asics[0], asics[1]);
        for (unsigned i = 0; i < ordinary; ++i) builder.connect(asics[0], builder.add_host(fmt::format("node{}", i)));
        for (unsigned i = 0; i < twins; ++i) {
            const NodeId host = builder.add_host(fmt::format("gpu{}", i));
            for (const NodeId asic : asics) builder.connect(asic, host);
        }
        return builder.finish();
    }

    Status run(std::string_view host = "node0") {
        sm = &lab.start_manager(host);
        lab.run_for(5s);
        return (*sm)->status();
    }

    Lab lab;
    ManagerHost* sm = nullptr;
    bool adapters_have_planes = true;
    bool switches_have_planes = true;
    unsigned sets = 0;
};

TEST_CASE("a fabric of planes is named as unsupported, once, and gets no Set") {
    PlaneLab planes(3, 1);
    SECTION("its switches say so") {}
    SECTION("its ASICs share a system GUID") {
        planes.switches_have_planes = false;
        for (const char* asic : {"asic0", "asic1"})
            planes.lab.network.mutable_fabric()[planes.lab.node(asic)].info.set_wide(IB_NODE_SYSTEM_GUID_F, 0x5157);
    }
    const Status status = planes.run();
    CHECK_THAT(status.obstacle, contains("multi-plane fabric") && contains("unsupported"));
    CHECK(status.state != SmState::master);
    CHECK(planes.sets == 0);
    CHECK(planes.sm->log.count("multi-plane") == 1);
    CHECK(planes.sm->log.count("new GUID") == 0);
}

TEST_CASE("a few multi-plane adapters stop a manager only if it runs on one, or their planes are in use") {
    PlaneLab planes(2, 6);
    SECTION("on one") { CHECK_THAT(planes.run("gpu0").obstacle, contains("multi-plane fabric")); }
    SECTION("in use") {
        planes.lab.network.run_as_found();
        CHECK_THAT(planes.run().obstacle, contains("multi-plane fabric"));
    }
    SECTION("neither") {
        const Status status = planes.run();
        CHECK(status.subnet_up);
        CHECK(status.problems.size() == 2);
        CHECK_THAT(join(status.problems, "\n"), contains("gpu1") && contains("planes are unsupported"));
    }
    CHECK((planes.sets == 0) == !(*planes.sm)->status().subnet_up);
}

TEST_CASE("hosts cannot stop a fabric by claiming planes") {
    const bool is_alone = GENERATE(false, true);
    PlaneLab planes(is_alone ? 1 : 3, 1);
    planes.switches_have_planes = is_alone;
    const Status status = planes.run();
    CHECK(status.subnet_up);
    CHECK(planes.lab.fabric()[planes.lab.port("gpu0", 1)].state() == PortState::active);
    CHECK(planes.lab.fabric()[planes.lab.port("gpu0", 2)].state() == PortState::init);
}

TEST_CASE("a host cannot stop the manager by answering as a plane of its adapter") {
    PlaneLab planes(2, 6);
    Lab& lab = planes.lab;
    for (const char* host : {"gpu0", "gpu1"}) lab.cut(host, host == std::string("gpu0") ? 2 : 1);
    Fabric& hardware = lab.network.mutable_fabric();
    const Node& own = hardware[lab.node("gpu0")];
    Node& liar = hardware[lab.node("gpu1")];
    liar.info = own.info;
    liar.guid = own.guid;
    liar.ports[2].guid = own.ports[1].guid;
    const Status status = planes.run("gpu0");
    CHECK(status.subnet_up);
    CHECK(status.problems.size() == 1);
}

TEST_CASE("two ports with one GUID on an adapter without planes are duplicates") {
    PlaneLab planes(3, 1);
    planes.adapters_have_planes = false;
    const Status status = planes.run();
    CHECK(status.subnet_up);
    CHECK(status.problems.size() == 3);
    CHECK_THAT(join(status.problems, "\n"), contains("give one of them a new GUID") && !contains("plane"));
}

}  // namespace
}  // namespace weft
