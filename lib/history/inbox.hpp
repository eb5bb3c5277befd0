#pragma once

#include <condition_variable>

#include "history/reader.hpp"

namespace weft::history {

struct Batch {
    std::vector<StoredEvent> events;
    std::vector<Status> statuses;
    /// Events that found the inbox full.
    std::size_t lost_events = 0;
    bool is_last = false;
};

/// What waits for the writer. It is bounded, and nobody holds its lock during I/O.
class Inbox {
public:
    static constexpr std::size_t kMostEvents = 50'000;
    static constexpr std::size_t kMostStatuses = 16;

    void add(StoredEvent event);
    /// If too many wait, it takes the place of the last.
    void add(Status status);
    /// The writer takes one more batch.
    void close();

    /// Until all that was added has been written, or has failed. False if that takes longer than `patience`.
    bool await_written(Duration patience);
    /// Has the writer try at once, and also waits for its housekeeping.
    void await_rest();
    /// False if the writer is still at work after `patience`.
    bool await_end(Duration patience);

    /// These are for the writer. This one waits for something to do, unless the writer is not at rest.
    Batch take();
    void note_written();
    void note_rest();
    /// What is left of the batch is taken again after a pause.
    void note_failure(Batch rest);
    void note_end();

private:
    std::mutex mutex_;
    std::condition_variable for_writer_;
    std::condition_variable for_others_;
    Batch waiting_;
    /// They count calls, and each is the one before as it was some time ago. The first call is to open the file.
    std::uint64_t added_ = 1;
    std::uint64_t taken_ = 0;
    std::uint64_t written_ = 0;
    std::uint64_t rested_ = 0;
    bool is_failing_ = false;
    bool is_urgent_ = false;
    bool has_ended_ = false;
};

}  // namespace weft::history
