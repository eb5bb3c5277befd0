#pragma once

#include "discover/read_back.hpp"
#include "manager/counter_watch.hpp"
#include "manager/m_key_gate.hpp"
#include "manager/own_link_watch.hpp"
#include "manager/planner.hpp"
#include "manager/virtual_watch.hpp"
#include "program/congestion_writer.hpp"
#include "program/programming.hpp"

namespace weft {

/// The role of the one manager that writes: plan, program, publish. Cold start, repair, reload, restart and takeover
/// are one path. Leaving the role destroys the object, and with it the plan and all work beside the sweeps.
class Master {
public:
    Master(const Services& services, Sightings& sightings);
    Master(const Master&) = delete;
    Master& operator=(const Master&) = delete;
    ~Master();

    Task act(Sweep& sweep);
    /// The end of every sweep: the read-back gets its turn, and devices that have failed a Set are tried again.
    Task conclude(Sweep& sweep);
    /// Each `sweep_interval`.
    void tick();
    /// They wait for the end of a sweep that is running.
    void note_multicast_failures(const std::vector<Failure>& failures, bool is_sweeping);

    Planner& planner() { return planner_; }
    const Planner& planner() const { return planner_; }
    const MKeyGate& m_keys() const { return m_keys_; }
    ReadBack& read_back() { return read_back_; }
    VirtualWatch& virtual_ports() { return virtual_ports_; }
    const VirtualWatch& virtual_ports() const { return virtual_ports_; }
    /// The last sweep brought up all that it could reach.
    bool is_subnet_up() const { return is_subnet_up_; }
    bool needs_sweep() const;
    /// The plan lacks changes that are known already.
    bool is_plan_due() const { return !delta_.empty() || services_.queue.has(Reason::replan); }
    /// The model as it is now, which the published snapshot may not be.
    std::shared_ptr<const Snapshot> live_snapshot() const;
    bool idle() const { return read_back_.idle() && virtual_ports_.idle(); }
    /// Fills in what only a master knows.
    void describe(Status& status) const;
    std::string summary(std::size_t problems) const;

private:
    /// After a failure, the next try takes the jobs in.
    bool owes_job_routes() const { return is_programmed_ && planner_.owes_job_routes(); }
    Task configure(Sweep& sweep);
    TaskFor<bool> make_plan(std::vector<Failure>& unread);
    std::shared_ptr<const Fabric> model_for_planning() const;
    Task program_ports_only(Sweep& sweep);
    TaskFor<LftFigures> program(Sweep& sweep);
    Task call_hosts_over(Writer& writer);
    Task await_restarted_links(std::vector<PortRef> ports);
    Programming::Hooks programming_hooks();
    void announce_cables(const Sweep& sweep, const std::vector<CableChange>& cables, const LftFigures& lfts);
    void announce(const Sweep& sweep);

    const Services& services_;
    SweepContext& context_;
    Planner planner_;
    ReadBack read_back_;
    CongestionWriter congestion_;
    CounterWatch counters_;
    MKeyGate m_keys_;
    OwnLinkWatch own_link_;
    VirtualWatch virtual_ports_;
    /// What no plan has taken in yet.
    Delta delta_;
    std::vector<Failure> multicast_failures_;
    bool is_subnet_up_ = false;
    /// The last plan went onto the wire in full, and the published snapshot shows it.
    bool is_programmed_ = false;
    /// A heavy sweep or an outage has yet to end with SUBNET UP.
    bool owes_announcement_ = true;
};

}  // namespace weft
