// What a master has learnt about each port that offers virtual ports, and when that port may be read next.
#pragma once

#include "manager/virtual_trial.hpp"
#include "program/virtual_writer.hpp"

namespace weft {

/// It lasts for as long as the port's link stays Active.
struct VirtualHost {
    Place place;
    Guid guid = 0;
    /// What the next reading has to cover, if one is wanted.
    std::optional<VirtualScope> wanted;
    bool is_being_read = false;
    Time rests_until{};
    /// Each reading that a trap asks for moves this on.
    Time trap_debt{};
    /// In a row.
    unsigned failures = 0;
    /// It follows the port's name. Empty if there is none.
    std::string problem;
    /// It has done something else with a Set than we expect, and gets no more but those that take P_Keys away.
    bool is_refused = false;
    Time refused_until{};
    unsigned refusals = 0;
    /// We have switched it on, and it has yet to show that this did no harm.
    bool is_on_probation = false;
    bool was_switched_on = false;
    /// How often in a row VPortStateChange has stayed set.
    unsigned stuck_flags = 0;
    VirtualChecks checks;
    /// The policy for which a sweep has last tried to set it up, or 0.
    std::uint64_t set_up_for = 0;
    /// That sweep has left work for another.
    bool is_unfinished = false;
    /// By index, the P_Keys that we had given before somebody changed them.
    std::map<std::uint16_t, PKeyTable> before_drift;
};

class VirtualHosts {
public:
    using Host = std::shared_ptr<VirtualHost>;

    /// `on_due` is called from the loop when `take_due` may have a port.
    VirtualHosts(const SweepContext& context, Action on_due)
        : context_(context),
          on_due_(std::move(on_due)),
          trial_(context.scheduler, [this](const Place& place) { invite(place); }),
          timer_(context.scheduler) {}

    const std::map<Place, Host>& all() const { return hosts_; }
    /// Null if there is none.
    Host find(const Place& place) const;
    bool has(const Host& host) const { return find(host->place) == host; }
    void add(PortRef port);
    void remove(const Place& place);
    VirtualTrial& trial() { return trial_; }

    void request(VirtualHost& host, const VirtualScope& scope);
    /// The same for a cause that a host can repeat at will. After a burst, one a second counts.
    void request_sparingly(VirtualHost& host, const VirtualScope& scope);
    /// A port that is to be read now, or null. `end_reading` must follow.
    Host take_due();
    void end_reading(VirtualHost& host);
    bool has_due() const { return !due_.empty() && due_.begin()->first <= context_.scheduler.now(); }

    /// The port is tried again after a pause. `problem` may be empty.
    void note_failure(VirtualHost& host, const std::string& problem);
    /// A sweep has waited this long for the port. One that is slow gets no more than a tenth of the time.
    void note_delay(VirtualHost& host, Duration delay);
    void note_success(VirtualHost& host);
    /// For ever longer, since the device may only have been sick.
    void refuse(VirtualHost& host, const std::string& problem);
    void forgive(VirtualHost& host);
    void forgive_all();
    std::vector<Problem> problems() const;

private:
    void invite(const Place& place);
    void schedule(const VirtualHost& host);
    void set_timer();
    std::string sentence(const VirtualHost& host) const;

    const SweepContext& context_;
    Action on_due_;
    std::map<Place, Host> hosts_;
    std::set<std::pair<Time, Place>> due_;
    VirtualTrial trial_;
    Timer timer_;
};

}  // namespace weft
