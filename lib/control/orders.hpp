// The commands that change something. Each checks its request against the status, and fills in the order.
#pragma once

#include "manager/order.hpp"
#include "reports/request.hpp"

namespace weft::control {

Json order_sweep(const Request& request, Order& order);
Json order_reroute(const Request& request, Order& order);
Json order_drain(const Request& request, Order& order);
Json order_undrain(const Request& request, Order& order);
Json order_port(const Request& request, Order& order);
Json order_partition(const Request& request, Order& order);

}  // namespace weft::control
