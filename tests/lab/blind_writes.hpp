#pragma once

#include <map>

#include "tests/lab/inspection.hpp"

namespace weft {

/// Keeps track of the table entries that a manager cannot know of: those left by a Set that the wire held back behind a
/// later SMP for the same block, and those that another manager wrote while both were master.
class BlindWrites {
public:
    /// For each SMP that a switch has served. `is_disputed` if another manager than its sender is master there.
    void note(const sim::ServedSmp& smp, bool is_disputed);
    /// The switch has lost its tables.
    void forget(NodeId node);

    /// Takes out of `traffic` what such entries steer, as far as they are hidden from this manager.
    void omit_late(Traffic& traffic) const;
    void omit_foreign(PortRef manager, Traffic& traffic) const;
    /// Whether a late Set has changed anything, also in a port.
    bool saw_late_set() const { return saw_late_set_; }

private:
    struct Block {
        NodeId node;
        SmpAttribute attribute;
        std::uint32_t modifier;
        auto operator<=>(const Block&) const = default;
    };
    struct Change {
        PortRef writer;
        /// The LIDs or MLIDs whose entries it changed.
        std::set<Lid> lids;
    };

    static void omit(const Block& block, const Change& change, Traffic& traffic);

    /// Of the SMPs for each block that have been served, when the newest was sent.
    std::map<Block, Time> newest_;
    /// Until the block is written again.
    std::map<Block, Change> late_;
    /// Until a sole master reads or writes the block.
    std::map<Block, Change> disputed_;
    bool saw_late_set_ = false;
};

/// The LIDs or MLIDs whose entries a Set of an LFT, AR LFT or multicast block has changed.
std::vector<Lid> changed_lids(const sim::ServedSmp& smp);

}  // namespace weft
