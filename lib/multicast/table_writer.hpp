// Keeps the switches' multicast tables up to date. It runs beside the sweeps, so that joins never delay a repair.
//
// A pass reads what it does not know, prunes every port that is off the tree, and only then adds ports. At each
// moment all masks lie within the old tree or within the new one, so they never form a cycle. Unicast routes move
// between the pruning and the adding.
#pragma once

#include "access/context.hpp"
#include "base/task.hpp"
#include "multicast/membership.hpp"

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
    /// After `prepare`: the ports by which masks may send hosts' packets to other switches once the pruning is over.
    std::vector<Place> exits() const;
    /// By node GUID, the ports in the masks of those frozen switches whose tables are known.
    std::map<Guid, PortSet> frozen_masks() const;
    /// Takes some of the `exits` off the tree, until the next `prepare`.
    void withhold(const std::vector<Place>& exits);
    /// Until no mask is off the tree, but those of frozen switches. It fails if a switch fails a Set or is too slow,
    /// and that switch has then been reported, so that it is frozen if it does so again.
    Task await_pruning(bool& succeeded);
    /// When the packets that took a pruned branch will have left the fabric.
    Time drained_at() const { return drained_at_; }
    /// Reads these switches' tables, whole or the next part of each. A switch whose table has drifted is logged, added
    /// to `drifted` and written again. It may run beside sweeps and passes, and be abandoned.
    Task read_back(std::set<Guid> switches, bool whole, std::set<Guid>& drifted);

    const Membership& membership() const { return membership_; }
    MulticastTables tables() const;
    bool idle() const { return !task_.running() && !start_.running(); }

private:
    static constexpr std::uint64_t kBeingSet = UINT64_MAX;

    struct Known {
        /// While a Set is under way or in doubt, its piece has the old ports and the new.
        MulticastTable held;
        MulticastTable wanted;
        /// Pieces whose last Set was not acknowledged.
        std::set<std::size_t> doubtful;
        /// By piece, the count of `replies_` at which the switch last showed it, or `kBeingSet`.
        std::vector<std::uint64_t> seen_at;
        /// A copy of `held` for other threads. Null when out of date.
        mutable std::shared_ptr<const MulticastTable> shown;
        /// The ports of all masks in `held`, likewise.
        mutable std::optional<PortSet> ports;
        /// All blocks that were in use have been read. Those that later joins need may not be.
        bool is_read = false;
        bool is_settled = false;
        std::size_t next_read_back = 0;
        /// How long its SMPs have kept `await_pruning` waiting in this pass.
        Duration delay{};
        /// How its last SMP was addressed.
        Target target;

        void hold(std::size_t piece, const Attribute& data);
    };
    /// Sends a switch's next SMP and returns true, or returns false if it has none.
    using Step = std::function<bool(std::uint32_t switch_number, Known& known, Action then)>;

    void kick(Duration delay = {});
    Task pass();
    Task for_all_switches(Step step);
    bool aim(std::uint32_t switch_number, Known& known);
    unsigned blocks_to_read(const Tree::Switch& entry) const;
    bool read_next(std::uint32_t switch_number, Known& known, const Action& then);
    bool write_next(std::uint32_t switch_number, Known& known, bool only_prunes, Action then);
    void confirm_set(std::uint32_t switch_number, Known& known, std::size_t piece, const Attribute& data,
                     const Reply& to_set, const Action& then);
    void note_set(std::uint32_t switch_number, Known& known, std::size_t piece, const Attribute& data,
                  const Reply& reply);
    void read_back_next(Batch& batch, Guid guid, std::size_t piece, std::size_t left, std::set<Guid>& drifted);
    bool has_drifted(Guid guid, std::size_t piece, const Attribute& found, std::uint64_t asked_at);
    void note_delay(std::uint32_t switch_number, Known& known, Time asked);
    bool has_failed(Guid guid) const;
    void plan_masks();
    void fail(std::uint32_t switch_number, std::uint32_t modifier, const Reply& reply);

    // pruning.cpp
    Tree& newest_tree() const { return next_tree_ ? *next_tree_ : *tree_; }
    bool is_frozen(const Tree::Switch& entry) const { return context_.quarantine.is_frozen({entry.guid, 0}); }
    PortSet possible_ports(const Tree::Switch& entry) const;
    void keep_branches_to_members();
    void fence_frozen_switches();
    bool is_within_tree() const;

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
    /// No link that is up is in a mask that must lose it.
    bool is_pruned_ = false;
    /// Some mask may still have a port to lose, whether its link is up or not.
    bool must_prune_ = false;
    bool is_awaited_ = false;
    Time drained_at_{};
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
