#include "events/summariser.hpp"

namespace weft {
namespace {
constexpr unsigned kPassedPerMinute = 5;
}  // namespace

Summariser::Summariser(EventSink& target, Scheduler& scheduler)
    : target_(target), tallies_(scheduler, [this](const Tallies::Map& tallies) { summarise(tallies); }) {}

void Summariser::write(const Event& event) {
    const Level level = event.kind.level;
    if (level != Level::error && level != Level::warning && level != Level::info) return target_.write(event);
    const Subject subject{event.text.substr(0, event.text.rfind("; ")), event.kind.guids, event.kind.ports};
    Tally& tally = tallies_.tally_for(subject, {event.kind});
    ++tally.count;
    if (tally.count <= kPassedPerMinute) target_.write(event);
}

void Summariser::summarise(const Tallies::Map& tallies) {
    for (const auto& [subject, tally] : tallies) {
        if (tally.count <= kPassedPerMinute) continue;
        const unsigned repeats = tally.count - kPassedPerMinute;
        target_.write({tally.kind,
                       fmt::format("{} more times in the last minute: {}", repeats, std::get<std::string>(subject)),
                       {{"repeats", std::to_string(repeats)}}});
    }
}

}  // namespace weft
