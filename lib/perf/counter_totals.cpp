#include "perf/counter_totals.hpp"

namespace weft::perf {

std::uint32_t CounterTotals::note(Place place, const Counts& shown, std::uint32_t wide, Time now) {
    const auto [found, is_first] = entries_.try_emplace(place);
    Entry& entry = found->second;
    Counts added{};
    std::uint32_t to_clear = 0;
    for (unsigned i = 0; i < kCounters.size(); ++i) {
        // A counter that has gone down was cleared, so all that it shows is new.
        added.at(i) = shown.at(i) >= entry.shown.at(i) ? shown.at(i) - entry.shown.at(i) : shown.at(i);
        // The two widths are separate counters.
        if (!is_first && ((wide ^ entry.wide) >> i & 1)) added.at(i) = 0;
        entry.reading.totals.at(i) += added.at(i);
        if (!(wide >> i & 1) && shown.at(i) > ceiling(kCounters.at(i)) / 2) to_clear |= 1U << i;
    }
    const double seconds = in_seconds(now - entry.when);
    entry.when = now;
    entry.shown = shown;
    entry.wide = wide;
    if (is_first && cable_errors(shown) > 0) found_.errors[place] = shown;
    if (is_first || seconds <= 0) return to_clear;
    entry.reading.has_rates = true;
    entry.reading.sent_bytes_per_second = static_cast<double>(added[kSentWords]) * kBytesPerWord / seconds;
    entry.reading.received_bytes_per_second = static_cast<double>(added[kReceivedWords]) * kBytesPerWord / seconds;
    entry.reading.wait_per_second = static_cast<double>(added[kWait]) / seconds;
    if (std::any_of(added.begin(), added.begin() + kErrorCounters, [](std::uint64_t count) { return count > 0; }))
        round_.errors[place] = added;
    return to_clear;
}

void CounterTotals::note_cleared(Place place, std::uint32_t selected, const Counts& shown) {
    const auto found = entries_.find(place);
    for (unsigned i = 0; found != entries_.end() && i < kCounters.size(); ++i)
        if (selected >> i & 1)
            found->second.shown.at(i) = shown.at(i) < found->second.shown.at(i) ? 0 : found->second.shown.at(i);
}

std::shared_ptr<Readings> CounterTotals::close_round(Time now, std::size_t silent_devices,
                                                     const std::function<bool(Place)>& keeps) {
    const auto before = last_close_;
    last_close_ = now;
    if (before) {
        for (auto& [place, entry] : entries_)
            if (entry.when < *before) entry.reading = {entry.reading.totals};
        round_.length = now - *before;
        history_.push_back(std::make_shared<const Round>(std::exchange(round_, {})));
        if (history_.size() > Readings::kMostRounds) history_.pop_front();
    }
    std::erase_if(entries_, [&](const auto& entry) { return !keeps(entry.first); });
    std::erase_if(found_.errors, [&](const auto& entry) { return !keeps(entry.first); });
    auto readings = std::make_shared<Readings>(Readings{{}, history_, ++rounds_, silent_devices, found_});
    for (const auto& [place, entry] : entries_)
        readings->ports.emplace_hint(readings->ports.end(), place, entry.reading);
    return readings;
}

}  // namespace weft::perf
