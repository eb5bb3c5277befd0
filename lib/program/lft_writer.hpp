// Linear forwarding tables. The model's row of a switch covers every LID up to its LinearFDBTop, with the entries
// past the row's end empty, so only the blocks that differ have to be written.
#pragma once

#include "base/task.hpp"
#include "program/writer.hpp"

namespace weft {

struct LftFigures {
    std::size_t entries = 0;
    std::set<NodeId> switches;
};

class LftWriter {
public:
    explicit LftWriter(Writer& writer) : writer_(writer), fabric_(writer.fabric()) {}

    /// Gives each planned switch its lifetime and a LinearFDBTop that covers the plan.
    Task prepare();
    /// A row, and the LIDs within which it differs from the one that its switch is known to hold.
    struct Update {
        LftRow row;
        std::pair<Lid, Lid> lids{0, kMaxUnicastLid};
    };
    /// Both are by switch number, and leave a switch with a null row as it is.
    Task write(std::vector<Update> updates);
    Task write(const std::vector<LftRow>& rows);
    const LftFigures& figures() const { return figures_; }

private:
    struct Progress {
        NodeId node;
        LftRow held;
        LftRow wanted;
        /// Blocks from here on are unknown.
        unsigned known_blocks;
        unsigned end_block;
        unsigned next_block = 0;
        /// No later block differs.
        unsigned last_block = kMaxUnicastLid;
        std::vector<unsigned> acknowledged;
        bool needs_top_first = false;
    };

    std::vector<NodeId> planned_switches() const;
    unsigned wanted_top(const Node& node) const;
    void write_switch_info(NodeId id);
    Task rewrite_foreign_tables();
    Task write(std::vector<Progress>& work);
    void conclude(const Progress& progress);
    void write_next_block(Progress& progress);
    void send_block(Progress& progress, unsigned block, const Attribute& data);

    Writer& writer_;
    const Fabric& fabric_;
    LftFigures figures_;
};

}  // namespace weft
