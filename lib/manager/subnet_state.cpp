#include "manager/subnet_state.hpp"

namespace weft {
namespace {

/// A device that has been absent for a whole such period no longer counts, as it may now serve another subnet.
constexpr auto kReviewInterval = 1h;

}  // namespace

SubnetState::SubnetState(Files& files, Guid port, State& state, Scheduler& scheduler, EventSink& events, Hooks hooks)
    : files_(files),
      port_(port),
      state_(state),
      scheduler_(scheduler),
      events_(events),
      hooks_(std::move(hooks)),
      next_review_(scheduler.now() + kReviewInterval),
      searched_(scheduler) {
    try {
        is_search_due_ = std::ranges::any_of(stored_states(files), [&](Guid other) { return other != port; });
        const std::string name = Codec<SubnetRecord>::file_name(port);
        if (files.has(name)) record_ = Codec<SubnetRecord>::decode(files.read(name));
    } catch (const Error& error) {
        events_.emit(event::kStorageProblem, "cannot read which subnet the state is of, so it counts as this one's: {}",
                     error.what());
    }
}

Task SubnetState::follow(const Fabric& fabric, const Delta& delta) {
    co_await await_search();
    const bool has_strangers =
        std::ranges::any_of(delta.added, [&](Guid node) { return !recent_.has_node(fabric, node); });
    if (!delta.is_first_look && !has_strangers && scheduler_.now() < next_review_) co_return;
    const SubnetRecord seen = SubnetRecord::of(fabric);
    if (seen.empty()) co_return;
    const bool is_other_subnet = !record_.empty() && record_.match(seen) == SubnetRecord::Match::none;
    if (is_other_subnet) record_ = recent_ = {};
    if (is_other_subnet || is_search_due_) start_search(seen);
    co_await await_search();
    remember(seen);
}

void SubnetState::start_search(const SubnetRecord& seen) {
    is_search_due_ = false;
    is_searching_ = true;
    // Our own files must be complete before they can be set aside.
    state_.store().flush();
    const auto found = std::make_shared<FoundStates>();
    scheduler_.offload(
        WorkQueue::storage, [found, seen, &files = files_, port = port_] { *found = find_states(files, port, seen); },
        [this, found, alive = std::weak_ptr(alive_)] {
            if (alive.expired()) return;
            is_searching_ = false;
            take(*found);
            searched_.wake();
        });
}

Task SubnetState::await_search() {
    while (is_searching_) co_await searched_.sleep();
}

void SubnetState::take(const FoundStates& found) {
    for (const std::string& problem : found.problems) events_.emit(event::kStorageProblem, "{}", problem);
    if (found.set_aside != 0)
        events_.emit(event::kStorageProblem,
                     "the state stored for our port is of another subnet or out of date; {}, and a copy is kept as "
                     "weft-*-{:016x}.json",
                     found.replaces_own ? "it is replaced" : "it stays in force as there is no other", found.set_aside);
    if (found.set_aside != 0) record_ = recent_ = {};
    if (found.replaces_own) hooks_.forget();
    if (found.set_aside != 0 && !found.replaces_own) state_.mark_foreign();
    for (const FoundState& other : found.states) {
        SharedState shared = other.state;
        // An unversioned state is offered only while no later one has a policy, and any is better than none.
        if (other.is_unversioned || state_.version() == StateVersion{})
            shared.version = std::max(shared.version, {state_.version().term, state_.version().changes + 1});
        const bool is_newer = shared.version > state_.version();
        const auto orders = state_.orders();
        hooks_.take(shared);
        if (is_newer || orders != state_.orders())
            events_.emit(event::kLocalPort.at(Level::info), "took in the state of this subnet from weft-*-{:016x}.json",
                         other.port);
    }
}

void SubnetState::remember(const SubnetRecord& seen) {
    recent_.add(seen);
    SubnetRecord record = record_;
    record.add(seen);
    if (scheduler_.now() >= next_review_) {
        record = std::exchange(recent_, seen);
        next_review_ = scheduler_.now() + kReviewInterval;
    }
    if (record == record_) return;
    record_ = std::move(record);
    state_.store().save(Codec<SubnetRecord>::file_name(port_),
                        [record = record_](const TextFile&) { return Codec<SubnetRecord>::encode(record); });
}

}  // namespace weft
