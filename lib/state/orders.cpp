#include "state/orders.hpp"

#include <variant>

#include "base/digest.hpp"
#include "base/text.hpp"

namespace weft {
namespace {

using policy::PartitionEdit;
using Kind = OrderSubject::Kind;
using Fate = PartitionEdit::Fate;

struct MemberFact {
    std::optional<policy::Membership> membership;
    bool is_at_index_0 = false;

    bool operator==(const MemberFact&) const = default;
};

/// A drain and a revocation have no value, and a partition comes without its members.
using Fact = std::variant<std::monostate, MemberFact, PartitionEdit>;
using Facts = std::map<OrderSubject, Fact>;

Facts facts_of(const policy::Steering& steering) {
    Facts facts;
    for (const auto& [node, port] : steering.drained) facts[{Kind::drain, port, node}];
    for (const auto& [pkey, edit] : steering.partitions) {
        PartitionEdit head = edit;
        head.members.clear();
        head.at_index_0.clear();
        if (head != PartitionEdit{}) facts[{Kind::partition, pkey}] = std::move(head);
        for (const auto& [port, membership] : edit.members)
            facts[{Kind::member, pkey, port}] = MemberFact{membership, edit.at_index_0.contains(port)};
    }
    for (const auto& [port, pkeys] : steering.revoked)
        for (const std::uint16_t pkey : pkeys) facts[{Kind::revocation, pkey, port}];
    return facts;
}

/// A partition must be added before its members.
void add_fact(policy::Steering& steering, const OrderSubject& subject, const Fact& fact) {
    switch (subject.kind) {
        case Kind::drain: steering.drained.emplace(subject.guid, subject.number); break;
        case Kind::partition: steering.partitions[subject.number] = std::get<PartitionEdit>(fact); break;
        case Kind::member:
            steering.partitions[subject.number].members[subject.guid] = std::get<MemberFact>(fact).membership;
            if (std::get<MemberFact>(fact).is_at_index_0)
                steering.partitions[subject.number].at_index_0.insert(subject.guid);
            break;
        case Kind::revocation: steering.revoked[subject.guid].insert(subject.number); break;
    }
}

template <typename Value>
const Value* find_subject(const std::map<OrderSubject, Value>& map, const OrderSubject& subject) {
    const auto found = map.find(subject);
    return found == map.end() ? nullptr : &found->second;
}

/// What one side says of a subject.
struct Claim {
    const LedgerEntry* entry = nullptr;
    /// Null for a removal.
    const Fact* fact = nullptr;

    const PartitionEdit* partition() const { return std::get_if<PartitionEdit>(fact); }
    bool adds_partition() const { return partition() && partition()->fate == Fate::added; }
    std::optional<policy::Membership> membership() const {
        const MemberFact* member = std::get_if<MemberFact>(fact);
        return member ? member->membership : std::nullopt;
    }
};

class History {
public:
    explicit History(const Orders& orders) : orders_(orders), facts_(facts_of(orders.steering)) {}

