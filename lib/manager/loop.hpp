// The inside of the manager. loop.cpp decides when to sweep, inbox.cpp takes what arrives unasked, sweep.cpp is
// one sweep from top to bottom, partitions.cpp reads the partitions of the fabric, and steering.cpp carries out orders.
#pragma once

#include "access/link_watch.hpp"
#include "access/retries.hpp"
#include "discover/discovery.hpp"
#include "discover/drift_watch.hpp"
#include "discover/read_back.hpp"
#include "election/election.hpp"
#include "events/summariser.hpp"
#include "manager/clients.hpp"
#include "manager/manager.hpp"
#include "manager/planner.hpp"
#include "perf/collector.hpp"
#include "program/congestion_writer.hpp"
#include "program/lft_writer.hpp"
#include "program/programming.hpp"
#include "program/reregistration.hpp"
#include "state/host_memory.hpp"
#include "state/partition_memory.hpp"

namespace weft {

class Manager::Loop {
public:
    Loop(Environment environment, Settings settings);
    ~Loop();

    void reload(Settings settings);
    void sweep_everything();
    void reroute();
    void obey(const Order& order);
    void finish() { clients_.finish(); }
    Status status() const;
    Records records() const;
    bool idle() const {
        return !task_.running() && !wake_.running() && pending_.empty() && reregistration_.idle() && clients_.idle() &&
               gmps_.idle() && read_back_.idle();
    }

private:
    /// What one sweep found and did, for the log.
    struct Report {
        Time started;
        bool is_full = false;
        /// As in `Findings`.
        bool changed = false;
        bool lost_ports = false;
        std::vector<CableChange> links;
        LftFigures lfts;
        std::vector<Failure> failures;

        bool has_news() const { return changed || lost_ports; }
    };

    // When to sweep.
    void adopt(Settings settings, bool loads_engines = true);
    void open_transport();
    void close_transport();
    void lose_transport(const std::string& cause);
    void receive(const Message& message);
    /// On any thread.
    void receive_general(const Message& message);
    void receive_trap(const Address& from, const Mad& trap);
    void repress(const Address& to, Mad trap, PortRef sender);
    void act_on_trap(const Attribute& notice, PortRef issuer, bool is_genuine);
    void request(Guid node, Depth depth);
    void request(Depth depth);
    void check_whole_fabric();
    void mend(const std::vector<Drift>& drift);
    void note_multicast_failures(const std::vector<Failure>& failures);
    void wake();
    void start_over();
    void forget_subnet();
    void stop_side_work();
    void schedule_periodic_sweep();
    std::string summary() const;
    std::vector<std::string> problems() const;

    void steer(policy::Steering steering);
    void forget_completed_revocations();
    void report_hidden_partitions();
    void switch_port(const Order& order);
    void review_counters();

    // One sweep.
    Task sweep();
    Task observe(Report& report);
    void wait_for_link();
    Task begin_to_write(Report& report);
    Task conclude(Report& report);
    Task adopt_found_partitions(std::vector<Failure>& unread);
    Task configure_ports_only(Report& report);
    void remember_hosts();
    Task configure(Report& report);
    Programming::Hooks programming_hooks();
    Task apply(Writer& writer, Report& report);
    Task await_restarted_links(std::vector<PortRef> ports);
    void publish(PortState least_state = PortState::active);
    Task copy_from_master();
    Task compare_partitions();
    Task follow_masters_partitions();
    std::vector<sa::KnownManager> known_managers() const;
    void announce(const Report& report);
    void notify() const;

    Environment outside_;
    Summariser events_;
    Fabric fabric_;
    SmpClient smps_;
    Quarantine quarantine_;
    KeyMemory keys_;
    PartitionMemory partitions_;
    HostMemory hosts_;
    SweepContext context_;
    Retries retries_;
    LinkWatch link_watch_;
    Reregistration reregistration_;
    DriftWatch drift_watch_;
    Election election_;
    Planner planner_;
    Clients clients_;
    ReadBack read_back_{context_, [this](const auto& drift) { mend(drift); }};
    GmpClient gmps_{outside_.transport, outside_.scheduler};
    CongestionWriter congestion_{context_, gmps_};
    perf::Collector counters_{outside_.scheduler, gmps_, [this] { review_counters(); }};
    Batch orders_{smps_};
    std::shared_ptr<const policy::Steering> steering_;
    /// As they were handed to us, and as operators may see them.
    Settings configured_;
    std::shared_ptr<const Settings> shown_settings_;
    /// Posted actions die with us.
    std::shared_ptr<void> alive_ = std::make_shared<char>();

    Scope pending_;
    /// They wait for the running sweep to end.
    std::vector<Failure> multicast_failures_;
    /// How the P_Keys on the fabric differed from ours when we last stood by.
    std::string partition_mismatch_;
    /// As in `Findings`.
    std::string obstacle_;
    /// The election's term in which we last looked for partitions to adopt.
    std::uint64_t examined_term_ = 0;
    /// The master whose partitions we have kept while standing by, or 0.
    Guid partitioner_ = 0;
    /// A second master has come and gone in this term. What it has left is mended, and not adopted.
    bool was_overwritten_ = false;
    /// The next sweep ends with SUBNET UP even if it finds nothing new.
    bool wants_full_ = true;
    bool wants_survey_ = false;
    bool wants_audit_ = false;
    /// The plan is out of date although the model has not changed.
    bool wants_plan_ = false;
    bool wants_fresh_start_ = false;
    bool is_open_ = false;
    bool has_link_ = true;
    bool subnet_up_ = false;
    /// The last plan went onto the wire in full.
    bool is_programmed_ = false;
    unsigned standby_ticks_ = 0;
    std::uint64_t sweeps_ = 0;
    std::uint64_t traps_ = 0;
    Duration last_sweep_{};
    std::uint64_t repairs_ = 0;
    Duration last_repair_{};
    Duration repair_time_{};
    std::shared_ptr<const Snapshot> snapshot_;

    Timer wake_;
    Timer periodic_;
    Timer retry_;
    Task task_;
};

}  // namespace weft
