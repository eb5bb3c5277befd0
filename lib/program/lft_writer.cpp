#include "program/lft_writer.hpp"

#include "plan/adaptive_plan.hpp"
#include "plan/lft_top.hpp"
#include "program/group_writer.hpp"

namespace weft {
namespace {

unsigned top_of(const Node& node) { return node.switch_info[IB_SW_LINEAR_FDB_TOP_F]; }

/// The entries of one with the ports of the other.
routing::GroupRow with_ports_of(const routing::GroupRow& entries, const routing::GroupRow& ports) {
    if (entries == ports || entries->ports == ports->ports) return entries;
    return std::make_shared<const routing::Groups>(routing::Groups{ports->ports, entries->entries});
}

}  // namespace

const std::vector<NodeId>& LftWriter::planned_switches() {
    if (planned_switches_.empty())
        for (const weft_switch& entry : writer_.plan().tables->network->switches)
            planned_switches_.push_back(fabric_.find(entry.guid));
    return planned_switches_;
}

/// A known table never shrinks: hosts that leave and return would cost a Set on every switch each time.
unsigned LftWriter::wanted_top(const Node& node) const {
    // Rows reach beyond the network's LIDs where routes into a silent switch are kept.
    const routing::Tables& tables = *writer_.plan().tables;
    const std::size_t lids = std::max<std::size_t>(tables.network->lid_limit, tables.lfts.front()->size());
    const auto& adaptive = writer_.plan().adaptive;
    const bool is_adaptive = node.groups || (adaptive && adaptive->adaptivity.switches.contains(node.guid));
    return (is_adaptive ? adaptive_top : marked_top)(node, lids - 1, node.lft ? top_of(node) : 0);
}

Task LftWriter::prepare() {
    co_await rewrite_foreign_tables();

    // Raising the top of a running switch must not expose what an earlier manager left above it.
    std::vector<Progress> clearing;
    for (const NodeId id : planned_switches()) {
        const Node& node = fabric_[id];
        if (!node.lft || !writer_.is_writable({id, 0}) || wanted_top(node) == top_of(node)) continue;
        const auto visible = node.lft->begin() + std::min<std::size_t>(node.lft->size(), top_of(node) + 1);
        const LaidOutLft held{node.lft, node.groups};
        clearing.push_back({id,
                            held,
                            {std::make_shared<const Bytes>(node.lft->begin(), visible), node.groups},
                            held.blocks_up_to(top_of(node)),
                            held.blocks_up_to(wanted_top(node))});
    }
    co_await write(clearing);
    for (const NodeId id : planned_switches())
        if (writer_.is_writable({id, 0})) write_switch_info(id);
    co_await writer_.done();

    std::erase_if(clearing, [this](const Progress& progress) {
        return !progress.needs_top_first || !writer_.is_writable({progress.node, 0});
    });
    for (Progress& progress : clearing) progress.next_block = progress.known_blocks;
    co_await write(clearing);
}

/// A switch on adaptive routing ignores its standard LFT until that is written, and one that is to stay on it may have
/// entries of a kind that the model lacks. This comes before the top, whose mark says that it has been done.
Task LftWriter::rewrite_foreign_tables() {
    std::vector<Progress> work;
    for (const NodeId id : planned_switches()) {
        const Node& node = fabric_[id];
        const LaidOutLft held{node.lft, node.groups};
        if (node.has_foreign_lft && node.lft && writer_.is_writable({id, 0}))
            work.push_back({id, held, held, 0, held.blocks_up_to(top_of(node))});
    }
    co_await write(work);
    for (const Progress& progress : work) writer_.held()[progress.node].has_foreign_lft = false;
}

void LftWriter::write_switch_info(NodeId id) {
    const Node& node = fabric_[id];
    Attribute wanted = node.switch_info;
    wanted.set(IB_SW_LINEAR_FDB_TOP_F, wanted_top(node));
    wanted.set(IB_SW_LIFE_TIME_F, writer_.plan().settings->packet_life_time);
    if (wanted == node.switch_info) return;
    wanted.set(IB_SW_STATE_CHANGE_F, 0);  // A 1 would clear an event that nobody has seen.
    // A Set whose answer is lost may have been carried out, which must not pass for another manager's work.
    const std::uint64_t fingerprint = fabric_[id].ports[0].written.port_info;
    writer_.held()[{id, 0}].written.port_info = 0;
    writer_.set({id, 0}, SmpAttribute::switch_info, 0, wanted, [=, this](const Attribute& held) {
        writer_.held()[id].switch_info = held;
        writer_.held()[{id, 0}].written.port_info = fingerprint;
    });
}

Task LftWriter::write(std::vector<Update> updates, Order order) {
    std::vector<GroupUpdate> groups;
    for (std::size_t number = 0; number < updates.size(); ++number) {
        if (!updates[number].groups) continue;
        const NodeId id = planned_switches()[number];
        if (fabric_[id].groups && fabric_[id].ar_info) groups.emplace_back(id, updates[number].groups);
    }
    if (order == Order::entries_first) co_await write_entries(updates);
    if (!groups.empty()) co_await write_groups(writer_, std::move(groups), figures_.switches);
    if (order == Order::groups_first) co_await write_entries(updates);
}

Task LftWriter::write_entries(const std::vector<Update>& updates) {
    std::vector<Progress> work;
    for (std::size_t number = 0; number < updates.size(); ++number) {
        const auto& [row, groups, lids] = updates[number];
        if (!row && !groups) continue;
        const NodeId id = planned_switches()[number];
        const Node& node = fabric_[id];
        const LaidOutLft held{node.lft, node.groups};
        const LaidOutLft wanted{row ? row : node.lft, node.groups && groups ? groups : node.groups};
        if (!wanted.row || !writer_.is_writable({id, 0})) continue;
        if (wanted.row == held.row && (!held.groups || wanted.groups->entries == held.groups->entries)) continue;
        const unsigned blocks = held.blocks_up_to(top_of(node));
        const unsigned size = held.lids_per_block();
        if (node.lft)
            work.push_back({id, held, wanted, blocks, blocks, lids.first / size, lids.second / size});
        else
            work.push_back({id, held, wanted, 0, blocks});
    }
    co_await write(work);
}

Task LftWriter::write(std::vector<Progress>& work) {
    // Each answer sends the switch's next block, so the queue stays small however large the tables are.
    for (unsigned lane = 0; lane < writer_.plan().settings->max_smps_per_device; ++lane)
        for (Progress& progress : work) write_next_block(progress);
    co_await writer_.done();
    for (const Progress& progress : work) conclude(progress);
}

void LftWriter::conclude(const Progress& progress) {
    HeldSwitch& node = writer_.held()[progress.node];
    node.lft = writer_.is_writable({progress.node, 0}) ? progress.wanted.row : nullptr;
    node.presumed_lft = nullptr;
    if (node.lft && node.groups) node.groups = with_ports_of(progress.wanted.groups, node.groups);
    if (node.lft || !progress.held.row) return;
    LftAssembly presumed(progress.held, progress.end_block);
    for (const unsigned block : progress.acknowledged) presumed.put(block, progress.wanted.block(block));
    const LaidOutLft lft = presumed.take();
    node.presumed_lft = lft.row;
    node.groups = lft.groups;
}

void LftWriter::write_next_block(Progress& progress) {
    if (!writer_.is_writable({progress.node, 0})) return;
    while (progress.next_block < std::min(progress.end_block, progress.last_block + 1)) {
        const unsigned block = progress.next_block++;
        const bool is_known = block < progress.known_blocks;
        if (is_known && progress.held.has_same_block(progress.wanted, block)) continue;
        if (is_known) count_changes(progress, block);
        const bool is_news = is_known || progress.held.row != progress.wanted.row;
        if (is_news && progress.acknowledged.empty()) figures_.switches.insert(progress.node);
        return send_block(progress, block);
    }
}

void LftWriter::count_changes(const Progress& progress, unsigned block) {
    const routing::Forwarding held(progress.held.row);
    const routing::Forwarding wanted(progress.wanted.row);
    const unsigned size = progress.held.lids_per_block();
    for (unsigned lid = block * size; lid < (block + 1) * size; ++lid)
        figures_.entries += held.port(lid) != wanted.port(lid);
}

void LftWriter::send_block(Progress& progress, unsigned block) {
    const SmpAttribute attribute = progress.wanted.attribute();
    const Attribute data = progress.wanted.block(block);
    const auto go_on = [this, &progress, block](const Attribute&) {
        progress.acknowledged.push_back(block);
        write_next_block(progress);
    };
    if (block < progress.wanted.blocks_up_to(top_of(fabric_[progress.node])))
        return writer_.set({progress.node, 0}, attribute, block, data, go_on);
    // Some switches refuse or drop a block above their top.
    const auto put_off = [&progress] { progress.needs_top_first = true; };
    writer_.try_set({progress.node, 0}, attribute, block, data, put_off, [=](const Attribute& held) {
        if (held == data)
            go_on(held);
        else
            put_off();
    });
}

}  // namespace weft
