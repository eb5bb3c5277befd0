#pragma once

#include "base/task.hpp"
#include "sweep/context.hpp"
#include "sweep/scope.hpp"

namespace weft {

/// Finds what has changed behind our back, a little in each periodic sweep: a lap takes 360 sweeps at most.
class Audit {
public:
    /// Adds the next devices in turn to a sweep.
    void choose_devices(const Fabric& fabric, Scope& scope);
    /// Reads the next table blocks in turn, and puts what they really hold into the model.
    Task read_tables(SweepContext context, bool& found_drift);

private:
    std::size_t next_device_ = 0;
    std::size_t next_block_ = 0;
};

}  // namespace weft
