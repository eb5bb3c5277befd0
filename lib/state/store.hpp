#pragma once

#include <future>
#include <map>
#include <memory>
#include <mutex>

#include "base/scheduler.hpp"
#include "events/event.hpp"
#include "state/files.hpp"

namespace weft {

/// Writes files off the loop. Only the latest edit of each file waits, so a hung disk costs no memory. What cannot be
/// written is reported, and tried again until it can.
class Store {
public:
    /// `on_written` is called on the loop after each attempt. `files` must outlive the scheduler's work.
    Store(Files& files, Scheduler& scheduler, EventSink& events, Action on_written);

    /// It replaces an edit of that file that is still waiting, so it must cover what that would have written.
    void save(const std::string& name, Files::Edit edit);
    /// For the end of a run, when the loop has stopped: a last attempt. Its result is as that of `error`.
    std::future<std::string> flush();
    bool is_busy() const { return is_writing_; }
    /// What was saved when `saves` had some value is on disk once `stored` has reached that.
    std::uint64_t saves() const { return saves_; }
    std::uint64_t stored() const { return stored_; }
    /// Why the last attempt failed, or empty.
    const std::string& error() const { return error_; }

private:
    /// What the loop shares with the writer.
    struct Backlog {
        explicit Backlog(Files& target) : files(target) {}
        /// Returns the first failure, or nothing.
        std::string write();

        Files& files;
        /// Never held during a write.
        std::mutex mutex;
        std::map<std::string, Files::Edit> edits;
    };

    void start_writing();
    void note_result(const std::string& error);

    Scheduler& scheduler_;
    EventSink& events_;
    Action on_written_;
    std::shared_ptr<Backlog> backlog_;
    bool is_writing_ = false;
    bool has_new_edits_ = false;
    std::uint64_t saves_ = 0;
    std::uint64_t stored_ = 0;
    std::string error_;
    Timer retry_;
    std::shared_ptr<void> alive_ = std::make_shared<char>();
};

}  // namespace weft
