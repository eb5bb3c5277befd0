#pragma once

#include "manager/order.hpp"
#include "reports/request.hpp"

namespace weft::control {

/// What the devices of `status` lack of an order, one sentence each. It also brings the figures in `result` up to date.
std::vector<std::string> find_failures(const Order& order, const Status& status, Json& result);

}  // namespace weft::control
