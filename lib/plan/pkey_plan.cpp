#include "plan/pkey_plan.hpp"

#include <bitset>

#include "base/digest.hpp"

namespace weft {
namespace {

using policy::partition_of;

class PKeySet {
public:
    explicit PKeySet(const PKeys& keys) {
        for (const std::uint16_t key : keys) bits_[key] = key != 0;
    }
    bool has(std::uint16_t key) const { return bits_[key]; }
    bool has_partition(std::uint16_t key) const { return has(key) || has(key ^ kFullMember); }
    void remove(std::uint16_t key) { bits_[key] = false; }

private:
    std::bitset<1U << 16> bits_;
};

PKeys keys_that_fit(PKeys keys, const PKeys& held, unsigned capacity) {
    if (keys.size() <= capacity) return keys;
    const PKeySet present(held);
    std::stable_partition(keys.begin() + 1, keys.end(), [&](std::uint16_t key) {
        return partition_of(key) == policy::kDefaultPartition || present.has_partition(key);
    });
    keys.resize(capacity);
    return keys;
}

/// `held` with one block from `wanted`. With `spares`, slots that `wanted` leaves empty stay as they are.
PKeys with_block(PKeys held, const PKeys& wanted, std::size_t first, bool spares) {
    held.resize(std::max(held.size(), first + kPKeysPerBlock));
    for (std::size_t i = first; i < first + kPKeysPerBlock; ++i)
        if (!spares || pkey_at(wanted, i) != 0) held[i] = pkey_at(wanted, i);
    trim_pkeys(held);
    return held;
}

}  // namespace

bool enforces_partitions(const Fabric& fabric, PortRef port) {
    const Attribute& info = fabric[port].info;
    return !fabric.is_end_port(port) && fabric[port.node].is_switch() && pkey_slots(fabric, port) > 0 &&
           (info[IB_PORT_PART_EN_INB_F] || info[IB_PORT_PART_EN_OUTB_F]);
}

unsigned pkey_slots(const Fabric& fabric, PortRef port) {
    const Node& node = fabric[port.node];
    return fabric.is_end_port(port) ? std::max(1U, node.info[IB_NODE_PARTITION_CAP_F])
                                    : node.switch_info[IB_SW_PARTITION_ENFORCE_CAP_F];
}

std::uint16_t pkey_at(const PKeys& table, std::size_t index) { return index < table.size() ? table[index] : 0; }

void trim_pkeys(PKeys& table) {
    while (!table.empty() && table.back() == 0) table.pop_back();
}

PKeys pkeys_in_block(const Attribute& data, unsigned block, unsigned slots) {
    PKeys keys;
    for (unsigned slot = 0; slot < kPKeysPerBlock && block * kPKeysPerBlock + slot < slots; ++slot) {
        const auto key = static_cast<std::uint16_t>(pkey_slot(slot).read(data.bytes));
        keys.push_back(partition_of(key) != 0 ? key : 0);
    }
    return keys;
}

std::uint64_t pkey_fingerprint(const Settings& settings) {
    Digest digest;
    digest.add(settings.allow_both_pkeys).add(settings.keep_pkey_indexes);
    digest.add(static_cast<unsigned>(settings.part_enforce)).add(settings.no_partition_enforcement);
    for (const policy::Partition& partition : settings.partitions->all)
        for (const policy::Member& member : partition.members)
            digest.add(member.guid)
                .add(unsigned{partition.pkey} << 16 | static_cast<unsigned>(member.kind) << 8 |
                     static_cast<unsigned>(member.membership) << 1 | (member.at_index_0 ? 1 : 0));
    return digest.value() | 1;
}

PKeyPlan::PKeyPlan(const Fabric& fabric, const Settings& settings) : fabric_(fabric), settings_(settings) {
    for (const policy::Partition& partition : settings.partitions->all)
        for (const policy::Member& member : partition.members)
            (member.kind == policy::Member::Kind::port ? of_ports_[member.guid] : of_kinds_)
                .push_back({partition.pkey, &member});
}

bool PKeyPlan::Holder::is_covered_by(policy::Member::Kind kind) const {
    using Kind = policy::Member::Kind;
    return kind == Kind::all || (kind == Kind::self && is_manager) || (kind == Kind::virtual_adapters && is_virtual) ||
           (kind == Kind::adapters && type == NodeType::adapter) ||
           (kind == Kind::switches && type == NodeType::switch_node) ||
           (kind == Kind::routers && type == NodeType::router);
}

const PKeys& PKeyPlan::keys_of(Holder holder, Guid guid) {
    const auto named = of_ports_.find(guid);
    const bool is_named = named != of_ports_.end();
    PKeys& keys = keys_[{holder, is_named ? guid : 0}];
    if (keys.empty()) keys = collect(holder, is_named ? named->second : std::vector<Mention>{});
    return keys;
}

const PKeys& PKeyPlan::keys_of(PortRef end_port) {
    return keys_of({fabric_[end_port.node].type, end_port == fabric_.local}, fabric_[end_port].guid);
}

const PKeys& PKeyPlan::keys_of_virtual(Guid guid) { return keys_of({.is_virtual = true}, guid); }

std::optional<PKeys> PKeyPlan::keys_of_any_virtual() {
    if (settings_.partitions->is_adopted) return std::nullopt;
    std::set<Guid> guids = settings_.partitions->named_ports();
    for (const PortRef port : fabric_.end_ports()) guids.erase(fabric_[port].guid);
    guids.insert(0);
    std::set<std::uint16_t> keys;
    for (const Guid guid : guids) std::ranges::copy(keys_of_virtual(guid), std::inserter(keys, keys.end()));
    return PKeys(keys.begin(), keys.end());
}

std::optional<PKeys> PKeyPlan::keys_behind(PortRef blind_port, const KnownHosts& known) const {
    const Place place = fabric_.place(blind_port);
    const auto last_seen = std::ranges::find(known, place, [](const auto& host) { return host.second.place; });
    // An adopted policy lacks the hosts that were silent when it was read.
    if (settings_.partitions->is_adopted && (last_seen == known.end() || !of_ports_.contains(last_seen->first)))
        return std::nullopt;
    PKeys keys = collect({NodeType::router}, {});
    const auto allow = [&](const std::vector<Mention>& mentions) {
        std::ranges::copy(collect({}, mentions), std::back_inserter(keys));
    };
    if (settings_.runs_virtual_ports()) std::ranges::copy(collect({.is_virtual = true}, {}), std::back_inserter(keys));
    allow({});
    for (const auto& [guid, mentions] : of_ports_) {
        const bool may_be_there = last_seen != known.end() ? guid == last_seen->first : !known.contains(guid);
        if (may_be_there) allow(mentions);
    }
    return keys;
}

PKeys PKeyPlan::collect(Holder holder, std::vector<Mention> mentions) const {
    using policy::Membership;
    for (const Mention& mention : of_kinds_)
        if (holder.is_covered_by(mention.member->kind)) mentions.push_back(mention);
    std::sort(mentions.begin(), mentions.end());
    std::map<std::uint16_t, Membership> memberships{{policy::kDefaultPartition, Membership::limited}};
    std::uint16_t first = policy::kDefaultPartition;
    for (const Mention& mention : mentions) {
        memberships[mention.pkey] = mention.member->membership;
        if (mention.member->at_index_0) first = std::min(first, mention.pkey);
    }
    // Limited members can only reach a full one.
    if (Membership& own = memberships[policy::kDefaultPartition]; holder.is_manager && own == Membership::limited)
        own = Membership::full;

    PKeys keys;
    for (const auto& [pkey, membership] : memberships) {
        if (membership != Membership::limited) keys.push_back(pkey | kFullMember);
        if (membership == Membership::limited || (membership == Membership::both && settings_.allow_both_pkeys))
            keys.push_back(pkey);
    }
    std::stable_partition(keys.begin(), keys.end(),
                          [](std::uint16_t key) { return partition_of(key) == policy::kDefaultPartition; });
    const auto leader = std::ranges::find(keys, first, partition_of);
    std::rotate(keys.begin(), leader, leader + 1);
    return keys;
}

PKeys place_pkeys(const PKeys& all_keys, const PKeys& held, unsigned capacity, bool pins_first) {
    const PKeys keys = keys_that_fit(all_keys, held, capacity);
    PKeySet unplaced(keys);
    PKeys table(std::clamp<std::size_t>(held.size(), pins_first ? 1 : 0, capacity));
    const auto put = [&](std::size_t index, std::uint16_t key) {
        if (table[index] != 0 || !unplaced.has(key)) return;
        table[index] = key;
        unplaced.remove(key);
    };
    if (pins_first) {
        // With both keys of that partition, either may have index 0.
        const std::uint16_t twin = keys.front() ^ kFullMember;
        if (pkey_at(held, 0) == twin) put(0, twin);
        put(0, keys.front());
    }
    for (std::size_t i = 0; i < table.size(); ++i) put(i, pkey_at(held, i));
    // A change of membership keeps the index too.
    for (std::size_t i = 0; i < table.size(); ++i) put(i, pkey_at(held, i) ^ kFullMember);
    // A connection may still refer to a freed index, and must not find itself in another partition.
    std::size_t hole = 0;
    for (const std::uint16_t key : keys) {
        if (!unplaced.has(key)) continue;
        if (table.size() < capacity) {
            table.push_back(key);
            continue;
        }
        while (table[hole] != 0) ++hole;
        table[hole] = key;
    }
    trim_pkeys(table);
    return table;
}

PKeys without_revoked(const PKeys& held, const PKeys& wanted) {
    const PKeySet before(held);
    const PKeySet after(wanted);
    PKeys table = held;
    for (std::uint16_t& key : table) {
        if (after.has(key) || after.has(key | kFullMember)) continue;
        key = after.has(partition_of(key)) && !before.has(partition_of(key)) ? partition_of(key) : 0;
    }
    trim_pkeys(table);
    return table;
}

PKeys next_pkey_step(const PKeys& held, const PKeys& wanted) {
    const std::size_t size = std::max(held.size(), wanted.size());
    if (size <= kPKeysPerBlock) return wanted;
    const PKeySet after(wanted);
    const auto loses_any = [&](const PKeys& step) {
        const PKeySet left(step);
        return std::ranges::any_of(held,
                                   [&](auto key) { return after.has_partition(key) && !left.has_partition(key); });
    };
    std::optional<PKeys> lossy;
    for (const bool spares : {false, true})
        for (std::size_t first = 0; first < size; first += kPKeysPerBlock) {
            PKeys step = with_block(held, wanted, first, spares);
            if (step == held) continue;
            if (!loses_any(step)) return step;
            if (!lossy) lossy = std::move(step);
        }
    return lossy.value_or(wanted);
}

}  // namespace weft
