#include "control/partition_names.hpp"

#include <bitset>

#include "base/digest.hpp"

namespace weft::control {

const policy::Partition* partition_named(const policy::Partitions& partitions, const std::string& text) {
    if (const auto pkey = parse_number(text); pkey && *pkey <= 0xffff) return partitions.find(*pkey);
    const policy::Partition* found = nullptr;
    for (const policy::Partition& partition : partitions.all) {
        if (lower_case(partition.name) != lower_case(text)) continue;
        if (found)
            fail("{} is ambiguous; give the P_Key: {:#06x} or {:#06x}", quote(text), found->pkey, partition.pkey);
        found = &partition;
    }
    return found;
}

std::string no_such_partition(const policy::Partitions& partitions, const std::string& text) {
    constexpr std::size_t kMostListed = 16;
    std::vector<std::string> names;
    names.reserve(partitions.all.size());
    for (const policy::Partition& partition : partitions.all)
        names.push_back(fmt::format("{} ({:#06x})", printable(partition.name), partition.pkey));
    return fmt::format("no partition is called {}; there are: {}", quote(text), join_some(names, kMostListed));
}

bool is_slip_for(std::string_view name, std::string_view other) {
    while (!name.empty() && !other.empty() && name.front() == other.front()) {
        name.remove_prefix(1);
        other.remove_prefix(1);
    }
    if (name.size() <= 1 && other.size() <= 1) return false;
    while (!name.empty() && !other.empty() && name.back() == other.back()) {
        name.remove_suffix(1);
        other.remove_suffix(1);
    }
    const auto has_digit = [](std::string_view text) { return text.find_first_of("0123456789") != text.npos; };
    if (has_digit(name) || has_digit(other)) return false;
    const bool is_swap = name.size() == 2 && other.size() == 2 && name[0] == other[1] && name[1] == other[0];
    return is_swap || (name.size() <= 1 && other.size() <= 1);
}

std::uint16_t parse_pkey(const std::string& text) {
    const auto pkey = parse_number(text);
    if (!pkey || *pkey > 0xffff || policy::partition_of(*pkey) == 0)
        fail("{} is not a P_Key from 0x0001 to 0x7fff", quote(text));
    return policy::partition_of(*pkey);
}

std::uint16_t pick_pkey(const Status& status, const std::string& name) {
    std::bitset<kFullMember> taken;
    taken.set(0);
    for (const policy::Partition& partition : status.settings->partitions->all) taken.set(partition.pkey);
    for (const auto& [pkey, edit] : status.steering->partitions) taken.set(pkey);
    for (const auto& [guid, pkeys] : status.steering->revoked)
        for (const std::uint16_t pkey : pkeys) taken.set(pkey);
    // The search starts in the upper half, since people and files choose low keys. It starts at a place that follows
    // from the name, so that the two halves of a split subnet are unlikely to give one key to two tenants.
    constexpr unsigned kHalf = kFullMember / 2;
    const unsigned first = kHalf + Digest().add(lower_case(name)).value() % (kHalf - 1);
    for (unsigned step = 0; step < kFullMember; ++step)
        if (const unsigned pkey = (first + step) % kFullMember; !taken.test(pkey)) return pkey;
    fail("no P_Key is free");
}

}  // namespace weft::control
