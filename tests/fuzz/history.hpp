// What the history's database holds in its blobs.
#pragma once

#include <string>

namespace weft::fuzz {

/// The edits that make a moment from nothing.
void take_moment(const std::string& input);
/// A block of a round of counters.
void take_counter_block(const std::string& input);

}  // namespace weft::fuzz
