#pragma once

#include <boost/asio/thread_pool.hpp>

#include <condition_variable>
#include <mutex>

#include "events/event.hpp"
#include "opensm/records.hpp"

namespace weft {

/// Writes the dump files on a thread of low priority. States that pass while it is busy are skipped.
class DumpFiles {
public:
    DumpFiles(std::string default_directory, EventSink& log)
        : default_directory_(std::move(default_directory)), log_(log) {}

    void offer(Records records);
    /// Waits for the last offer to be written.
    void finish();

private:
    void write_latest();

    std::string default_directory_;
    EventSink& log_;
    std::mutex mutex_;
    std::condition_variable finishing_;
    bool is_finishing_ = false;
    std::optional<Records> latest_;
    /// The writer's alone.
    Records written_;
    std::chrono::steady_clock::time_point rests_until_;
    std::string last_error_;
    boost::asio::thread_pool writer_{1};
};

std::string usual_dump_directory();

/// The content of `sa_db_file`, unless that is unset, unreadable or older than our own stored registrations.
std::optional<Registrations> read_sa_db(const Settings& settings, const std::string& state_directory, Guid port,
                                        EventSink& log);

}  // namespace weft
