// The cables over a period, with those that have died.
#pragma once

#include "reports/request.hpp"

namespace weft::control {

/// `links_report` for the end of the period, with the load and the outages of all of it.
Json links_in_period_report(const Request& request);
/// The sums of the period, and when each link's errors began and ended.
Json errors_in_period_report(const Request& request);
/// The counters of both ends of one link over time.
Json link_history_report(const Request& request);
/// `users_report`, or for a link or switch that has died the one from just before.
Json last_users_report(const Request& request);

}  // namespace weft::control
