#include "history/thinning.hpp"

#include "history/rounds.hpp"

namespace weft::history {
namespace {

struct Tier {
    /// Of the history's size, by RoundKind.
    std::array<std::uint64_t, 2> percent;
    /// Of the rounds of the next tier.
    Tick next_length;
};

/// The tier after these has no share of its own.
constexpr std::array kTiers{Tier{{8, 6}, 15min}, Tier{{16, 2}, 1h}, Tier{{22, 1}, 6h}, Tier{{12, 1}, 24h}};
/// A small round counts as this, which bounds their number and so the time of a query.
constexpr int kLeastRoundBytes = 2048;
constexpr int kMostMergedAtOnce = 1024;

/// Traffic is never merged across a time in which none was read.
bool may_merge(const StoredRound& first, const StoredRound& second, Tick length) {
    const auto slot = [&](const StoredRound& round) { return (round.period.until - 1ms).time_since_epoch() / length; };
    return slot(first) == slot(second) && first.period.until <= second.period.since &&
           (first.kind == RoundKind::errors || first.period.until == second.period.since);
}

void pass_on_oldest(Database& database, RoundKind kind, std::int64_t tier) {
    const Tick length = kTiers.at(tier).next_length;
    std::vector<StoredRound> rounds = rounds_of_tier(database, kind, tier, kMostMergedAtOnce);
    expect(!rounds.empty(), "index");
    const auto is_apart = [&](const StoredRound& a, const StoredRound& b) { return !may_merge(a, b, length); };
    if (const auto last = std::ranges::adjacent_find(rounds, is_apart); last != rounds.end())
        rounds.erase(last + 1, rounds.end());
    for (const StoredRound& begun : rounds_of_tier(database, kind, tier + 1, -1))
        if (may_merge(begun, rounds.front(), length)) rounds.insert(rounds.begin(), begun);
    if (rounds.size() == 1) {
        Sql(database, "UPDATE rounds SET tier = ? WHERE id = ?", tier + 1, rounds.front().id).run();
        return;
    }
    const Sheet sum = sum_of(database, kind, rounds);
    for (const StoredRound& round : rounds) drop_round(database, round.id);
    StoredRound merged = rounds.back();
    merged.tier = tier + 1;
    merged.period.since = rounds.front().period.since;
    write_round(database, merged, sum);
}

}  // namespace

bool thin_once(Database& database, std::uint64_t size) {
    Sql weight(database, "SELECT total(max(bytes, ?)) FROM rounds WHERE kind = ? AND tier = ?");
    for (const RoundKind kind : {RoundKind::traffic, RoundKind::errors})
        for (std::int64_t tier = 0; tier < std::ssize(kTiers); ++tier) {
            const std::uint64_t share = size / 100 * kTiers.at(tier).percent.at(static_cast<std::size_t>(kind));
            const std::uint64_t bytes = weight.with(kLeastRoundBytes, kind, tier).only_number();
            weight.with();
            if (bytes <= share) continue;
            pass_on_oldest(database, kind, tier);
            return true;
        }
    return false;
}

}  // namespace weft::history
