#include "history/counter_queries.hpp"

#include "history/rounds.hpp"

namespace weft::history {
namespace {

using Series = std::map<Place, std::vector<CounterStep>>;

Period joined(Period a, Period b) { return {std::min(a.since, b.since), std::max(a.until, b.until)}; }

Period hull_of(const std::vector<StoredRound>& rounds, Period start) {
    for (const StoredRound& round : rounds) start = joined(start, round.period);
    return start;
}

void add_to_ports(std::map<Place, perf::Counts>& ports, const Sheet& sheet) {
    for (std::size_t row = 0; row < sheet.size(); ++row) {
        perf::Counts counts{};
        sheet.add_row_to(counts, row);
        if (counts != perf::Counts{})
            sheet.add_row_to(ports.try_emplace(ports.end(), sheet.places()[row])->second, row);
    }
}

/// Calls `visit(place, sheet, row)` for each of these ports that the round has.
template <typename Visit>
void visit_ports(const Database& database, const StoredRound& round, const std::set<Place>& ports, Visit visit) {
    const Sheet sheet = read_sheet(database, round, ports);
    for (const Place& place : ports) {
        const auto found = std::ranges::lower_bound(sheet.places(), place);
        if (found != sheet.places().end() && *found == place) visit(place, sheet, found - sheet.places().begin());
    }
}

/// Rounds that end in the same of `most` equal slices become one step.
Series traffic_series(const Database& database, const std::vector<StoredRound>& rounds, const std::set<Place>& ports,
                      unsigned most) {
    const WallTime first = rounds.front().period.until;
    const Tick width = (rounds.back().period.until - first) / most + 1ms;
    const auto slice_of = [&](Period period) { return (period.until - first) / width; };
    Series series;
    for (const StoredRound& round : rounds)
        visit_ports(database, round, ports, [&](Place place, const Sheet& sheet, std::size_t row) {
            std::vector<CounterStep>& steps = series[place];
            if (rounds.size() <= most || steps.empty() || slice_of(steps.back().period) != slice_of(round.period))
                steps.push_back({round.period});
            steps.back().period = joined(steps.back().period, round.period);
            sheet.add_row_to(steps.back().counts, row);
        });
    return series;
}

void add_rates(const Database& database, perf::Readings& readings, Tick tick) {
    const std::vector<StoredRound> rounds = rounds_in(database, RoundKind::traffic, {readings.time, readings.time});
    if (rounds.empty() || readings.history.empty()) return;
    const auto distance = [&](const StoredRound& round) { return std::chrono::abs(round.tick - tick); };
    const Sheet sheet = read_sheet(database, *std::ranges::min_element(rounds, {}, distance));
    for (std::size_t row = 0; row < sheet.size(); ++row) {
        perf::Counts counts{};
        sheet.add_row_to(counts, row);
        const double seconds = static_cast<double>(std::max<std::uint64_t>(sheet.milliseconds(row), 1)) / 1000;
        const auto rate = [&](perf::Index index) { return static_cast<double>(counts[index]) / seconds; };
        const perf::PortReading reading{.sent_bytes_per_second = rate(perf::kSentWords) * perf::kBytesPerWord,
                                        .received_bytes_per_second = rate(perf::kReceivedWords) * perf::kBytesPerWord,
                                        .wait_per_second = rate(perf::kWait),
                                        .has_rates = true};
        readings.ports.emplace_hint(readings.ports.end(), sheet.places()[row], reading);
    }
}

/// Each round takes the stored errors that end nearer to its own end than to another's.
void add_recent_errors(const Database& database, perf::Readings& readings, Tick tick) {
    Duration age{};
    Duration later_length{};
    for (std::size_t left = readings.history.size(); left > 0; --left) {
        perf::Round round{readings.history[left - 1]->length};
        const WallTime until = readings.time - std::chrono::floor<Tick>(age - later_length / 2);
        const WallTime since = readings.time - std::chrono::floor<Tick>(age + round.length / 2) + 1ms;
        for (const StoredRound& stored : rounds_in(database, RoundKind::errors, {since, until}))
            if (stored.period.until <= until && stored.tick <= tick)
                add_to_ports(round.errors, read_sheet(database, stored));
        age += round.length;
        later_length = round.length;
        readings.history[left - 1] = std::make_shared<const perf::Round>(std::move(round));
    }
}

}  // namespace

std::optional<CounterSums> read_sums(const Database& database, Period period) {
    const std::vector<StoredRound> traffic = rounds_in(database, RoundKind::traffic, period);
    const std::vector<StoredRound> errors = rounds_in(database, RoundKind::errors, period);
    if (traffic.empty() && errors.empty()) return std::nullopt;
    constexpr Period kNoPeriod{WallTime::max(), WallTime::min()};
    CounterSums sums{.period = hull_of(traffic, hull_of(errors, kNoPeriod)),
                     .error_period = hull_of(errors, kNoPeriod)};
    for (const StoredRound& round : traffic) {
        const Period asked{std::max(period.since, round.period.since), std::min(period.until, round.period.until)};
        sums.error_period = joined(sums.error_period, round.tier == 0 ? round.period : asked);
    }
    add_to_ports(sums.ports, sum_of(database, RoundKind::traffic, traffic));
    add_to_ports(sums.ports, sum_of(database, RoundKind::errors, errors));
    return sums;
}

Series read_series(const Database& database, const std::set<Place>& ports, Period period, unsigned most) {
    const std::vector<StoredRound> traffic = rounds_in(database, RoundKind::traffic, period);
    if (traffic.empty() || most == 0) return {};
    Series series = traffic_series(database, traffic, ports, most);
    Period covered = hull_of(traffic, traffic.front().period);
    covered.since += 1ms;
    for (const StoredRound& round : rounds_in(database, RoundKind::errors, covered))
        visit_ports(database, round, ports, [&](Place place, const Sheet& sheet, std::size_t row) {
            const auto found = series.find(place);
            if (found == series.end()) return;
            std::vector<CounterStep>& steps = found->second;
            const auto end_of = [](const CounterStep& step) { return step.period.until; };
            const auto step = std::ranges::lower_bound(steps, round.period.until, {}, end_of);
            sheet.add_row_to(step == steps.end() ? steps.back().counts : step->counts, row);
        });
    return series;
}

void complete_readings(const Database& database, perf::Readings& readings, Tick tick) {
    add_rates(database, readings, tick);
    add_recent_errors(database, readings, tick);
}

}  // namespace weft::history
