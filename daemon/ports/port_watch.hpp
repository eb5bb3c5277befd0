// Follows the links of all this host's ports. They are read on a thread of their own, as sysfs asks the firmware.
#pragma once

#include "manager/status.hpp"
#include "realtime/scheduler_thread.hpp"
#include "umad/port_choice.hpp"

namespace weft {

class PortWatch {
public:
    /// `on_better` is called on the loop with a port that has a link, for as long as ours has never had one.
    /// Without it we stay on `own`. `named` are the ports of `guid`.
    PortWatch(Scheduler& loop, std::vector<HostPort> ports, std::vector<Guid> named, Guid own, bool has_run_there,
              std::function<void(Guid)> on_better);

    const std::vector<HostPort>& ports() const { return ports_; }
    /// Those that the manager may use.
    std::vector<LocalPort> eligible() const;
    /// The manager has seen its subnet, and from now on moves by itself.
    void stop_choosing() { on_better_ = nullptr; }
    /// A sentence for each other port that has a link and no manager.
    std::vector<Problem> problems(const Status& status) const;

private:
    void schedule_poll();
    void note(std::vector<HostPort> ports);
    void keep_choosing();

    Scheduler& loop_;
    /// As they are, and as they were a poll earlier.
    std::vector<HostPort> ports_;
    std::vector<HostPort> earlier_;
    std::vector<Guid> named_;
    Guid own_;
    bool has_run_there_;
    std::function<void(Guid)> on_better_;
    unsigned polls_with_better_ = 0;
    SchedulerThread reader_{loop_};
};

}  // namespace weft
