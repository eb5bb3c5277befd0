// What is wrong with the subnet, worst first, and what to do about it.
#pragma once

#include "reports/request.hpp"

namespace weft::control {

Json doctor_report(const Request& request);

}  // namespace weft::control
