#include "discover/lft_reader.hpp"

#include "plan/lft_top.hpp"

namespace weft {
namespace {

struct Reading {
    NodeId node;
    Bytes row;
    unsigned next_block = 0;
    std::string problem;
    bool answered = true;
};

void read_next_block(const Fabric& fabric, Batch& batch, Reading& reading) {
    const unsigned block = reading.next_block++;
    if (!reading.problem.empty() || block * kLidsPerBlock >= reading.row.size()) return;
    batch.get(target_of(fabric, {reading.node, 0}), SmpAttribute::lft, block, [&, block](const Reply& reply) {
        if (!reply.ok()) reading.problem = reply.problem();
        reading.answered &= reply.answered;
        std::ranges::copy(reply.data.bytes, reading.row.begin() + block * kLidsPerBlock);
        read_next_block(fabric, batch, reading);
    });
}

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
    std::vector<Reading> readings;
    for (NodeId id = 0; id < fabric.nodes.size(); ++id) {
        const Node& node = fabric[id];
        if (!node.is_switch() || node.lft || !node.has_active_link()) continue;
        if (context.quarantine.is_frozen({node.guid, 0})) continue;
        const unsigned top = node.switch_info[IB_SW_LINEAR_FDB_TOP_F];
        readings.push_back({id, Bytes((top / kLidsPerBlock + 1) * kLidsPerBlock)});
    }
    if (readings.empty()) co_return;

    Batch batch(context.smps);
    for (unsigned lane = 0; lane < context.settings->max_smps_per_device; ++lane)
        for (Reading& reading : readings) read_next_block(fabric, batch, reading);
    co_await batch.done();
    const unsigned highest_lid = highest_running_lid(fabric);
    for (Reading& reading : readings) {
        HeldSwitch& node = context.held[reading.node];
        if (!reading.problem.empty()) {
            failures.push_back(
                {fabric.place({reading.node, 0}), SmpAttribute::lft, 0, reading.problem, reading.answered});
            continue;
        }
        reading.row[0] = kNoPort;  // The entry for LID 0 is undefined.
        node.lft = std::make_shared<const Bytes>(std::move(reading.row));
        node.has_foreign_lft = !has_marked_top(fabric[reading.node], highest_lid);
    }
}

}  // namespace weft
