// Comparing the rows and groups of one switch, which as a rule differ in a few entries.
#pragma once

#include <algorithm>
#include <span>

#include "routing/model/groups.hpp"

namespace weft::routing {

/// Calls `visit`, in order, with each LID whose entries differ or that only one of the rows has.
template <typename Value, typename Visit>
void for_each_difference(std::span<const Value> a, std::span<const Value> b, Visit visit) {
    constexpr std::size_t kLidsAtOnce = 256;
    const std::size_t common = std::min(a.size(), b.size());
    for (std::size_t first = 0; first < common && a.data() != b.data(); first += kLidsAtOnce) {
        const std::size_t end = std::min(first + kLidsAtOnce, common);
        if (std::equal(a.data() + first, a.data() + end, b.data() + first)) continue;
        for (std::size_t lid = first; lid < end; ++lid)
            if (a[lid] != b[lid]) visit(lid);
    }
    for (std::size_t lid = common; lid < std::max(a.size(), b.size()); ++lid) visit(lid);
}

/// Both take null for a static switch.
inline std::span<const std::uint16_t> entries_of(const Groups* groups) {
    return groups && groups->entries ? std::span(*groups->entries) : std::span<const std::uint16_t>();
}
inline PortSet mask_of(const Groups* groups, std::size_t group) {
    return groups && group < groups->ports.size() ? groups->ports[group] : PortSet();
}

}  // namespace weft::routing
