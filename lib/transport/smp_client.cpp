#include "transport/smp_client.hpp"

#include <algorithm>

#include "mad/constants.hpp"

namespace weft {
namespace {
/// How long after the kernel should have reported a timeout we stop waiting for that report.
constexpr auto kDeadlineSlack = 100ms;
constexpr auto kRestWhenBusy = 10ms;
constexpr unsigned kMostBusyReplies = 6;
/// An SMP is overdue after this part of `transaction_timeout`.
constexpr unsigned kOverdueFraction = 8;
/// In wire windows. If everything is merely slow, sending ever more would not help.
constexpr std::size_t kMostOverdue = 8;
/// What Linux sends for one agent.
constexpr std::size_t kMostUnderWay = 128;
/// With this many overdue, places are scarce, and a device must answer to get a second one.
constexpr std::size_t kManyOverdue = kMostUnderWay / 4;
}  // namespace

void SmpClient::submit(Request request) {
    ++request.group->outstanding;
    Device& device = devices_[request.target.device];
    device.key = request.target.device;
    device.waiting.push_back(std::move(request));
    offer_turn(device);
    fill_windows();
}

void SmpClient::forget(const std::shared_ptr<Group>& group, std::uint64_t device) {
    group->outstanding -=
        std::erase_if(pending_sets_, [&](const Request& r) { return r.group == group && r.target.device == device; });
    const auto found = devices_.find(device);
    if (found == devices_.end()) return;
    group->outstanding -= std::erase_if(found->second.waiting, [&](const Request& r) { return r.group == group; });
    for (auto& [tid, flight] : flights_) {
        if (flight.request.group != group || flight.request.target.device != device) continue;
        // It may never arrive, and must not hold up requests that take a better route.
        --group->outstanding;
        if (flight.request.place) --found->second.in_flight;
        flight.request.place = nullptr;
        flight.request.group = nullptr;
    }
    offer_turn(found->second);
}

bool SmpClient::is_slow(const Request& request) {
    return request.method == Method::set && request.attribute == SmpAttribute::sl2vl &&
           (request.modifier & (kAllInputPorts | kAllOutputPorts)) != 0;
}

bool SmpClient::has_room(const Device& device) const {
    if (device.waiting.empty()) return false;
    if (device.in_flight == 0) return true;
    if (device.is_occupied || is_slow(device.waiting.front())) return false;
    return device.in_flight < limits_.per_device && (device.is_prompt || overdue_ < kManyOverdue);
}

bool SmpClient::has_room_on_wire() const {
    const std::size_t given_up = std::min(overdue_, kMostOverdue * limits_.on_wire);
    return flights_.size() < kMostUnderWay && flights_.size() - given_up < limits_.on_wire;
}

void SmpClient::offer_turn(Device& device) {
    if (device.has_turn) return;
    if (device.waiting.empty()) {
        if (device.in_flight == 0) devices_.erase(std::uint64_t{device.key});
    } else if (has_room(device)) {
        device.has_turn = true;
        turns_.push_back(&device);
    }
}

void SmpClient::fill_windows() {
    while (has_room_on_wire() && !turns_.empty()) {
        Device& device = *turns_.front();
        turns_.pop_front();
        device.has_turn = false;
        if (has_room(device)) {
            Request request = std::move(device.waiting.front());
            device.waiting.pop_front();
            const SetPermit permit = permit_for(request);
            if (permit == SetPermit::pending) {
                pending_sets_.push_back(std::move(request));
            } else if (!request.group->abandoned) {
                ++device.in_flight;
                device.is_occupied = is_slow(request);
                request.place = &device;
                launch(std::move(request), permit);
            }
        }
        offer_turn(device);
    }
}

SetPermit SmpClient::permit_for(const Request& request) const {
    const bool writes_device = request.method == Method::set && request.attribute != SmpAttribute::sm_info;
    return gate_ && writes_device ? gate_() : SetPermit::granted;
}

void SmpClient::release_sets() {
    for (; !pending_sets_.empty(); pending_sets_.pop_back()) {
        Device& device = devices_[pending_sets_.back().target.device];
        device.key = pending_sets_.back().target.device;
        device.waiting.push_front(std::move(pending_sets_.back()));
        offer_turn(device);
    }
    fill_windows();
}

/// After a Busy answer.
void SmpClient::repeat(Request request) {
    const SetPermit permit = permit_for(request);
    if (permit != SetPermit::pending) return launch(std::move(request), permit);
    vacate(request);
    pending_sets_.push_back(std::move(request));
    fill_windows();
}

void SmpClient::launch(Request request, SetPermit permit) {
    const std::uint32_t tid = next_tid_++;
    Mad mad = Mad::directed(request.target.route, request.method, request.attribute, request.modifier);
    mad.set_wide(IB_MAD_TRID_F, tid);
    mad.set_wide(IB_MAD_MKEY_F, request.target.m_key);
    mad.set_smp_data(request.data);
    if (permit == SetPermit::granted) ++(request.method == Method::get ? counters_.gets : counters_.sets);
    Patience patience = limits_.patience;
    if (is_slow(request)) patience.timeout = std::max(patience.timeout, limits_.long_timeout);
    const bool refused = permit == SetPermit::refused || static_cast<bool>(transport_.send({}, mad.bytes, patience));
    const Duration wait = patience.timeout * (patience.retries + 1) + kDeadlineSlack;
    const Time deadline = scheduler_.now() + (refused ? Duration{0} : wait);
    const Time overdue_at = scheduler_.now() + limits_.patience.timeout / kOverdueFraction;
    flights_.emplace(tid, Flight{std::move(request), deadline, overdue_at});
    watch(std::min(deadline, overdue_at));
}

void SmpClient::watch(Time deadline) {
    if (deadline_.running() && watched_ <= deadline) return;
    watched_ = deadline;
    deadline_.start(deadline - scheduler_.now(), [this] { expire(); });
}

void SmpClient::note_overdue() {
    for (auto& [tid, flight] : flights_) {
        if (flight.overdue_at == Time::max()) continue;
        if (flight.overdue_at > scheduler_.now()) {
            watch(flight.overdue_at);
            continue;
        }
        flight.overdue_at = Time::max();
        ++overdue_;
        if (flight.request.place) flight.request.place->is_prompt = false;
        if (flight.request.target.independent && !flight.resting) vacate(flight.request);
    }
    fill_windows();
}

SmpClient::Request SmpClient::take_out(std::uint32_t tid) {
    Flight flight = std::move(flights_.extract(tid).mapped());
    overdue_ -= flight.overdue_at == Time::max();
    return std::move(flight.request);
}

void SmpClient::vacate(Request& request) {
    Device* const device = std::exchange(request.place, nullptr);
    if (!device) return;
    --device->in_flight;
    offer_turn(*device);
}

void SmpClient::expire() {
    note_overdue();
    while (!flights_.empty()) {
        const auto first = std::ranges::min_element(flights_, {}, [](const auto& f) { return f.second.deadline; });
        if (first->second.deadline > scheduler_.now()) return watch(first->second.deadline);
        const Request& request = first->second.request;
        if (first->second.resting && request.group && !request.group->abandoned)
            repeat(take_out(first->first));
        else
            land(first->first, Reply{});
    }
}

void SmpClient::receive(const Message& message) {
    if (message.mad.size() < (message.timed_out ? kMadHeaderSize : kMadSize)) return count_malformed();
    const Mad mad = Mad::from(message.mad);
    const auto found = flights_.find(static_cast<std::uint32_t>(mad.tid()));
    if (found == flights_.end() || found->second.resting) return;
    Flight& flight = found->second;
    if (message.timed_out) {
        // A response of ours can come back like this too, bearing a TID that somebody else chose.
        if (!mad.is_response() && mad.mad_class() == MadClass::directed) land(found->first, Reply{});
        return;
    }
    if (mad.mad_class() != MadClass::directed || mad.method() != Method::get_response ||
        mad.smp_attribute() != flight.request.attribute)
        return count_malformed();
    if (mad.status() & status::kBusy && flight.request.busy_replies < kMostBusyReplies) {
        flight.resting = true;
        flight.deadline = scheduler_.now() + kRestWhenBusy * (1 << flight.request.busy_replies++);
        return watch(flight.deadline);
    }
    land(found->first, Reply{true, mad.status(), mad.smp_data()});
}

void SmpClient::fail_all() {
    while (!flights_.empty()) land(flights_.begin()->first, Reply{});
}

void SmpClient::land(std::uint32_t tid, const Reply& reply) {
    Request request = take_out(tid);
    counters_.timeouts += !reply.answered;
    std::list<Request> doomed;
    if (request.place) {
        Device& device = *request.place;
        device.is_prompt = reply.answered;
        const bool is_silent = !reply.answered && !request.target.independent;
        for (auto next = device.waiting.begin(); is_silent && next != device.waiting.end();) {
            const auto waiting = next++;
            if (waiting->group == request.group && waiting->target.route == request.target.route)
                doomed.splice(doomed.end(), device.waiting, waiting);
        }
        vacate(request);
    }
    fill_windows();
    complete(request, reply);
    for (Request& other : doomed) complete(other, reply);
}

void SmpClient::complete(Request& request, const Reply& reply) {
    if (!request.group || request.group->abandoned) return;
    request.on_reply(reply);
    if (--request.group->outstanding == 0 && request.group->waiter && !request.group->abandoned)
        std::exchange(request.group->waiter, {}).resume();
}

}  // namespace weft
