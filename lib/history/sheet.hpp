// What many ports counted in one round, as a row of numbers for each, and its form in the database.
#pragma once

#include "history/packing.hpp"
#include "mad/counters.hpp"
#include "model/cabling.hpp"

namespace weft::history {

/// These numbers are stored. Errors are rare, so they are kept apart and need not be thinned with the traffic.
enum class RoundKind : std::uint8_t { traffic = 0, errors = 1 };

/// A row of traffic has the counters that are no errors, and then the milliseconds between the port's two readings.
constexpr std::size_t kTrafficCounters = perf::kCounters.size() - perf::kErrorCounters;

class Sheet {
public:
    explicit Sheet(RoundKind kind) : kind_(kind) {}

    RoundKind kind() const { return kind_; }
    std::size_t size() const { return places_.size(); }
    /// In order.
    const std::vector<Place>& places() const { return places_; }
    /// Takes the counters of its kind. `place` must come after all others.
    void append(Place place, const perf::Counts& counts, std::uint64_t milliseconds = 0);
    void add_row_to(perf::Counts& counts, std::size_t row) const;
    /// Only for traffic.
    std::uint64_t milliseconds(std::size_t row) const { return values_[row * width() + kTrafficCounters]; }
    void add(const Sheet& other);

    /// Where the block that starts at `first` ends. A node is never split.
    std::size_t end_of_block(std::size_t first) const;
    Bytes pack_block(std::size_t first, std::size_t end) const;
    /// Throws Malformed.
    void append_block(ByteView block);

private:
    std::size_t width() const {
        return kind_ == RoundKind::errors ? std::size_t{perf::kErrorCounters} : kTrafficCounters + 1;
    }
    std::size_t first_counter() const { return kind_ == RoundKind::errors ? 0U : unsigned{perf::kErrorCounters}; }
    std::size_t counters() const {
        return kind_ == RoundKind::errors ? std::size_t{perf::kErrorCounters} : kTrafficCounters;
    }

    RoundKind kind_;
    std::vector<Place> places_;
    /// Row after row.
    std::vector<std::uint64_t> values_;
};

}  // namespace weft::history
