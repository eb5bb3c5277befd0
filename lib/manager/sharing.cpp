#include "manager/sharing.hpp"

#include "model/dismissals.hpp"
#include "policy/jobs.hpp"

namespace weft {

/// A stray manager has no partitions. Only the master that had them can be believed that there are none any more.
bool Sharing::may_take_partitions(Guid from, const policy::Partitions& partitions) const {
    const bool opens = state_.partitions() && state_.partitions()->separates_hosts() && !partitions.separates_hosts();
    return !opens || from == policy_source_ || context_.settings->vouches_for_managers();
}

void Sharing::take_decisions(Guid from, const SharedState& copy) {
    const SharedState before = state_.shared();
    if (copy.partitions && !may_take_partitions(from, *copy.partitions)) {
        context_.events.emit(event::kPartitionProblem.about(from),
                             "the master has no partitions, so its state is not copied and ours stay; {}",
                             kHowToDropPartitions);
        return election_.note_leader_has_opened(true);
    }
    if (copy.partitions) {
        policy_source_ = from;
        state_.remember_partitions(copy.partitions);
    }
    if (copy.orders) state_.take_orders(*copy.orders);
    if (copy.jobs) state_.take_jobs(*copy.jobs);
    if (copy.hardware) state_.remember_hardware(with_dismissals(state_.hardware(), copy.hardware->dismissed));
    follow_decisions(before);
}

void Sharing::take_records(const SharedState& copy) {
    const SharedState before = state_.shared();
    state_.take_records(copy);
    has_copied_holds_ = true;
    pass_registrations_on(before);
}

void Sharing::take_withdrawals(Guid from, const Orders& orders) {
    const auto before = state_.steering();
    policy_.withdraw(state_.orders()->withdrawals_in(orders));
    if (before->partitions != state_.steering()->partitions)
        context_.events.emit(event::kOrder.about(from),
                             "the members and partitions that {} removed as master stay removed",
                             replication_.partner(from)->name());
}

void Sharing::drop_foreign_state() {
    context_.events.emit(event::kStorageProblem, "this subnet has a state of its own, so that of the other is dropped");
    forget_subnet();
}

void Sharing::take(const SharedState& other) {
    const SharedState before = state_.shared();
    state_.take(other);
    follow_decisions(before);
    pass_registrations_on(before);
}

void Sharing::forget_subnet() {
    state_.forget_subnet();
    policy_.follow_state();
    clients_.stand_by();
    clients_.inherit({});
    policy_source_ = 0;
}

void Sharing::follow_decisions(const SharedState& before) {
    const SharedState now = state_.shared();
    const bool has_new_job_routes = now.jobs != before.jobs && now.jobs->routed() != before.jobs->routed();
    if (has_new_job_routes && election_.state() == SmState::master) queue_.request({Reason::order});
    if (now.partitions == before.partitions && now.orders->steering == before.orders->steering) return;
    policy_.follow_state();
    if (election_.state() == SmState::master) queue_.request({Reason::replan});
}

void Sharing::pass_registrations_on(const SharedState& before) {
    const auto registrations = state_.shared().registrations;
    if (registrations != before.registrations) clients_.inherit(registrations->registrations);
}

/// One that has managed a part of the fabric could have taken those keys away by itself, trusted or not.
replication::Heritage Sharing::heritage_from(Guid guid, const replication::Standing& standing) const {
    using replication::Heritage;
    if (election_.may_inherit_from(guid, standing.version.term > state_.version().term)) return Heritage::state;
    const bool was_master = state_.partners().contains(guid) && election_.is_named_by_its_switch(guid);
    return was_master && !context_.settings->vouches_for_managers() ? Heritage::withdrawals : Heritage::nothing;
}

Task Sharing::begin_term() {
    co_await replication_.begin_term(std::bind_front(&Sharing::heritage_from, this));
    policy_.begin_term();
    if (has_copied_holds_ && state_.held_links())
        for (const auto& [place, reason] : state_.held_links()->reasons)
            if (!reason.text.empty()) context_.quarantine.hold({place, DeviceFault::unstable}, reason);
    has_copied_holds_ = false;
}

void Sharing::note_sweep() {
    if (!election_.may_write()) return;
    SwitchLfts lfts;
    for (const Node& node : context_.fabric.nodes)
        if (node.lft) lfts.emplace(node.guid, node.lft);
    HeldLinks held;
    for (const Place& place : context_.quarantine.avoided().links) {
        const Quarantine::Case which{place, DeviceFault::unstable};
        if (context_.quarantine.holds(which)) held.reasons.emplace(place, context_.quarantine.problem_of(which));
    }
    state_.remember_sweep(std::move(lfts), std::move(held));
}

}  // namespace weft
