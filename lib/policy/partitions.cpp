#include "policy/partitions.hpp"

#include <algorithm>

namespace weft::policy {

Partitions Partitions::open() {
    const Group broadcast{Gid::broadcast(kDefaultPKey)};
    return {{{"Default", kDefaultPartition, 0, {broadcast}, {{Member::Kind::all, 0, Membership::full}}, {}}}};
}

const Partition* Partitions::find(std::uint16_t pkey) const {
    const auto found = std::ranges::lower_bound(all, partition_of(pkey), {}, &Partition::pkey);
    return found != all.end() && found->pkey == partition_of(pkey) ? &*found : nullptr;
}

bool Partitions::separates_hosts() const {
    bool is_open = false;
    for (const Member& member : all.back().members) {
        if (member.kind == Member::Kind::switches) continue;
        const bool covers_all_hosts = member.kind == Member::Kind::all || member.kind == Member::Kind::adapters;
        is_open = member.membership != Membership::limited && (is_open || covers_all_hosts);
    }
    return all.size() > 1 || !is_open;
}

std::set<Guid> Partitions::named_ports() const {
    std::set<Guid> guids;
    for (const Partition& partition : all)
        for (const Member& member : partition.members)
            if (member.kind == Member::Kind::port) guids.insert(member.guid);
    return guids;
}

}  // namespace weft::policy
