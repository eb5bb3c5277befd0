#pragma once

#include "tests/lab/blind_writes.hpp"
#include "tests/lab/lane_watch.hpp"

namespace weft {

/// Checks the promises of the safe order after every Set, from what the simulated devices hold.
///
/// A loop is held against the Set that closes it. It is excused only for a cause that docs/faults.md names and that the
/// referee has seen itself, and only if it is gone without the LIDs or switches that this cause affects.
class Referee {
public:
    enum class Excuse {
        two_masters,
        other_master,
        late_set,
        left_out_switch,
        new_lanes,
        unknown_lanes,
        older_loop,
        unseen_reboot
    };
    static constexpr std::array kExcuses{"two masters at once",
                                         "what another master wrote",
                                         "a late Set",
                                         "a switch that cannot be written",
                                         "new SLs or maps",
                                         "SLs that were never given out",
                                         "a loop that was there",
                                         "a host that rebooted unseen"};

    /// It must live as long as the network runs.
    explicit Referee(Lab& lab);

    /// Call it before a manager is stopped, and before asking for the verdict.
    void catch_up();
    /// The test has drained this switch, which keeps its table and goes on forwarding.
    void note_drained(NodeId node) { drained_.insert(node); }
    /// For LFT entries that have changed without an SMP.
    void check_entries(PortRef writer, NodeId node, const std::vector<Lid>& lids);

    /// The first broken promise, or nothing.
    std::string violation() const;
    bool saw_late_set() const { return blind_writes_.saw_late_set(); }
    unsigned checks() const { return checks_; }
    /// By `Excuse`, the checks that found a loop and let it pass.
    const std::array<unsigned, kExcuses.size()>& excused() const { return excused_; }

private:
    /// A Set that may have changed where packets go, or in which lane.
    struct Change {
        PortRef writer;
        NodeId node;
        /// Those that it may have made circulate.
        std::vector<Lid> lids;
        bool affects_multicast = false;
        /// Those that it has given back to a running port, after another master had taken them.
        std::vector<Lid> restored_lids;
    };
    using Check = std::function<std::string(const Traffic&)>;

    void see(const sim::ServedSmp& smp);
    /// Whether the Set may have changed the way of any LID through its device, or what a host expects.
    bool is_sweeping(const sim::ServedSmp& smp);
    std::vector<Lid> note_new_lids(const sim::ServedSmp& smp);
    void note_reboot(const sim::ServedSmp& smp);
    void note_health(NodeId node);
    std::vector<Lid> lids_in_table(NodeId node) const;
    void check(const Change& change);
    void check_unicast(const Change& change, const Inspection& inspection);
    void check_multicast(const Change& change, const Inspection& inspection);
    void check_credits(const Change& change, const Inspection& inspection);
    void check_reordering(const Change& change, const Inspection& inspection);
    /// Counts the excuse, if there is one.
    bool is_excused(const Change& change, const Check& find_loop);
    /// Notes in `marks` whether this part of the fabric has a loop, and returns whether that is news.
    bool is_new_loop(bool has_loop, const Inspection& inspection, std::set<NodeId>& marks);
    void follow(const ManagerHost& host);
    bool has_other_master(PortRef manager) const;
    std::string describe(const Change& change, const std::string& loop) const;
    void count(Excuse excuse) { ++excused_.at(static_cast<std::size_t>(excuse)); }

    Lab& lab_;
    BlindWrites blind_writes_;
    LaneWatch lanes_;
    std::set<NodeId> drained_;
    /// Hosts that have been armed after a reboot, and until when their master may take to tell them again.
    std::map<PortRef, Time> rebooted_;
    /// By port, who has changed its LID while there were two masters.
    std::map<PortRef, PortRef> lid_changers_;
    /// Until when a manager may take each switch for one that cannot be written.
    std::map<NodeId, Time> sick_until_;
    /// What has a loop that has been judged.
    std::set<Lid> circulating_lids_;
    std::set<NodeId> in_multicast_loop_;
    std::set<NodeId> in_credit_loop_;
    std::set<NodeId> with_untold_host_;
    /// Those that were on adaptive routing at their last SMP.
    std::set<NodeId> adaptive_;
    /// Credit loops whose verdict waits for the SLs that their master is about to give out.
    std::map<const ManagerHost*, std::string> undecided_;
    unsigned checks_ = 0;
    std::array<unsigned, kExcuses.size()> excused_{};
    std::string violation_;
};

}  // namespace weft
