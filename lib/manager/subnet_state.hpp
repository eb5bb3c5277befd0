#pragma once

#include "base/task.hpp"
#include "model/delta.hpp"
#include "state/state.hpp"
#include "state/state_folder.hpp"

namespace weft {

/// Sees to it that the state is that of the subnet behind our port, whichever port it was stored under, and records
/// which subnet that is.
class SubnetState {
public:
    struct Hooks {
        std::function<void(const SharedState&)> take;
        /// Our state is about to be replaced.
        Action forget;
    };

    /// It reads the folder.
    SubnetState(Files& files, Guid port, State& state, Scheduler& scheduler, EventSink& events, Hooks hooks);

    /// After a discovery and before any Set. It waits for the disk only if there may be another state to take.
    Task follow(const Fabric& fabric, const Delta& delta);

private:
    void start_search(const SubnetRecord& seen);
    Task await_search();
    void take(const FoundStates& found);
    void remember(const SubnetRecord& seen);

    Files& files_;
    Guid port_;
    State& state_;
    Scheduler& scheduler_;
    EventSink& events_;
    Hooks hooks_;
    /// The folder has other states, and we have yet to look at them.
    bool is_search_due_ = false;
    SubnetRecord record_;
    /// The part of it that has been seen since the last review.
    SubnetRecord recent_;
    Time next_review_;
    /// A search outlives a sweep that is abandoned, since it may have changed the files.
    bool is_searching_ = false;
    Wakeup searched_;
    std::shared_ptr<void> alive_ = std::make_shared<char>();
};

}  // namespace weft
