#include "sweep/lft_writer.hpp"

#include <cstring>

namespace weft {
namespace {

unsigned top_of(const Node& node) {
    return std::min<unsigned>(node.switch_info[IB_SW_LINEAR_FDB_TOP_F], kMaxUnicastLid);
}
unsigned blocks_up_to(unsigned top) { return top / kLidsPerBlock + 1; }

Attribute block_of(const Bytes& row, unsigned block) {
    Attribute data;
    data.bytes.fill(kNoPort);
    const std::size_t first = block * kLidsPerBlock;
    if (first < row.size())
        std::copy_n(row.begin() + first, std::min<std::size_t>(kLidsPerBlock, row.size() - first), data.bytes.begin());
    return data;
}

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
    return std::max(writer_.plan().tables->network->lid_limit - 1, node.lft ? top_of(node) : 0);
}

Task LftWriter::prepare() {
    // Raising the top of a running switch must not expose what an earlier manager left above it.
    std::vector<Progress> clearing;
    for (const NodeId id : planned_switches()) {
        const Node& node = fabric_[id];
        if (!node.lft || !writer_.is_sound({id, 0}) || wanted_top(node) == top_of(node)) continue;
        const auto visible = node.lft->begin() + std::min<std::size_t>(node.lft->size(), top_of(node) + 1);
        clearing.push_back({id, node.lft, std::make_shared<const Bytes>(node.lft->begin(), visible),
                            blocks_up_to(top_of(node)), blocks_up_to(wanted_top(node))});
    }
    co_await write(std::move(clearing));

    for (const NodeId id : planned_switches())
        if (writer_.is_sound({id, 0})) write_switch_info(id);
    co_await writer_.done();
}

void LftWriter::write_switch_info(NodeId id) {
    const Node& node = fabric_[id];
    Attribute wanted = node.switch_info;
    wanted.set(IB_SW_LINEAR_FDB_TOP_F, wanted_top(node));
    wanted.set(IB_SW_LIFE_TIME_F, writer_.plan().settings->packet_life_time);
    if (wanted == node.switch_info) return;
    wanted.set(IB_SW_STATE_CHANGE_F, 0);  // A 1 would clear an event that nobody has seen.
    writer_.set({id, 0}, SmpAttribute::switch_info, 0, wanted,
                [this, id](const Attribute& held) { fabric_[id].switch_info = held; });
}

Task LftWriter::write(std::vector<LftRow> rows) {
    std::vector<Progress> work;
    const std::vector<NodeId> switches = planned_switches();
    for (std::size_t number = 0; number < rows.size(); ++number) {
        const Node& node = fabric_[switches[number]];
        if (!rows[number] || rows[number] == node.lft || !writer_.is_sound({switches[number], 0})) continue;
        const unsigned blocks = blocks_up_to(top_of(node));
        work.push_back({switches[number], node.lft, rows[number], node.lft ? blocks : 0, blocks});
    }
    co_await write(std::move(work));
}

Task LftWriter::write(std::vector<Progress> work) {
    // Each answer sends the switch's next block, so the queue stays small however large the tables are.
    for (unsigned lane = 0; lane < writer_.plan().settings->max_smps_per_device; ++lane)
        for (Progress& progress : work) write_next_block(progress);
    co_await writer_.done();
    for (const Progress& progress : work) conclude(progress);
}

void LftWriter::conclude(const Progress& progress) {
    Node& node = fabric_[progress.node];
    node.lft = writer_.is_sound({progress.node, 0}) ? progress.wanted : nullptr;
    node.presumed_lft = nullptr;
    if (node.lft || !progress.held) return;
    Bytes row = *progress.held;
    row.resize(std::size_t{progress.end_block} * kLidsPerBlock, kNoPort);
    for (const unsigned block : progress.acknowledged)
        std::ranges::copy(block_of(*progress.wanted, block).bytes, row.begin() + block * kLidsPerBlock);
    node.presumed_lft = std::make_shared<const Bytes>(std::move(row));
}

void LftWriter::write_next_block(Progress& progress) {
    while (progress.next_block < progress.end_block && writer_.is_sound({progress.node, 0})) {
        const unsigned block = progress.next_block++;
        if (block < progress.known_blocks && is_same_block(*progress.held, *progress.wanted, block)) continue;
        const Attribute data = block_of(*progress.wanted, block);
        if (block < progress.known_blocks) {
            const Attribute held = block_of(*progress.held, block);
            if (held == data) continue;
            for (unsigned i = 0; i < kLidsPerBlock; ++i) figures_.entries += held.bytes.at(i) != data.bytes.at(i);
        }
        if (progress.acknowledged.empty()) figures_.switches.insert(progress.node);
        return writer_.set({progress.node, 0}, SmpAttribute::lft, block, data,
                           [this, &progress, block](const Attribute&) {
                               progress.acknowledged.push_back(block);
                               write_next_block(progress);
                           });
    }
}

}  // namespace weft
