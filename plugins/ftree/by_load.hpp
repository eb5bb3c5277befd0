// Routes a tree for the hosts that it has.
//
// Each compute host gets a main path to a root, which all traffic to it joins. On a regular tree that is optimal and
// final; on any other it is where the balancer starts. The balancer weighs every link for every host, so a large tree
// that lacks few cables is first tried with D-mod-k, and only its overloaded links are looked at.
#pragma once

#include "routing/sdk/destinations.hpp"
#include "routing/sdk/next_hops.hpp"

namespace weft::routing {

/// Routes every LID. `rule` gives the up*/down* paths of `orientation`, and detours where there are none.
void route_by_load(const Orientation& orientation, const NextHopRule& rule, const HostOrder& hosts, Result& result);

}  // namespace weft::routing
