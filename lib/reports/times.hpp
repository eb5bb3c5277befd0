// Times as operators type and read them. Those without a zone are in this process's local time.
#pragma once

#include <optional>
#include <string>

#include "base/wall_time.hpp"

namespace weft::control {

/// "2027-01-01 03:12:45"
std::string date_text(WallTime time);
/// "2027-01-01 03:12:45 +0100", for a reader who may be in another zone.
std::string zoned_date_text(WallTime time);
/// From seconds since 1970, as JSON has them.
WallTime wall_time_of(double seconds);

/// Takes `now`, seconds since 1970, an age such as 1h30m, a time of day, which is the last such moment, a date, or a
/// date with a time and perhaps a zone. Throws an Error that names any other text.
WallTime parse_time(std::string_view text, WallTime now);
/// The same, but a clock time that ends in whole seconds stands for the end of that second, so that it takes in the
/// events that are printed with it.
WallTime parse_end_time(std::string_view text, WallTime now);
/// Since and until. An end that is not given is the least or greatest time. Throws an Error if they are out of order.
std::pair<WallTime, WallTime> parse_period(const std::optional<std::string>& since,
                                           const std::optional<std::string>& until, WallTime now);

}  // namespace weft::control
