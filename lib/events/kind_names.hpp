#pragma once

#include "events/kinds.hpp"

namespace weft {

/// The name of every kind of event, so that a mistyped one is not taken for a quiet fabric.
constexpr std::array kEventKindNames = std::to_array<std::string_view>({"adaptive_routing",
                                                                        "capacity_exceeded",
                                                                        "configuration",
                                                                        "configuration_problem",
                                                                        "daemon",
                                                                        "detail",
                                                                        "device_fault",
                                                                        "disruptive_change",
                                                                        "drift",
                                                                        "engine_passed_over",
                                                                        "hardware_missing",
                                                                        "hardware_replaced",
                                                                        "hardware_returned",
                                                                        "job",
                                                                        "join_refused",
                                                                        "link_congested",
                                                                        "link_down",
                                                                        "link_errors",
                                                                        "link_restart",
                                                                        "link_up",
                                                                        "local_port",
                                                                        "login_failed",
                                                                        "order",
                                                                        "order_failed",
                                                                        "order_result",
                                                                        "other_manager",
                                                                        "partition_problem",
                                                                        "partitions",
                                                                        "port_added",
                                                                        "port_disabled",
                                                                        "port_removed",
                                                                        "read_back",
                                                                        "routing",
                                                                        "routing_failed",
                                                                        "routing_problem",
                                                                        "sa",
                                                                        "sa_problem",
                                                                        "sm_state",
                                                                        "storage_problem",
                                                                        "subnet_failed",
                                                                        "subnet_up",
                                                                        "sweep_done",
                                                                        "trap",
                                                                        "unsupported_setting",
                                                                        "virtual_port"});

}  // namespace weft
