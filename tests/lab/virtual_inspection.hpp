// Judges the virtual ports that the simulated adapters hold. Each check returns the first fault, or nothing.
#pragma once

#include "tests/lab/inspection.hpp"

namespace weft {

/// Of those that are Active: each has a LID that nothing else has, all end ports reach it, and the facing switch port
/// lets its partitions through.
std::string bad_virtual_ports(const sim::Network& network, const Inspection& inspection);
/// One that is not Active although its host's link is, index 0 included.
std::string idle_virtual_port(const sim::Network& network, const Inspection& inspection,
                              const std::set<NodeId>& excused = {});

}  // namespace weft
