#pragma once

#include "manager/order.hpp"
#include "reports/request.hpp"

namespace weft::control {

/// Where an order that adds to a partition will not do what it seems to: one sentence each.
std::vector<std::string> partition_warnings(const Request& request, const Order& order);

}  // namespace weft::control
