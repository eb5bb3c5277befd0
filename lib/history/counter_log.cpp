#include "history/counter_log.hpp"

#include <cmath>

#include "history/rounds.hpp"

namespace weft::history {
namespace {

/// It starts where the last one ended, unless the clock has stepped.
Period period_between(const perf::Readings& before, const perf::Readings& after) {
    const Period by_clock{bounded(before.time), bounded(after.time)};
    const std::size_t rounds = after.rounds - before.rounds;
    if (rounds > after.history.size()) return {std::min(by_clock.since, by_clock.until - 1ms), by_clock.until};
    Duration measured{};
    for (std::size_t i = 1; i <= rounds; ++i) measured += after.history[after.history.size() - i]->length;
    const Tick length = std::max(std::chrono::round<Tick>(measured), Tick(1));
    const Tick shown = by_clock.until - by_clock.since;
    if (shown > 0ms && std::chrono::abs(shown - length) < 2s) return by_clock;
    return {by_clock.until - length, by_clock.until};
}

/// Nothing if its totals have started again.
std::optional<perf::Counts> counted_between(const perf::PortReading& before, const perf::PortReading& after) {
    perf::Counts counts{};
    for (std::size_t i = 0; i < counts.size(); ++i) {
        if (after.totals[i] < before.totals[i]) return std::nullopt;
        counts[i] = after.totals[i] - before.totals[i];
    }
    return counts;
}

/// Ports are not all read at once, and one may have been silent for some rounds.
std::uint64_t milliseconds_for(const perf::Counts& counts, const perf::PortReading& reading, Period round) {
    const double bytes =
        static_cast<double>(counts[perf::kSentWords] + counts[perf::kReceivedWords]) * perf::kBytesPerWord;
    const double rate = reading.sent_bytes_per_second + reading.received_bytes_per_second;
    return bytes > 0 && rate > 0 ? std::llround(1000 * bytes / rate) : (round.until - round.since).count();
}

}  // namespace

bool CounterLog::add(const std::shared_ptr<const perf::Readings>& readings, Tick tick) {
    const auto before = std::exchange(last_, readings);
    // Each term as master counts its rounds from 1.
    if (!readings || !before || readings->rounds <= before->rounds) return false;
    const Period period = period_between(*before, *readings);
    Sheet traffic(RoundKind::traffic);
    Sheet errors(RoundKind::errors);
    auto old = before->ports.begin();
    for (const auto& [place, reading] : readings->ports) {
        while (old != before->ports.end() && old->first < place) ++old;
        if (old == before->ports.end() || old->first != place) continue;
        const std::optional<perf::Counts> counts = counted_between(old->second, reading);
        if (!counts || (!reading.has_rates && *counts == perf::Counts{})) continue;
        traffic.append(place, *counts, milliseconds_for(*counts, reading, period));
        if (std::any_of(counts->begin(), counts->begin() + perf::kErrorCounters, std::identity{}))
            errors.append(place, *counts);
    }
    write_round(database_, {.tick = tick, .kind = RoundKind::traffic, .period = period}, traffic);
    if (errors.size() > 0) write_round(database_, {.tick = tick, .kind = RoundKind::errors, .period = period}, errors);
    return true;
}

}  // namespace weft::history
