#pragma once

#include "access/context.hpp"

namespace weft {

/// Tells running hosts that have a new manager to renew their subscriptions, a thousand a second: each then sends
/// the SA a burst of requests.
class Reregistration {
public:
    /// `may_send` is false while a sweep could be changing the same PortInfo.
    Reregistration(SweepContext& context, std::function<bool()> may_send)
        : context_(context), may_send_(std::move(may_send)), timer_(context.scheduler), background_(context.smps) {}

    void add(const std::vector<Place>& ports);
    void stop() { timer_.stop(); }
    bool idle() const { return !timer_.running() && background_.idle(); }

private:
    void schedule();
    void send(Place place, unsigned attempt);

    SweepContext& context_;
    std::function<bool()> may_send_;
    /// With the attempts that have failed.
    std::map<Place, unsigned> waiting_;
    Timer timer_;
    Batch background_;
};

}  // namespace weft
