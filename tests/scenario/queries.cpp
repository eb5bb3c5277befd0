// The SA, as hosts see it.
#include "tests/lab/sa_client.hpp"
#include "tests/scenario/fabrics.hpp"
#include "tests/support/catch.hpp"

namespace weft::path_record {
namespace {

constexpr std::uint64_t kPrefix = 0xfe80000000000000;

TEST_CASE("paths are found by LID or GID") {
    Lab lab(kEdrTree);
    lab.bring_up();
    const auto guid = [&](const char* name) { return lab.fabric()[lab.end_port(name)].guid; };
    auto by_gid = SaRequest(SaAttribute::path_record)
                      .with(kSourcePrefix, kPrefix)
                      .with(kSourceGuid, guid("node1"))
                      .with(kDestinationPrefix, kPrefix)
                      .with(kDestinationGuid, guid("node9"))
                      .with(kReversible, 1)
                      .with(kPathCount, 1)
                      .with(kPKey, 0xffff);
    const SaResponse path = ask_sa(lab, "node1", by_gid);
    CHECK(path.records == ask_sa(lab, "node1", path_between(lab, "node1", "node9")).records);
    CHECK(path[kDestinationLid] == lab.lid("node9"));
    CHECK(path[kRate] == 16);
    CHECK(path[kMtu] == 5);
    CHECK(path[kLifetime] == 18);
    CHECK(path[kReversible] == 1);
    CHECK(ask_sa(lab, "node1", path_between(lab, "node1", "node1"))[kLifetime] == 0);
    CHECK(ask_sa(lab, "node1", path_between(lab, "node1", "spine1")).records.size() == 1);

    const auto status_with = [&](const Component& component, std::uint64_t value) {
        return ask_sa(lab, "node1", SaRequest(by_gid).with(component, value)).status;
    };
    CHECK(status_with(kDestinationGuid, 0x1234) == status::kNoRecords);
    CHECK(status_with(kDestinationPrefix, 0x1234) == status::kNoRecords);
    CHECK(status_with(kPKey, 0x8001) == status::kNoRecords);
    CHECK(status_with(kDestinationLid, lab.lid("node2")) == status::kInvalidRequest);
    CHECK(status_with(kServiceIdLow, 7) == status::kMissingComponents);
}

TEST_CASE("selectors filter or lower MTU, rate and lifetime") {
    Lab lab(kEdrTree);
    lab.bring_up();
    const auto chosen = [&](const Component& selector, Selector how, const Component& field, unsigned asked) -> int {
        const SaResponse response =
            ask_sa(lab, "node0",
                   path_between(lab, "node0", "node9").with(selector, static_cast<unsigned>(how)).with(field, asked));
        return response.status == status::kOk ? static_cast<int>(response[field]) : -response.status;
    };
    CHECK(chosen(kMtuSelector, Selector::greater, kMtu, 4) == 5);
    CHECK(chosen(kMtuSelector, Selector::greater, kMtu, 5) == -status::kNoRecords);
    CHECK(chosen(kMtuSelector, Selector::less, kMtu, 4) == 3);
    CHECK(chosen(kMtuSelector, Selector::less, kMtu, 1) == -status::kNoRecords);
    CHECK(chosen(kMtuSelector, Selector::exactly, kMtu, 2) == 2);
    CHECK(chosen(kMtuSelector, Selector::exactly, kMtu, 9) == -status::kInvalidRequest);
    CHECK(chosen(kRateSelector, Selector::greater, kRate, 20) == 16);
    CHECK(chosen(kRateSelector, Selector::greater, kRate, 10) == -status::kNoRecords);
    CHECK(chosen(kRateSelector, Selector::less, kRate, 3) == 5);
    CHECK(chosen(kRateSelector, Selector::exactly, kRate, 3) == -status::kNoRecords);
    CHECK(chosen(kRateSelector, Selector::best, kRate, 0) == 16);
    CHECK(chosen(kLifetimeSelector, Selector::less, kLifetime, 10) == 9);
}

TEST_CASE("with LMC, pairs of equal offset come first, and replies leave from the LID that was asked") {
    Lab lab(kEdrTree);
    Settings settings = lab_settings();
    settings.lmc = 2;
    lab.bring_up(settings);
    CHECK_THAT(lab.faults(), Catch::Matchers::Equals(""));
    auto request = SaRequest(SaAttribute::path_record, Method::get_table)
                       .with(kSourcePrefix, kPrefix)
                       .with(kSourceGuid, lab.fabric()[lab.end_port("node1")].guid)
                       .with(kDestinationPrefix, kPrefix)
                       .with(kDestinationGuid, lab.fabric()[lab.end_port("node9")].guid);
    const SaResponse all = ask_sa(lab, "node1", request);
    REQUIRE(all.records.size() == 16);
    for (std::size_t i = 0; i < all.records.size(); ++i) {
        CHECK((kSourceLid.read(all.records[i]) % 4 == kDestinationLid.read(all.records[i]) % 4) == (i < 4));
        CHECK(kPreference.read(all.records[i]) == (i < 4 ? 0 : 2));
    }

    sim::Client mpi(lab.network, lab.end_port("node5"), 4711);
    Address address = mpi.administrator();
    address.lid += 3;
    address.sl = 2;
    address.global = GlobalRoute{lab.network.gid(lab.end_port("node0"))};
    CHECK(ask_sa(lab, mpi, address, request.with(kPathCount, 3)).records.size() == 3);
}

TEST_CASE("tables are whole, and empty ones are a success") {
    Lab lab(kEdrTree);
    lab.bring_up();
    const auto table = [](SaAttribute attribute) { return SaRequest(attribute, Method::get_table); };
    const auto count = [&](const SaRequest& request) { return ask_sa(lab, "node3", request).records.size(); };
    CHECK(count(table(SaAttribute::node_record)) == 18);
    CHECK(count(table(SaAttribute::node_record).with({{48, 8}, 4}, 2)) == 6);
    CHECK(count(table(SaAttribute::path_record)) == 18 * 18);
    CHECK(count(table(SaAttribute::port_info_record).with(port_info_record::kLid, lab.lid("leaf1"))) ==
          lab.fabric()[lab.node("leaf1")].ports.size());
    const SaResponse none = ask_sa(lab, "node3", table(SaAttribute::node_record).with(node_record::kLid, 999));
    CHECK(std::tuple{none.answered, none.status, none.records.size()} == std::tuple{true, 0, 0U});

    auto managers = table(SaAttribute::port_info_record).with(port_info_record::kCapabilities, capability::kIsSm);
    CHECK(count(managers) == 0);
    managers.mad.set(IB_MAD_ATTRMOD_F, 1U << 31);
    CHECK(count(managers) == 1);

    const Guid guid = lab.fabric()[lab.end_port("node7")].guid;
    const SaResponse node =
        ask_sa(lab, "node3", SaRequest(SaAttribute::node_record).with(node_record::kPortGuid, guid));
    CHECK(node[node_record::kLid] == lab.lid("node7"));
    CHECK(ask_sa(lab, "node3", SaRequest(SaAttribute::node_record)).status == status::kTooManyRecords);
    CHECK(count(SaRequest(SaAttribute::class_port_info)) == 1);
    CHECK(ask_sa(lab, "node3", SaRequest(SaAttribute::path_record, Method::set)).status == status::kUnsupported);
}

TEST_CASE("a table past the limit is refused at once") {
    Lab lab(kEdrTree);
    Settings settings = lab_settings();
    settings.lmc = 6;
    lab.bring_up(settings);
    CHECK(ask_sa(lab, "node3", SaRequest(SaAttribute::path_record, Method::get_table)).status == status::kNoResources);
}

TEST_CASE("routing delays no answer, and before the first snapshot a request is held") {
    Lab lab(kEdrTree);
    ManagerHost& sm = lab.bring_up();
    lab.clock.set_work_time(WorkQueue::urgent, 30s);
    lab.cut("leaf3", 4);
    lab.run_for(5s);
    REQUIRE(!sm->idle());
    CHECK(ask_sa(lab, "node1", path_between(lab, "node1", "node4")).records.size() == 1);
    sm.start();
    lab.run_for(5s);
    sim::Client host(lab.network, lab.end_port("node1"));
    std::optional<Message> answer;
    host.send(host.administrator(), path_between(lab, "node1", "node4").mad.bytes, {1s, 100},
              [&](const Message& message) { answer = message; });
    lab.run_for(5s);
    CHECK_FALSE(answer);
    REQUIRE(lab.clock.run_until([&] { return answer.has_value(); }, 2min));
    CHECK_FALSE(answer->timed_out);
    CHECK(Mad::from(answer->mad).status() == status::kOk);
}

}  // namespace
}  // namespace weft::path_record
