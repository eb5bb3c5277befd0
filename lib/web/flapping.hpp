#pragma once

#include <set>

#include "manager/status.hpp"

namespace weft::web {

/// Both ends of each cable that has gone down three times in the quarter of an hour before `status.time`. Unlike
/// `Status::held`, this has the cables of hosts, and outlasts a restart.
std::set<Place> flapping_ports(const Status& status);

}  // namespace weft::web
