#include "manager/route_advice.hpp"

#include "plan/long_routes.hpp"
#include "routing/graph/graph.hpp"

namespace weft {
namespace {
/// Faults come in bursts, and only the routes after the last one count.
constexpr auto kMeasureAfter = 2s;

std::size_t count_hosts(const routing::Tables& tables) {
    return std::ranges::count_if(tables.network->endpoints, routing::is_host);
}
}  // namespace

RouteAdvice::Yardstick RouteAdvice::Yardstick::of(const routing::Tables& fresh) {
    return {routing::worst_weighted_load(fresh), count_hosts(fresh), fresh.network->links.size()};
}

/// Fewer cables do not lower the worst load, and fewer hosts lower it with the number of their pairs.
bool RouteAdvice::Yardstick::approves(const routing::Tables& tables) const {
    if (hosts == 0 || tables.network->links.size() > links) return false;
    const double share = std::min(1.0, static_cast<double>(count_hosts(tables)) / static_cast<double>(hosts));
    return routing::worst_weighted_load(tables) <= worst_load * share * share * routing::kUnbalanced;
}

void RouteAdvice::follow(const Plan& plan, bool was_taken_over) {
    const RoutingBasis& basis = plan.basis;
    rebalancing_.stop.request_stop();
    long_routes_.stop.request_stop();
    note_change(*basis.tables);
    // An engine that keeps its SLs does not start afresh.
    if (!plan.is_mended) yardstick_ = basis.tables->path_sls.empty() ? Yardstick::of(*basis.tables) : Yardstick{};
    // A repair might have to wait for an engine that takes one call at a time.
    const bool compares = basis.router->is_reentrant() && !yardstick_.approves(*basis.tables);
    if (!compares) rebalancing_.text.clear();
    if (!compares || was_taken_over || !plan.is_mended) has_cause_ = false;
    if (compares && was_taken_over) compare_with_fresh_routing(basis);
    delay_.start(kMeasureAfter, [this, basis, is_due = compares && !was_taken_over] {
        if (is_due) compare_with_fresh_routing(basis);
        look_for_long_routes(basis.tables);
    });
}

/// Hosts that go and return move no other route, however much better a routing without them could be.
void RouteAdvice::note_change(const routing::Tables& tables) {
    const std::size_t hosts = count_hosts(tables);
    const auto is_same_link = [](const weft_link& a, const weft_link& b) {
        return std::tie(a.from, a.port, a.to, a.mbps) == std::tie(b.from, b.port, b.to, b.mbps);
    };
    has_cause_ |=
        hosts > most_hosts_ || !network_ || !std::ranges::equal(network_->links, tables.network->links, is_same_link);
    most_hosts_ = std::max(most_hosts_, hosts);
    network_ = tables.network;
}

void RouteAdvice::start(Finding& finding, std::function<void(const std::stop_token&)> work, Action done) {
    finding.stop.request_stop();
    std::stop_source next;
    const std::stop_token stop = next.get_token();
    finding.stop.swap(next);
    scheduler_.offload(
        WorkQueue::advice,
        [stop, work = std::move(work)] {
            if (!stop.stop_requested()) work(stop);
        },
        [stop, done = std::move(done)] {
            if (!stop.stop_requested()) done();
        });
}

void RouteAdvice::look_for_long_routes(const std::shared_ptr<const routing::Tables>& tables) {
    const auto text = std::make_shared<std::string>();
    const auto measure = [=](const std::stop_token&) {
        if (may_have_long_routes(*tables)) *text = describe_long_routes(*tables);
    };
    start(long_routes_, measure, [this, text] {
        if (!text->empty() && *text != long_routes_.text)
            events_.emit(event::kRoutingProblem.at(Level::error), "{}", *text);
        long_routes_.text = *text;
    });
}

void RouteAdvice::compare_with_fresh_routing(const RoutingBasis& basis) {
    // Another manager's routes stay until the operator says otherwise.
    const bool may_rebalance = has_cause_ && !basis.is_foreign;
    const auto outcome = std::make_shared<routing::Outcome>();
    const auto route = [outcome, router = basis.router, network = basis.tables->network](const std::stop_token& stop) {
        try {
            *outcome = router->cancelled_by(stop).without_deadline().route(network, nullptr);
        } catch (const routing::Cancelled&) {
            *outcome = {};
        }
    };
    start(rebalancing_, route, [this, outcome, may_rebalance, kept = basis.tables] {
        rebalancing_.text.clear();
        has_cause_ = false;
        if (!outcome->tables) return;
        yardstick_ = Yardstick::of(*outcome->tables);
        if (!routing::is_unbalanced(*kept, *outcome->tables)) return;
        rebalancing_.text = fmt::format(
            "the routes that were kept put {} host pairs on one link; weftctl reroute would lower that to {}",
            kept->verdict.worst_link_load, outcome->tables->verdict.worst_link_load);
        if (may_rebalance) on_unbalanced_(outcome->tables);
    });
}

}  // namespace weft
