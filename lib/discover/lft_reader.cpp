#include "discover/lft_reader.hpp"

#include "access/forwarding_blocks.hpp"
#include "discover/adaptive_probe.hpp"
#include "mad/adaptive.hpp"
#include "plan/adaptive_plan.hpp"
#include "plan/lft_top.hpp"

namespace weft {
namespace {

/// Reads one switch's routes from the table that is in force: the adaptive LFT with its groups, or the standard one.
class TableReading {
public:
    TableReading(const SweepContext& context, Batch& batch, NodeId node, unsigned highest_lid)
        : context_(context), batch_(batch), id_(node), node_(context.fabric[node]), highest_lid_(highest_lid) {}

    void read_mode() {
        ask_ar_info(context_, batch_, id_, [this, earlier = node_.ar_info](bool has_answered) {
            is_doubtful_ = !has_answered;
            const bool was_on = (earlier && ar_info::is_on(*earlier)) || has_adaptive_top(node_, highest_lid_);
            if (has_answered || !was_on) return;
            // This one knows the attribute, so its silence must not make us trust its standard LFT.
            context_.held[id_].ar_info = earlier;
            failure_ = Failure{{node_.guid, 0}, SmpAttribute::switch_info, 0, "no answer for ARInfo", false};
        });
    }

    void read_entries() {
        // A switch that could not be rid of some other mode's bit has had its standard LFT written.
        const bool is_adaptive =
            node_.ar_info && (node_.adaptive_refusal ? is_enabled() : ar_info::is_on(*node_.ar_info));
        start_entries(is_adaptive ? no_groups() : nullptr);
    }

    /// A switch that is on adaptive routing in a way that we do not know may have no such table.
    void read_standard_lft_if_refused() {
        if (!layout_.groups || !failure_ || !failure_->answered) return;
        failure_.reset();
        is_doubtful_ = true;
        start_entries(nullptr);
    }

    /// Any but plain groups are left unread, since the switch loses them before a route moves.
    void read_groups() {
        if (failure_ || !layout_.groups || !is_plain_ar_info(*node_.ar_info)) return;
        const unsigned capacity = ar_info::kGroupCapacity.read(node_.ar_info->bytes);
        is_doubtful_ |= entries_->highest_group() >= capacity;
        const unsigned groups = std::min(entries_->highest_group() + 1, capacity);
        start(SmpAttribute::ar_groups, (groups + 1) / kMasksPerGroupBlock);
    }

    void conclude(std::vector<Failure>& failures) {
        if (failure_) return failures.push_back(*failure_);
        const LaidOutLft lft = entries_->take();
        HeldSwitch& held = context_.held[id_];
        // One that could not be taken off may have been too sick for any Set, which is why it is read again.
        if (lft.groups) held.adaptive_refusal = nullptr;
        held.lft = lft.row;
        held.groups = lft.groups;
        if (lft.groups && ports_.empty()) held.groups = no_groups();
        if (!ports_.empty())
            held.groups =
                std::make_shared<const routing::Groups>(routing::Groups{std::move(ports_), lft.groups->entries});
        held.has_foreign_lft = is_doubtful_ || !(lft.groups ? has_adaptive_top : has_marked_top)(node_, highest_lid_);
    }

private:
    bool is_enabled() const { return ar_info::kEnable.read(node_.ar_info->bytes) != 0; }

    void start_entries(routing::GroupRow groups) {
        layout_.groups = std::move(groups);
        const unsigned blocks = layout_.blocks_up_to(node_.switch_info[IB_SW_LINEAR_FDB_TOP_F]);
        entries_.emplace(layout_, blocks);
        start(layout_.attribute(), blocks);
    }

    void start(SmpAttribute attribute, unsigned blocks) {
        next_block_ = 0;
        for (unsigned lane = 0; lane < context_.settings->max_smps_per_device; ++lane)
            read_next_block(attribute, blocks);
    }

    void read_next_block(SmpAttribute attribute, unsigned blocks) {
        if (failure_ || next_block_ == blocks) return;
        const unsigned block = next_block_++;
        const bool is_of_groups = attribute == SmpAttribute::ar_groups;
        const std::uint32_t modifier = is_of_groups ? group_modifier(*node_.ar_info, block) : block;
        batch_.get(target_of(context_.fabric, {id_, 0}), attribute, modifier, [=, this](const Reply& reply) {
            if (reply.ok() && is_of_groups)
                put_group_block(ports_, block, reply.data);
            else if (reply.ok())
                is_doubtful_ |= !entries_->put(block, reply.data);
            else if (!failure_ || !reply.answered)
                failure_ = Failure{{node_.guid, 0}, attribute, 0, reply.problem(), reply.answered};
            read_next_block(attribute, blocks);
        });
    }

    const SweepContext& context_;
    Batch& batch_;
    NodeId id_;
    const Node& node_;
    unsigned highest_lid_;
    LaidOutLft layout_;
    std::optional<LftAssembly> entries_;
    std::vector<routing::PortSet> ports_;
    unsigned next_block_ = 0;
    /// The switch may forward otherwise than the model will say, until all its blocks have been written.
    bool is_doubtful_ = false;
    std::optional<Failure> failure_;
};

unsigned highest_running_lid(const Fabric& fabric) {
    unsigned highest = 0;
    for (const PortRef port : fabric.end_ports()) {
        const unsigned last = fabric[port].lid() + fabric[port].lid_count() - 1;
        if (fabric.is_running(port) && last <= kMaxUnicastLid) highest = std::max(highest, last);
    }
    return highest;
}

}  // namespace

Task read_running_tables(SweepContext context, std::vector<Failure>& failures) {
    const Fabric& fabric = context.fabric;
    std::vector<NodeId> unread;
    for (NodeId id = 0; id < fabric.nodes.size(); ++id) {
        const Node& node = fabric[id];
        if (!node.is_switch() || node.lft || !node.has_active_link()) continue;
        if (!context.quarantine.is_frozen({node.guid, 0})) unread.push_back(id);
    }
    if (unread.empty()) co_return;

    std::vector<TableReading> readings;
    readings.reserve(unread.size());
    Batch batch(context.smps);
    const unsigned highest_lid = highest_running_lid(fabric);
    for (const NodeId id : unread) readings.emplace_back(context, batch, id, highest_lid);
    const std::array steps{&TableReading::read_mode, &TableReading::read_entries,
                           &TableReading::read_standard_lft_if_refused, &TableReading::read_groups};
    for (const auto step : steps) {
        for (TableReading& reading : readings) (reading.*step)();
        co_await batch.done();
    }
    for (TableReading& reading : readings) reading.conclude(failures);
}

}  // namespace weft
