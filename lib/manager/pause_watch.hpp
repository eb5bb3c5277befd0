#pragma once

#include "election/election.hpp"

namespace weft {

/// Lets only the master send Sets. A master that has stood still, under SIGSTOP or in a frozen machine, may have been
/// replaced without knowing it, so its Sets wait until the other managers have been asked.
class PauseWatch {
public:
    /// `on_replaced` must give the role up, and end all work that rests on it.
    PauseWatch(SweepContext& context, Election& election, Action on_replaced);

    SetPermit permit();
    /// Takes each SMInfo request. A machine's clock may stand still with it, and then only these show the pause.
    void note_request(const Mad& request);
    bool idle() const { return !start_.running() && !check_.running(); }

private:
    Duration longest_safe_pause() const;
    void beat();
    void read_clock();
    void start_check();
    Task check();
    TaskFor<bool> has_lost_own_port();

    SweepContext& context_;
    Election& election_;
    Action on_replaced_;
    Time last_awake_;
    bool is_in_doubt_ = false;
    /// Counts the pauses, since one may fall into a check.
    unsigned pauses_ = 0;
    Timer beat_;
    Timer start_;
    Task check_;
};

}  // namespace weft
