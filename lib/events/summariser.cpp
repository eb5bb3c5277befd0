#include "events/summariser.hpp"

namespace weft {
namespace {
constexpr unsigned kPassedPerPeriod = 5;
constexpr auto kPeriod = 60s;
}  // namespace

void Summariser::write(const Event& event) {
    const Level level = event.kind.level;
    if (level != Level::error && level != Level::warning && level != Level::info) return target_.write(event);
    const std::string subject = event.text.substr(0, event.text.rfind("; "));
    Tally& tally = tallies_.try_emplace(subject, Tally{event.kind}).first->second;
    ++tally.count;
    if (tally.count <= kPassedPerPeriod) target_.write(event);
    if (!timer_.running()) timer_.start(kPeriod, [this] { summarise(); });
}

void Summariser::summarise() {
    for (const auto& [subject, tally] : std::exchange(tallies_, {})) {
        if (tally.count > kPassedPerPeriod)
            target_.emit(tally.kind, "{} more times in the last minute: {}", tally.count - kPassedPerPeriod, subject);
    }
}

}  // namespace weft
