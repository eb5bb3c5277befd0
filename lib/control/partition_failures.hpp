#pragma once

#include "control/order_failures.hpp"

namespace weft::control {

/// A sentence for each P_Key table that does not hold what an order about a partition has changed. It needs a snapshot.
std::vector<std::string> partition_failures(const Order& order, const Status& status);

}  // namespace weft::control
