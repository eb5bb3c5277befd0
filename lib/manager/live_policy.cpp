#include "manager/live_policy.hpp"

#include <cassert>

#include "plan/pkey_plan.hpp"
#include "plan/policy_plan.hpp"

namespace weft {
namespace {

/// Ports that follow each other may be listed in any order, but a word such as ALL overrides those before it.
std::vector<policy::Member> sorted_members(const policy::Partition& partition) {
    std::vector<policy::Member> members = partition.members;
    const auto is_word = [](const policy::Member& member) { return member.kind != policy::Member::Kind::port; };
    for (auto first = members.begin(); first != members.end();) {
        const auto last = std::find_if(first, members.end(), is_word);
        std::ranges::stable_sort(first, last, {}, &policy::Member::guid);
        first = last == members.end() ? last : last + 1;
    }
    return members;
}

}  // namespace

void LivePolicy::configure(Settings settings, std::shared_ptr<const routing::Router> router) {
    const State::PartitionsPtr partitions = state_.choose_partitions(settings.partitions);
    // A standby with partners holds its master's, or is about to.
    const bool is_alone = state_.partners().ports.empty();
    if (settings.partitions && (is_alone || !state_.partitions() || hooks_.is_master()))
        state_.remember_partitions(settings.partitions);
    if (!settings.partitions && state_.partitions() && !partitions->is_adopted && (is_alone || hooks_.is_master()))
        events_.emit(event::kPartitionProblem,
                     "the partition file is missing or defines nothing, so the partitions last in force stay; {}",
                     kHowToDropPartitions);
    configured_ = std::move(settings);
    if (router) router_ = std::move(router);
    apply(partitions, *state_.steering());
    report_hidden_partitions();
}

void LivePolicy::adopt(const State::PartitionsPtr& partitions) {
    assert(!has_configured_partitions());
    state_.remember_partitions(partitions);
    apply(state_.choose_partitions(nullptr), *state_.steering());
}

void LivePolicy::follow_state() { apply(state_.choose_partitions(configured_.partitions), *state_.steering()); }

void LivePolicy::begin_term() {
    if (configured_.partitions) state_.remember_partitions(configured_.partitions);
}

void LivePolicy::withdraw(const std::map<std::uint16_t, policy::PartitionEdit>& edits) {
    policy::Steering steering = *state_.steering();
    for (const auto& [pkey, edit] : edits) steering.edit(pkey, edit);
    apply(state_.choose_partitions(configured_.partitions), steering);
}

std::string LivePolicy::difference_from_master() const {
    if (!configured_.partitions) return {};
    const policy::Partitions& own = *configured_.partitions;
    const State::PartitionsPtr copied = state_.shared().partitions;
    if (!copied) return {};
    std::vector<std::string> differences;
    for (const policy::Partition& theirs : copied->all) {
        const policy::Partition* ours = own.find(theirs.pkey);
        const bool has_same_members = ours && sorted_members(*ours) == sorted_members(theirs);
        if (ours && has_same_members && ours->groups == theirs.groups && ours->sl == theirs.sl) continue;
        const char* change = !ours ? "remove" : has_same_members ? "change the groups of" : "change the members of";
        differences.push_back(fmt::format("{} {} ({:#06x})", change, quote(theirs.name), theirs.pkey));
    }
    for (const policy::Partition& ours : own.all)
        if (!copied->find(ours.pkey))
            differences.push_back(fmt::format("add {} ({:#06x})", quote(ours.name), ours.pkey));
    return join_some(differences, 4);
}

void LivePolicy::steer(const Order& order, bool is_master) {
    policy::Steering steering = *state_.steering();
    if (order.kind == Order::Kind::edit_partition) {
        events_.emit(event::kOrder, "changing {}", order.subject);
        steering.edit(order.pkey, order.edit);
        // A standby has given no port a key.
        if (!is_master) steering.revoked = state_.steering()->revoked;
        std::vector<OrderSubject> removals;
        for (const auto& [port, membership] : order.edit.members)
            if (!membership) removals.push_back({OrderSubject::Kind::member, order.pkey, port});
        return apply(state_.choose_partitions(configured_.partitions), steering, removals);
    }
    assert(order.kind == Order::Kind::drain || order.kind == Order::Kind::undrain);
    const bool drains = order.kind == Order::Kind::drain;
    const Place first = order.places.empty() ? Place{} : order.places.front();
    events_.emit(event::kOrder.on(first), "{} {}", drains ? "draining" : "taking back", order.subject);
    std::vector<OrderSubject> new_drains;
    for (const Place& place : order.places) {
        steering.drained.erase(place);
        if (!drains) continue;
        steering.drained.insert(place);
        new_drains.push_back({OrderSubject::Kind::drain, place.second, place.first});
    }
    state_.remember_steering(std::move(steering), new_drains);
}

void LivePolicy::apply(const State::PartitionsPtr& partitions, const policy::Steering& steering,
                       const std::vector<OrderSubject>& ordered) {
    policy::Steering pruned = steering;
    pruned.prune(*partitions);
    Settings settings = configured_;
    settings.partitions = std::make_shared<const policy::Partitions>(pruned.applied_to(*partitions));
    settle_policy(settings, events_);
    const bool may_have_reloaded = hooks_.is_master() && configured_.partitions && base_;
    if (!state_.partners().ports.empty())
        pruned.restore_dormant(steering, *state_.steering(), may_have_reloaded ? *base_ : *partitions);
    base_ = partitions;
    state_.remember_steering(std::move(pruned), ordered);
    exposures_ = exposures_of(settings);
    settings_ = std::make_shared<const Settings>(settings);
    settings.sm_key = settings.sa_key = settings.m_key = settings.cc_key = 0;
    settings.manager_secret.clear();
    public_settings_ = std::make_shared<const Settings>(std::move(settings));
    hooks_.changed();
}

/// A host that has never been seen cannot have had the key from us.
void LivePolicy::note_programmed(const Snapshot& snapshot) {
    if (state_.steering()->revoked.empty()) return;
    policy::Steering steering = *state_.steering();
    const std::uint64_t fingerprint = pkey_fingerprint(*settings_);
    std::erase_if(steering.revoked, [&](const auto& entry) {
        const PortRef port = snapshot.by_guid(entry.first);
        if (!port) return !state_.hosts()->contains(entry.first);
        return snapshot.fabric()[port].written.pkeys == fingerprint;
    });
    state_.remember_steering(std::move(steering));
}

void LivePolicy::report_hidden_partitions() {
    if (!configured_.partitions) return;
    for (const auto& [pkey, edit] : state_.steering()->partitions) {
        const policy::Partition* hidden = configured_.partitions->find(pkey);
        if (!hidden || edit.fate == policy::PartitionEdit::Fate::kept) continue;
        const bool is_removed = edit.fate == policy::PartitionEdit::Fate::removed;
        events_.emit(event::kPartitionProblem,
                     "the configured partition {} ({:#06x}) is not in force, as weftctl has {}", quote(hidden->name),
                     pkey,
                     is_removed ? "removed it; that is forgotten once a reload finds the configuration without it"
                                : "given its P_Key to " + quote(edit.name));
    }
}

}  // namespace weft
