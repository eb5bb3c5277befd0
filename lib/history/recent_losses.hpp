#pragma once

#include <deque>
#include <mutex>

#include "history/database.hpp"
#include "history/reader.hpp"

namespace weft::history {

/// The links that have gone down lately, in memory, so that the live map need not wait for the disk. Any thread may
/// use it, and nobody holds its lock during I/O.
class RecentLosses {
public:
    /// Passes over events of other kinds.
    void note(const StoredEvent& event);
    /// Takes in those of earlier runs. Call it once, before this run's events are written.
    void recall(const Database& database);
    std::vector<LinkLoss> all() const;

private:
    mutable std::mutex mutex_;
    /// In the order of recording.
    std::deque<LinkLoss> losses_;
};

}  // namespace weft::history
