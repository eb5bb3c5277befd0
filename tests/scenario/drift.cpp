// What changes behind the manager's back.
#include "tests/lab/lab.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"

namespace weft {
namespace {

Settings settings_with_qos() {
    Settings settings = lab_settings();
    settings.qos = true;
    return settings;
}

/// The next such Set to `node` is acknowledged as it was sent, but leaves zeros, as if an older one had overtaken it.
void spoil_next_set(Lab& lab, NodeId node, SmpAttribute attribute) {
    lab.network.filter([=, first = std::make_shared<std::optional<Mad>>()](PortRef, PortRef to, Mad& mad) {
        std::optional<Mad>& spoilt = *first;
        if (!mad.is_smp() || mad.smp_attribute() != attribute) return true;
        if (!spoilt && to.node == node && mad.method() == Method::set) {
            spoilt = mad;
            mad.set_smp_data({});
        } else if (spoilt && mad.is_response() && mad.tid() == spoilt->tid()) {
            mad.set_smp_data(spoilt->smp_data());
        }
        return true;
    });
}

TEST_CASE("the periodic sweep mends a table and a port that have drifted") {
    Lab lab(kWideTree);
    const ManagerHost& sm = lab.bring_up();
    lab.network.set_forward(lab.node("leaf3"), lab.lid("node1"), 1);
    lab.network.mutable_fabric()[lab.end_port("node9")].info.set(IB_PORT_SMLID_F, 77);
    lab.run_for(3min);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK_THAT(sm.log.text, contains("leaf3 has changed behind our back"));
}

TEST_CASE("P_Keys, SL2VL maps and arbitration that have drifted are written again, once") {
    Lab lab(kTree);
    spoil_next_set(lab, lab.node("node4"), SmpAttribute::vl_arbitration);
    const ManagerHost& sm = lab.bring_up(settings_with_qos());
    const PortRef host = lab.end_port("node2");
    const std::vector<std::uint16_t> keys = lab.network.pkeys(host);
    const unsigned vl = lab.network.vl(lab.node("leaf1"), 2, 4, 3);
    const auto is_arbitrated_as_others = [&] {
        return lab.network.vl_arbitration(lab.end_port("node4"), 1) == lab.network.vl_arbitration(host, 1);
    };
    REQUIRE(!is_arbitrated_as_others());
    lab.network.set_pkeys(host, {keys.at(0), 0x8123});
    lab.network.set_vl(lab.node("leaf1"), 2, 4, 3, vl ^ 1);
    lab.run_for(10min);
    CHECK(std::ranges::count(lab.network.pkeys(host), 0x8123) == 0);
    CHECK(lab.network.vl(lab.node("leaf1"), 2, 4, 3) == vl);
    CHECK(is_arbitrated_as_others());
    CHECK(sm.log.count("behind our back") == 3);
    const std::uint64_t sets = lab.counters().sets;
    lab.run_for(10min);
    CHECK(lab.counters().sets == sets);
}

TEST_CASE("QoS tables whose Sets were lost are written before the links come up") {
    const SmpAttribute lost = GENERATE(SmpAttribute::sl2vl, SmpAttribute::vl_arbitration);
    Lab lab(kTree);
    lab.network.filter([&](PortRef, PortRef to, Mad& mad) {
        return to.node != lab.node("leaf2") || !mad.is_smp() || mad.smp_attribute() != lost || lab.clock.now() > 700ms;
    });
    Settings settings = settings_with_qos();
    settings.sweep_interval = 0;
    lab.start_manager("", settings);
    lab.run_for(20s);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    CHECK(lab.network.vl(lab.node("leaf2"), 1, 4, 3) == 3);
    CHECK(lab.network.vl_arbitration(lab.port("leaf2", 4), 1) == lab.network.vl_arbitration(lab.port("leaf1", 4), 1));
}

}  // namespace
}  // namespace weft
