// The commands that start, end and show virtual ports.
#pragma once

#include "sim/network.hpp"

namespace weft::sim {

bool is_vport_command(std::string_view command);
/// Returns what to print. Throws an Error, and changes nothing, if anything is wrong.
std::string run_vport_command(Network& network, std::string_view command, PortRef port,
                              std::span<const std::string> operands);

}  // namespace weft::sim
