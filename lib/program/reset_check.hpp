// An adapter that is reset while its link is in Init comes back in Init, and the Set that arms it restores its LID.
// Only its P_Key table then shows that it has lost what it was given.
#pragma once

#include "base/task.hpp"
#include "program/writer.hpp"

namespace weft {

/// Fails each armed host among `ports` whose P_Keys have gone, so that it is set up afresh before it starts. A later
/// reset needs no check, since it leaves the port in Init, which refuses to become Active.
Task fail_reset_hosts(Writer& writer, std::vector<PortRef> ports);

}  // namespace weft
