#pragma once

#include "history/recorder.hpp"
#include "logging/daemon_log.hpp"

namespace weft {

/// Feeds the history with the daemon's events and Statuses. Use it on the loop.
class HistoryKeeper {
public:
    /// `options` come from `history::options_for`.
    HistoryKeeper(history::Options options, DaemonLog& log, Scheduler& scheduler, std::function<Status()> status);
    ~HistoryKeeper();

    /// After each change of the manager.
    void record(Status status);
    /// Adds the reader, and what is wrong with the history.
    void describe(Status& status) const;
    /// Records the last Status. Events are taken until `finish`.
    void stop();
    /// False if the disk does not answer. The keeper must then not be destroyed.
    bool finish(Duration patience);

private:
    DaemonLog& log_;
    std::function<Status()> status_;
    history::Recorder recorder_;
    /// So that a quiet time can be told from one without a daemon.
    Timer heartbeat_;
};

}  // namespace weft
