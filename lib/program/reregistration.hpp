#pragma once

#include "access/context.hpp"

namespace weft {

/// Tells running hosts that have a new manager to renew their subscriptions, a thousand a second: each then sends
/// the SA a burst of requests.
class Reregistration {
public:
    /// `may_send` is false while a sweep could be changing the same PortInfo.
    Reregistration(SweepContext& context, std::function<bool()> may_send)
        : context_(context),
          may_send_(std::move(may_send)),
          timer_(context.scheduler),
          retry_timer_(context.scheduler),
          background_(context.smps) {}

    void add(const std::vector<Place>& ports);
    /// At once, for hosts that have just been given our SM LID. Their guests may hear nothing of that.
    void tell_virtual_ports(const std::vector<PortRef>& hosts);
    /// Ports that are added outside these two calls wait for the next `start`.
    void start();
    void stop();
    bool idle() const { return !timer_.running() && background_.idle(); }

private:
    void schedule();
    void send(Place place, unsigned attempt);
    void send_to_virtual_ports(PortRef port, unsigned attempt);
    void retry(Place place, unsigned failed_attempts);

    SweepContext& context_;
    std::function<bool()> may_send_;
    /// With the attempts that have failed.
    std::map<Place, unsigned> waiting_;
    /// Those that are tried again after a long pause.
    std::map<Place, unsigned> failing_;
    bool is_started_ = false;
    Timer timer_;
    Timer retry_timer_;
    Batch background_;
};

}  // namespace weft
