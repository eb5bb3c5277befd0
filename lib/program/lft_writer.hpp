// Linear forwarding tables, standard or adaptive. The model's row of a switch covers every LID up to its LinearFDBTop,
// with the entries past the row's end empty, so only the blocks that differ have to be written.
#pragma once

#include "access/forwarding_blocks.hpp"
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

    /// By switch number.
    const std::vector<NodeId>& planned_switches();
    /// Gives each planned switch its lifetime and a LinearFDBTop that covers the plan.
    Task prepare();

    /// What is null stays as it is. A switch that is not on adaptive routing gets the row alone.
    struct Update {
        LftRow row;
        routing::GroupRow groups;
        /// Outside these, the entries are those that the switch is known to hold.
        std::pair<Lid, Lid> lids{0, kMaxUnicastLid};
    };
    /// An entry must never name an empty group.
    enum class Order { groups_first, entries_first };
    /// By switch number.
    Task write(std::vector<Update> updates, Order order = Order::groups_first);
    const LftFigures& figures() const { return figures_; }

private:
    struct Progress {
        NodeId node;
        LaidOutLft held;
        LaidOutLft wanted;
        /// Blocks from here on are unknown.
        unsigned known_blocks;
        unsigned end_block;
        unsigned next_block = 0;
        /// No later block differs.
        unsigned last_block = kMaxUnicastLid;
        std::vector<unsigned> acknowledged;
        bool needs_top_first = false;
    };

    unsigned wanted_top(const Node& node) const;
    void write_switch_info(NodeId id);
    Task rewrite_foreign_tables();
    Task write_entries(const std::vector<Update>& updates);
    Task write(std::vector<Progress>& work);
    void conclude(const Progress& progress);
    void write_next_block(Progress& progress);
    void count_changes(const Progress& progress, unsigned block);
    void send_block(Progress& progress, unsigned block);

    Writer& writer_;
    const Fabric& fabric_;
    std::vector<NodeId> planned_switches_;
    LftFigures figures_;
};

}  // namespace weft
