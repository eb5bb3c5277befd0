#include "manager/route_advice.hpp"

#include "plan/long_routes.hpp"

namespace weft {
namespace {
/// Faults come in bursts, and only the routes after the last one count.
constexpr auto kMeasureAfter = 2s;
}  // namespace

void RouteAdvice::follow(const Plan& plan, bool was_taken_over) {
    if (!plan.is_mended) {
        rebalancing_.stop.request_stop();
        rebalancing_.text.clear();
    }
    // A repair might have to wait for an engine that takes one call at a time.
    if (was_taken_over && plan.basis.router->is_reentrant()) compare_with_fresh_routing(plan.basis);
    long_routes_.stop.request_stop();
    delay_.start(kMeasureAfter, [this, tables = plan.basis.tables] {
        start(long_routes_, [tables](const std::stop_token&) {
            return may_have_long_routes(*tables) ? describe_long_routes(*tables) : std::string();
        });
    });
}

void RouteAdvice::start(Finding& finding, std::function<std::string(const std::stop_token&)> work) {
    finding.stop.request_stop();
    std::stop_source next;
    const std::stop_token stop = next.get_token();
    finding.stop.swap(next);
    const auto text = std::make_shared<std::string>();
    scheduler_.offload(
        WorkQueue::advice,
        [=, work = std::move(work)] {
            if (!stop.stop_requested()) *text = work(stop);
        },
        [=, this, &finding] {
            if (stop.stop_requested()) return;
            const bool is_news = !text->empty() && *text != finding.text;
            if (is_news && &finding == &long_routes_)
                events_.emit(event::kRoutingProblem.at(Level::error), "{}", *text);
            finding.text = *text;
        });
}

void RouteAdvice::compare_with_fresh_routing(const RoutingBasis& basis) {
    const std::uint64_t kept = basis.tables->verdict.worst_link_load;
    start(rebalancing_, [kept, router = basis.router, network = basis.tables->network](const std::stop_token& stop) {
        std::uint64_t fresh = 0;
        try {
            const auto tables = router->cancelled_by(stop).without_deadline().route(network, nullptr).tables;
            if (tables) fresh = tables->verdict.worst_link_load;
        } catch (const routing::Cancelled&) {
            return std::string();
        }
        if (fresh == 0 || fresh * 5 > kept * 4) return std::string();
        return fmt::format(
            "the routes that were kept put {} host pairs on one link; weftctl reroute would lower that to {}", kept,
            fresh);
    });
}

}  // namespace weft
