#pragma once

#include "base/task.hpp"
#include "plan/plan.hpp"
#include "sweep/context.hpp"
#include "sweep/scope.hpp"

namespace weft {

/// Finds what has changed behind our back, a little in each periodic sweep: a lap takes 360 sweeps at most. The cause
/// may be another tool, a device that forgets, or a Set of ours that was overtaken by a newer one.
class Audit {
public:
    /// Adds the next devices in turn to a sweep.
    void choose_devices(const Fabric& fabric, Scope& scope);
    const std::set<Guid>& chosen() const { return chosen_; }
    /// Reads the next forwarding blocks in turn, and the P_Key and QoS tables of the chosen devices. What has drifted
    /// is corrected in the model, so that the next plan writes it again. `plan` may be null.
    Task read_tables(SweepContext context, const Plan* plan, bool& found_drift);

private:
    std::set<Guid> chosen_;
    std::size_t next_device_ = 0;
    std::size_t next_block_ = 0;
};

/// `table` is as in "the multicast table of switch leaf1".
void report_drift(Log& log, std::string_view table);

}  // namespace weft
