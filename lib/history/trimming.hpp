// Dropping what is too old, or has no room.
#pragma once

#include "history/database.hpp"

namespace weft::history {

void drop_before(Database& database, Tick horizon);
/// Drops the oldest twentieth of the events, moments, counters or jobs: of whichever is furthest over its share, so
/// that a flood of one does not drive out the others. False if there is nothing left to drop.
bool drop_some(Database& database);

}  // namespace weft::history
