#include "history/database.hpp"

#include <SQLiteCpp/Transaction.h>
#include <sqlite3.h>

namespace weft::history {
namespace {

constexpr int kFormat = 1;
/// "Weft"
constexpr int kApplication = 0x57656674;
/// A checkpoint that readers hold up is tried again later.
constexpr int kWriterPatienceMs = 250;
constexpr int kReaderPatienceMs = 2000;

/// A file must have these very words, so any change here is a new format.
constexpr const char* kTables = R"(
CREATE TABLE stretches (tick INTEGER PRIMARY KEY, since INTEGER, until INTEGER);
CREATE TABLE events (id INTEGER PRIMARY KEY, tick INTEGER, time INTEGER, run INTEGER, number INTEGER, level INTEGER,
  kind TEXT, guid1 INTEGER, port1 INTEGER, guid2 INTEGER, port2 INTEGER, text TEXT, fields BLOB);
CREATE INDEX events_by_time ON events (time);
CREATE TABLE moments (id INTEGER PRIMARY KEY, tick INTEGER, time INTEGER, is_whole INTEGER, is_change INTEGER,
  data BLOB);
CREATE INDEX moments_by_tick ON moments (tick);
CREATE INDEX whole_moments ON moments (id) WHERE is_whole;
CREATE INDEX changes_by_time ON moments (time) WHERE is_change;
CREATE TABLE rounds (id INTEGER PRIMARY KEY, tick INTEGER, kind INTEGER, tier INTEGER, since INTEGER, until INTEGER,
  bytes INTEGER);
CREATE INDEX rounds_by_time ON rounds (kind, until);
CREATE INDEX rounds_by_tier ON rounds (kind, tier, id, bytes);
CREATE TABLE blocks (round INTEGER, first_guid INTEGER, data BLOB);
CREATE INDEX blocks_by_round ON blocks (round, first_guid);
CREATE TABLE jobs (id TEXT, started INTEGER, ended INTEGER, tick INTEGER, data BLOB, UNIQUE (id, started));
CREATE INDEX jobs_by_end ON jobs (ended, started);
)";

std::string tables_of(const Database& database) {
    Sql query(database,
              "SELECT sql FROM sqlite_master WHERE type != 'index' AND name NOT LIKE 'sqlite%' ORDER BY name");
    std::string all;
    while (query.next()) all += query.text(0);
    return all;
}

std::string expected_tables() {
    Database model(":memory:", SQLite::OPEN_READWRITE);
    model.exec(kTables);
    return tables_of(model);
}

void distrust_file(Database& database) {
    sqlite3_db_config(database.getHandle(), SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    database.exec("PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON");
}

void check_format(const Database& database) {
    if (Sql(database, "PRAGMA application_id").only_number() != kApplication) throw Damaged("it is no history of Weft");
    const std::int64_t format = Sql(database, "PRAGMA user_version").only_number();
    if (format > kFormat) fail("format {} is from a later release, and the file is left as it is", format);
    if (format != kFormat || tables_of(database) != expected_tables()) throw Damaged("it has the wrong tables");
}

void make_tables(Database& database) {
    SQLite::Transaction transaction(database);
    database.exec(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", kApplication, kFormat));
    database.exec(kTables);
    transaction.commit();
}

}  // namespace

std::unique_ptr<Database> open_for_writing(const std::string& path) {
    auto database = std::make_unique<Database>(path, SQLite::OPEN_READWRITE, kWriterPatienceMs);
    // A checkpoint would change a file that is not ours.
    sqlite3_db_config(database->getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    distrust_file(*database);
    const bool is_empty = Sql(*database, "PRAGMA application_id").only_number() == 0 && tables_of(*database).empty();
    if (!is_empty) check_format(*database);
    sqlite3_db_config(database->getHandle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
    if (is_empty) database->exec("PRAGMA auto_vacuum = INCREMENTAL");
    database->exec(
        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = OFF;"
        "PRAGMA wal_autocheckpoint = 0; PRAGMA temp_store = MEMORY");
    if (is_empty) make_tables(*database);
    return database;
}

Database open_for_reading(const std::string& path) {
    Database database(path, SQLite::OPEN_READONLY, kReaderPatienceMs);
    distrust_file(database);
    return database;
}

bool shows_damage(const std::exception& failure) {
    const auto* own = dynamic_cast<const SQLite::Exception*>(&failure);
    if (!own) return dynamic_cast<const Damaged*>(&failure) != nullptr;
    return own->getErrorCode() == SQLITE_CORRUPT || own->getErrorCode() == SQLITE_NOTADB;
}

}  // namespace weft::history
