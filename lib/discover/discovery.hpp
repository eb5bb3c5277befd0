// Brings the model in line with the wire. A cold start is the case where the model is empty.
//
// Work goes in rounds. Within one, every answer leads straight to the next questions; between them, silence is
// judged and directed routes are renewed. Walk has the rounds, DeviceReader reads devices, CableTracer finds out what
// is cabled to what, and SilentSwitches finds what is to blame when a switch does not answer.
#pragma once

#include "access/context.hpp"
#include "access/scope.hpp"
#include "base/task.hpp"
#include "model/delta.hpp"

namespace weft {

struct Observation {
    Delta delta;
    /// Our own port answers and has a link to a device that does, or belongs to a switch.
    bool has_link = false;
    /// Why a link that is up is of no use.
    std::string obstacle;
    /// The obstacle is that the fabric is built of planes.
    bool has_planes = false;
    std::vector<Failure> failures;
    std::vector<Drift> drift;
};

/// Takes what is in `scope`, and what is added to it soon after. `fabric` is the model of `context`. Only the master
/// may acknowledge a switch's PortStateChange: that would hide it from anybody else.
TaskFor<Observation> discover(Fabric& fabric, SweepContext context, Guid local_port, bool is_master, Scope& scope);

}  // namespace weft
