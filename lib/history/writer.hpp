#pragma once

#include "history/history_file.hpp"
#include "history/inbox.hpp"
#include "history/recent_losses.hpp"
#include "history/recorder.hpp"
#include "history/troubles.hpp"

namespace weft::history {

/// The Recorder's thread: writes each batch in one transaction, and starts afresh after a failure.
class Writer {
public:
    Writer(Options options, std::shared_ptr<HistoryFile> file, Inbox& inbox, RecentLosses& losses);
    ~Writer();

    /// Until the inbox is closed.
    void run();
    const Troubles& troubles() const { return troubles_; }

private:
    /// All that is known of the file's content. A failure voids it.
    struct Logs;

    /// These two throw, and take out of the batch what they have written.
    void serve(Batch& batch);
    void serve_or_replace_file(Batch& batch);
    void write(Batch& batch);
    /// False if there is more to do.
    bool keep_house();
    void close();

    Options options_;
    std::shared_ptr<HistoryFile> file_;
    Inbox& inbox_;
    RecentLosses& losses_;
    bool has_recalled_losses_ = false;
    Troubles troubles_{options_.events};
    std::unique_ptr<Logs> logs_;
    /// The damaged file that has been set aside, for as long as it is there.
    std::string aside_;
};

}  // namespace weft::history
