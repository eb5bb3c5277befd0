#include "sweep/audit.hpp"

namespace weft {
namespace {

constexpr std::size_t kSweepsPerLap = 360;

std::size_t share_of(std::size_t total, std::size_t least) {
    return std::min(total, std::max(least, total / kSweepsPerLap + 1));
}

/// Returns whether the model was wrong.
bool correct(Node& node, unsigned block, const Attribute& held) {
    const std::size_t first = block * kLidsPerBlock;
    const std::size_t end = std::min<std::size_t>(first + kLidsPerBlock, node.switch_info[IB_SW_LINEAR_FDB_TOP_F] + 1);
    Bytes row = *node.lft;
    row.resize(std::max(row.size(), end), kNoPort);
    if (std::equal(row.begin() + first, row.begin() + end, held.bytes.begin())) return false;
    std::copy_n(held.bytes.begin(), end - first, row.begin() + first);
    node.lft = std::make_shared<const Bytes>(std::move(row));
    return true;
}

}  // namespace

void Audit::choose_devices(const Fabric& fabric, Scope& scope) {
    for (std::size_t left = share_of(fabric.nodes.size(), 4); left > 0; --left)
        scope.add(fabric[next_device_++ % fabric.nodes.size()].guid, Depth::everything);
}

Task Audit::read_tables(SweepContext context, bool& found_drift) {
    Fabric& fabric = context.fabric;
    std::vector<NodeId> switches;
    unsigned blocks = 0;
    const auto blocks_of = [&](NodeId id) {
        return fabric[id].switch_info[IB_SW_LINEAR_FDB_TOP_F] / kLidsPerBlock + 1;
    };
    for (NodeId id = 0; id < fabric.nodes.size(); ++id) {
        if (!fabric[id].lft) continue;
        switches.push_back(id);
        blocks = std::max(blocks, blocks_of(id));
    }
    Batch batch(context.smps);
    for (std::size_t left = share_of(switches.size() * blocks, 64); left > 0; --left, ++next_block_) {
        const NodeId id = switches[next_block_ % switches.size()];
        const unsigned block = next_block_ / switches.size() % blocks;
        if (block >= blocks_of(id)) continue;
        batch.get(target_of(fabric, {id, 0}), SmpAttribute::lft, block, [&, id, block](const Reply& reply) {
            if (!reply.ok() || !correct(fabric[id], block, reply.data)) return;
            found_drift = true;
            // Whoever did that may not have stopped there.
            fabric[id].ports[0].written.mft = false;
            context.log(Level::warning, "the table of switch {} has changed behind our back; writing it again",
                        fabric[id].name());
        });
    }
    co_await batch.done();
}

}  // namespace weft
