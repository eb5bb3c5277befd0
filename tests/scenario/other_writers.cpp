// Somebody else writes to a fabric that has its master.
#include "tests/lab/members.hpp"
#include "tests/scenario/devices.hpp"
#include "tests/scenario/partitioned_site.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

constexpr const char* kTwoTenants = "A=1, ipoib : @node1=full, @node4=full; B=2 : @node2=full, @node7;";

TEST_CASE("a sweep on demand reads all tables back") {
    Lab lab("fat-tree:leaves=4,spines=2,hosts=20");
    Settings settings = lab_settings();
    settings.sweep_interval = 0;
    settings.qos = true;
    add_partition(settings, lab, 0x8001, {lab.end_port("node4"), lab.end_port("node70")});
    ManagerHost& sm = lab.bring_up(settings);
    const auto keys = all_pkeys(lab);
    const auto entries = all_entries(lab);
    REQUIRE(lab.lid("node79") >= kLidsPerBlock);
    lab.network.set_forward(lab.node("leaf2"), lab.lid("node79"), 1);
    lab.network.set_pkeys(lab.end_port("node50"), {0xffff, 0x8001});
    lab.network.set_pkeys(lab.port("leaf1", 7), {0xffff, 0x8001});
    lab.network.set_vl(lab.node("leaf3"), 9, 17, 3, 0);
    sm->sweep();
    lab.run_until_quiet();
    CHECK((all_pkeys(lab) == keys && all_entries(lab) == entries));
    CHECK(lab.network.vl(lab.node("leaf3"), 9, 17, 3) == 3);
    CHECK_THAT(problems_of(sm), contains("somebody else has changed"));

    sm->sweep();
    lab.run_until_quiet();
    CHECK(sm->status().problems.empty());
    CHECK_THAT(sm.log.text,
               Catch::Matchers::EndsWith("all tables read back: 0 differed, and 0 devices did not answer\n"));
}

TEST_CASE("reading back delays no repair, even where it meets a silent device") {
    Lab lab(kSmallTree);
    ManagerHost& sm = lab.bring_up();
    const auto time_repair = [&](const char* leaf) {
        const Time start = lab.clock.now();
        const auto repairs = sm->status().repairs;
        lab.cut(leaf, 8);
        lab.clock.run_until([&] { return sm->status().repairs > repairs; }, 5s);
        return lab.clock.now() - start;
    };
    const Duration usual = time_repair("leaf5");
    bool is_reading = false;
    lab.network.filter([&](PortRef, PortRef to, Mad& mad) {
        const bool is_lost =
            mad.is_smp() && mad.smp_attribute() == SmpAttribute::pkey_table && to.node == lab.node("node20");
        is_reading |= is_lost;
        return !is_lost;
    });
    sm->sweep();
    REQUIRE(lab.clock.run_until([&] { return is_reading; }, 1s));
    CHECK(time_repair("leaf6") < 2 * usual);
    lab.run_until_quiet();
    CHECK(sm.log.count("all tables read back: 0 differed, and 1 devices did not answer") == 1);
}

TEST_CASE("a host that keeps the manager sweeping does not stop the reading back") {
    Lab lab(kTree);
    ManagerHost& sm = lab.bring_up();
    const Lid lid = lab.lid("node1");
    const auto port = lab.network.forward(lab.node("leaf3"), lid);
    lab.network.set_forward(lab.node("leaf3"), lid, 1);
    lab.behaviour("node5").service_time = 5ms;
    lab.network.filter([&](PortRef, PortRef to, Mad& mad) {
        return to.node != lab.node("node5") || !mad.is_smp() || mad.smp_attribute() != SmpAttribute::pkey_table;
    });
    const Duration between_traps = GENERATE(5ms, 500ms);
    sm->sweep();
    for (Duration left = 5s; left > 0s && lab.network.forward(lab.node("leaf3"), lid) != port; left -= between_traps) {
        lab.network.raise_trap(lab.end_port("node5"), trap::kLocalChange);
        lab.run_for(between_traps);
    }
    CHECK(lab.network.forward(lab.node("leaf3"), lid) == port);
}

TEST_CASE("what a stray manager leaves behind is mended with the next periodic sweep, and reported") {
    PartitionedSite site(kSmallTree);
    site.define(kTwoTenants);
    site.start();
    const auto keys = all_pkeys(site.lab);
    open_fabric_from(site.lab, "node30");
    site.lab.run_for(11s);
    CHECK((all_pkeys(site.lab) == keys));
    CHECK_THAT(site.lab.faults(), Catch::Matchers::Equals(""));
    CHECK(site.lab.network.sm_lid_of_host(site.lab.end_port("node9")) == site.lab.lid("node0"));
    CHECK_THAT(problems_of(site.sm), contains("somebody else has changed"));
    site.lab.run_for(61min);
    CHECK(site.sm->status().problems.empty());
}

