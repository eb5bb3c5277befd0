// Keeps the switches' multicast tables up to date. It runs beside the sweeps, so that joins never delay a repair.
//
// A pass reads what it does not know, prunes every port that is off the tree, and only then adds ports. At each
// moment all masks lie within the old tree or within the new one, so they never form a cycle.
#pragma once

#include "base/task.hpp"
#include "multicast/membership.hpp"
#include "sweep/context.hpp"

namespace weft::multicast {

class TableWriter {
public:
    struct Hooks {
        std::function<void(const std::vector<Failure>&)> failed;
        /// A pass has ended.
        Action written;
    };

    TableWriter(SweepContext& context, Hooks hooks);

    /// Takes the tree of a new plan and prunes towards it. Nothing is added until `resume`.
    void prepare(const Plan& plan);
    /// The unicast routes of that plan are in place.
    void resume();
    /// Nothing is added until `resume`.
    void suspend() { may_grow_ = false; }
    void update(Attachments changes);
    /// Until the pruning is over, or has taken too long.
    Task await_pruning();
    /// Reads these switches' tables, whole or the next part of each. A switch whose table has drifted is logged, added
    /// to `drifted` and written again. It may run beside sweeps and passes, and be abandoned.
    Task read_back(std::set<Guid> switches, bool whole, std::set<Guid>& drifted);
    Task read_back(std::set<Guid> switches);

    const Membership& membership() const { return membership_; }
    MulticastTables tables() const;
    bool idle() const { return !task_.running() && !start_.running(); }

private:
    static constexpr std::uint64_t kBeingSet = UINT64_MAX;

    struct Known {
        MulticastTable held;
        MulticastTable wanted;
        /// Pieces whose last Set was not acknowledged. For them `held` has the old ports and the new.
        std::set<std::size_t> doubtful;
        /// By piece, the count of `replies_` at which the switch last showed it, or `kBeingSet`.
        std::vector<std::uint64_t> seen_at;
        /// A copy of `held` for other threads. Null when out of date.
        mutable std::shared_ptr<const MulticastTable> shown;
        bool is_settled = false;
        std::size_t next_read_back = 0;
    };
    /// Sends a switch's next SMP and returns true, or returns false if it has none.
    using Step = std::function<bool(std::uint32_t switch_number, Known& known, Action then)>;

    void kick(Duration delay = {});
    Task pass();
    Task for_all_switches(Step step);
    unsigned blocks_to_read(const Tree::Switch& entry) const;
    bool read_next(std::uint32_t switch_number, Known& known, const Action& then);
    bool write_next(std::uint32_t switch_number, Known& known, bool only_prunes, Action then);
    void note_set(std::uint32_t switch_number, Known& known, std::size_t piece, const Attribute& data,
                  const Reply& reply);
    void read_back_next(Batch& batch, Guid guid, std::size_t piece, std::size_t left, std::set<Guid>& drifted);
    bool has_drifted(Guid guid, std::size_t piece, const Attribute& found, std::uint64_t asked_at);
    void fence_frozen_switches();
    void plan_masks();
    void fail(std::uint32_t switch_number, std::uint32_t modifier, const Reply& reply);

    SweepContext& context_;
    Hooks hooks_;
    Membership membership_;
    /// The tree of the pass under way, and the one that ends that pass early.
    std::unique_ptr<Tree> tree_;
    std::unique_ptr<Tree> next_tree_;
    /// By node GUID.
    std::map<Guid, Known> known_;
    std::set<Guid> to_forget_;
    std::vector<Failure> failures_;
    std::uint64_t replies_ = 0;
    unsigned failed_passes_ = 0;
    bool is_pruned_ = false;
    bool is_planned_ = false;
    /// Since the last pass began.
    bool found_drift_ = false;
    bool may_grow_ = false;
    bool has_heard_from_sa_ = false;
    Timer start_;
    Timer inheritance_;
    Task task_;
    Batch batch_;
};

}  // namespace weft::multicast
