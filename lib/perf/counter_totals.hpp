#pragma once

#include "perf/readings.hpp"

namespace weft::perf {

/// Turns what devices show into totals. Their counters stop at a ceiling, and anybody may clear them.
class CounterTotals {
public:
    /// `wide` has the counters with 64 bits. Returns the counters that should be cleared
    /// before they stop, as CounterSelect bits.
    std::uint32_t note(Place place, const Counts& shown, std::uint32_t wide, Time now);
    /// The device has cleared these, and shows `shown`.
    void note_cleared(Place place, std::uint32_t selected, const Counts& shown);
    /// Ends a round. Ports that `keeps` rejects are forgotten.
    std::shared_ptr<Readings> close_round(Time now, std::size_t silent_devices,
                                          const std::function<bool(Place)>& keeps);

private:
    struct Entry {
        PortReading reading;
        Counts shown{};
        std::uint32_t wide = 0;
        Time when{};
    };

    std::map<Place, Entry> entries_;
    Round round_;
    Round found_;
    std::optional<Time> last_close_;
    std::deque<std::shared_ptr<const Round>> history_;
    std::uint64_t rounds_ = 0;
};

}  // namespace weft::perf
