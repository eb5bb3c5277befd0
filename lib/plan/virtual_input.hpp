// All that the plan of the virtual ports needs of the model, so that the short ways need no copy of it.
#pragma once

#include <unordered_set>

#include "model/virtual_ports.hpp"
#include "plan/lid_assignment.hpp"
#include "plan/make_plan.hpp"

namespace weft {

/// A physical port that offers virtual ports.
struct Carrier {
    Place place;
    Guid guid = 0;
    std::string name;
    /// Null while it has yet to answer.
    std::shared_ptr<const Virtualization> held;
    /// The LIDs beside its own that its switch sends to it, in order. No host can forge these. They are looked up only
    /// where the last plan does not tell what is running.
    std::vector<Lid> routed;

    bool is_routed(Lid lid) const { return std::ranges::binary_search(routed, lid); }
};

struct VirtualInput {
    /// Empty unless virtual ports are to run.
    std::vector<Carrier> carriers;
    /// Of all nodes.
    std::unordered_set<Guid> node_guids;
    /// The sizes of the switches' LFTs.
    std::set<unsigned> capacities;
    /// The LFTs that cannot be changed.
    std::vector<LftRow> frozen_lfts;
    /// They may be in use behind a silent device.
    std::vector<Lid> unseen;
    LentLids lent;
};

VirtualInput virtual_input(const Fabric& fabric, const PlanInput& input);

}  // namespace weft
