#include "sa/refusal_log.hpp"

namespace weft::sa {
namespace {
/// Long enough to gather the hosts that ask together.
constexpr auto kGatherRefusalsFor = 1s;
/// Per level, so that joins to absent groups, which are everyday traffic, cannot crowd out the warnings.
constexpr std::ptrdiff_t kMostCausesPerMinute = 8;
}  // namespace

RefusalLog::RefusalLog(Scheduler& scheduler, EventSink& events)
    : events_(events), tallies_(scheduler, [this](Tallies::Map& tallies) { summarise(tallies); }), soon_(scheduler) {}

void RefusalLog::note(Refusal refusal) {
    const std::pair key{refusal.group, refusal.cause};
    const auto has_level = [&](const auto& entry) { return entry.second.first.level == refusal.level; };
    if (!tallies_.all().contains(key) && std::ranges::count_if(tallies_.all(), has_level) == kMostCausesPerMinute) {
        ++others_;
        return;
    }
    Tally& tally = tallies_.tally_for(key);
    if (tally.count == 0) tally.first = std::move(refusal);
    ++tally.count;
    if (tally.was_logged || soon_.running()) return;
    soon_.start(kGatherRefusalsFor, [this] {
        for (auto& [cause, waiting] : tallies_.all())
            if (!waiting.was_logged) write(waiting);
    });
}

void RefusalLog::write(Tally& tally) {
    const Refusal& first = tally.first;
    if (tally.count == 1)
        events_.emit(event::kJoinRefused.at(first.level), "refused a join of {} to group {}: {}", first.port_name,
                     first.group.text(), first.cause);
    else if (tally.count > 1)
        events_.emit(event::kJoinRefused.at(first.level), "refused {} joins to group {}, the first of {}: {}",
                     tally.count, first.group.text(), first.port_name, first.cause);
    tally.count = 0;
    tally.was_logged = true;
}

void RefusalLog::summarise(Tallies::Map& tallies) {
    for (auto& [cause, tally] : tallies) write(tally);
    if (others_ > 0) events_.emit(event::kJoinRefused, "refused more joins to other groups; {} in a minute", others_);
    others_ = 0;
}

}  // namespace weft::sa
