// What operators have changed on the running fabric, beside the configuration.
#pragma once

#include <map>
#include <set>

#include "policy/partitions.hpp"

namespace weft::policy {

struct PartitionEdit {
    enum class Fate : std::uint8_t { kept, added, removed };

    Fate fate = Fate::kept;
    /// Of an added partition.
    std::string name;
    /// The partition gets a broadcast group if it has none.
    bool has_ipoib = false;
    /// By port GUID. Nothing takes the port out.
    std::map<Guid, std::optional<Membership>> members;
    /// Of an added partition: it took the P_Key of a configured one that was removed, and must not come back.
    bool hides_configured = false;
    /// The codes for the partition's IP groups.
    std::optional<std::uint8_t> mtu;
    std::optional<std::uint8_t> rate;
    std::optional<std::uint8_t> sl;
    /// Those of `members` that hold the key at index 0.
    std::set<Guid> at_index_0;

    bool is_empty() const { return fate == Fate::kept && members.empty() && !has_ipoib && !mtu && !rate && !sl; }
    bool operator==(const PartitionEdit&) const = default;
};

struct Steering {
    /// A node's GUID and a port. Port 0 stands for the whole switch, and a link is here by one of its ends.
    std::set<std::pair<Guid, std::uint8_t>> drained;
    /// By P_Key, without the full bit.
    std::map<std::uint16_t, PartitionEdit> partitions;
    /// By port GUID, the partitions that a port has been taken out of and may still hold. They are not adopted from it.
    std::map<Guid, std::set<std::uint16_t>> revoked;

    /// Folds a later edit into the earlier ones.
    void edit(std::uint16_t pkey, const PartitionEdit& later);
    /// Drops the edits of what `configured` does not have, so that none hits a later partition with the same P_Key.
    void prune(const Partitions& configured);
    /// Takes back from `unpruned` what was `stored` although our partitions had no use for it even `before`. That was
    /// ordered under another manager's partitions, which may come into force again.
    void restore_dormant(const Steering& unpruned, const Steering& stored, const Partitions& before);
    bool has_revoked(Guid port, std::uint16_t pkey) const {
        return revoked.contains(port) && revoked.at(port).contains(pkey);
    }
    Partitions applied_to(Partitions configured) const;
    bool operator==(const Steering&) const = default;
};

}  // namespace weft::policy
