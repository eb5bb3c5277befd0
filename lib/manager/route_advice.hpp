#pragma once

#include "base/scheduler.hpp"
#include "events/event.hpp"
#include "plan/plan.hpp"

namespace weft {

/// Measures the routes in force, at the lowest priority. Work for routes that have been replaced is dropped.
class RouteAdvice {
public:
    using OnUnbalanced = std::function<void(std::shared_ptr<const routing::Tables>)>;

    /// `on_unbalanced` gets a fresh routing when changes of the fabric have left the routes much worse than that.
    RouteAdvice(Scheduler& scheduler, EventSink& events, OnUnbalanced on_unbalanced)
        : scheduler_(scheduler), events_(events), on_unbalanced_(std::move(on_unbalanced)), delay_(scheduler) {}

    /// New tables are on the wire. `was_taken_over` if they are the first, and were found running.
    void follow(const Plan& plan, bool was_taken_over);
    std::vector<Problem> problems() const {
        return {Problem{long_routes_.text}, Problem{"routes_uneven", rebalancing_.text}};
    }

private:
    struct Finding {
        Finding() = default;
        Finding(const Finding&) = delete;
        Finding& operator=(const Finding&) = delete;
        ~Finding() { stop.request_stop(); }

        /// Empty if there is nothing to say.
        std::string text;
        /// Of the work under way.
        std::stop_source stop;
    };

    /// What a fresh routing was like when we last had one.
    struct Yardstick {
        double worst_load = 0;
        std::size_t hosts = 0;
        std::size_t links = 0;

        static Yardstick of(const routing::Tables& fresh);
        /// Whether a fresh routing of these tables' network cannot be much better than they are.
        bool approves(const routing::Tables& tables) const;
    };

    /// `done` is called on the loop, unless the work has been dropped.
    void start(Finding& finding, std::function<void(const std::stop_token&)> work, Action done);
    void look_for_long_routes(const std::shared_ptr<const routing::Tables>& tables);
    void compare_with_fresh_routing(const RoutingBasis& basis);
    void note_change(const routing::Tables& tables);

    Scheduler& scheduler_;
    EventSink& events_;
    OnUnbalanced on_unbalanced_;
    Yardstick yardstick_;
    std::shared_ptr<const routing::Network> network_;
    std::size_t most_hosts_ = 0;
    /// Since the last comparison, cables have changed or there are more hosts than ever.
    bool has_cause_ = false;
    Finding long_routes_;
    Finding rebalancing_;
    Timer delay_;
};

}  // namespace weft
