#pragma once

#include "config/settings.hpp"
#include "model/fabric.hpp"
#include "model/lids.hpp"

namespace weft {

/// The LIDs of virtual ports. A physical port gets one only if it runs with it, or if no other is left.
struct LentLids {
    std::vector<Lid> running;
    /// Nobody manages their holders, if there are any. They also go to the ports that are remembered there.
    std::vector<Lid> withheld;
};

/// Gives every end port its LIDs; those for which none is left are absent from the result.
///
/// A LID that is in use on a running link stays, and of two such ports the one we remember there keeps it. Then
/// come remembered LIDs, then what an idle port happens to hold, then the lowest free range. LIDs of absent
/// ports are given away last. `first_sweep` lets `reassign_lids` and `honor_guid2lid_file` take effect.
/// `in_force` is what we last gave out as this master, and goes first: whoever else has changed it had no right to.
/// `unseen` may be in use behind a silent device, and go only to ports that hold them or are remembered there.
LidMap assign_lids(const Fabric& fabric, const LidMap& remembered, const Settings& settings, bool first_sweep,
                   const std::vector<Lid>& unseen = {}, const LidMap& in_force = {}, const LentLids& lent = {});

/// The same for these end ports alone, after a first sweep. All others keep what `settled` gives them.
LidMap add_lids(const Fabric& fabric, const std::vector<PortRef>& ports, LidMap settled, const LidMap& remembered,
                const Settings& settings, const LidMap& in_force, const LentLids& lent);

}  // namespace weft
