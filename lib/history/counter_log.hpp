#pragma once

#include "history/database.hpp"
#include "perf/readings.hpp"

namespace weft::history {

/// Writes what the ports have counted from one Readings to the next.
class CounterLog {
public:
    explicit CounterLog(Database& database) : database_(database) {}

    /// `readings` may be null, or those of last time. True if it has written a round.
    bool add(const std::shared_ptr<const perf::Readings>& readings, Tick tick);

private:
    Database& database_;
    std::shared_ptr<const perf::Readings> last_;
};

}  // namespace weft::history
