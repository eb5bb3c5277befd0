#pragma once

#include "base/scheduler.hpp"
#include "events/event.hpp"
#include "plan/plan.hpp"

namespace weft {

/// Measures the routes in force, at the lowest priority. Work for routes that have been replaced is dropped.
class RouteAdvice {
public:
    RouteAdvice(Scheduler& scheduler, EventSink& events) : scheduler_(scheduler), events_(events), delay_(scheduler) {}

    /// New tables are on the wire. `was_taken_over` if they are the first, and were found running.
    void follow(const Plan& plan, bool was_taken_over);
    std::vector<std::string> problems() const { return {long_routes_.text, rebalancing_.text}; }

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

    void start(Finding& finding, std::function<std::string(const std::stop_token&)> work);
    void compare_with_fresh_routing(const RoutingBasis& basis);

    Scheduler& scheduler_;
    EventSink& events_;
    Finding long_routes_;
    Finding rebalancing_;
    Timer delay_;
};

}  // namespace weft
