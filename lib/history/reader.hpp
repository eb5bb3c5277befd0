// What has been recorded. Any thread but the loop may ask, and each call throws an Error if the database fails.
#pragma once

#include "manager/status.hpp"
#include "policy/jobs.hpp"

namespace weft::history {

/// Both ends belong to it.
struct Period {
    WallTime since = WallTime::min();
    WallTime until = WallTime::max();
};

struct StoredEvent {
    static StoredEvent of(WallTime run, EventHistory::Entry entry) {
        const EventKind& kind = entry.event.kind;
        return {run,
                entry.number,
                entry.time,
                kind.level,
                std::string(kind.name),
                kind.guids,
                kind.ports,
                std::move(entry.event.text),
                std::move(entry.event.fields)};
    }

    /// `EventHistory::started` of its run, and its number there.
    WallTime run;
    std::uint64_t number = 0;
    WallTime time;
    Level level = Level::info;
    std::string kind;
    std::array<Guid, 2> guids{};
    std::array<std::uint8_t, 2> ports{};
    std::string text;
    EventFields fields;
};

struct EventQuery {
    Period period;
    /// Each of these two lets all pass if it is empty.
    std::set<std::string> kinds;
    std::set<Guid> guids;
    /// Only the latest so many.
    std::size_t most = EventHistory::kMostKept;

    bool matches(const StoredEvent& event) const {
        return event.time >= period.since && event.time <= period.until &&
               (kinds.empty() || kinds.contains(event.kind)) &&
               (guids.empty() || guids.contains(event.guids[0]) || guids.contains(event.guids[1]));
    }
};

/// The events of one kind and level in a slice of time.
struct EventTally {
    WallTime first;
    Level level = Level::info;
    std::string kind;
    std::size_t count = 0;
};

/// One end of a link that went down.
struct LinkLoss {
    WallTime time;
    Place end;
};

/// How long a loss is recent.
constexpr auto kLossMemory = 15min;

/// What one port counted.
struct CounterStep {
    Period period;
    perf::Counts counts{};
};

struct CounterSums {
    /// The rounds that overlap what was asked for. Old ones have been merged, so this may be much longer.
    Period period;
    /// Only ports that counted something.
    std::map<Place, perf::Counts> ports;
    /// What the errors are of. They are merged later than the traffic, so this may be shorter than `period`.
    Period error_period;
};

/// Among the problems of a moment at which no daemon was recording.
constexpr const char* kUnrecorded = "nothing was being recorded at that time, so this is what was known before";

class Reader {
public:
    virtual ~Reader() = default;

    /// Those of the last `kLossMemory`, earlier runs included, and perhaps older ones. This alone is answered from
    /// memory, so an answer about the present may ask it.
    virtual std::vector<LinkLoss> recent_losses() const = 0;

    /// From the oldest record to the newest. Nothing while there is none.
    virtual std::optional<Period> span() const = 0;
    /// When a daemon was recording, in order, as far as that overlaps `period`. Between these, nothing is known.
    virtual std::vector<Period> recorded(Period period) const { return {period}; }
    /// The oldest first.
    virtual std::vector<StoredEvent> events(const EventQuery& query) const = 0;
    /// For a time axis. `period` is cut into `slices` equal parts.
    virtual std::vector<EventTally> tallies(Period period, unsigned slices) const = 0;

    /// What the manager would have told then: its state, summary and problems, the snapshot with its LFTs, the drains
    /// and held links, the hardware, the jobs and the counters. `time` is that of the last record up to `moment`, and
    /// the settings are those of `now`. Nothing before the first record.
    virtual std::optional<Status> at(WallTime moment, const Status& now) const = 0;
    /// The same for those who need only the snapshot: it may lack the hosts, the hardware, the jobs and the counters.
    virtual std::optional<Status> subnet_at(WallTime moment, const Status& now) const { return at(moment, now); }
    /// When cables, their state, or routes changed, in order.
    virtual std::vector<WallTime> changes(Period period) const = 0;

    /// Nothing if no round overlaps `period`.
    virtual std::optional<CounterSums> sums(Period period) const = 0;
    /// In order. Rounds are merged so that no port has more than `most` steps. There is a gap where none was read.
    virtual std::map<Place, std::vector<CounterStep>> series(const std::set<Place>& ports, Period period,
                                                             unsigned most) const = 0;

    /// Those that ran at any time in `period`, by their start. Only the latest `most`.
    virtual std::vector<policy::JobPtr> jobs(Period period, std::size_t most) const = 0;
    /// Each run of a job with this ID, by its start.
    virtual std::vector<policy::JobPtr> runs_of(std::string_view id) const = 0;
};

}  // namespace weft::history
