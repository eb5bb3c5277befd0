// The operators' orders, in a form that any two managers can merge.
//
// The steering is taken as a set of facts: a drain, a partition, a member, a revocation. Each change stamps the facts
// that it touches, and each manager knows which stamps it has seen. A fact that the other side has seen and no longer
// holds has been taken back there. Two facts of which neither side has seen the other's were ordered in a split.
#pragma once

#include <vector>

#include "policy/steering.hpp"

namespace weft {

/// The `number`th change that one run of one manager has made.
struct Stamp {
    std::uint64_t writer = 0;
    std::uint64_t number = 0;

    auto operator<=>(const Stamp&) const = default;
};

/// What a fact is about.
struct OrderSubject {
    /// A partition sorts before its members.
    enum class Kind : std::uint8_t { drain, partition, member, revocation };

    Kind kind = Kind::drain;
    /// A P_Key, or for a drain the port number.
    std::uint16_t number = 0;
    Guid guid = 0;

    auto operator<=>(const OrderSubject&) const = default;
};

struct LedgerEntry {
    Stamp stamp;
    /// Of a partition that has been removed, or has lost its P_Key to the present one in a merge.
    std::string former_name;

    bool operator==(const LedgerEntry&) const = default;
};

struct Orders {
    policy::Steering steering;
    /// An entry whose subject the steering lacks is a removal. It outweighs a grant that was made without knowing it.
    std::map<OrderSubject, LedgerEntry> ledger;
    /// By writer, the highest number.
    std::map<std::uint64_t, std::uint64_t> seen;

    /// Takes `later` as the steering, and stamps what differs, and whatever has no stamp yet.
    /// It also stamps the drains and removals in `ordered`, which another manager may lack although we had them.
    void change(policy::Steering later, std::uint64_t writer, const std::vector<OrderSubject>& ordered = {});
    /// Returns a sentence for each partition that had to give way to another with its P_Key.
    std::vector<std::string> merge(const Orders& other);
    /// By P_Key, the members and partitions that `other` has removed without our knowing.
    std::map<std::uint16_t, policy::PartitionEdit> withdrawals_in(const Orders& other) const;
    std::size_t removals() const;
    void drop_removals();
    /// The same for two managers that have seen the same changes.
    std::uint64_t digest() const;

    bool operator==(const Orders&) const = default;
};

}  // namespace weft
