#include "access/quarantine.hpp"

namespace weft {
namespace {

constexpr auto kForgetAfter = 10min;
constexpr unsigned kMostDoublings = 6;
constexpr unsigned kCostPerSuspicion = 64;
constexpr unsigned kCostWhenHeld = 1 << 16;

Duration first_term(DeviceFault fault) { return fault == DeviceFault::unstable ? 10s : 1s; }

}  // namespace

void Quarantine::hold(const Case& which, Problem problem, Place far) {
    const auto same = [&](const auto& entry) { return entry.second.problem.text == problem.text; };
    if (std::ranges::none_of(records_, same))
        events_.emit(event::kDeviceFault.on(which.first, far), "{}", problem.text);
    records_.try_emplace(which, scheduler_).first->second.problem = std::move(problem);
    extend(which);
}

void Quarantine::extend(const Case& which) {
    if (!holds(which)) return;
    Record& record = records_.at(which);
    const Duration term = first_term(which.second) * (1 << std::min(record.attempts++, kMostDoublings));
    record.timer.start(term, [this, which, attempts = record.attempts] { on_due_(which, attempts); });
}

void Quarantine::postpone(const Case& which) {
    Record& record = records_.at(which);
    record.timer.start(1s, [this, which, attempts = record.attempts] { on_due_(which, attempts); });
}

void Quarantine::release(const Case& which) {
    if (!holds(which)) return;
    Record& record = records_.at(which);
    record.problem = {};
    if (const PortRef port = fabric_.port_at(which.first))
        events_.emit(event::kHoldEnded.on(which.first), "the hold on {} has ended",
                     port.number == 0 ? fabric_[port.node].name() : fabric_.name(port));
    record.timer.start(kForgetAfter, [this, which] { records_.erase(which); });
}

std::vector<Place> Quarantine::release_all(DeviceFault fault) {
    std::vector<Place> released;
    for (const auto& [which, record] : records_) {
        if (which.second != fault || !holds(which)) continue;
        release(which);
        released.push_back(which.first);
    }
    return released;
}

bool Quarantine::holds(const Case& which) const {
    const auto found = records_.find(which);
    return found != records_.end() && !found->second.problem.text.empty();
}

Avoided Quarantine::avoided() const {
    Avoided result;
    for (const auto& [which, record] : records_) {
        const auto& [place, fault] = which;
        if (!record.problem.text.empty() && fault != DeviceFault::unusable_peer) result.add(place);
    }
    return result;
}

void Quarantine::suspect(Place place) {
    const Time now = scheduler_.now();
    std::erase_if(suspicions_, [&](const auto& entry) { return now - entry.second.last > kForgetAfter; });
    Suspicion& suspicion = suspicions_[place];
    suspicion = {std::min(suspicion.count + 1, kCostWhenHeld / kCostPerSuspicion / 2), now};
}

PathCosts Quarantine::costs() const {
    PathCosts result;
    for (const auto& [place, suspicion] : suspicions_)
        if (scheduler_.now() - suspicion.last <= kForgetAfter) result[place] = kCostPerSuspicion * suspicion.count;
    const Avoided held = avoided();
    for (const Place& place : held.links) result[place] = kCostWhenHeld;
    for (const Guid node : held.nodes) result[{node, 0}] = kCostWhenHeld;
    return result;
}

std::vector<Problem> Quarantine::problems() const {
    std::set<Problem> unique;
    for (const auto& [which, record] : records_)
        if (!record.problem.text.empty()) unique.insert(record.problem);
    return {unique.begin(), unique.end()};
}

}  // namespace weft