    Claim on(const OrderSubject& subject) const {
        return {find_subject(orders_.ledger, subject), find_subject(facts_, subject)};
    }
    bool has_seen(const Claim& claim) const {
        const auto found = orders_.seen.find(claim.entry->stamp.writer);
        return found != orders_.seen.end() && found->second >= claim.entry->stamp.number;
    }

private:
    const Orders& orders_;
    Facts facts_;
};

/// Of two claims that were made in a split, the heavier stands.
int weight_of(const OrderSubject& subject, const Claim& claim, const Claim& rival) {
    if (subject.kind == Kind::member) {
        if (claim.membership()) return -1 - static_cast<int>(*claim.membership());
        return claim.fact ? 1 : 0;
    }
    if (claim.adds_partition()) return 3;
    if (claim.partition()) return claim.partition()->fate == Fate::removed ? 2 : 1;
    // Another tenant may have been given the same free P_Key, and was never removed.
    return rival.adds_partition() && rival.partition()->name == claim.entry->former_name ? 4 : 0;
}

Claim settle(const OrderSubject& subject, const History& ours, const History& theirs) {
    const Claim own = ours.on(subject);
    const Claim other = theirs.on(subject);
    if (!own.entry) return other.entry && !ours.has_seen(other) ? other : Claim{};
    if (!other.entry) return theirs.has_seen(own) ? Claim{} : own;
    if (theirs.has_seen(own) != ours.has_seen(other)) return theirs.has_seen(own) ? other : own;
    const std::tuple own_weight{weight_of(subject, own, other), own.entry->stamp, own.entry->former_name};
    const std::tuple other_weight{weight_of(subject, other, own), other.entry->stamp, other.entry->former_name};
    return own_weight < other_weight ? other : own;
}

bool is_same_partition(const Claim& first, const Claim& second) {
    const PartitionEdit configured;
    const PartitionEdit& a = first.partition() ? *first.partition() : configured;
    const PartitionEdit& b = second.partition() ? *second.partition() : configured;
    return a.fate == b.fate && a.name == b.name;
}

/// A host that was let into one partition must not end up in another that has its P_Key.
bool is_stray_grant(const OrderSubject& subject, const Claim& claim, const History& ours, const History& theirs) {
    if (!claim.membership()) return false;
    const OrderSubject head{Kind::partition, subject.number};
    const Claim partition = settle(head, ours, theirs);
    return std::ranges::none_of(std::array{&ours, &theirs}, [&](const History* side) {
        return side->on(subject).membership() && is_same_partition(side->on(head), partition);
    });
}

Orders merge_histories(const Orders& own, const Orders& other) {
    const History ours(own);
    const History theirs(other);
    std::set<OrderSubject> subjects;
    for (const Orders* side : {&own, &other})
        for (const auto& [subject, entry] : side->ledger) subjects.insert(subject);

    Orders merged{.seen = own.seen};
    for (const OrderSubject& subject : subjects) {
        const Claim claim = settle(subject, ours, theirs);
        if (!claim.entry || is_stray_grant(subject, claim, ours, theirs)) continue;
        merged.ledger.emplace(subject, *claim.entry);
        if (claim.fact) add_fact(merged.steering, subject, *claim.fact);

        const bool is_ours = claim.entry == ours.on(subject).entry;
        const Claim loser = (is_ours ? theirs : ours).on(subject);
        const bool is_clash = claim.adds_partition() && loser.entry && loser.adds_partition() &&
                              !is_same_partition(claim, loser) && !(is_ours ? ours : theirs).has_seen(loser);
        if (is_clash) merged.ledger.at(subject).former_name = loser.partition()->name;
    }
    for (const auto& [writer, number] : other.seen) merged.seen[writer] = std::max(merged.seen[writer], number);
    return merged;
}

}  // namespace

void Orders::change(policy::Steering later, std::uint64_t writer, const std::vector<OrderSubject>& ordered) {
    const Facts before = facts_of(steering);
    const Facts after = facts_of(later);
    const Stamp stamp{writer, seen.contains(writer) ? seen.at(writer) + 1 : 1};
    bool has_changed = !ordered.empty();
    for (const OrderSubject& subject : ordered) ledger[subject] = {stamp};
    for (const auto& [subject, fact] : after) {
        const Fact* earlier = find_subject(before, subject);
        if (earlier && *earlier == fact && ledger.contains(subject)) continue;
        ledger[subject] = {stamp};
        has_changed = true;
    }
    for (const auto& [subject, fact] : before) {
        if (after.contains(subject)) continue;
        has_changed = true;
        // In a split, a drain or a revocation outweighs its removal, so that needs no entry.
        ledger.erase(subject);
        if (subject.kind == Kind::member) ledger[subject] = {stamp};
        if (subject.kind == Kind::partition) ledger[subject] = {stamp, std::get<PartitionEdit>(fact).name};
    }
    if (has_changed) seen[writer] = stamp.number;
    steering = std::move(later);
}

std::vector<std::string> Orders::merge(const Orders& other) {
    const auto is_known_there = [&](const auto& writer) {
        return other.seen.contains(writer.first) && other.seen.at(writer.first) >= writer.second;
    };
    // Clashes among three can be settled in more than one way, and a standby must end up with its master's.
    Orders merged = std::ranges::all_of(seen, is_known_there) ? other : merge_histories(*this, other);
    std::vector<std::string> losses;
    for (const auto& [pkey, edit] : merged.steering.partitions) {
        const OrderSubject subject{Kind::partition, pkey};
        const LedgerEntry* entry = find_subject(merged.ledger, subject);
        const LedgerEntry* earlier = find_subject(ledger, subject);
        if (edit.fate != Fate::added || !entry || entry->former_name.empty() || (earlier && *earlier == *entry))
            continue;
        losses.push_back(fmt::format(
            "two managers gave the P_Key {:#06x} away in a split; {} keeps it, so add {} again with another", pkey,
            quote(edit.name), quote(entry->former_name)));
    }
    *this = std::move(merged);
    return losses;
}

std::map<std::uint16_t, PartitionEdit> Orders::withdrawals_in(const Orders& other) const {
    const History ours(*this);
    const History theirs(other);
    std::map<std::uint16_t, PartitionEdit> edits;
    for (const auto& [subject, entry] : other.ledger) {
        const Claim claim = theirs.on(subject);
        if (ours.has_seen(claim)) continue;
        if (subject.kind == Kind::member && !claim.membership()) edits[subject.number].members[subject.guid];
        if (subject.kind != Kind::partition) continue;
        const Claim own = ours.on(subject);
        const bool is_removed = own.adds_partition() ? !claim.fact && entry.former_name == own.partition()->name
                                                     : claim.partition() && claim.partition()->fate == Fate::removed;
        if (is_removed) edits[subject.number].fate = Fate::removed;
    }
    return edits;
}

std::size_t Orders::removals() const { return ledger.size() - facts_of(steering).size(); }

void Orders::drop_removals() {
    const Facts facts = facts_of(steering);
    std::erase_if(ledger, [&](const auto& entry) { return !facts.contains(entry.first); });
}

std::uint64_t Orders::digest() const {
    Digest digest;
    for (const auto& [writer, number] : seen) digest.add(writer).add(number);
    return digest.value();
}

}  // namespace weft
