#include "manager/live_policy.hpp"

#include <cassert>

#include "plan/pkey_plan.hpp"
#include "plan/policy_plan.hpp"

namespace weft {

void LivePolicy::configure(Settings settings, std::shared_ptr<const routing::Router> router) {
    const State::PartitionsPtr partitions = state_.choose_partitions(settings.partitions);
    if (settings.partitions) state_.remember_partitions(settings.partitions);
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

void LivePolicy::steer(const Order& order, bool is_master) {
    policy::Steering steering = *state_.steering();
    if (order.kind == Order::Kind::edit_partition) {
        events_.emit(event::kOrder, "changing {}", order.subject);
        steering.edit(order.pkey, order.edit);
        // A standby has given no port a key.
        if (!is_master) steering.revoked = state_.steering()->revoked;
        return apply(state_.choose_partitions(configured_.partitions), std::move(steering));
    }
    assert(order.kind == Order::Kind::drain || order.kind == Order::Kind::undrain);
    const bool drains = order.kind == Order::Kind::drain;
    const Guid node = order.places.empty() ? 0 : order.places.front().first;
    events_.emit(event::kOrder.about(node), "{} {}", drains ? "draining" : "taking back", order.subject);
    for (const Place& place : order.places) {
        if (drains)
            steering.drained.insert(place);
        else
            steering.drained.erase(place);
    }
    state_.remember_steering(std::move(steering));
}

void LivePolicy::apply(const State::PartitionsPtr& partitions, policy::Steering steering) {
    steering.prune(*partitions);
    Settings settings = configured_;
    settings.partitions = std::make_shared<const policy::Partitions>(steering.applied_to(*partitions));
    settle_policy(settings, events_);
    state_.remember_steering(std::move(steering));
    settings_ = std::make_shared<const Settings>(settings);
    settings.sm_key = settings.sa_key = settings.m_key = settings.cc_key = 0;
    public_settings_ = std::make_shared<const Settings>(std::move(settings));
    on_change_();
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
