// Devices whose agents fail while their links go on carrying traffic.
#include "tests/lab/inspection.hpp"
#include "tests/lab/members.hpp"
#include "tests/scenario/devices.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

/// Whether a directed request goes over the cable at `end`.
bool takes_cable(const Lab& lab, PortRef from, const Mad& mad, PortRef end) {
    if (mad.mad_class() != MadClass::directed || mad.is_response()) return false;
    constexpr std::size_t kHopCount = 7;
    constexpr std::size_t kInitialPath = 128;
    NodeId at = from.node;
    for (unsigned hop = 1; hop <= mad.bytes.at(kHopCount); ++hop) {
        const PortRef out{at, mad.bytes.at(kInitialPath + hop)};
        if (out == end || lab.as_built[out].peer == end) return true;
        at = lab.as_built[out].peer.node;
    }
    return false;
}

void make_sick(sim::Behaviour& device, const std::string& illness) {
    device.silent = illness == "silent";
    device.refuses_sets = illness == "refuses";
    device.ignores_sets = illness == "ignores";
}

TEST_CASE("a sick leaf or host that still forwards keeps its routes") {
    Lab lab(kWideTree);
    ManagerHost& sm = lab.bring_up();
    const std::string device = GENERATE("leaf3", "node10", "leaf0");
    const std::string illness = GENERATE("silent", "refuses", "ignores");
    if (device == "leaf0" && illness == "silent") return;
    CAPTURE(device, illness);
    const auto before = all_entries(lab);
    make_sick(lab.behaviour(device), illness);
    sm.settings.subnet_timeout = 12;
    sm.reload();
    lab.run_for(40s);
    CHECK(all_entries(lab) == before);
    CHECK(sm->status().subnet_up);
    REQUIRE(sm->status().problems.size() == 1);
    CHECK_THAT(sm->status().problems[0].text, contains(device));

    // The rest is still repaired.
    lab.cut("leaf5", 4);
    lab.run_for(15s);
    for (const auto* host : {"node1", "node4", "node10"}) CHECK(delivers(lab, "node16", host));
    for (const auto* from : {"node1", "node4", "node10"})
        for (const auto* to : {"node7", "node15", "node16", "node17"}) CHECK(delivers(lab, from, to));
    CHECK_THAT(loops_in(lab), Catch::Matchers::Equals(""));

    lab.behaviour(device) = {};
    lab.run_for(2min);
    CHECK(sm->status().problems.empty());
    CHECK(lab.fabric()[lab.end_port(device)].info[IB_PORT_SUBN_TIMEOUT_F] == 12);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a silent switch that is the only way to hosts keeps the routes through it") {
    Lab lab("fat-tree:leaves=3,spines=1,hosts=2");
    const ManagerHost& sm = lab.bring_up();
    const auto before = all_entries(lab);
    lab.behaviour("spine0").silent = true;
    lab.run_for(1min);
    CHECK_THAT(sm.log.text, contains("switch spine0 does not answer"));
    CHECK(all_entries(lab) == before);
}

