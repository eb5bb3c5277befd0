#include "transport/gmp_client.hpp"

namespace weft {

void GmpClient::ask(const Address& to, Mad request, Patience patience, OnAnswer on_answer) {
    const std::uint32_t tid = next_tid_++;
    request.set_wide(IB_MAD_TRID_F, tid);
    Flight& flight = flights_.try_emplace(tid, scheduler_).first->second;
    flight.mad_class = request.mad_class();
    flight.on_answer = std::move(on_answer);
    send(tid, to, request, patience);
}

void GmpClient::send(std::uint32_t tid, const Address& to, const Mad& request, Patience patience) {
    constexpr auto kAskGateAgainAfter = 10ms;
    Flight& flight = flights_.at(tid);
    const bool is_for_device = flight.mad_class == MadClass::congestion || flight.mad_class == MadClass::performance;
    const SetPermit permit = gate_ && is_for_device && request.method() == Method::set ? gate_() : SetPermit::granted;
    if (permit == SetPermit::pending)
        return flight.deadline.start(kAskGateAgainAfter, [=, this] { send(tid, to, request, patience); });
    // The kernel does not report every failure.
    const bool is_refused =
        permit == SetPermit::refused || static_cast<bool>(transport_.send(to, request.bytes, patience));
    flight.deadline.start(is_refused ? 0ms : patience.timeout * (patience.retries + 1) + 100ms,
                          [this, tid] { land(tid, nullptr); });
}

void GmpClient::receive(const Message& message) {
    const Mad mad = Mad::from(message.mad);
    const auto tid = static_cast<std::uint32_t>(mad.tid());
    const auto flight = flights_.find(tid);
    if (flight == flights_.end() || flight->second.mad_class != mad.mad_class()) return;
    if (message.timed_out) return land(tid, nullptr);
    if (mad.is_response() && message.mad.size() >= kMadSize) land(tid, &mad);
}

void GmpClient::land(std::uint32_t tid, const Mad* answer) {
    const OnAnswer on_answer = std::move(flights_.extract(tid).mapped().on_answer);
    on_answer(answer);
}

}  // namespace weft
