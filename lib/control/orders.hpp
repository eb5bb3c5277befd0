// The commands that change something. Each checks its request against the live model, fills in the order, and returns
// the answer.
#pragma once

#include "manager/order.hpp"
#include "reports/request.hpp"

namespace weft::control {

/// Throws an Error otherwise.
void require_master(const Status& status);

/// The port GUID of the manager that a request for a handover names, or 0 if it names none.
Guid find_heir(const Request& request);

Json order_drain(const Request& request, Order& order);
Json order_undrain(const Request& request, Order& order);
Json order_port(const Request& request, Order& order);
Json order_partition(const Request& request, Order& order);
/// What UFM's REST API asks: the same by P_Key and port GUIDs alone, and only of a master.
Json order_pkey(const Request& request, Order& order);
Json order_forget(const Request& request, Order& order);
Json order_job_start(const Request& request, Order& order);
Json order_job_end(const Request& request, Order& order);
/// For `OrderOutcome::failures`. It may add to the answer.
std::vector<std::string> job_failures(const Order& order, const Status& status, Json& result);

}  // namespace weft::control
