#include "manager/hardware_log.hpp"

#include "base/text.hpp"

namespace weft {
namespace {

constexpr std::size_t kMostHardwareEvents = 64;

Duration grace_for(Missing::Kind kind) {
    if (kind == Missing::Kind::switch_node) return 0s;
    return kind == Missing::Kind::host ? 15min : 1min;
}

EventKind about_missing(EventKind kind, const Missing& missing) {
    if (missing.kind == Missing::Kind::switch_node || missing.cables.empty()) return kind.about(missing.place.first);
    return kind.on(missing.cables.front().first, missing.cables.front().second);
}

}  // namespace

void HardwareLog::resume(const std::vector<Missing>& missing) {
    stop();
    for (const Missing& each : missing) {
        const auto grace = std::chrono::floor<std::chrono::milliseconds>(grace_for(each.kind));
        const bool is_told = grace == 0s || each.since + grace <= scheduler_.date();
        absences_[each.place] = {each, scheduler_.now() + grace, is_told};
    }
}

void HardwareLog::stop() {
    absences_.clear();
    timer_.stop();
}

void HardwareLog::note(const Hardware& hardware, const std::vector<Missing>& missing,
                       const std::vector<Replacement>& replacements) {
    for (const auto& [old_guid, old, new_guid] : replacements)
        batch_.emit(event::kHardwareReplaced.about(new_guid, old_guid), "{} {} has been replaced by {}; {} is now {}",
                    old.is_switch() ? "switch" : "the adapter of", old.name, hardware.nodes.at(new_guid).name,
                    guid_text(old_guid), guid_text(new_guid));
    write_batch("have been replaced");

    std::map<Place, Absence> earlier = std::exchange(absences_, {});
    for (const Missing& each : missing) {
        Absence absence{each, scheduler_.now() + grace_for(each.kind)};
        if (const auto known = earlier.extract(each.place))
            absence = {each, known.mapped().due, known.mapped().is_told};
        absences_.emplace(each.place, std::move(absence));
    }
    for (const auto& [place, absence] : earlier)
        if (absence.is_told) tell_return(hardware, absence.missing);
    write_batch("are back");
    tell_overdue();
}

/// Something may also leave the list because it was dismissed or replaced, or because its switch has gone too.
void HardwareLog::tell_return(const Hardware& hardware, const Missing& missing) {
    const Place place = missing.place;
    if (hardware.dismissed.contains(place) && !hardware.dismissed.at(place).is_void) return;
    const auto is_there = [&](Place end) {
        return hardware.nodes.contains(end.first) && !hardware.nodes.at(end.first).gone;
    };
    const EventKind kind = about_missing(event::kHardwareReturned, missing);
    if (missing.kind == Missing::Kind::cable) {
        const Place far = missing.cables.front().second;
        if (!is_there(place) || !is_there(far)) return;
        const bool is_as_before = hardware.cables.contains(place) && hardware.cables.at(place).far == far;
        batch_.emit(kind, "{} {}", missing.title(), is_as_before ? "is back" : "has been moved");
    } else if (missing.kind == Missing::Kind::manager || is_there(place)) {
        batch_.emit(kind, "{} is back", missing.title());
    }
}

void HardwareLog::tell_overdue() {
    const Time now = scheduler_.now();
    Time next = Time::max();
    for (auto& [place, absence] : absences_) {
        if (absence.is_told) continue;
        if (absence.due > now) {
            next = std::min(next, absence.due);
            continue;
        }
        absence.is_told = true;
        const Missing& missing = absence.missing;
        const std::size_t behind = missing.behind.size();
        batch_.emit(about_missing(event::kHardwareMissing, missing), "{} is missing{}; see weftctl missing",
                    missing.title(),
                    behind == 0 ? "" : fmt::format(", with {} node{} behind it", behind, behind == 1 ? "" : "s"));
    }
    write_batch("are missing; see weftctl missing");
    timer_.stop();
    if (next != Time::max()) timer_.start(next - now, [this] { tell_overdue(); });
}

void HardwareLog::write_batch(const char* rest) {
    const std::vector<Event> all = std::exchange(batch_.events, {});
    for (const Event& event : std::span(all).first(std::min(all.size(), kMostHardwareEvents)))
        if (events_.wants(event.kind.level)) events_.write(event);
    if (all.size() > kMostHardwareEvents)
        events_.emit(all.back().kind.about(0), "{} more devices or cables {}", all.size() - kMostHardwareEvents, rest);
}

}  // namespace weft
