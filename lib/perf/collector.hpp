// The performance manager. `Collector` reads the port counters, `CounterTotals` turns them into totals and rates, and
// each round ends with an immutable `Readings` for the reports and metrics.
#pragma once

#include "config/settings.hpp"
#include "model/snapshot.hpp"
#include "perf/counter_totals.hpp"
#include "transport/gmp_client.hpp"

namespace weft::perf {

/// The performance manager. It reads every linked port's counters in rounds, one MAD at a time to a device, and
/// outside the SMP windows.
class Collector {
public:
    /// `on_round` is called after each round.
    Collector(Scheduler& scheduler, GmpClient& gmps, Action on_round)
        : scheduler_(scheduler), gmps_(gmps), on_round_(std::move(on_round)), next_round_(scheduler) {}

    /// The subnet for the next round, which starts at once if it is the first.
    void follow(std::shared_ptr<const Snapshot> snapshot, std::shared_ptr<const Settings> settings);
    /// Null until a round has ended, and while `perfmgr` is off.
    const std::shared_ptr<const Readings>& readings() const { return readings_; }

private:
    struct Agent {
        bool is_known = false;
        bool has_wait = false;
        /// The counters that have 64 bits.
        std::uint32_t wide = 0;
        std::optional<Address> redirected;
        /// The ports that had a link at the last visit.
        std::vector<std::uint8_t> linked;
    };
    struct Visit {
        Guid node;
        Guid port_guid;
        Address address;
        std::vector<std::uint8_t> ports;
    };
    using VisitPtr = std::shared_ptr<Visit>;
    using OnData = std::function<void(const Data*)>;

    void start_round();
    void visit_more();
    std::vector<std::uint8_t> choose_ports(PortRef agent);
    void end_round();
    void read_next(const VisitPtr& visit);
    void read_port(const VisitPtr& visit);
    void record(const VisitPtr& visit, const Counts& shown, std::uint32_t wide);
    /// `on_data` gets null for a refusal. Silence or Busy ends the visit, and changes nothing that we know.
    void ask(const VisitPtr& visit, Method method, unsigned attribute, const Data& data, const OnData& on_data,
             bool may_redirect = true);
    void leave(bool was_silent);

    Scheduler& scheduler_;
    GmpClient& gmps_;
    Action on_round_;
    std::shared_ptr<const Snapshot> snapshot_;
    std::shared_ptr<const Settings> settings_;
    /// That of the round under way, or null.
    std::shared_ptr<const Snapshot> visited_;
    std::size_t next_ = 0;
    unsigned visits_ = 0;
    std::size_t silent_ = 0;
    /// By port GUID.
    std::map<Guid, Agent> agents_;
    /// A reload has changed how agents are asked, so the next round learns them anew.
    bool agents_are_stale_ = false;
    CounterTotals totals_;
    std::shared_ptr<const Readings> readings_;
    Timer next_round_;
};

}  // namespace weft::perf
