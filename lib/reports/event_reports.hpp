// What has happened, from the history and from the memory of this run.
#pragma once

#include "reports/request.hpp"

namespace weft::control {

/// Without a history, or if it fails, the answer is from memory.
Json events_report(const Request& request);
/// The span and the marks of a time axis.
Json history_report(const Request& request);

}  // namespace weft::control
