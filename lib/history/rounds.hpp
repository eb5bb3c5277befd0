// The tables of counters. A round is a Sheet, in blocks of neighbouring GUIDs, and may be several that were merged.
#pragma once

#include "history/database.hpp"
#include "history/reader.hpp"
#include "history/sheet.hpp"

namespace weft::history {

struct StoredRound {
    std::int64_t id = 0;
    Tick tick{};
    RoundKind kind = RoundKind::traffic;
    /// 0 until it has been thinned.
    std::int64_t tier = 0;
    /// Its start belongs to the round before.
    Period period;
};

/// An `id` of 0 puts it after all others.
void write_round(Database& database, const StoredRound& round, const Sheet& sheet);
void drop_round(Database& database, std::int64_t id);
/// Drops all with this `id` or a lower one.
void drop_rounds_up_to(Database& database, std::int64_t id);

/// In order of their ends.
std::vector<StoredRound> rounds_in(const Database& database, RoundKind kind, Period period);
/// The oldest so many, or with a negative `count` the newest, in the order of recording.
std::vector<StoredRound> rounds_of_tier(const Database& database, RoundKind kind, std::int64_t tier, int count);
Sheet read_sheet(const Database& database, const StoredRound& round);
/// Only the blocks that may hold these ports.
Sheet read_sheet(const Database& database, const StoredRound& round, const std::set<Place>& ports);
Sheet sum_of(const Database& database, RoundKind kind, std::span<const StoredRound> rounds);

}  // namespace weft::history
