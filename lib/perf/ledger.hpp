#pragma once

#include "perf/readings.hpp"

namespace weft::perf {

/// Turns what devices show into totals. Their counters stop at a ceiling, and anybody may clear them.
class Ledger {
public:
    /// `is_wide` says for the data counters that they have 64 bits. Returns the counters that should be cleared
    /// before they stop, as CounterSelect bits.
    std::uint32_t note(Place place, const Counts& shown, bool is_wide, Time now);
    /// The device has cleared these, and shows `shown`.
    void note_cleared(Place place, std::uint32_t selected, const Counts& shown);
    /// Ends a round. Ports that `keeps` rejects are forgotten.
    std::shared_ptr<const Readings> close_round(Time now, std::size_t silent_devices,
                                                const std::function<bool(Place)>& keeps);

private:
    struct Entry {
        PortReading reading;
        Counts shown{};
        Time when{};
    };

    std::map<Place, Entry> entries_;
    Round round_;
    std::optional<Time> last_close_;
    std::deque<std::shared_ptr<const Round>> history_;
    std::uint64_t rounds_ = 0;
};

}  // namespace weft::perf
