#pragma once

#include "manager/role.hpp"
#include "plan/make_plan.hpp"

namespace weft {

/// The role of a manager that must not write: it has yet to be elected, stands by, is not active, or waits for a
/// second master to hand over. It notes what it will need on the day that it takes over.
class Standby {
public:
    Standby(const Services& services, Sightings& sightings)
        : services_(services), sightings_(sightings), lid_poll_(services.context.scheduler) {}

    Task act();
    /// Each `sweep_interval`.
    void tick();
    /// Something is new about the copy of the master's state.
    void note_copy();

    /// How the P_Keys on the fabric differ from ours, or empty.
    const std::string& partition_mismatch() const { return partition_mismatch_; }

private:
    void note_lids_and_cabling();
    Task compare_partitions();
    void report_mismatch(const std::string& mismatch);
    Task copy_from_master();
    PortRef trusted_master() const;

    const Services& services_;
    Sightings& sightings_;
    std::string partition_mismatch_;
    /// The master gives us its whole state, so we need not infer it from the fabric and the SA.
    bool has_copy_ = false;
    unsigned ticks_ = 0;
    Timer lid_poll_;
};

}  // namespace weft
