#pragma once

#include "manager/role.hpp"

namespace weft {

/// Serves the hosts before a new master has read the fabric: from `last_look`, its model as a standby, and from the
/// state that it copied. It holds the election, and if we win, starts the SA and points the hosts at it. Beside that it
/// writes only our own P_Keys, and it does nothing where the copy does not fit a spot check. A sweep from an empty
/// model must follow.
/// Returns whether it has begun our term as master.
TaskFor<bool> take_over_from_copy(const Services& services, std::shared_ptr<const Fabric> last_look);

}  // namespace weft
