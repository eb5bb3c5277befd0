// Whose traffic the programmed routes put on which links. Only the first LID of a port is followed.
#pragma once

#include "reports/request.hpp"

namespace weft::control {

Json users_report(const Request& request);
Json contention_report(const Request& request);

}  // namespace weft::control
