// The Reader's answers about counters.
#pragma once

#include "history/database.hpp"
#include "history/reader.hpp"

namespace weft::history {

std::optional<CounterSums> read_sums(const Database& database, Period period);
std::map<Place, std::vector<CounterStep>> read_series(const Database& database, const std::set<Place>& ports,
                                                      Period period, unsigned most);
/// Gives the Readings of the moment at `tick` the rates of their ports, and the errors of their rounds.
void complete_readings(const Database& database, perf::Readings& readings, Tick tick);

}  // namespace weft::history
