// Brings the record of hardware up to date with a look at the fabric. What the look lacks has gone, unless it has been
// replaced, moved or dismissed.
#pragma once

#include "model/fabric.hpp"
#include "model/hardware.hpp"

namespace weft {

struct Replacement {
    Guid old_guid = 0;
    SeenNode old_node;
    Guid new_guid = 0;
};

struct HardwareUpdate {
    Hardware hardware;
    std::vector<Replacement> replacements;
};

/// Whether the record has just the nodes and cables of `fabric` for present.
bool is_in_step(const Hardware& hardware, const Fabric& fabric);

/// `lost_managers` and `former_ports` are left to the caller, and stay as they are.
HardwareUpdate next_hardware(const Hardware& before, const Fabric& fabric, WallTime now);

}  // namespace weft
