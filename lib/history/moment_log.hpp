// The table of moments. Each row holds the edits since the row before, and now and then one holds a whole Image.
#pragma once

#include "history/image.hpp"
#include "history/timeline.hpp"

namespace weft::history {

struct Moment {
    Image image;
    std::int64_t id = 0;
    Tick tick{};
    WallTime time;
};

/// The last one up to `tick`. It starts from `known`, which may be null, if that saves work.
std::optional<Moment> read_moment(const Database& database, Tick tick, const Moment* known);
std::vector<WallTime> read_changes(const Database& database, Period period);
/// Keeps the last one up to `horizon`, and makes it whole.
void drop_moments_before(Database& database, Tick horizon);
/// Drops so many, and returns the tick of the first that stays. The newest always does.
Tick drop_oldest_moments(Database& database, std::int64_t count);

class MomentLog {
public:
    /// Goes on from the last moment in the file.
    explicit MomentLog(Database& database);

    /// Unless `is_due`, it may write nothing if only figures have changed.
    void add(const Status& status, const Timeline& timeline, bool is_due);

private:
    Database& database_;
    Image image_;
    bool has_base_ = false;
    std::optional<Status> last_;
    Tick last_written_{};
};

}  // namespace weft::history
