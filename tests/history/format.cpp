#include "history/compression.hpp"
#include "history/packing.hpp"
#include "model/hardware.hpp"
#include "plan/job_routes.hpp"
#include "tests/history/diary.hpp"
#include "tests/history/recording/recording.hpp"
#include "tests/operations/desk.hpp"

namespace weft {

// A sample is made once, when its format is new, and never again.
TEST_CASE("write a sample of the present format to sample.db.zst", "[.sample]") {
    Lab lab("fat-tree:leaves=2,spines=2,hosts=2,adaptive=1,vports=1");
    Settings settings = counting_settings();
    settings.adaptive_routing = true;
    settings.virtual_ports = true;
    ManagerHost& sm = lab.add_manager("", settings);
    Recording recording(sm, lab.clock);
    sm.start();
    lab.network.conditions().load = 0.5;
    lab.run_for(5s);
    Desk::send(sm, "job-start", {{"id", "4711"}, {"hosts", "node[0-3]"}, {"route", "ring"}});
    lab.network.set_error_rate(lab.port("leaf1", 3), 2);
    lab.run_for(20s);
    lab.cut("leaf1", 3);
    lab.run_for(20s);
    REQUIRE(recording.reader().runs_of("4711").size() == 1);
    sm.stop();
    sm.settings.history_days = 0;
    sm.start();
    recording.status();
    const Bytes packed = history::compress(history::bytes_of(bytes_of_file(recording.path())));
    std::ofstream("sample.db.zst", std::ios::binary) << std::string(packed.begin(), packed.end());
}

TEST_CASE_METHOD(Diary, "a history of format 1 opens whole") {
    const Bytes sample =
        history::decompress(history::bytes_of(bytes_of_file(WEFT_SOURCE_DIR "/tests/history/format-1.db.zst")));
    folder.write("history.db", {sample.begin(), sample.end()});
    record(1h);
    CHECK(problems().empty());

    const history::StoredEvent down = reader().events({.kinds = {"link_down"}}).at(0);
    CHECK_THAT(down.text, contains("leaf1 port 3"));
    const Status before = reader().at(kNewYear + 24s, status).value();
    const Status after = reader().at(kNewYear + 40s, status).value();
    CHECK_THAT(before.summary, contains("master, subnet up: 4 switches, 4 hosts, routed by ftree"));
    const Place place{down.guids[0], down.ports[0]};
    const Fabric& fabric = before.snapshot->fabric();
    const PortRef port = fabric.port_at(place);
    CHECK(fabric[port].state() == PortState::active);
    CHECK(!after.snapshot->fabric()[port].peer);
    CHECK(std::ranges::count_if(fabric.nodes, [](const Node& node) { return node.groups != nullptr; }) >= 2);
    CHECK(before.snapshot->end_port_table().has_virtual_ports());
    for (const PortRef end : fabric.end_ports()) CHECK(before.snapshot->path(fabric.local, fabric[end].lid()));
    CHECK(before.counters->load(fabric, port).has_value());
    CHECK(before.counters->load(fabric, fabric.local).value() == Approx(0.5).margin(0.001));
    CHECK(before.jobs->running("4711")->hosts.at(3).name == "node3");
    CHECK(before.job_routes->outcomes.size() == 1);
    CHECK(std::ranges::count_if(after.hardware->cables,
                                [](const auto& cable) { return cable.second.gone.has_value(); }) == 1);
    std::uint64_t errors = 0;
    const history::CounterSums sums = reader().sums({}).value();
    for (const auto& [end, counts] : sums.ports) errors += counts[perf::kSymbolErrors];
    CHECK(errors >= 29);
    CHECK(errors <= 40);
}

}  // namespace weft
