// The table of events.
#pragma once

#include "history/database.hpp"
#include "history/reader.hpp"

namespace weft::history {

void write_events(Database& database, std::span<const StoredEvent> events, Tick tick);
std::vector<StoredEvent> read_events(const Database& database, const EventQuery& query);
std::vector<EventTally> read_tallies(const Database& database, Period period, unsigned slices);
/// Of the first and the last that were recorded. Empty if there are none.
std::vector<WallTime> outer_event_times(const Database& database);

}  // namespace weft::history
