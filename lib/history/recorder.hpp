// The history: events, moments, counters and jobs in one SQLite file.
//
// The loop hands events and Statuses to a Recorder, and that is all it does. A thread takes them from the Inbox, and
// the Writer stores what has changed. Readers have connections of their own. A failure costs history, and nothing else.
#pragma once

#include <thread>

#include "history/limits.hpp"
#include "history/reader.hpp"

namespace weft::history {

class Inbox;
class RecentLosses;
class Writer;

struct Options {
    std::string path;
    /// The first of these that exists, and that no other daemon has, is used in place of `path`.
    std::vector<std::string> earlier_paths;
    /// Until a Status brings its settings.
    Limits limits = Limits::of(Settings{});
    /// Hears of failures, on the Recorder's thread. May be null.
    EventSink* events = nullptr;
    /// A longer time without a Status counts as one in which nothing was recorded.
    std::chrono::milliseconds longest_silence = 1h;
    /// The history stops growing before its disk is full, since the state needs room too.
    std::uint64_t keeps_free = std::uint64_t{64} << 20;
    /// The least that the thread has.
    int niceness = 0;
};

/// Any thread may use it. Only `flush`, `finish` and the destructor wait for the disk.
class Recorder {
public:
    explicit Recorder(Options options);
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;
    ~Recorder();

    /// `run` is `EventHistory::started`.
    void add(WallTime run, const EventHistory::Entry& entry);
    /// Statuses that come faster than they can be written are skipped, all but the last.
    void offer(Status status);
    /// Waits until all is written or has failed, and the file is within its limits.
    void flush();
    /// Writes what is left, and closes the file. False if the disk has not answered within `patience`.
    bool finish(Duration patience);

    const std::shared_ptr<const Reader>& reader() const { return reader_; }
    /// One sentence each.
    std::vector<std::string> problems() const;

private:
    std::shared_ptr<Inbox> inbox_;
    std::shared_ptr<RecentLosses> losses_;
    std::unique_ptr<Writer> writer_;
    std::shared_ptr<const Reader> reader_;
    std::thread thread_;
};

}  // namespace weft::history
