#pragma once

#include <functional>
#include <set>

#include "access/scope.hpp"

namespace weft {

/// What a sweep is to do, beside reading devices.
enum class Reason {
    /// Give held devices another try, and end with SUBNET UP even if nothing is new.
    heavy,
    /// Ask all other managers again.
    election,
    /// Read the next share of the tables back.
    read_back,
    /// The plan is out of date although the model has not changed.
    replan,
    /// Drop the routes that were mended or adopted.
    reroute,
    /// Faults and additions have left the routes much worse than fresh ones.
    rebalance,
    /// A repair has left the rest of its news to the next plan.
    remainder,
    /// An order waits for a whole sweep. One that is running does not count.
    order,
    /// All that is known of the subnet is void. This ends a sweep that is running.
    restart,
};

/// All that has been asked of the next sweep. Requests merge, so a storm of traps costs one sweep and no memory.
class SweepQueue {
public:
    using Reasons = std::initializer_list<Reason>;

    /// `on_request` gets the devices that a request has added.
    explicit SweepQueue(std::function<void(const Scope&)> on_request) : on_request_(std::move(on_request)) {}

    void request(Reasons reasons) { request(Scope{}, reasons); }
    /// For every switch.
    void request(Depth depth, Reasons reasons = {}) { request(Scope{.all = depth}, reasons); }
    void request(Guid node, Depth depth, Reasons reasons = {}) { request(Scope{.nodes = {{node, depth}}}, reasons); }
    /// For a sweep that is running or will come anyway. It starts none.
    void note(Reason reason) { reasons_.insert(reason); }

    bool has(Reason reason) const { return reasons_.contains(reason); }
    /// Whether it had been asked for. It no longer is.
    bool take(Reason reason) { return reasons_.erase(reason) > 0; }
    /// Discovery empties it.
    Scope& scope() { return scope_; }
    bool empty() const { return scope_.empty() && reasons_.empty(); }

private:
    void request(const Scope& scope, Reasons reasons) {
        scope_.add(scope);
        reasons_.insert(reasons);
        on_request_(scope);
    }

    std::function<void(const Scope&)> on_request_;
    Scope scope_;
    std::set<Reason> reasons_;
};

}  // namespace weft
