// The wall clock steps, so records are ordered and aged by a clock of the history's own, in ticks.
//
// A stretch is a time in which one daemon recorded without a break, and the wall clock ran evenly. Within it, ticks
// and milliseconds are the same. From one stretch to the next, the ticks go forward by at most an hour.
#pragma once

#include "history/database.hpp"
#include "history/reader.hpp"

namespace weft::history {

struct Stretch {
    Tick first{};
    Period period;

    Tick last() const { return first + (period.until - period.since); }
};

class Timeline {
public:
    /// A longer time without a record than `longest_silence` is a break.
    Timeline(Database& database, Tick longest_silence);

    /// True if that starts a stretch.
    bool advance(WallTime time);
    Tick tick() const { return stretch_.last(); }
    /// It never goes back within a stretch.
    WallTime time() const { return stretch_.period.until; }

private:
    Database& database_;
    Tick longest_silence_;
    Stretch stretch_{{}, {WallTime{}, WallTime{}}};
    bool has_begun_ = false;
};

struct Position {
    Tick tick{};
    /// Set if nothing was being recorded: when that had last been so.
    std::optional<WallTime> break_since;
};

/// In the order of recording.
std::vector<Stretch> read_stretches(const Database& database);
/// Where the clock showed `moment` twice, the later. Nothing before the first record.
std::optional<Position> locate(const Database& database, WallTime moment, WallTime now);
void drop_stretches_before(Database& database, Tick horizon);

}  // namespace weft::history
