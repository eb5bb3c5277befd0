#include "model/dismissals.hpp"

#include <algorithm>

#include "base/digest.hpp"

namespace weft {
namespace {

constexpr std::size_t kMostDismissals = 16384;

void keep_latest_dismissals(Dismissals& all) {
    if (all.size() <= kMostDismissals) return;
    std::vector<std::pair<WallTime, Place>> by_age;
    by_age.reserve(all.size());
    for (const auto& [place, dismissal] : all) by_age.emplace_back(dismissal.time, place);
    std::ranges::sort(by_age);
    by_age.resize(all.size() - kMostDismissals);
    for (const auto& [time, place] : by_age) all.erase(place);
}

bool has_gone(const Hardware& hardware, Place place) {
    if (place.second == kManagerPort) return hardware.lost_managers.contains(place.first);
    if (place.second == 0) return hardware.nodes.contains(place.first) && hardware.nodes.at(place.first).gone;
    return hardware.cables.contains(place) && hardware.cables.at(place).gone;
}

}  // namespace

std::uint64_t digest_of(const Dismissals& dismissals) {
    Digest digest;
    for (const auto& [place, dismissal] : dismissals)
        digest.add(place.first).add(place.second).add(dismissal.time.time_since_epoch().count()).add(dismissal.is_void);
    return dismissals.empty() ? 0 : digest.value();
}

bool is_dismissed(const Hardware& hardware, Place place) {
    const auto found = hardware.dismissed.find(place);
    return found != hardware.dismissed.end() && !found->second.is_void;
}

void drop_dismissed(Hardware& hardware) {
    const std::size_t nodes = hardware.nodes.size();
    for (const auto& [place, dismissal] : hardware.dismissed) {
        if (dismissal.is_void || !has_gone(hardware, place)) continue;
        if (place.second == kManagerPort)
            hardware.lost_managers.erase(place.first);
        else if (place.second == 0)
            hardware.nodes.erase(place.first);
        else
            hardware.cables.erase(place);
    }
    if (hardware.nodes.size() < nodes) drop_loose_cables(hardware);
}

void drop_loose_cables(Hardware& hardware) {
    std::erase_if(hardware.cables, [&](const auto& cable) {
        return !hardware.nodes.contains(cable.first.first) || !hardware.nodes.contains(cable.second.far.first);
    });
}

Hardware without(Hardware hardware, const std::vector<Place>& places, WallTime now) {
    for (const Place& place : places) {
        if (!has_gone(hardware, place)) continue;
        Dismissal& dismissal = hardware.dismissed[place];
        // It must outrank the last one, also if the clock has been set back.
        dismissal = {std::max(now, dismissal.time + std::chrono::milliseconds(1))};
    }
    drop_dismissed(hardware);
    keep_latest_dismissals(hardware.dismissed);
    return hardware;
}

std::shared_ptr<const Hardware> with_dismissals(const std::shared_ptr<const Hardware>& own, const Dismissals& others) {
    Dismissals merged = own->dismissed;
    for (const auto& [place, dismissal] : others) merged[place] = std::max(merged[place], dismissal);
    keep_latest_dismissals(merged);
    if (merged == own->dismissed) return own;
    const auto hardware = std::make_shared<Hardware>(*own);
    hardware->dismissed = std::move(merged);
    drop_dismissed(*hardware);
    return hardware;
}

}  // namespace weft
