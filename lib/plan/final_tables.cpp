#include "plan/final_tables.hpp"

#include "plan/blind_ports.hpp"
#include "routing/model/lid_aliases.hpp"

namespace weft {
namespace {

/// A repair keeps the last plan's settings, and so cannot go by what was gathered for new ones.
std::shared_ptr<const AdaptiveInput> adaptive_input_for(const Plan& plan, const PlanInput& input) {
    if (input.fabric) return adaptive_input(*input.fabric, *plan.settings, input.held.nodes);
    return plan.settings == input.settings ? input.adaptive : input.previous->adaptive;
}

/// A host that cannot be read cannot be told which SLs reorder.
void pin_silent_hosts(Plan& plan) {
    if (!plan.adaptive || !plan.basis.has_blind_routes || !plan.settings->enable_ar_by_device_cap) return;
    AdaptiveInput input = *plan.adaptive;
    for (const weft_endpoint& port : plan.static_tables->network->endpoints)
        if (port.guid == stand_in_guid(port.lid)) input.adaptivity.in_order.insert(port.guid);
    plan.adaptive = std::make_shared<const AdaptiveInput>(std::move(input));
}

/// `last` is the plan before, if that was routed.
std::shared_ptr<const routing::Tables> with_groups(const Plan& plan, const Plan* last) {
    if (!plan.adaptive) return plan.static_tables;
    const bool is_as_before = last && last->static_tables == plan.static_tables && last->adaptive &&
                              last->adaptive->adaptivity == plan.adaptive->adaptivity;
    if (is_as_before) return last->spread_tables;
    return routing::spread(plan.static_tables, plan.adaptive->adaptivity, plan.adaptive->held,
                           last ? last->spread_tables.get() : nullptr);
}

}  // namespace

bool finish_tables(Plan& plan, const PlanInput& input) {
    const Plan* previous = input.previous.get();
    const routing::Tables* last = previous && previous->is_routed ? previous->tables.get() : nullptr;
    const bool is_finished = last && plan.tables == previous->tables;
    plan.static_tables = is_finished ? previous->static_tables : plan.tables;
    plan.adaptive = adaptive_input_for(plan, input);
    pin_silent_hosts(plan);
    plan.spread_tables = with_groups(plan, last ? previous : nullptr);
    if (!plan.spread_tables) return false;
    if (last && plan.spread_tables == previous->spread_tables && plan.lid_aliases == previous->lid_aliases)
        plan.tables = previous->tables;
    else
        plan.tables = routing::with_aliases(plan.spread_tables, plan.lid_aliases, last);
    return true;
}

}  // namespace weft
