#pragma once

#include "base/temporary_directory.hpp"
#include "history/recorder.hpp"
#include "tests/lab/lab.hpp"

namespace weft {

/// Keeps the history of a manager in the lab, as the daemon does, also through its restarts. Virtual time waits for
/// the writer, so nothing is skipped. Make it after the lab.
class Recording {
public:
    /// What the manager has logged so far counts as logged now.
    Recording(ManagerHost& host, const Scheduler& clock);
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;
    ~Recording();

    /// The manager's, with `history` and `events`.
    Status status();
    /// With all that has happened so far. It is valid until the manager stops.
    const history::Reader& reader();
    std::string path() const { return folder_.path() + "/history.db"; }

private:
    void start_run();
    void note(const Event& event);
    void record();

    ManagerHost& host_;
    const Scheduler& clock_;
    TemporaryDirectory folder_;
    std::shared_ptr<EventHistory> events_;
    std::optional<history::Recorder> recorder_;
};

}  // namespace weft
