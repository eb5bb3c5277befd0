#include "manager/order_wait.hpp"

namespace weft {
namespace {
constexpr auto kLongestStoring = 10s;
constexpr auto kLongestCopying = 5s;
}  // namespace

void OrderWait::start_deadline(Duration length) {
    deadline_.start(length, [this] { wakeup_.wake(); });
}

TaskFor<bool> OrderWait::for_sweep() {
    const std::uint64_t wanted = sweeps_.started + 1;
    if (services_.election.may_write()) services_.queue.request({Reason::order});
    const auto has_ended = [&] { return sweeps_.ended >= wanted; };
    while (!has_ended() && services_.election.may_write() && has_time()) co_await wakeup_.sleep();
    co_return services_.election.may_write() ? has_ended() : false;
}

Task OrderWait::for_snapshot() {
    while (!services_.publisher.snapshot() && has_time()) co_await wakeup_.sleep();
}

Task OrderWait::for_disks(std::uint32_t serial, OrderOutcome& outcome) {
    outcome.unstored = co_await for_store();
    outcome.not_copied_to = co_await for_standbys(serial);
}

/// Returns why the state is not on disk, or nothing. Later changes may keep the store busy for ever.
TaskFor<std::string> OrderWait::for_store() {
    const Store& store = services_.state.store();
    const std::uint64_t saves = store.saves();
    start_deadline(kLongestStoring);
    while (store.stored() < saves && store.is_busy() && has_time()) co_await wakeup_.sleep();
    if (store.stored() >= saves) co_return std::string();
    co_return store.error().empty() ? "the disk does not answer" : store.error();
}

/// Returns the names of the managers that lack the orders.
TaskFor<std::vector<std::string>> OrderWait::for_standbys(std::uint32_t serial) {
    replication::Replication& replication = services_.replication;
    const auto is_master = [this] { return services_.election.state() == SmState::master; };
    start_deadline(kLongestCopying);
    while (is_master() && replication.is_awaited(serial) && has_time()) co_await wakeup_.sleep();
    std::map<Guid, std::string> lacking = replication.give_up_on(serial);
    for (const PeerManager& peer : services_.election.peers())
        if (!replication.partner(peer.guid)) lacking[peer.guid] = peer.name;
    std::vector<std::string> names;
    names.reserve(lacking.size());
    for (const auto& [guid, name] : lacking) names.push_back(name);
    co_return names;
}

void OrderEntry::check(const Status& status) {
    try {
        order = request.check(status);
    } catch (const std::exception& error) {
        outcome.refusal = error.what();
    }
}

void OrderEntry::find_failures(const Status& status) {
    try {
        outcome.failures = request.find_failures(order, status);
    } catch (const std::exception& error) {
        outcome.failures = {error.what()};
    }
}

void OrderEntry::note_unfinished() {
    outcome.is_unfinished = true;
    outcome.failures = {"the manager is still at work on it; see weftctl doctor"};
}

void OrderEntry::refuse_as_overdue() const {
    request.answer({fmt::format("nothing was changed, as the manager has been busy for {} minutes; try again",
                                OrderWait::kLongestQueueing.count())});
}

void OrderEntry::abandon(bool is_taken) const {
    request.answer({is_taken
                        ? "the order has been taken, but the manager stopped before the devices were seen to hold it"
                        : "nothing was changed, as the manager is stopping"});
}

}  // namespace weft
