#include "history/moment_log.hpp"

#include "history/compression.hpp"
#include "history/status_image.hpp"

namespace weft::history {
namespace {

/// Bounds the time that it takes to read a moment: see `Image::work`.
constexpr std::size_t kMostWorkSinceWhole = 192 * kMebibyte;
constexpr Tick kFigureInterval = 1min;

/// 0 if there is none.
std::int64_t last_moment_up_to(const Database& database, Tick tick) {
    return Sql(database, "SELECT id FROM moments WHERE tick <= ? ORDER BY tick DESC, id DESC LIMIT 1", tick)
        .only_number();
}

/// A new file uses the same ids again.
bool is_in(const Database& database, const Moment& moment) {
    return Sql(database, "SELECT 1 FROM moments WHERE id = ? AND tick = ? AND time = ?", moment.id, moment.tick,
               moment.time)
        .next();
}

Moment replay_up_to(const Database& database, std::int64_t id, const Moment* known = nullptr) {
    const std::int64_t base = Sql(database, "SELECT max(id) FROM moments WHERE is_whole AND id <= ?", id).only_number();
    expect(base != 0, "base");
    const bool is_on_the_way = known && known->id >= base && known->id <= id && is_in(database, *known);
    Moment moment = is_on_the_way ? *known : Moment{};
    const std::int64_t first = is_on_the_way ? known->id + 1 : base;
    for (Sql rows(database, "SELECT id, tick, time, data FROM moments WHERE id BETWEEN ? AND ? ORDER BY id", first, id);
         rows.next();) {
        moment.image.apply(decompress(rows.blob(3)));
        moment.id = rows.number(0);
        if (moment.id == base) moment.image.rebase();
        moment.tick = rows.tick(1);
        moment.time = rows.time(2);
    }
    return moment;
}

void make_first_moment(Database& database, std::int64_t id) {
    if (Sql(database, "SELECT is_whole FROM moments WHERE id = ?", id).only_number() == 0) {
        const Bytes whole = compress(replay_up_to(database, id).image.whole());
        Sql(database, "UPDATE moments SET is_whole = 1, data = ? WHERE id = ?", whole, id).run();
    }
    Sql(database, "DELETE FROM moments WHERE id < ?", id).run();
}

}  // namespace

std::optional<Moment> read_moment(const Database& database, Tick tick, const Moment* known) {
    const std::int64_t id = last_moment_up_to(database, tick);
    if (id == 0) return std::nullopt;
    return replay_up_to(database, id, known);
}

std::vector<WallTime> read_changes(const Database& database, Period period) {
    Sql rows(database, "SELECT DISTINCT time FROM moments WHERE is_change AND time BETWEEN ? AND ? ORDER BY time",
             period.since, period.until);
    std::vector<WallTime> times;
    while (rows.next()) times.push_back(rows.time(0));
    return times;
}

void drop_moments_before(Database& database, Tick horizon) {
    if (const std::int64_t id = last_moment_up_to(database, horizon); id != 0) make_first_moment(database, id);
}

Tick drop_oldest_moments(Database& database, std::int64_t count) {
    const std::int64_t id =
        Sql(database, "SELECT max(id) FROM (SELECT id FROM moments ORDER BY id LIMIT ?)", count + 1).only_number();
    make_first_moment(database, id);
    return Tick(Sql(database, "SELECT tick FROM moments WHERE id = ?", id).only_number());
}

MomentLog::MomentLog(Database& database) : database_(database) {
    const std::int64_t id = Sql(database, "SELECT max(id) FROM moments").only_number();
    has_base_ = id != 0;
    if (has_base_) image_ = replay_up_to(database, id).image;
}

void MomentLog::add(const Status& status, const Timeline& timeline, bool is_due) {
    put_status(image_, status, last_ ? &*last_ : nullptr);
    const bool is_change = image_.has_fabric_edits() || (status.snapshot && !(last_ && last_->snapshot));
    last_ = status;
    if (!is_due && !image_.has_edits() && timeline.tick() - last_written_ < kFigureInterval) return;
    put_figures(image_, status);
    if (!is_due && !image_.has_edits()) return;
    Bytes data = image_.take_edits();
    const bool is_whole = !has_base_ || image_.work() > kMostWorkSinceWhole;
    if (is_whole) {
        data = image_.whole();
        image_.rebase();
    }
    Sql(database_, "INSERT INTO moments VALUES (NULL, ?, ?, ?, ?, ?)", timeline.tick(), timeline.time(), is_whole,
        is_change, compress(data))
        .run();
    has_base_ = true;
    last_written_ = timeline.tick();
}

}  // namespace weft::history
