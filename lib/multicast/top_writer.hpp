#pragma once

#include "access/context.hpp"
#include "base/task.hpp"
#include "plan/plan.hpp"

namespace weft::multicast {

/// Sets MulticastFDBTop. That is a field of SwitchInfo, which sweeps write too, so it is done within a sweep.
class TopWriter {
public:
    /// Exposes at least `blocks` blocks. A top is never lowered: MLIDs come and go.
    Task write(SweepContext context, const Plan& plan, unsigned blocks);
    /// The `blocks` of the last write.
    unsigned blocks() const { return blocks_; }

private:
    unsigned blocks_ = 0;
    /// Node GUIDs of switches that advertise the field, and refuse it.
    std::set<Guid> refusing_;
};

}  // namespace weft::multicast
