#include "base/summarising_log.hpp"

namespace weft {
namespace {
constexpr unsigned kPassedPerPeriod = 5;
constexpr auto kPeriod = 60s;
}  // namespace

void SummarisingLog::write(Level level, std::string_view text) {
    if (level != Level::error && level != Level::warning && level != Level::info) return target_.write(level, text);
    // By convention the subject comes first, and figures or advice follow the last semicolon.
    const std::string subject(text.substr(0, text.rfind("; ")));
    Tally& tally = tallies_.try_emplace(subject, Tally{level}).first->second;
    if (++tally.count <= kPassedPerPeriod) target_.write(level, text);
    if (!timer_.running()) timer_.start(kPeriod, [this] { summarise(); });
}

void SummarisingLog::summarise() {
    for (const auto& [subject, tally] : std::exchange(tallies_, {})) {
        if (tally.count > kPassedPerPeriod)
            target_(tally.level, "{} more times in the last minute: {}", tally.count - kPassedPerPeriod, subject);
    }
}

}  // namespace weft
