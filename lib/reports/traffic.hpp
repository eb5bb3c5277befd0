// Whose traffic the programmed routes put on which links. Only the first LID of a port is followed.
// Adaptive routes are followed by the model of even spreading.
#pragma once

#include "reports/request.hpp"

namespace weft::control {

Json users_report(const Request& request);
Json contention_report(const Request& request);
/// The same on other cables and routes than those of the request, which still gives the hosts their names.
Json contention_on(const Snapshot& snapshot, const Request& request);

}  // namespace weft::control
