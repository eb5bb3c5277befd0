#include "sweep/quarantine.hpp"

namespace weft {
namespace {

constexpr auto kForgetAfter = 10min;
constexpr unsigned kMostDoublings = 6;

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
        if (record.complaint.empty() || ailment == Ailment::unusable_peer) continue;
        if (place.second == 0)
            result.nodes.insert(place.first);
        else
            result.links.insert(place);
    }
    return result;
}

std::vector<std::string> Quarantine::complaints() const {
    std::set<std::string> unique;
    for (const auto& [which, record] : records_)
        if (!record.complaint.empty()) unique.insert(record.complaint);
    return {unique.begin(), unique.end()};
}

}  // namespace weft