TEST_CASE("a switch that cannot be programmed never brings a loop or cuts others off") {
    Lab lab("torus:size=4x4,hosts=1");
    const std::string engine = GENERATE("updn", "lash");
    const ManagerHost& sm = lab.bring_up(lab_settings({engine}));
    const NodeId sick = lab.as_built[lab.end_port("node6")].peer.node;
    make_sick(lab.network.behaviour(sick), GENERATE("silent", "refuses"));
    lab.run_for(GENERATE(0s, 20s));
    const PortRef neighbour = lab.as_built[lab.end_port(GENERATE("node6", "node7"))].peer;
    for (const PortRef port : lab.as_built.linked_ports(neighbour.node))
        if (lab.as_built.is_trunk(port) && port.number % 2 == 0) lab.network.cut(port);
    lab.run_for(30s);
    CHECK(sm->status().subnet_up);
    CHECK_THAT(Inspection(lab.network, sm.port).forwarding_loop(), Catch::Matchers::Equals(""));
    for (unsigned from = 0; from < 16; ++from)
        for (unsigned to = 0; to < from; ++to)
            if (from != 6 && to != 6) REQUIRE(delivers(lab, fmt::format("node{}", from), fmt::format("node{}", to)));
    lab.network.behaviour(sick) = {};
    lab.run_for(2min);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("SMPs that one cable loses take another") {
    Lab lab(kWideTree);
    ManagerHost& sm = lab.bring_up();
    const PortRef cable = lab.port(GENERATE("leaf3", "leaf0"), 4);
    const bool loses_gets = GENERATE(false, true);
    lab.network.filter([&](PortRef from, PortRef, Mad& mad) {
        return !((loses_gets || mad.method() == Method::set) && takes_cable(lab, from, mad, cable));
    });
    sm.settings.subnet_timeout = 12;
    sm.reload();
    lab.run_for(30s);
    for (const PortRef port : lab.fabric().end_ports()) CHECK(lab.fabric()[port].info[IB_PORT_SUBN_TIMEOUT_F] == 12);
    CHECK(sm->status().problems.size() == (loses_gets ? 1 : 0));
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    lab.network.filter([](PortRef, PortRef, Mad&) { return true; });
    lab.run_for(70s);
    CHECK(sm->status().problems.empty());
}

TEST_CASE("directed routes stay off a link that is held") {
    Lab lab(kWideTree);
    ManagerHost& sm = lab.bring_up();
    const PortRef noisy = lab.port("leaf0", 4);
    for (int trap = 0; trap < 12; ++trap) {
        lab.network.raise_trap(noisy, 129);
        lab.run_for(10ms);
    }
    REQUIRE(sm->status().problems.size() == 1);
    unsigned crossings = 0;
    lab.network.filter([&](PortRef from, PortRef, Mad& mad) {
        crossings += takes_cable(lab, from, mad, noisy);
        return true;
    });
    lab.cut("leaf4", 5);
    lab.run_for(1s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(crossings == 0);
}

TEST_CASE("a manager whose own switch is silent changes and forgets nothing") {
    Lab lab("torus:size=5x5,hosts=1");
    ManagerHost& sm = lab.bring_up(lab_settings({"lash"}));
    const auto files = sm.store.files;
    const auto lft_sets = lab.counters().lft_sets;
    sim::Behaviour& leaf = lab.network.behaviour(lab.fabric()[sm.port].peer.node);
    leaf.silent = true;
    if (GENERATE(false, true)) sm.start();
    lab.run_for(1min);
    CHECK(!sm->status().subnet_up);
    CHECK(sm.log.count("SUBNET UP") == 1);
    CHECK(sm.log.count("changing nothing") == 1);
    CHECK_THAT(sm->status().obstacle, !contains("cable") && (contains("does not answer") || contains("no answer")));
    for (const auto& [name, text] : files) CHECK(sm.store.files.at(name) == text);
    leaf.silent = false;
    lab.run_for(5s);
    CHECK(sm->status().subnet_up);
    CHECK(lab.counters().lft_sets == lft_sets);
}

TEST_CASE("a standby does not wait for a manager whose own switch is silent") {
    Lab lab(kTree);
    Settings preferred = lab_settings();
    preferred.sm_priority = 9;
    const ManagerHost& first = lab.bring_up(preferred);
    const ManagerHost& second = lab.start_manager("node7");
    lab.run_for(5s);
    lab.behaviour("leaf0").silent = true;
    lab.run_for(30s);
    CHECK(second.is_master());
    lab.behaviour("leaf0").silent = false;
    lab.run_for(90s);
    CHECK((first.is_master() && !second.is_master()));
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("an idle switch at the manager's port that takes no Sets is no subnet") {
    Lab lab(kTree);
    lab.behaviour("leaf0").refuses_sets = true;
    const ManagerHost& sm = lab.start_manager();
    lab.run_for(20s);
    CHECK(sm.log.count("SUBNET UP") == 0);
    lab.behaviour("leaf0") = {};
    lab.run_for(70s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("many silent hosts hold a sweep up little longer than one", "[long]") {
    Lab lab("fat-tree:leaves=4,spines=2,hosts=32");
    const bool is_running = GENERATE(false, true);
    ManagerHost& sm = is_running ? lab.bring_up() : lab.start_manager();
    const int last = GENERATE(64, 128);
    for (int host = 32; host < last; ++host) lab.behaviour(fmt::format("node{}", host)).silent = true;
    const auto sweeps = sm->status().sweeps;
    if (is_running) sm.reload();
    CHECK(lab.clock.run_until([&] { return sm->status().sweeps > sweeps; }, is_running ? 3s : 1500ms));
    CHECK(sm->status().subnet_up);

    // Their retries take no room from a repair.
    lab.run_for(1s);
    const auto lft_sets = lab.counters().lft_sets;
    lab.cut("leaf0", 33);
    CHECK(lab.clock.run_until([&] { return lab.counters().lft_sets > lft_sets; }, 150ms));
}

TEST_CASE("a port that refuses a repeated Set of its state is read again") {
    Lab lab(kTree);
    const PortState lost = GENERATE(PortState::armed, PortState::active);
    std::set<std::pair<NodeId, std::uint32_t>> seen;
    lab.network.filter([&](PortRef from, PortRef to, Mad& mad) {
        const bool is_news = mad.is_response() && mad.is_smp() && mad.smp_attribute() == SmpAttribute::port_info &&
                             from != to && state_of(mad.smp_data()) == lost &&
                             seen.insert({from.node, mad.modifier() & 0xff}).second;
        return !is_news || lab.clock.now() > 30s;
    });
    const ManagerHost& sm = lab.start_manager();
    lab.clock.run_until([&] { return sm->status().sweeps > 0; }, 30s);
    REQUIRE(lab.counters().rejections > 0);
    CHECK(sm->status().subnet_up);
    CHECK(sm->status().problems.empty());
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a host that leaves pauses no route, and its entries go before a link opens", "[long]") {
    Lab lab("torus:size=5x5,hosts=2");
    const ManagerHost& sm = lab.bring_up(lab_settings({GENERATE("lash", "dfsssp", "updn")}));
    lab.cut("node12", 1);
    lab.run_until_quiet();
    CHECK_THAT(sm.log.text, !contains("pausing"));

    const PortRef trunk = lab.as_built.linked_ports(0).back();
    REQUIRE(lab.as_built.is_trunk(trunk));
    lab.network.cut(trunk);
    lab.run_for(11s);
    lab.network.conditions().trap_loss = 1;
    lab.network.conditions().training_time = 1ms;
    const Lid gone = lab.lid("node20");
    lab.cut("node20", 1);
    lab.restore(trunk);
    bool was_stale = false;
    lab.network.on_set([&](NodeId, SmpAttribute, std::uint32_t) {
        was_stale |= lab.fabric()[trunk].state() == PortState::active && lab.network.forward(0, gone) != kNoPort;
    });
    lab.run_for(25s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(!was_stale);
}

TEST_CASE("a switch that forgets Sets is treated as one that refuses them") {
    Lab lab(kWideTree);
    const bool is_running = GENERATE(false, true);
    const ManagerHost& sm = is_running ? lab.bring_up() : lab.start_manager();
    lab.behaviour("spine1").forgets_sets = true;
    lab.cut("leaf2", 5);
    for (int look = 0; look < 6; ++look) {
        lab.run_for(23s);
        CHECK_THAT(problems_of(sm), contains("switch spine1 does not take a Set") && contains("keeps its old values"));
        CHECK_THAT(lab.faults({"spine1"}), Catch::Matchers::Equals(""));
    }
    CHECK(sm.log.count("does not take a Set") == 1);
    lab.behaviour("spine1") = {};
    lab.run_for(70s);
    CHECK_THAT(problems_of(sm) + lab.faults(), Catch::Matchers::Equals(""));
    CHECK(lab.fabric()[lab.end_port("spine1")].info[IB_PORT_SUBN_TIMEOUT_F] == 18);
}

TEST_CASE("a host that forgets its P_Keys is a problem, and its switch port denies them all the same") {
    Lab lab(kTree);
    Settings settings = lab_settings();
    add_partition(settings, lab, 0x8001, {lab.end_port("node4"), lab.end_port("node5")});
    ManagerHost& sm = lab.bring_up(settings);
    lab.behaviour("node4").forgets_sets = true;
    sm.settings = lab_settings();
    add_partition(sm.settings, lab, 0x8001, {lab.end_port("node5")});
    sm.reload();
    lab.run_for(20s);
    CHECK_THAT(problems_of(sm), contains("node4") && contains("keeps its old values"));
    CHECK(std::ranges::count(lab.network.pkeys(lab.port("leaf1", 2)), 0x8001) == 0);
}

TEST_CASE("a device that answers a Set with its old values, and carries it out, is healthy") {
    Lab lab(kTree);
    const SmpAttribute attribute = GENERATE(SmpAttribute::lft, SmpAttribute::mft);
    std::set<std::uint64_t> sets;
    lab.network.filter([&](PortRef from, PortRef, Mad& mad) {
        if (!mad.is_smp() || mad.smp_attribute() != attribute) return true;
        if (mad.method() == Method::set) sets.insert(mad.tid());
        if (from.node == lab.node("leaf1") && mad.is_response() && sets.erase(mad.tid())) mad.set_smp_data({});
        return true;
    });
    const ManagerHost& sm = lab.bring_up();
    Members members(lab);
    for (const char* host : {"node1", "node3", "node4", "node5"}) {
        members.join(lab.end_port(host), Gid::broadcast(kDefaultPKey));
        lab.run_for(50ms);
    }
    CHECK_THAT(problems_of(sm) + lab.faults() + members.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("a new routing that does not fit a frozen switch waits for it, and cuts no host off") {
    Lab lab("torus:size=7,hosts=1");
    ManagerHost& sm = lab.bring_up(lab_settings({"updn"}));
    const auto whole = all_entries(lab);
    const PortRef cable = lab.as_built.linked_ports(lab.as_built[lab.end_port("node1")].peer.node).back();
    lab.network.cut(cable);
    lab.run_until_quiet();
    const NodeId sick = lab.as_built[lab.end_port(GENERATE("node3", "node4", "node5", "node6"))].peer.node;
    lab.network.behaviour(sick).refuses_sets = true;
    sm.settings.subnet_timeout = 12;
    sm.reload();
    lab.restore(cable);
    lab.run_for(20s);
    for (unsigned from = 0; from < 7; ++from)
        for (unsigned to = 0; to < 7; ++to)
            CHECK(delivers(lab, fmt::format("node{}", from), fmt::format("node{}", to)));
    CHECK_THAT(loops_in(lab), Catch::Matchers::Equals(""));
    lab.network.behaviour(sick) = {};
    lab.run_for(70s);
    CHECK((all_entries(lab) == whole));
}

}  // namespace
}  // namespace weft
