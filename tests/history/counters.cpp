#include "tests/history/diary.hpp"
#include "tests/history/recording/recording.hpp"
#include "tests/operations/desk.hpp"

namespace weft {

TEST_CASE_METHOD(Diary, "thinning keeps every sum exact, and errors keep their round") {
    constexpr std::size_t kPorts = 1200;
    limit(30, 4);
    count(kPorts, 0s);
    for (int round = 1; round <= 80; ++round) count(kPorts, 3min, round == 7 ? 13 : 0);

    const history::CounterSums sums = reader().sums({}).value();
    CHECK(sums.period.since == kNewYear);
    CHECK(sums.period.until == status.time);
    std::map<Place, perf::Counts> totals;
    for (const auto& [port, reading] : status.counters->ports) totals[port] = reading.totals;
    CHECK((sums.ports == totals));

    for (const auto& [port, steps] : reader().series({place(0), place(kPorts - 1)}, {}, 1000)) {
        CHECK(steps.size() < 40);
        CHECK(steps.front().period.until - steps.front().period.since >= 15min);
        CHECK(steps.back().period.until - steps.back().period.since == 3min);
        perf::Counts sum{};
        for (const history::CounterStep& step : steps)
            std::ranges::transform(sum, step.counts, sum.begin(), std::plus{});
        CHECK(sum == totals.at(port));
    }
    CHECK(reader().series({place(0), place(kPorts - 1), {1, 1}}, {}, 5).size() == 2);
    CHECK(reader().series({place(0)}, {}, 5).at(place(0)).size() <= 5);

    const history::CounterSums hit = reader().sums({kNewYear + 19min, kNewYear + 20min}).value();
    CHECK(hit.ports.at(place(0))[perf::kSymbolErrors] == 13);
    CHECK(hit.error_period.since == kNewYear + 18min);
    CHECK(hit.error_period.until == kNewYear + 21min);
    CHECK(reader().sums({kNewYear + 22min, kNewYear + 23min})->ports.at(place(0))[perf::kSymbolErrors] == 0);
    CHECK(reader().at(kNewYear + 21min, status)->counters->recent().errors.at(place(0))[perf::kSymbolErrors] == 13);
    CHECK(reader().at(kNewYear + 21min, status)->counters->ports.at(place(0)).sent_bytes_per_second > 0);
    CHECK(reader().at(kNewYear + 24min, status)->counters->recent().errors.empty());
}

TEST_CASE_METHOD(Diary, "what ports showed at the start of a term is not taken for traffic, and the gap stays") {
    count(2, 0s);
    count(2, 1min, 3);
    status.counters = nullptr;
    if (GENERATE(false, true)) record(1s);
    status.time = kNewYear + 5min;
    count(2, 0s, 1000);
    count(3, 1min, 4);

    CHECK(reader().sums({})->ports.at(place(0))[perf::kSymbolErrors] == 7);
    CHECK(!reader().sums({})->ports.contains(place(2)));
    CHECK(!reader().sums({kNewYear + 2min, kNewYear + 4min}));
    const std::vector<history::CounterStep> steps = reader().series({place(0)}, {}, 10).at(place(0));
    REQUIRE(steps.size() == 2);
    CHECK(steps[0].period.until == kNewYear + 1min);
    CHECK(steps[1].period.since == kNewYear + 5min);
}

TEST_CASE_METHOD(Diary, "a round across a step of the clock keeps its true length") {
    count(1, 0s);
    status.time += GENERATE(-5h, 5h);
    count(1, 1min);
    const history::Period period = reader().sums({})->period;
    CHECK(period.since == status.time - 1min);
    CHECK(period.until == status.time);
}

TEST_CASE("the history has each round of a manager, with the errors and the traffic that the cable had") {
    Settings settings = counting_settings();
    settings.sweep_interval = 0;
    Desk desk(kTree, settings);
    Recording recording(desk.sm, desk.lab.clock);
    const PortRef port = desk.lab.port("leaf1", 4);
    const Place place = desk.lab.fabric().place(port);
    desk.lab.network.conditions().load = 0.5;
    desk.lab.run_for(30s);
    desk.lab.network.set_error_rate(port, 2);
    desk.lab.run_for(30s);
    desk.lab.network.set_error_rate(port, 0);
    desk.lab.run_for(35s);

    CHECK(recording.reader().series({place}, {}, 100).at(place).size() == 9);
    CHECK(recording.reader().sums({})->ports.at(place)[perf::kSymbolErrors] == 60);
    const perf::Counts& totals = desk.sm->status().counters->ports.at(place).totals;
    CHECK(recording.reader().sums({})->ports.at(place)[perf::kSentWords] == Approx(totals[perf::kSentWords]));
    CHECK(totals[perf::kSentWords] > 0);
}

}  // namespace weft
