// The P_Keys that each port should hold, their indexes, and a safe way there from what it holds.
#pragma once

#include <map>
#include <unordered_map>

#include "config/settings.hpp"
#include "model/known_hosts.hpp"
#include "policy/partitions.hpp"

namespace weft {

/// By index, without the zeros at the end.
using PKeys = std::vector<std::uint16_t>;

/// Changes whenever the table of some port would. Never 0.
std::uint64_t pkey_fingerprint(const Settings& settings);

class PKeyPlan {
public:
    PKeyPlan(const Fabric& fabric, const Settings& settings);

    /// The keys of an end port: first the one for index 0, then the default partition's, then the others.
    const PKeys& keys_of(PortRef end_port);
    /// The same for the virtual port with this GUID.
    const PKeys& keys_of_virtual(Guid guid);
    /// Each key that some virtual port may hold. Nothing if the policy cannot tell.
    std::optional<PKeys> keys_of_any_virtual();
    /// The most keys that the host behind this switch port may hold, where it cannot be asked who it is. Nothing if
    /// the policy cannot tell.
    std::optional<PKeys> keys_behind(PortRef blind_port, const KnownHosts& known) const;

private:
    struct Mention {
        std::uint16_t pkey;
        const policy::Member* member;
        /// Members lie in the order of the file, so this is the order within a partition.
        auto operator<=>(const Mention&) const = default;
    };
    struct Holder {
        NodeType type = NodeType::adapter;
        bool is_manager = false;
        bool is_virtual = false;

        bool is_covered_by(policy::Member::Kind kind) const;
        auto operator<=>(const Holder&) const = default;
    };
    const PKeys& keys_of(Holder holder, Guid guid);
    PKeys collect(Holder holder, std::vector<Mention> mentions) const;

    const Fabric& fabric_;
    const Settings& settings_;
    std::vector<Mention> of_kinds_;
    std::unordered_map<Guid, std::vector<Mention>> of_ports_;
    /// Ports that the policy does not name share the entry with GUID 0.
    std::map<std::pair<Holder, Guid>, PKeys> keys_;
};

/// Gives `keys` their indexes. The first takes index 0 if `pins_first`; others stay where `held` has them, and new
/// ones follow the last used index. If not all fit, the first, the default partition's and those held go first.
PKeys place_pkeys(const PKeys& keys, const PKeys& held, unsigned capacity, bool pins_first);

/// `held` without the rights that `wanted` lacks.
PKeys without_revoked(const PKeys& held, const PKeys& wanted);

/// The next table on the way from `held` to `wanted`, which differ. It changes one block, and loses no partition
/// that both have unless a full table leaves no other way.
PKeys next_pkey_step(const PKeys& held, const PKeys& wanted);

/// Whether this is a switch port that checks the P_Keys of packets.
bool enforces_partitions(const Fabric& fabric, PortRef port);
unsigned pkey_slots(const Fabric& fabric, PortRef port);
std::uint16_t pkey_at(const PKeys& table, std::size_t index);
void trim_pkeys(PKeys& table);
/// The entries of one block of a table with that many slots. Invalid keys become 0.
PKeys pkeys_in_block(const Attribute& data, unsigned block, unsigned slots);

}  // namespace weft
