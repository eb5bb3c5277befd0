#include "sweep/quarantine.hpp"

namespace weft {
namespace {

constexpr auto kForgetAfter = 10min;
constexpr unsigned kMostDoublings = 6;
constexpr unsigned kTollPerSuspicion = 64;
constexpr unsigned kTollWhenHeld = 1 << 16;

Duration first_term(Ailment ailment) { return ailment == Ailment::unstable ? 10s : 1s; }

}  // namespace

void Quarantine::hold(const Case& which, std::string complaint) {
    const auto same = [&](const auto& entry) { return entry.second.complaint == complaint; };
    if (std::ranges::none_of(records_, same)) log_(Level::warning, "{}", complaint);
    records_.try_emplace(which, scheduler_).first->second.complaint = std::move(complaint);
    extend(which);
}

void Quarantine::extend(const Case& which) {
    if (!holds(which)) return;
    Record& record = records_.at(which);
    const Duration term = first_term(which.second) * (1 << std::min(record.strikes++, kMostDoublings));
    record.timer.start(term, [this, which, strikes = record.strikes] { on_due_(which, strikes); });
}

void Quarantine::release(const Case& which) {
    if (!holds(which)) return;
    Record& record = records_.at(which);
    record.complaint.clear();
    record.timer.start(kForgetAfter, [this, which] { records_.erase(which); });
}

void Quarantine::release_all(Ailment ailment) {
    for (const auto& [which, record] : records_)
        if (which.second == ailment) release(which);
}

bool Quarantine::holds(const Case& which) const {
    const auto found = records_.find(which);
    return found != records_.end() && !found->second.complaint.empty();
}

Avoided Quarantine::avoided() const {
    Avoided result;
    for (const auto& [which, record] : records_) {
        const auto& [place, ailment] = which;
        if (!record.complaint.empty() && ailment != Ailment::unusable_peer) result.add(place);
    }
    return result;
}

void Quarantine::suspect(Place place) {
    const Time now = scheduler_.now();
    std::erase_if(suspicions_, [&](const auto& entry) { return now - entry.second.last > kForgetAfter; });
    Suspicion& suspicion = suspicions_[place];
    suspicion = {std::min(suspicion.count + 1, kTollWhenHeld / kTollPerSuspicion / 2), now};
}

Tolls Quarantine::tolls() const {
    Tolls result;
    for (const auto& [place, suspicion] : suspicions_)
        if (scheduler_.now() - suspicion.last <= kForgetAfter) result[place] = kTollPerSuspicion * suspicion.count;
    const Avoided held = avoided();
    for (const Place& place : held.links) result[place] = kTollWhenHeld;
    for (const Guid node : held.nodes) result[{node, 0}] = kTollWhenHeld;
    return result;
}

std::vector<std::string> Quarantine::complaints() const {
    std::set<std::string> unique;
    for (const auto& [which, record] : records_)
        if (!record.complaint.empty()) unique.insert(record.complaint);
    return {unique.begin(), unique.end()};
}

}  // namespace weft
