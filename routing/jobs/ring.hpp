// Routes for a ring, in which each port sends to the next of its rail, and the last to the first.
#pragma once

#include "routing/jobs/choices.hpp"
#include "routing/jobs/ring_load.hpp"

namespace weft::routing {

struct RingFlow {
    SwitchId from = 0;
    JobPort to;
    Links path;
};

/// Those that cross a link between switches.
std::vector<RingFlow> ring_flows(const Graph& graph, std::span<const Row> lfts, std::span<const Rail> rails);
void add_flows(RingLoad& load, std::span<const RingFlow> flows);
void remove_flows(RingLoad& load, std::span<const RingFlow> flows);
/// `counts` include `flows`.
Contention ring_contention(std::span<const RingFlow> flows, const FlowCounts& counts);

/// Gives other paths to the flows whose destinations are the job's own, and returns their contention. `others` are the
/// flows of other rings, and are left as they were. With `keeps_paths`, a flow stays where it is unless it is in the
/// way.
Contention route_ring(PathChoices& choices, std::span<RingFlow> flows, RingLoad& others, bool keeps_paths);

}  // namespace weft::routing
