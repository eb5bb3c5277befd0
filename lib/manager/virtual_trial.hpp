// No adapter has been tried with our Sets for virtual ports, so each kind goes to one device before it goes to all.
#pragma once

#include <deque>
#include <functional>
#include <set>

#include "base/scheduler.hpp"
#include "model/cabling.hpp"

namespace weft {

/// Devices take turns, and after a failure the next waits ever longer. So if our layouts are wrong few are touched, and
/// if one host is odd the others get their turn.
class VirtualTrial {
public:
    enum class Change { info, enabling, pkeys, activation };

    /// `invite` gets each port that was turned away, once it is worth asking again.
    VirtualTrial(Scheduler& scheduler, std::function<void(Place)> invite)
        : invite_(std::move(invite)), timer_(scheduler) {}

    bool has_passed(Change change) const { return passed_.contains(change); }
    /// Whether the port may be sent that change now. If it is the one on trial, it must `leave` or `fail`.
    bool admit(const Place& place, Change change);
    void pass(Change change);
    /// These two do nothing for a port that is not on trial.
    void leave(const Place& place);
    void fail(const Place& place);

private:
    void give_turn(const Place& place);
    void call_next();

    std::function<void(Place)> invite_;
    std::set<Change> passed_;
    std::optional<Place> on_trial_;
    std::deque<Place> queue_;
    std::set<Place> queued_;
    unsigned failures_ = 0;
    /// It runs during a turn, and during the pause after a failure.
    Timer timer_;
};

}  // namespace weft
