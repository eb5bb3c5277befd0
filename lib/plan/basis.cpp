#include "plan/basis.hpp"

#include "plan/policy_plan.hpp"
#include "plan/routing_report.hpp"

namespace weft {

RoutingBasis inherited_basis(const PlanInput& input) {
    RoutingBasis basis = input.previous ? input.previous->basis : RoutingBasis{};
    basis.must_reroute |= input.reroutes;
    basis.must_reroute |= basis.tables && basis.router->fingerprint() != input.router->fingerprint();
    return basis;
}

void note_outcome(Plan& plan, const routing::Outcome& outcome, const std::shared_ptr<const routing::Router>& router) {
    RoutingBasis& basis = plan.basis;
    if (!outcome.mended || !basis.tables) basis.passed_over = outcome.passed_over;
    basis.routing_time = outcome.routing_time;
    if (!outcome.tables) return;
    basis.is_foreign &= outcome.tables->adopted || outcome.mended;
    basis.tables = outcome.tables;
    basis.router = router;
    basis.must_reroute = false;
    plan.has_new_tables = true;
    plan.is_mended = outcome.mended;
}

void note_refused_sls(Plan& plan, EventSink& events) {
    const std::uint16_t refused = plan.tables->refused_sls(policy_sls(*plan.settings));
    if (refused != 0 && refused != plan.basis.refused_sls) report_refused_sls(events, *plan.tables, refused);
    plan.basis.refused_sls = refused;
}

}  // namespace weft
