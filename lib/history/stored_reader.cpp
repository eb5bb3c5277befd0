#include "history/stored_reader.hpp"

#include "history/counter_queries.hpp"
#include "history/event_log.hpp"
#include "history/job_log.hpp"
#include "history/moment_log.hpp"
#include "history/status_image.hpp"

namespace weft::history {
namespace {

/// So that an answer includes what has just happened.
constexpr Duration kPatienceWithWriter = 250ms;

/// By the order of recording, so that a clock that was wrong for a while in between does not stretch it.
std::optional<Period> read_span(const Database& database) {
    std::vector<WallTime> times = outer_event_times(database);
    if (const std::vector<Stretch> all = read_stretches(database); !all.empty())
        times.insert(times.end(), {all.front().period.since, all.back().period.since, all.back().period.until});
    if (times.empty()) return std::nullopt;
    return Period{std::ranges::min(times), std::ranges::max(times)};
}

/// Keeps the moment that was read last, since most who ask go forward from one to the next.
class MomentCache {
public:
    /// Only what the image holds.
    struct Entry {
        Moment moment;
        Status status;
    };

    /// Null before the first record.
    std::shared_ptr<const Entry> read(const Database& database, Tick tick, const policy::Jobs& jobs, Extent extent) {
        std::unique_lock lock(mutex_);
        const std::shared_ptr<const Entry> known = last_;
        lock.unlock();
        std::optional<Moment> moment = read_moment(database, tick, known ? &known->moment : nullptr);
        if (!moment) return nullptr;
        Status status = known ? status_in(moment->image, jobs, Decoded{known->moment.image, known->status}, extent)
                              : status_in(moment->image, jobs, {}, extent);
        auto entry = std::make_shared<const Entry>(Entry{std::move(*moment), std::move(status)});
        lock.lock();
        last_ = entry;
        return entry;
    }

private:
    std::mutex mutex_;
    std::shared_ptr<const Entry> last_;
};

std::optional<Status> read_status(const Database& database, MomentCache* cache, WallTime moment, const Status& now,
                                  Extent extent) {
    const std::optional<Position> position = locate(database, moment, now.time);
    if (!position) return std::nullopt;
    const bool is_whole = extent == Extent::all;
    const auto jobs = std::make_shared<const policy::Jobs>(is_whole ? read_jobs_at(database, moment) : policy::Jobs{});
    const auto entry = cache->read(database, position->tick, *jobs, extent);
    if (!entry) return std::nullopt;
    const Moment& stored = entry->moment;
    Status status = entry->status;
    status.jobs = jobs;
    if (std::optional<perf::Readings> readings = is_whole ? readings_in(stored.image) : std::nullopt) {
        complete_readings(database, *readings, stored.tick);
        status.counters = std::make_shared<const perf::Readings>(std::move(*readings));
    }
    status.time = position->break_since.value_or(stored.time);
    if (position->break_since) status.problems.emplace_back(FindingCode("not_recorded"), kUnrecorded);
    status.is_past = true;
    status.settings = now.settings;
    status.exposures = now.exposures;
    status.events = now.events;
    status.history = now.history;
    return status;
}

std::vector<Period> read_recorded(const Database& database, Period period) {
    std::vector<Period> periods;
    for (const Stretch& stretch : read_stretches(database))
        if (stretch.period.until >= period.since && stretch.period.since <= period.until)
            periods.push_back(stretch.period);
    std::ranges::sort(periods, {}, &Period::since);
    return periods;
}

class StoredReader final : public Reader {
    template <typename Query, typename... Args>
    auto ask(Query query, const Args&... args) const {
        inbox_->await_written(kPatienceWithWriter);
        std::invoke_result_t<Query, const Database&, const Args&...> result;
        file_->read([&](const Database& database) { result = query(database, args...); });
        return result;
    }

public:
    StoredReader(std::shared_ptr<HistoryFile> file, std::shared_ptr<Inbox> inbox,
                 std::shared_ptr<const RecentLosses> losses)
        : file_(std::move(file)), inbox_(std::move(inbox)), losses_(std::move(losses)) {}

    std::vector<LinkLoss> recent_losses() const override { return losses_->all(); }
    std::optional<Period> span() const override { return ask(read_span); }
    std::vector<Period> recorded(Period period) const override { return ask(read_recorded, period); }
    std::vector<StoredEvent> events(const EventQuery& query) const override { return ask(read_events, query); }
    std::vector<EventTally> tallies(Period period, unsigned slices) const override {
        return ask(read_tallies, period, slices);
    }
    std::optional<Status> at(WallTime moment, const Status& now) const override {
        return ask(read_status, &moments_, moment, now, Extent::all);
    }
    std::optional<Status> subnet_at(WallTime moment, const Status& now) const override {
        return ask(read_status, &moments_, moment, now, Extent::subnet);
    }
    std::vector<WallTime> changes(Period period) const override { return ask(read_changes, period); }
    std::optional<CounterSums> sums(Period period) const override { return ask(read_sums, period); }
    std::map<Place, std::vector<CounterStep>> series(const std::set<Place>& ports, Period period,
                                                     unsigned most) const override {
        return ask(read_series, ports, period, most);
    }
    std::vector<policy::JobPtr> jobs(Period period, std::size_t most) const override {
        return ask(read_jobs, period, most);
    }
    std::vector<policy::JobPtr> runs_of(std::string_view id) const override { return ask(read_runs, std::string(id)); }

private:
    std::shared_ptr<HistoryFile> file_;
    std::shared_ptr<Inbox> inbox_;
    std::shared_ptr<const RecentLosses> losses_;
    mutable MomentCache moments_;
};

}  // namespace

std::shared_ptr<const Reader> make_reader(std::shared_ptr<HistoryFile> file, std::shared_ptr<Inbox> inbox,
                                          std::shared_ptr<const RecentLosses> losses) {
    return std::make_shared<const StoredReader>(std::move(file), std::move(inbox), std::move(losses));
}

}  // namespace weft::history
