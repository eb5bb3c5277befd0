// Hosts that claim what is not theirs, and adapters that do not behave as we assume.
#include "mad/virtualization.hpp"
#include "tests/virtual_ports/cloud.hpp"

namespace weft {
namespace {

/// With these, no virtual port can be set up.
const std::set<std::string_view> kFatalQuirks{"silent_on_vendor_attributes",
                                              "lacks_vendor_attributes",
                                              "lacks_vport_attributes",
                                              "hides_virtualization_bit",
                                              "other_virtualization_revision",
                                              "index_top_above_cap",
                                              "vport_index_in_low_bits",
                                              "pkey_index_in_low_bits",
                                              "numbers_vfs_from_0",
                                              "forgets_virtualization_enable",
                                              "forgets_vport_lid",
                                              "forgets_vport_state",
                                              "forgets_vport_pkeys"};

std::string field_name(const sim::NamedQuirk& quirk) {
    std::string name(quirk.name);
    std::ranges::replace(name, '-', '_');
    return name;
}

void try_quirk(const sim::NamedQuirk& quirk, bool is_everywhere, unsigned vports) {
    INFO(quirk.name << (is_everywhere ? " on all hosts with " : " on one host with ") << vports);
    Cloud cloud(vports);
    cloud.define("Default : ALL, SELF=full; Hosts=1 : ALL_CAS; Guests=2 : ALL_VCAS=full;");
    const std::vector<PortRef> hosts = host_ports(cloud.lab.fabric());
    std::set<NodeId> odd;
    for (const PortRef host : hosts) {
        cloud.lab.network.behaviour(host.node).index_0_gates_port = true;
        if (is_everywhere || host == hosts[1]) odd.insert(host.node);
    }
    for (const NodeId node : odd) cloud.lab.network.behaviour(node).*quirk.flag = true;
    const bool is_fatal = kFatalQuirks.contains(field_name(quirk));
    cloud.sm.start();
    cloud.lab.run_for(1500ms);
    const std::multiset<NodeId> touched = cloud.sent(SmpAttribute::virtualization_info);
    if (is_fatal && is_everywhere) CHECK(std::set(touched.begin(), touched.end()).size() <= 1);
    cloud.wait(8s);
    CHECK_THAT(cloud.faults(is_fatal ? odd : std::set<NodeId>{}), Catch::Equals(""));
    for (const PortRef host : hosts) {
        const std::uint16_t first = host == cloud.sm.port ? 0xffff : 0x7fff;
        CHECK(Cloud::trimmed(cloud.lab.network.pkeys(host)) == PKeys{first, 1});
        CHECK(cloud.lab.network.is_virtualized(host) == !(is_fatal && odd.contains(host.node)));
    }
    const bool is_named = cloud.problems().find(cloud.lab.fabric().name(hosts[1])) != std::string::npos;
    CHECK(is_named == (is_fatal && field_name(quirk) != "hides_virtualization_bit"));
}

void try_quirks(bool is_everywhere, unsigned vports) {
    using Subject = sim::NamedQuirk::Subject;
    for (const sim::NamedQuirk& quirk : sim::all_quirks())
        if (quirk.subject == Subject::any || quirk.subject == Subject::virtual_ports)
            try_quirk(quirk, is_everywhere, vports);
}

TEST_CASE("an adapter that behaves the other way is left as it was, and holds up no other") { try_quirks(false, 3); }

TEST_CASE("if all adapters behave the other way, one at a time is changed and put back", "[long]") {
    try_quirks(true, GENERATE(1, 3));
}

TEST_CASE("an adapter that stays contrary is tried ever more rarely, and one that recovers is set up") {
    Cloud cloud;
    cloud.lab.behaviour("node3").forgets_vport_lid = true;
    cloud.start();
    cloud.wait(5min);
    CHECK(cloud.sm.log.count("so that is undone") == 4);
    CHECK_THAT(cloud.problems(), Catch::Contains("node3"));
    cloud.lab.behaviour("node3").forgets_vport_lid = false;
    cloud.wait(5min);
    CHECK_THAT(cloud.faults() + cloud.problems(), Catch::Equals(""));
}

TEST_CASE("a key that an adapter only pretends to have dropped is not honoured, and is taken once it recovers") {
    Cloud cloud;
    cloud.define("Default : ALL, SELF=full; Guests=2 : ALL_VCAS=full;");
    cloud.start();
    cloud.lab.behaviour("node3").forgets_vport_pkeys = true;
    cloud.define("Default : ALL, SELF=full;");
    cloud.reload();
    const auto snapshot = cloud.sm->status().snapshot;
    for (const std::uint16_t index : {1, 2})
        CHECK(!snapshot->end_port_table().by_guid(cloud.guest("node3", index).guid)->pkeys);
    CHECK(cloud.facing_keys("node3") == std::set<std::uint16_t>{0x7fff});
    CHECK_THAT(cloud.problems(), Catch::Contains("VPortPKeyTable"));
    cloud.lab.behaviour("node3").forgets_vport_pkeys = false;
    cloud.wait(10s);
    CHECK(cloud.keys("node3", 1) == PKeys{0x7fff});
    CHECK_THAT(cloud.faults() + cloud.problems(), Catch::Equals(""));
}

TEST_CASE("a running virtual port whose adapter keeps no new key runs on without it, and gets it once that recovers") {
    Cloud cloud;
    cloud.lab.behaviour("node3").forgets_vport_pkeys = true;
    cloud.define("Default : ALL=full;");
    cloud.start();
    const sim::VirtualFunction& guest = cloud.guest("node3", 1);
    REQUIRE(guest.state == PortState::active);
    cloud.define("Default : ALL=full; Guests=2 : ALL_VCAS=full;");
    cloud.reload();
    cloud.wait(2min);
    CHECK(guest.state == PortState::active);
    CHECK(cloud.keys("node3", 1) == PKeys{0xffff});
    CHECK(cloud.keys("node4", 1) == PKeys{0xffff, 0x8002});
    const auto snapshot = cloud.sm->status().snapshot;
    const auto* served = snapshot->end_port_table().by_guid(guest.guid);
    REQUIRE((served && served->pkeys));
    CHECK(Cloud::trimmed(*served->pkeys) == PKeys{0xffff});
    CHECK_THAT(cloud.problems(), Catch::Contains("node3") && Catch::Contains("VPortPKeyTable"));
    cloud.lab.behaviour("node3").forgets_vport_pkeys = false;
    cloud.wait(5min);
    CHECK(cloud.keys("node3", 1) == PKeys{0xffff, 0x8002});
    CHECK_THAT(cloud.faults() + cloud.problems(), Catch::Equals(""));
}

TEST_CASE("a Set that lands on the physical port is undone") {
    Cloud cloud;
    cloud.define("Default : ALL, SELF=full; Guests=2 : ALL_VCAS=full;");
    const PortRef host = cloud.lab.end_port("node1");
    cloud.lab.network.filter([&](PortRef, PortRef to, Mad& mad) {
        if (to == host && mad.smp_attribute() == SmpAttribute::vport_pkey_table)
            mad.set(IB_MAD_ATTRMOD_F, mad.modifier() & 0xffff);
        return true;
    });
    cloud.start();
    cloud.wait(5s);
    CHECK(cloud.faults({host.node}).empty());
    CHECK(Cloud::trimmed(cloud.lab.network.pkeys(host)) == PKeys{0x7fff});
    CHECK(cloud.facing_keys("node1") == std::set<std::uint16_t>{0x7fff});
    CHECK(!cloud.lab.network.is_virtualized(host));
}

TEST_CASE("a virtual port gets no GUID that is in use") {
    Cloud cloud;
    const Guid victim = cloud.guest("node4", 1).guid;
    const Guid physical = cloud.lab.fabric()[cloud.lab.end_port("node5")].guid;
    cloud.define(fmt::format("Default : ALL, SELF=full; Blue=1 : {:#x}=full, {:#x}=full;", victim, physical));
    cloud.start();
    const auto before = cloud.running();
    for (const Guid guid : {victim, physical, cloud.lab.fabric()[cloud.lab.node("spine0")].guid})
        cloud.add("node1", {.guid = guid});
    CHECK(cloud.sm->status().problems.size() == 3);
    cloud.sm.stop();
    cloud.start();
    CHECK(cloud.running() == before);
    CHECK(cloud.facing_keys("node1") == std::set<std::uint16_t>{0x7fff});
    CHECK(cloud.guest("node1", cloud.add("node1")).state == PortState::active);
}

TEST_CASE("a host that reports a zero GUID, or another's GUID and LID as Active, gains nothing") {
    Cloud cloud;
    cloud.define(fmt::format("Default : ALL, SELF=full; Blue=1 : {:#x}=full;", cloud.guest("node4", 1).guid));
    cloud.start();
    const sim::VirtualFunction victim = cloud.guest("node4", 1);
    const Guid claimed = GENERATE(true, false) ? victim.guid : 0;
    const Guid own = cloud.guest("node1", 1).guid;
    cloud.lab.network.filter([&](PortRef, PortRef, Mad& mad) {
        Attribute data = mad.smp_data();
        if (!mad.is_response() || mad.smp_attribute() != SmpAttribute::vport_info ||
            vport_info::kGuid.read(data.bytes) != own)
            return true;
        vport_info::kGuid.write(data.bytes, claimed);
        vport_info::kLid.write(data.bytes, victim.lid);
        mad.set_smp_data(data);
        return true;
    });
    for (const bool restarts : {false, true}) {
        if (restarts) cloud.sm.start();
        if (!restarts) cloud.sm->sweep();
        cloud.wait(1s);
        const auto snapshot = cloud.sm->status().snapshot;
        CHECK(snapshot->fabric()[snapshot->by_lid(victim.lid)].lid() == cloud.lab.lid("node4"));
        CHECK(!Inspection(cloud.lab.network, cloud.sm.port).cut_off_from(cloud.lab.end_port("node4"), victim.lid));
        CHECK(cloud.facing_keys("node1") == std::set<std::uint16_t>{0x7fff});
        CHECK_THAT(cloud.problems(), Catch::Contains("virtual port 1 of node1"));
    }
}

TEST_CASE("virtual ports stay within the smallest LFT, and physical ports come first") {
    Fabric fabric = load_topology(Cloud::tree(12));
    for (Node& node : fabric.nodes)
        if (node.is_switch()) node.switch_info.set(IB_SW_LINEAR_FDB_CAP_F, 64);
    Cloud cloud(std::move(fabric));
    cloud.lab.network.power_off(cloud.lab.node("leaf2"));
    for (unsigned count = 0; count < 20; ++count) cloud.lab.network.add_virtual_port(cloud.lab.end_port("node1"));
    cloud.start();
    CHECK(cloud.running().size() == 60 - 8);
    CHECK_THAT(cloud.problems(), Catch::Contains("no LID is left"));
    CHECK(cloud.lab.faults().empty());
    cloud.lab.network.power_on(cloud.lab.node("leaf2"));
    cloud.wait(3s);
    CHECK(cloud.lab.faults().empty());
}

TEST_CASE("a host that floods us with news is read about once a second") {
    Cloud cloud;
    cloud.start();
    const PortRef host = cloud.lab.end_port("node1");
    const std::uint64_t sweeps = cloud.sm->status().sweeps;
    for (unsigned count = 0; count < 1000; ++count) {
        cloud.lab.network.remove_virtual_port(host, 1);
        cloud.lab.network.add_virtual_port(host);
        cloud.lab.run_for(5ms);
    }
    CHECK(cloud.sm->status().sweeps - sweeps < 30);
    cloud.lab.network.add_virtual_port(cloud.lab.end_port("node3"));
    cloud.lab.run_for(20ms);
    CHECK(cloud.guest("node3", 3).state == PortState::active);
    cloud.wait(3s);
    CHECK(cloud.faults().empty());
}

TEST_CASE("a host that drops the Sets of its virtual ports delays a sweep by one timeout") {
    Cloud cloud;
    cloud.start();
    const PortRef host = cloud.lab.end_port("node1");
    cloud.lab.network.filter([&](PortRef, PortRef to, Mad& mad) {
        return to != host || mad.method() != Method::set || mad.smp_attribute() != SmpAttribute::vport_info;
    });
    cloud.lab.network.add_virtual_port(host);
    cloud.lab.run_for(10ms);
    cloud.lab.network.cut(cloud.lab.fabric().linked_ports(cloud.lab.node("leaf1")).back());
    cloud.lab.run_for(220ms);
    CHECK(cloud.faults({host.node}).empty());
    CHECK_THAT(cloud.problems(), Catch::Contains("does not answer in time"));
    cloud.lab.network.filter({});
    cloud.wait(5s);
    CHECK_THAT(cloud.faults() + cloud.problems(), Catch::Equals(""));
}

TEST_CASE("guid2lid keeps a limited number of the GUIDs that have left a host", "[long]") {
    Cloud cloud(0);
    cloud.start();
    const PortRef host = cloud.lab.end_port("node1");
    constexpr std::uint16_t kAtOnce = 250;
    for (unsigned round = 0; round < 6; ++round) {
        for (std::uint16_t index = 1; index <= kAtOnce; ++index)
            cloud.lab.network.add_virtual_port(host, {.partition_cap = 8});
        cloud.wait(2s);
        CHECK(cloud.running().size() == kAtOnce);
        for (std::uint16_t index = 1; index <= kAtOnce; ++index) cloud.lab.network.remove_virtual_port(host, index);
        cloud.wait(2s);
    }
    std::size_t records = 0;
    const TextFile file = cloud.sm.store.read("guid2lid");
    for (const Line& line : file.lines_without_comments()) records += line.text.empty() ? 0 : 1;
    CHECK(records == 11 + 1024);
}

TEST_CASE("a reload has a contrary adapter tried again, and leaves all adaptive routes as they were") {
    Cloud cloud(load_topology(Cloud::tree(1) + ",adaptive=1"));
    cloud.sm.settings.adaptive_routing = true;
    cloud.lab.behaviour("node3").forgets_vport_state = true;
    cloud.start();
    cloud.wait(8s);
    const auto routes = [&] {
        std::vector<Bytes> choices;
        for (const char* name : {"leaf0", "leaf1", "leaf2", "spine0", "spine1"})
            for (Lid lid = 1; lid < kLidsPerBlock; ++lid)
                choices.push_back(cloud.lab.network.choices(cloud.lab.node(name), lid));
        return choices;
    };
    const std::vector<Bytes> before = routes();
    REQUIRE(cloud.lab.network.choices(cloud.lab.node("leaf0"), cloud.guest("node5", 1).lid).size() == 2);
    cloud.sets.clear();
    cloud.reload();
    cloud.wait(2s);
    CHECK(cloud.sent(SmpAttribute::vport_info).contains(cloud.lab.node("node3")));
    CHECK(cloud.sent(SmpAttribute::ar_info).empty());
    CHECK(cloud.sent(SmpAttribute::ar_groups).empty());
    CHECK(routes() == before);
    CHECK_THAT(cloud.faults({cloud.lab.node("node3")}), Catch::Equals(""));
}

}  // namespace
}  // namespace weft
