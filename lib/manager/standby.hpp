#pragma once

#include "manager/role.hpp"
#include "plan/make_plan.hpp"

namespace weft {

/// The role of a manager that must not write: it has yet to be elected, stands by, is not active, or waits for a
/// second master to hand over. It notes what it will need on the day that it takes over.
class Standby {
public:
    /// `last_look` gets the model after each look that ends with us standing by.
    Standby(const Services& services, Sightings& sightings, std::shared_ptr<const Fabric>& last_look)
        : services_(services),
          sightings_(sightings),
          last_look_(last_look),
          lid_poll_(services.context.scheduler),
          copy_poll_(services.context.scheduler) {}

    /// Before a sweep reads the fabric.
    void note_look_start();
    Task act();
    /// Each `sweep_interval`.
    void tick();
    /// Something is new about the copy of the master's state.
    void note_copy();

    /// How the P_Keys on the fabric differ from ours, or empty.
    const std::string& partition_mismatch() const { return partition_mismatch_; }

private:
    /// What changes when the master changes the devices.
    struct Copy {
        std::shared_ptr<const void> lfts;
        std::shared_ptr<const void> settings;
        bool operator==(const Copy&) const = default;
    };

    Copy present_copy() const;
    Task keep_look();
    void look_again_if_outdated();
    void note_lids_and_cabling();
    Task compare_partitions();
    void report_mismatch(const std::string& mismatch);
    Task copy_from_master();
    PortRef trusted_master() const;

    const Services& services_;
    Sightings& sightings_;
    std::shared_ptr<const Fabric>& last_look_;
    Copy copy_at_look_;
    std::shared_ptr<const Settings> settings_at_last_look_;
    Time look_started_ = services_.context.scheduler.now();
    std::string partition_mismatch_;
    /// The master gives us its whole state, so we need not infer it from the fabric and the SA.
    bool has_copy_ = false;
    unsigned ticks_ = 0;
    Timer lid_poll_;
    Timer copy_poll_;
};

}  // namespace weft
