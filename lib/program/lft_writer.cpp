#include "program/lft_writer.hpp"

#include <cstring>

#include "access/table_blocks.hpp"
#include "plan/lft_top.hpp"

namespace weft {
namespace {

unsigned top_of(const Node& node) { return node.switch_info[IB_SW_LINEAR_FDB_TOP_F]; }

unsigned blocks_up_to(unsigned top) { return top / kLidsPerBlock + 1; }

/// Says no for a block that either row has only a part of.
bool is_same_block(const Bytes& a, const Bytes& b, unsigned block) {
    const std::size_t first = block * kLidsPerBlock;
    return first + kLidsPerBlock <= std::min(a.size(), b.size()) &&
           std::memcmp(&a[first], &b[first], kLidsPerBlock) == 0;
}

}  // namespace

std::vector<NodeId> LftWriter::planned_switches() const {
    std::vector<NodeId> result;
    for (const weft_switch& entry : writer_.plan().tables->network->switches)
        result.push_back(fabric_.find(entry.guid));
    return result;
}

/// A known table never shrinks: hosts that leave and return would cost a Set on every switch each time.
unsigned LftWriter::wanted_top(const Node& node) const {
    // Rows reach beyond the network's LIDs where routes into a silent switch are kept.
    const routing::Tables& tables = *writer_.plan().tables;
    const std::size_t lids = std::max<std::size_t>(tables.network->lid_limit, tables.lfts.front()->size());
    return marked_top(node, lids - 1, node.lft ? top_of(node) : 0);
}

Task LftWriter::prepare() {
    co_await rewrite_foreign_tables();

    // Raising the top of a running switch must not expose what an earlier manager left above it.
    std::vector<Progress> clearing;
    for (const NodeId id : planned_switches()) {
        const Node& node = fabric_[id];
        if (!node.lft || !writer_.is_writable({id, 0}) || wanted_top(node) == top_of(node)) continue;
        const auto visible = node.lft->begin() + std::min<std::size_t>(node.lft->size(), top_of(node) + 1);
        clearing.push_back({id, node.lft, std::make_shared<const Bytes>(node.lft->begin(), visible),
                            blocks_up_to(top_of(node)), blocks_up_to(wanted_top(node))});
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

/// A switch on adaptive routing ignores its LFT until that is written. This comes before the top, whose mark says
/// that it has been done.
Task LftWriter::rewrite_foreign_tables() {
    std::vector<Progress> work;
    for (const NodeId id : planned_switches()) {
        const Node& node = fabric_[id];
        if (node.has_foreign_lft && node.lft && writer_.is_writable({id, 0}))
            work.push_back({id, node.lft, node.lft, 0, blocks_up_to(top_of(node))});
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

Task LftWriter::write(const std::vector<LftRow>& rows) {
    std::vector<Update> updates;
    updates.reserve(rows.size());
    for (const LftRow& row : rows) updates.push_back({row});
    return write(std::move(updates));
}

Task LftWriter::write(std::vector<Update> updates) {
    std::vector<Progress> work;
    const routing::Network& network = *writer_.plan().tables->network;
    for (std::size_t number = 0; number < updates.size(); ++number) {
        const auto& [row, lids] = updates[number];
        if (!row) continue;
        const NodeId id = fabric_.find(network.switches[number].guid);
        const Node& node = fabric_[id];
        if (row == node.lft || !writer_.is_writable({id, 0})) continue;
        const unsigned blocks = blocks_up_to(top_of(node));
        if (node.lft)
            work.push_back(
                {id, node.lft, row, blocks, blocks, lids.first / kLidsPerBlock, lids.second / kLidsPerBlock});
        else
            work.push_back({id, nullptr, row, 0, blocks});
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
    node.lft = writer_.is_writable({progress.node, 0}) ? progress.wanted : nullptr;
    node.presumed_lft = nullptr;
    if (node.lft || !progress.held) return;
    Bytes row = *progress.held;
    row.resize(std::size_t{progress.end_block} * kLidsPerBlock, kNoPort);
    for (const unsigned block : progress.acknowledged)
        std::ranges::copy(lft_block(*progress.wanted, block).bytes, row.begin() + block * kLidsPerBlock);
    node.presumed_lft = std::make_shared<const Bytes>(std::move(row));
}

void LftWriter::write_next_block(Progress& progress) {
    if (!writer_.is_writable({progress.node, 0})) return;
    while (progress.next_block < std::min(progress.end_block, progress.last_block + 1)) {
        const unsigned block = progress.next_block++;
        if (block < progress.known_blocks && is_same_block(*progress.held, *progress.wanted, block)) continue;
        const Attribute data = lft_block(*progress.wanted, block);
        if (block < progress.known_blocks) {
            const Attribute held = lft_block(*progress.held, block);
            if (held == data) continue;
            for (unsigned i = 0; i < kLidsPerBlock; ++i) figures_.entries += held.bytes.at(i) != data.bytes.at(i);
        }
        if (progress.held != progress.wanted && progress.acknowledged.empty()) figures_.switches.insert(progress.node);
        return send_block(progress, block, data);
    }
}

void LftWriter::send_block(Progress& progress, unsigned block, const Attribute& data) {
    const auto go_on = [this, &progress, block](const Attribute&) {
        progress.acknowledged.push_back(block);
        write_next_block(progress);
    };
    if (block < blocks_up_to(top_of(fabric_[progress.node])))
        return writer_.set({progress.node, 0}, SmpAttribute::lft, block, data, go_on);
    // Some switches refuse or drop a block above their top.
    const auto put_off = [&progress] { progress.needs_top_first = true; };
    writer_.try_set({progress.node, 0}, SmpAttribute::lft, block, data, put_off, [=](const Attribute& held) {
        if (held == data)
            go_on(held);
        else
            put_off();
    });
}

}  // namespace weft
