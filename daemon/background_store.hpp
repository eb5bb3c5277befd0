#pragma once

#include <boost/asio/thread_pool.hpp>

#include <atomic>
#include <map>
#include <mutex>

#include "events/event.hpp"
#include "state/store.hpp"

namespace weft {

/// Writes on a thread of its own, so that a slow disk or a held lock delays neither a repair nor an answer to a
/// standby. A failed update is logged, and tried again with the next one and at exit.
class BackgroundStore final : public Store {
public:
    BackgroundStore(std::string directory, EventSink& log) : files_(std::move(directory)), log_(log) {}

    TextFile read(const std::string& name) const override { return files_.read(name); }
    bool has(const std::string& name) const override { return files_.has(name); }
    void update(const std::string& name, const Edit& edit) override;
    /// Waits for the updates so far, and takes no more.
    void finish();
    bool is_busy() const { return queued_ > 0; }
    /// Empty if all that is not queued has been written.
    std::string last_error() const;

private:
    void write_unsaved();

    DirectoryStore files_;
    EventSink& log_;
    /// The writer's alone.
    std::map<std::string, Edit> unsaved_;
    std::atomic<unsigned> queued_ = 0;
    mutable std::mutex error_mutex_;
    std::string last_error_;
    boost::asio::thread_pool writer_{1};
};

}  // namespace weft
