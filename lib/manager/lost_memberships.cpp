#include "manager/lost_memberships.hpp"

namespace weft {
namespace {

const policy::Member* deciding_member(const policy::Partition& partition, Guid port) {
    using Kind = policy::Member::Kind;
    const policy::Member* last = nullptr;
    for (const policy::Member& member : partition.members)
        if (member.kind == Kind::all || member.kind == Kind::adapters ||
            (member.kind == Kind::port && member.guid == port))
            last = &member;
    return last;
}

void inherit_former_ports(const SeenNode& old, SeenNode& heir, const policy::Partitions& partitions) {
    if (heir.ports.empty()) return;
    // The earlier ports come last, and win: the one in between may have been no member either.
    for (const PortGuids* ports : {&old.ports, &old.former_ports}) {
        for (const auto& [number, guid] : *ports) {
            const bool has_other_port = old.ports.size() == 1 && !heir.ports.contains(number);
            const std::uint8_t own = has_other_port ? heir.ports.begin()->first : number;
            const Guid own_guid = heir.ports.contains(own) ? heir.ports.at(own) : 0;
            if (!lost_memberships(partitions, guid, own_guid).empty()) heir.former_ports[own] = guid;
        }
    }
}

}  // namespace

std::vector<LostMembership> lost_memberships(const policy::Partitions& partitions, Guid old_port, Guid new_port) {
    using policy::Membership;
    std::vector<LostMembership> lost;
    for (const policy::Partition& partition : partitions.all) {
        const policy::Member* had = deciding_member(partition, old_port);
        if (!had || had->kind != policy::Member::Kind::port) continue;
        const policy::Member* has = deciding_member(partition, new_port);
        // Whoever has listed the new port has decided what it is to be.
        if (has && (has->kind == policy::Member::Kind::port || has->membership != Membership::limited)) continue;
        const bool is_limited = has || partition.pkey == policy::kDefaultPartition;
        if (!is_limited || had->membership != Membership::limited) lost.push_back({&partition, *had});
    }
    return lost;
}

void follow_former_ports(HardwareUpdate& update, const policy::Partitions& partitions) {
    std::map<Guid, SeenNode>& nodes = update.hardware.nodes;
    for (const Replacement& replacement : update.replacements)
        inherit_former_ports(replacement.old_node, nodes.at(replacement.new_guid), partitions);
    if (std::ranges::all_of(nodes, [](const auto& entry) { return entry.second.former_ports.empty(); })) return;
    std::set<Guid> present;
    for (const auto& [guid, node] : nodes)
        for (const auto& [number, port] : node.ports)
            if (!node.gone) present.insert(port);
    for (auto& entry : nodes) {
        const PortGuids& own = entry.second.ports;
        std::erase_if(entry.second.former_ports, [&](const auto& former) {
            const Guid own_guid = own.contains(former.first) ? own.at(former.first) : 0;
            return present.contains(former.second) || lost_memberships(partitions, former.second, own_guid).empty();
        });
    }
}

}  // namespace weft
