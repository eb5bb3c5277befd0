// Old rounds are merged into longer ones. Their counts are added, so sums stay exact.
//
// Rounds start in tier 0. Each tier has a share of the history's size, and passes its oldest rounds on when it is full.
// A small fabric therefore keeps every round for weeks, and a large one for hours.
#pragma once

#include "history/database.hpp"

namespace weft::history {

/// Makes one merged round. False if no tier is over its share of `size`.
bool thin_once(Database& database, std::uint64_t size);

}  // namespace weft::history
