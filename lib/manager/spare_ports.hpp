// The host's other ports on our subnet. When our port fails, the manager moves to one of them, and a master does so
// before a standby has given it up.
#pragma once

#include <map>
#include <set>

#include "access/context.hpp"
#include "manager/local_ports.hpp"
#include "manager/port_probe.hpp"
#include "model/snapshot.hpp"

namespace weft {

class SparePorts {
public:
    struct Hooks {
        /// Throws an Error if the port cannot be opened.
        std::function<void(const LocalPort&)> move_to;
        /// Our port has no link.
        Action link_down;
        /// `replace` has given hope, and no port has been found.
        Action gave_up;
    };

    /// Without `ports` there are no spares.
    SparePorts(LocalPorts* ports, const SweepContext& context, Hooks hooks)
        : ports_(ports), context_(context), hooks_(std::move(hooks)), start_(context.scheduler) {}

    /// The subnet as it was last seen. Null changes nothing.
    void follow(const std::shared_ptr<const Snapshot>& snapshot);
    /// Our port is of no use: looks for another. Returns whether one is likely to be found in a moment, which is so
    /// only the first time after a sweep.
    bool replace();
    bool idle() const { return !is_hopeful_; }

private:
    /// Those that were last seen on our subnet come first.
    std::vector<LocalPort> candidates() const;
    bool is_allowed(Guid port) const;
    bool was_spare(const LocalPort& port) const;
    bool has_spare() const;
    void report_excluded_ports();
    Task watch_link();
    void start_search();
    Task search();
    TaskFor<bool> is_free_and_on_subnet(LocalPort port);
    /// Null if the port cannot be opened.
    std::shared_ptr<PortProbe> probe_of(const LocalPort& port);
    std::vector<std::uint64_t> keys_of(Guid port) const;
    std::vector<std::uint64_t> keys_behind(const LocalPort& port) const;

    LocalPorts* ports_;
    const SweepContext& context_;
    Hooks hooks_;
    std::shared_ptr<const Snapshot> subnet_;
    /// No search has been made since that snapshot.
    bool is_fresh_ = false;
    bool is_hopeful_ = false;
    Time next_search_{};
    /// Their links lead elsewhere. Another subnet's switch is asked only once for each time that a link comes up.
    std::set<Guid> foreign_;
    std::set<Guid> reported_;
    /// For each port of the host that has been seen on the subnet, the end port that was last behind it.
    std::map<Guid, Guid> neighbours_;
    std::map<Guid, std::shared_ptr<PortProbe>> probes_;
    Timer start_;
    Task watch_;
    Task search_;
};

}  // namespace weft
