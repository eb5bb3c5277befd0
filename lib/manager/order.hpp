#pragma once

#include "plan/network_builder.hpp"
#include "policy/steering.hpp"

namespace weft {

/// What an operator asks a running manager to do. It has been checked against the manager's status.
struct Order {
    enum class Kind { none, sweep, reroute, drain, undrain, disable_port, enable_port, edit_partition };

    Kind kind = Kind::none;
    /// For a port, the switch's end comes first.
    std::vector<Place> places;
    /// The places or the partition, for the log.
    std::string subject;
    std::uint16_t pkey = 0;
    policy::PartitionEdit edit;
};

}  // namespace weft
