#pragma once

#include <map>

#include "routing/model/groups.hpp"

namespace weft::routing {

/// The groups that an engine has given. GUIDs and port numbers outlast the numbers and LIDs of a network.
struct ProposedGroups {
    /// By the GUID of a switch, and then by that of the switch whose hosts the ports lead to.
    std::map<std::uint64_t, std::map<std::uint64_t, PortSet>> ports;
};

}  // namespace weft::routing
