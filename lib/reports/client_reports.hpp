// What the hosts are members of.
#pragma once

#include "reports/request.hpp"

namespace weft::control {

Json groups_report(const Request& request);
Json partitions_report(const Request& request);

}  // namespace weft::control
