#pragma once

#include <map>
#include <string>

#include "mad/constants.hpp"

namespace weft::sim {

/// One virtual port of an adapter's port.
struct VirtualFunction {
    // What the host has chosen.
    Guid guid = 0;
    /// 0: the same as `guid`.
    Guid node_guid = 0;
    std::string description;
    bool needs_lid = true;
    /// Without `needs_lid`: the index of the port whose LID it borrows.
    std::uint16_t lid_index = 0;
    std::uint16_t capabilities = 0;
    std::uint16_t partition_cap = 128;

    // What it holds. It is Down while virtualization is off or the link is down.
    PortState state = PortState::down;
    Lid lid = 0;
    /// Entries past the end of this are 0.
    std::vector<std::uint16_t> pkeys{kDefaultPKey};
    std::uint16_t pkey_violations = 0;
    /// How often it was told to register again while it was Active.
    unsigned reregistrations = 0;
};

/// By index, from 1.
using VirtualFunctions = std::map<std::uint16_t, VirtualFunction>;

}  // namespace weft::sim
