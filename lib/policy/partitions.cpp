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

}  // namespace weft::policy
