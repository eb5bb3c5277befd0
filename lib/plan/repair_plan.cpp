#include "plan/repair_plan.hpp"

#include "plan/basis.hpp"
#include "plan/final_tables.hpp"
#include "plan/job_plan.hpp"
#include "plan/network_changes.hpp"

namespace weft {
namespace {

/// Whether what the last plan routed has only lost cables, and what is new carries no traffic.
bool can_news_wait(const Fabric& fabric, const routing::Network& network, const Delta& delta) {
    const auto is_routed = [&](Guid node) { return is_in(network, {node, 0}); };
    const auto is_in_use = [&](const CableChange& cable) {
        const PortRef port = fabric.port_at(cable.place);
        return cable.up && (is_in(network, cable.place) || (port && fabric[port].state() == PortState::active));
    };
    return !delta.is_first_look && std::ranges::none_of(delta.reset, is_routed) &&
           std::ranges::none_of(delta.removed, is_routed) && std::ranges::none_of(delta.cables, is_in_use);
}

}  // namespace

bool can_repair_alone(const Fabric& fabric, const PlanInput& input) {
    const Plan& previous = *input.previous;
    const RoutingBasis& basis = previous.basis;
    // Frozen switches have rows that are not in the basis, and one that is left out may be needed now.
    if (!previous.held.nodes.empty() || !input.held.nodes.empty()) return false;
    if (basis.honoured_drains || basis.has_blind_routes) return false;
    if (input.delta.only_lost_cables()) return true;
    // With lanes, a repair sets ports too, and would make the new links Active.
    return needs_repair(previous, input.delta) && !basis.tables->uses_lanes() &&
           can_news_wait(fabric, *basis.tables->network, input.delta);
}

std::optional<Plan> plan_repair(const PlanInput& input) {
    const Plan& previous = *input.previous;
    const RoutingBasis& basis = previous.basis;
    const auto network = without_cables(basis.tables->network, input.delta.lost_trunks());
    if (!network) return std::nullopt;
    const bool is_untouched = is_same(*network, *basis.tables->network);
    const auto tables = is_untouched ? basis.tables : basis.router->mend(network, *basis.tables);
    if (!tables) return std::nullopt;
    Plan plan = previous;
    plan.basis = inherited_basis(input);
    plan.basis.tables = tables;
    plan.changes_vls = false;
    plan.moves_only_routes = !tables->uses_lanes();
    plan.changed_nodes.reset();
    plan.has_new_tables = !is_untouched;
    plan.is_mended = true;
    plan.is_repair_only = !input.delta.only_lost_cables();
    add_job_routes(plan, input, JobEffort::keep);
    if (!finish_tables(plan, input)) return std::nullopt;
    return plan;
}

}  // namespace weft
