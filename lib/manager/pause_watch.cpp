#include "manager/pause_watch.hpp"

namespace weft {

PauseWatch::PauseWatch(SweepContext& context, Election& election, Action on_replaced)
    : context_(context),
      election_(election),
      on_replaced_(std::move(on_replaced)),
      last_awake_(context.scheduler.now()),
      beat_(context.scheduler),
      start_(context.scheduler) {
    // The settings come later.
    beat_.start(0s, [this] {
        last_awake_ = context_.scheduler.now();
        beat();
    });
}

/// A standby gives its master up after one failed transaction. Half of that leaves room for other settings there.
Duration PauseWatch::longest_safe_pause() const {
    constexpr Duration kLeast = 100ms;
    constexpr Duration kMost = 1s;
    const Settings& settings = *context_.settings;
    const Duration timeout = std::chrono::milliseconds(settings.transaction_timeout);
    return std::clamp<Duration>(timeout * (settings.transaction_retries + 1) / 2, kLeast, kMost);
}

void PauseWatch::beat() {
    read_clock();
    // These hold an election before they write anyway.
    if (election_.state() == SmState::standby || election_.state() == SmState::not_active) is_in_doubt_ = false;
    start_check();
    beat_.start(longest_safe_pause() / 2, [this] { beat(); });
}

void PauseWatch::read_clock() {
    const Time now = context_.scheduler.now();
    const Duration pause = now - last_awake_;
    last_awake_ = now;
    if (pause <= longest_safe_pause()) return;
    context_.events.emit(event::kDetail, "this manager has stood still for up to {:.1f} s", in_seconds(pause));
    is_in_doubt_ = true;
    ++pauses_;
}

SetPermit PauseWatch::permit() {
    if (election_.state() != SmState::master) return SetPermit::refused;
    read_clock();
    start_check();
    return is_in_doubt_ || !idle() ? SetPermit::pending : SetPermit::granted;
}

void PauseWatch::note_request(const Mad& request) {
    const SmInfo sender = SmInfo::decode(request.smp_data(), SmInfoIn::request);
    const bool is_poll = request.method() == Method::get && request.modifier() == 0;
    if (!is_poll || !idle() || !election_.claims_our_place(sender)) return;
    is_in_doubt_ = true;
    start_check();
}

void PauseWatch::start_check() {
    if (!is_in_doubt_ || election_.state() != SmState::master || !idle()) return;
    start_.start(0s, [this] {
        check_ = check();
        check_.start();
    });
}

Task PauseWatch::check() {
    bool is_replaced = false;
    unsigned pauses_before = 0;
    do {
        pauses_before = pauses_;
        is_replaced = co_await election_.finds_successor();
        if (!is_replaced) is_replaced = co_await has_lost_own_port();
        read_clock();
    } while (!is_replaced && pauses_ != pauses_before);
    is_in_doubt_ = false;
    if (is_replaced && election_.state() == SmState::master) {
        context_.events.emit(
            event::kOtherManager,
            "another subnet manager may have taken over while this one did not answer; writing nothing "
            "until there has been a new election");
        on_replaced_();
    }
    // `permit` says pending for as long as this task runs.
    start_.start(0s, [this] { context_.smps.release_sets(); });
}

/// A manager that we have never seen shows itself only there.
TaskFor<bool> PauseWatch::has_lost_own_port() {
    const Fabric& fabric = context_.fabric;
    if (!fabric.local || !fabric[fabric.local].known) co_return false;
    const Port& own = fabric[fabric.local];
    const Lid own_lid = own.lid();
    const Lid named_before = own.info[IB_PORT_SMLID_F];
    bool is_lost = false;
    Batch batch(context_.smps);
    batch.get(target_of(fabric, fabric.local), SmpAttribute::port_info, fabric.port_info_modifier(fabric.local),
              [&](const Reply& reply) {
                  const Lid named = reply.data[IB_PORT_SMLID_F];
                  is_lost =
                      reply.ok() && named != named_before && named != own_lid && named != reply.data[IB_PORT_LID_F];
              });
    co_await batch.done();
    co_return is_lost;
}

}  // namespace weft
