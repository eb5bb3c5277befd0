// The SQLite file and its tables. docs/history.md describes the format.
#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

#include "history/packing.hpp"

namespace weft::history {

using Database = SQLite::Database;
/// The history's own clock, which never steps: see Timeline.
using Tick = std::chrono::milliseconds;

/// Makes the tables if the file is empty. Throws Damaged if it is no history, and an Error, without changing it, if it
/// is of a later format.
std::unique_ptr<Database> open_for_writing(const std::string& path);
Database open_for_reading(const std::string& path);
/// Whether the failure says that the file is not what was written.
bool shows_damage(const std::exception& failure);

/// One statement. Values are only ever bound, so they stay text.
class Sql {
public:
    template <typename... Values>
    Sql(const Database& database, const char* text, const Values&... values) : statement_(database, text) {
        with(values...);
    }

    /// Starts again.
    template <typename... Values>
    Sql& with(const Values&... values) {
        statement_.reset();
        [[maybe_unused]] int index = 0;
        (bind(++index, values), ...);
        return *this;
    }
    bool next() { return statement_.executeStep(); }
    /// Returns how many rows it has changed.
    int run() { return statement_.exec(); }
    /// Of a statement that gives one number. 0 if it gives none.
    std::int64_t only_number() { return next() ? number(0) : 0; }

    bool is_null(int column) const { return statement_.isColumnNull(column); }
    std::int64_t number(int column) const { return statement_.getColumn(column).getInt64(); }
    WallTime time(int column) const { return bounded(WallTime(Tick(number(column)))); }
    Tick tick(int column) const { return time(column).time_since_epoch(); }
    std::string text(int column) const { return statement_.getColumn(column).getString(); }
    /// Valid until the next row.
    ByteView blob(int column) const {
        const SQLite::Column value = statement_.getColumn(column);
        const auto* first = static_cast<const std::uint8_t*>(value.getBlob());
        return {first, static_cast<std::size_t>(value.getBytes())};
    }

private:
    void bind(int index, const std::string& text) { statement_.bind(index, text); }
    void bind(int index, const Bytes& bytes) { statement_.bind(index, bytes.data(), static_cast<int>(bytes.size())); }
    void bind(int index, Tick tick) { bind(index, tick.count()); }
    void bind(int index, WallTime time) { bind(index, time.time_since_epoch()); }
    void bind(int index, const std::optional<WallTime>& time) {
        if (time)
            bind(index, *time);
        else
            statement_.bind(index);
    }
    template <typename Number>
    void bind(int index, Number number) {
        statement_.bind(index, static_cast<std::int64_t>(number));
    }

    SQLite::Statement statement_;
};

}  // namespace weft::history
