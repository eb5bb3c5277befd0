#pragma once

#include <variant>

#include "manager/master.hpp"
#include "manager/pause_watch.hpp"
#include "manager/standby.hpp"

namespace weft {

/// Runs one sweep at a time from the queue: observe, elect, take the role that follows, and let it act.
class Sweeper {
public:
    struct Hooks {
        Action started;
        Action ended;
        /// After each sweep and each change of state.
        Action changed;
        /// Awaited before the election.
        std::function<Task(const Delta&)> observed;
        /// Our port is of no use. Returns whether we stay master, as another is about to take its place.
        std::function<bool()> replace_port;
    };

    Sweeper(const Services& services, Hooks hooks);

    /// The port is open. The first sweep starts from nothing.
    void resume();
    /// The port is gone.
    void suspend();
    /// Of the periodic sweeps. 0 for none.
    void set_interval(Duration interval);
    void note_request(const Scope& scope);
    PauseWatch& pause_watch() { return pause_watch_; }

    /// One of these is null.
    Master* master() { return std::get_if<Master>(&role_); }
    const Master* master() const { return std::get_if<Master>(&role_); }
    Standby* standby() { return std::get_if<Standby>(&role_); }
    const Standby* standby() const { return std::get_if<Standby>(&role_); }
    bool is_sweeping() const { return task_.running(); }
    bool idle() const;
    void describe(Status& status) const;

private:
    struct Figures {
        std::uint64_t sweeps = 0;
        Duration last_sweep{};
        std::uint64_t repairs = 0;
        Duration last_repair{};
        Duration repair_time{};
    };

    void wake();
    void tick();
    Task sweep();
    TaskFor<bool> serve_from_copy();
    Task observe(Sweep& sweep);
    Task look_as_new_writer(Sweep& sweep);
    Task elect(bool asks_all);
    void take_role();
    Task conclude(Sweep& sweep);
    void wait_for_link();
    void give_up_role();
    void forget_subnet();

    const Services& services_;
    Hooks hooks_;
    /// From one role to the next, until a master has programmed the fabric.
    Sightings sightings_;
    /// The model as we last saw it while standing by, or null. It outlives the restart that begins a takeover.
    std::shared_ptr<const Fabric> last_look_;
    std::variant<Standby, Master> role_;
    Delta since_election_;
    bool is_suspended_ = true;
    Duration interval_{};
    Figures figures_;
    PauseWatch pause_watch_;
    Timer wake_;
    Timer periodic_;
    Timer next_sweep_;
    Task task_;
};

}  // namespace weft