TEST_CASE("LIDs that somebody has changed are put back") {
    Lab lab(kTree);
    lab.bring_up();
    const auto entries = all_entries(lab);
    const Fabric before = lab.fabric();
    for (const PortRef port : before.end_ports())
        lab.network.mutable_fabric()[port].info.set(IB_PORT_LID_F, before[port].lid() % 18 + 1);
    lab.run_for(11s);
    for (const PortRef port : before.end_ports()) CHECK(lab.fabric()[port].lid() == before[port].lid());
    CHECK((all_entries(lab) == entries));
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
}

TEST_CASE("drift in one device has all the others checked at once") {
    PartitionedSite site(kSmallTree);
    site.define(kTwoTenants);
    site.start();
    const auto keys = all_pkeys(site.lab);
    for (const auto& [port, table] : keys) site.lab.network.set_pkeys(port, {0xffff, 0x8001});
    site.lab.run_for(11s);
    CHECK((all_pkeys(site.lab) == keys));
}

TEST_CASE_METHOD(PartitionedSite, "a host that keeps changing its port causes few checks, and hides no other writer") {
    define(kTwoTenants);
    start();
    const auto keys = all_pkeys(lab);
    for (int change = 0; change < 600; ++change) {
        lab.network.set_pkeys(lab.end_port("node5"), {0xffff, 0x8001});
        lab.run_for(3s);
    }
    CHECK(sm.log.count("checking the whole fabric") <= 8);
    for (const auto& [port, table] : keys) lab.network.set_pkeys(port, {0xffff, 0x8001});
    lab.network.mutable_fabric()[sm.port].info.set(IB_PORT_SMLID_F, lab.lid("node5"));
    lab.run_for(11s);
    CHECK((all_pkeys(lab) == keys));
}

TEST_CASE_METHOD(PartitionedSite,
                 "beside a master that ignores us nothing is written, and all is mended when it goes") {
    flags = {"-p", "5"};
    define(kTwoTenants);
    start();
    const auto keys = all_pkeys(lab);
    Settings stray = lab_settings();
    stray.ignore_other_sm = true;
    stray.partitions = std::make_shared<const policy::Partitions>(policy::Partitions::open());
    stray.sm_priority = GENERATE(0, 15);
    stray.sm_key = GENERATE(1, 2);
    disguise(lab, lab.end_port("node9"));
    ManagerHost& other = lab.start_manager("node9", stray);
    lab.run_for(15s);
    const auto sets = sm->status().smps.sets;
    lab.run_for(2min);
    CHECK(sm->status().smps.sets == sets);
    CHECK(table("node2") == PKeys{0xffff});
    CHECK_THAT(problems_of(sm), contains("node9") && contains("runs a second master"));

    other.kill();
    lab.run_for(11s);
    CHECK(table("node2") == keys.at(lab.end_port("node2")));
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK_THAT(problems_of(sm), contains("somebody else has changed") && !contains("second master"));
}

TEST_CASE("error traps count only from the device that they name") {
    Lab lab(kWideTree);
    Settings settings = lab_settings();
    settings.babbling_port_policy = true;
    const ManagerHost& sm = lab.bring_up(settings);
    const auto entries = all_entries(lab);
    sim::Client host(lab.network, lab.end_port("node9"));
    for (unsigned count = 0; count < 300; ++count) {
        Attribute notice;
        notice.set(IB_NOTICE_IS_GENERIC_F, 1);
        notice.set(IB_NOTICE_TRAP_NUMBER_F, count % 10 == 0 ? trap::kBadMKey : trap::kLinkIntegrity + count % 3);
        notice.set(IB_NOTICE_ISSUER_LID_F, lab.lid("leaf2"));
        trap::kPortNumber.write(notice.bytes, 4);
        Mad mad = Mad::request(MadClass::lid_routed, Method::trap, static_cast<std::uint16_t>(SmpAttribute::notice));
        mad.set_smp_data(notice);
        host.send({lab.lid("node0")}, mad.bytes, {}, [](const Message&) {});
        lab.run_for(10ms);
    }
    REQUIRE(sm->status().traps >= 300);
    CHECK((all_entries(lab) == entries));
    CHECK_THAT(problems_of(sm) + lab.faults(), Catch::Matchers::Equals(""));
    CHECK(sm.log.count("wrong M_Key") == 0);
}

}  // namespace
}  // namespace weft
