#include "history/timeline.hpp"

namespace weft::history {
namespace {

/// Otherwise a clock that jumps ahead would make everything old at once.
constexpr Tick kLongestCountedBreak = 1h;
/// A smaller step back is waited out.
constexpr Tick kLeastStepBack = 2s;
/// How far the stretch that is being written may lag.
constexpr Tick kUnwrittenTail = 1min;

Stretch stretch_in(const Sql& row) { return {row.tick(0), {row.time(1), std::max(row.time(1), row.time(2))}}; }

}  // namespace

Timeline::Timeline(Database& database, Tick longest_silence) : database_(database), longest_silence_(longest_silence) {
    Sql last(database, "SELECT tick, since, until FROM stretches ORDER BY tick DESC LIMIT 1");
    if (last.next()) stretch_ = stretch_in(last);
}

bool Timeline::advance(WallTime time) {
    time = bounded(time);
    const Tick step = time - stretch_.period.until;
    const bool is_break = !has_begun_ || step < -kLeastStepBack || step > longest_silence_;
    if (is_break) stretch_ = {tick() + std::clamp(step, Tick(1), kLongestCountedBreak), {time, time}};
    has_begun_ = true;
    stretch_.period.until = std::max(stretch_.period.until, time);
    // Trimming may have moved the start of the row.
    if (is_break)
        Sql(database_, "INSERT OR REPLACE INTO stretches VALUES (?1, ?2, ?2)", stretch_.first, time).run();
    else
        Sql(database_, "UPDATE stretches SET until = ? WHERE tick >= ?", stretch_.period.until, stretch_.first).run();
    return is_break;
}

std::vector<Stretch> read_stretches(const Database& database) {
    std::vector<Stretch> all;
    for (Sql rows(database, "SELECT tick, since, until FROM stretches ORDER BY tick"); rows.next();)
        all.push_back(stretch_in(rows));
    return all;
}

std::optional<Position> locate(const Database& database, WallTime moment, WallTime now) {
    const std::vector<Stretch> all = read_stretches(database);
    const Stretch* before = nullptr;
    for (std::size_t left = all.size(); left > 0; --left) {
        const Stretch& stretch = all[left - 1];
        const auto [since, until] = stretch.period;
        if (moment < since) continue;
        if (moment <= until) return Position{stretch.first + (moment - since)};
        if (left == all.size() && std::min(moment, now) <= until + kUnwrittenTail &&
            (moment <= until + kUnwrittenTail || now >= since))
            return Position{stretch.last()};
        if (!before || until > before->period.until) before = &stretch;
    }
    if (!before) return std::nullopt;
    return Position{before->last(), before->period.until};
}

void drop_stretches_before(Database& database, Tick horizon) {
    Sql(database, "DELETE FROM stretches WHERE tick + until - since < ?", horizon).run();
    Sql(database, "UPDATE OR REPLACE stretches SET since = since + ?1 - tick, tick = ?1 WHERE tick < ?1", horizon)
        .run();
}

}  // namespace weft::history
