#include "history/rounds.hpp"

namespace weft::history {
namespace {

/// SQLite's numbers have a sign, and this keeps the order of GUIDs.
constexpr Guid kSignBit = Guid{1} << 63;

std::vector<StoredRound> stored_rounds(Sql rows, RoundKind kind) {
    std::vector<StoredRound> rounds;
    while (rows.next())
        rounds.push_back({rows.number(0), rows.tick(1), kind, rows.number(2), {rows.time(3), rows.time(4)}});
    return rounds;
}

}  // namespace

void write_round(Database& database, const StoredRound& round, const Sheet& sheet) {
    Sql(database, "INSERT INTO rounds VALUES (nullif(?, 0), ?, ?, ?, ?, ?, 0)", round.id, round.tick, round.kind,
        round.tier, round.period.since, round.period.until)
        .run();
    const std::int64_t id = database.getLastInsertRowid();
    Sql insert(database, "INSERT INTO blocks VALUES (?, ?, ?)");
    std::size_t bytes = 0;
    for (std::size_t first = 0; first < sheet.size(); first = sheet.end_of_block(first)) {
        const Bytes block = sheet.pack_block(first, sheet.end_of_block(first));
        insert.with(id, sheet.places()[first].first ^ kSignBit, block).run();
        bytes += block.size();
    }
    Sql(database, "UPDATE rounds SET bytes = ? WHERE id = ?", bytes, id).run();
}

void drop_round(Database& database, std::int64_t id) {
    Sql(database, "DELETE FROM blocks WHERE round = ?", id).run();
    Sql(database, "DELETE FROM rounds WHERE id = ?", id).run();
}

void drop_rounds_up_to(Database& database, std::int64_t id) {
    Sql(database, "DELETE FROM blocks WHERE round <= ?", id).run();
    Sql(database, "DELETE FROM rounds WHERE id <= ?", id).run();
}

std::vector<StoredRound> rounds_in(const Database& database, RoundKind kind, Period period) {
    return stored_rounds({database,
                          "SELECT id, tick, tier, since, until FROM rounds WHERE kind = ? AND until >= ? AND since < ? "
                          "ORDER BY until, id",
                          kind, period.since, period.until},
                         kind);
}

std::vector<StoredRound> rounds_of_tier(const Database& database, RoundKind kind, std::int64_t tier, int count) {
    const std::string text = fmt::format(
        "SELECT id, tick, tier, since, until FROM rounds WHERE kind = ? AND tier = ? ORDER BY id {} LIMIT ?",
        count < 0 ? "DESC" : "");
    std::vector<StoredRound> rounds = stored_rounds({database, text.c_str(), kind, tier, std::abs(count)}, kind);
    if (count < 0) std::ranges::reverse(rounds);
    return rounds;
}

Sheet read_sheet(const Database& database, const StoredRound& round) {
    Sheet sheet(round.kind);
    for (Sql rows(database, "SELECT data FROM blocks WHERE round = ? ORDER BY first_guid", round.id); rows.next();)
        sheet.append_block(rows.blob(0));
    return sheet;
}

Sheet read_sheet(const Database& database, const StoredRound& round, const std::set<Place>& ports) {
    std::vector<std::pair<Guid, std::int64_t>> blocks;
    for (Sql rows(database, "SELECT first_guid, rowid FROM blocks WHERE round = ? ORDER BY first_guid", round.id);
         rows.next();)
        blocks.emplace_back(rows.number(0) ^ kSignBit, rows.number(1));
    Sheet sheet(round.kind);
    Sql block(database, "SELECT data FROM blocks WHERE rowid = ?");
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        const auto port = ports.lower_bound({blocks[i].first, 0});
        if (port == ports.end() || (i + 1 < blocks.size() && port->first >= blocks[i + 1].first)) continue;
        if (block.with(blocks[i].second).next()) sheet.append_block(block.blob(0));
    }
    return sheet;
}

Sheet sum_of(const Database& database, RoundKind kind, std::span<const StoredRound> rounds) {
    Sheet sum(kind);
    for (const StoredRound& round : rounds) sum.add(read_sheet(database, round));
    return sum;
}

}  // namespace weft::history
