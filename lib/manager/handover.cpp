#include "manager/handover.hpp"

namespace weft {
namespace {

constexpr Duration kLongestPreparation = 30s;
/// Within the time that an init system gives a daemon to stop.
constexpr Duration kLongestPreparationToLeave = 2s;
constexpr Duration kLongestCommand = 5s;
constexpr Duration kHandoverPollInterval = 2ms;

}  // namespace

void Handover::start(HandoverRequest request) {
    if (task_.running()) return request.answer({"a handover is under way already"});
    task_ = run(std::move(request));
    task_.start();
}

Task Handover::run(HandoverRequest request) {
    const Election& election = services_.election;
    // When we stop, the best standby gets the subnet in any case, whether we trust it or not.
    const Guid heir = request.heir != 0 ? request.heir : election.best_heir(!request.is_leaving);
    HandoverOutcome outcome{.heir = heir, .name = name_of(heir)};
    if (election.state() != SmState::master) {
        outcome.refusal = "this manager is not the master";
    } else if (heir == 0) {
        const Guid stranger = election.best_heir(false);
        outcome.refusal = "no standby is ready; see weftctl managers";
        if (stranger != 0)
            outcome.refusal = fmt::format("the standby on {} is not one that this manager trusts; name it to go ahead",
                                          name_of(stranger));
    } else {
        std::string cause =
            co_await await_heir(heir, request.is_leaving ? kLongestPreparationToLeave : kLongestPreparation);
        if (cause.empty()) cause = co_await pass_on(heir, request.is_leaving);
        if (!cause.empty()) outcome.refusal = fmt::format("cannot hand over to {}: {}", outcome.name, cause);
    }
    // Hosts ask us until the heir has told them of itself.
    while (request.is_leaving && outcome.refusal.empty() && services_.clients.is_still_asked()) {
        Pause pause(services_.context.scheduler, kHandoverPollInterval);
        co_await pause;
    }
    request.answer(outcome);
}

TaskFor<std::string> Handover::await_heir(Guid heir, Duration limit) {
    Scheduler& scheduler = services_.context.scheduler;
    const Time end = scheduler.now() + limit;
    for (;;) {
        if (services_.election.state() != SmState::master) co_return "this manager is no longer the master";
        const std::string objection = services_.election.objection_to(heir);
        if (!objection.empty()) co_return objection;
        const replication::Partner* partner = services_.replication.partner(heir);
        // Another program, or an earlier release, copies what it can by itself.
        const bool shares_state = partner && partner->standing();
        const bool has_orders = !shares_state || partner->has_stored(services_.replication.serial());
        const bool has_all = !shares_state || partner->standing()->version == services_.state.version();
        if (has_orders && has_all && is_at_rest_()) co_return "";
        // On a fabric that never rests, the heir fetches the last changes when it takes over.
        if (scheduler.now() >= end) co_return has_orders ? "" : "it has not stored the orders; see its log";
        Pause pause(scheduler, kHandoverPollInterval);
        co_await pause;
    }
}

TaskFor<std::string> Handover::pass_on(Guid heir, bool is_leaving) {
    Scheduler& scheduler = services_.context.scheduler;
    const auto result = std::make_shared<std::optional<std::string>>();
    services_.election.hand_over(heir, is_leaving, [result](const std::string& problem) { *result = problem; });
    for (const Time end = scheduler.now() + kLongestCommand; !*result && scheduler.now() < end;) {
        Pause pause(scheduler, kHandoverPollInterval);
        co_await pause;
    }
    co_return result->value_or("no answer");
}

std::string Handover::name_of(Guid manager) const {
    for (const PeerManager& peer : services_.election.peers())
        if (peer.guid == manager) return peer.name;
    return guid_text(manager);
}

}  // namespace weft
