#include "program/group_writer.hpp"

#include "access/forwarding_blocks.hpp"
#include "mad/adaptive.hpp"

namespace weft {
namespace {

struct GroupProgress {
    NodeId node;
    routing::GroupRow wanted;
    /// With the Sets that have been acknowledged.
    std::vector<routing::PortSet> held;
    unsigned next_block = 0;
};

routing::PortSet group_at(const std::vector<routing::PortSet>& ports, std::size_t group) {
    return group < ports.size() ? ports[group] : routing::PortSet{};
}

void write_next_groups(Writer& writer, GroupProgress& progress, std::set<NodeId>& changed) {
    const std::vector<routing::PortSet>& wanted = progress.wanted->ports;
    const auto differs = [&](std::size_t group) { return group_at(wanted, group) != group_at(progress.held, group); };
    while (writer.is_writable({progress.node, 0})) {
        const unsigned block = progress.next_block++;
        const std::size_t first = std::size_t{block} * kMasksPerGroupBlock;
        if (first >= std::max(wanted.size(), progress.held.size())) return;
        if (!differs(first) && !differs(first + 1)) continue;
        changed.insert(progress.node);
        const Attribute data = group_block(wanted, block);
        const std::uint32_t modifier = group_modifier(*writer.fabric()[progress.node].ar_info, block);
        return writer.set({progress.node, 0}, SmpAttribute::ar_groups, modifier, data,
                          [&writer, &progress, &changed, block, data](const Attribute&) {
                              put_group_block(progress.held, block, data);
                              write_next_groups(writer, progress, changed);
                          });
    }
}

}  // namespace

Task write_groups(Writer& writer, std::vector<GroupUpdate> updates, std::set<NodeId>& changed) {
    std::vector<GroupProgress> work;
    for (const auto& [node, wanted] : updates) {
        const routing::GroupRow& held = writer.fabric()[node].groups;
        if (held != wanted && held->ports != wanted->ports) work.push_back({node, wanted, held->ports});
    }
    for (unsigned lane = 0; lane < writer.plan().settings->max_smps_per_device; ++lane)
        for (GroupProgress& progress : work) write_next_groups(writer, progress, changed);
    co_await writer.done();
    for (GroupProgress& progress : work) {
        HeldSwitch& node = writer.held()[progress.node];
        const bool is_written = writer.is_writable({progress.node, 0});
        if (is_written && node.groups->entries == progress.wanted->entries)
            node.groups = progress.wanted;
        else
            node.groups = std::make_shared<const routing::Groups>(
                routing::Groups{is_written ? progress.wanted->ports : progress.held, node.groups->entries});
        // A Set whose answer was lost may have been carried out.
        if (!is_written && node.lft) node.presumed_lft = std::exchange(node.lft, nullptr);
    }
}

}  // namespace weft
