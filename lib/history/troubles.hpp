#pragma once

#include <mutex>

#include "base/scheduler.hpp"
#include "events/event.hpp"

namespace weft::history {

/// What is wrong with the history. Each kind of trouble is logged once, however often it is met.
class Troubles {
public:
    enum Kind { kFailure, kDamage, kShortage, kKinds };

    /// `events` may be null.
    explicit Troubles(EventSink* events) : events_(events) {}

    /// An empty `problem` ends it.
    void note(Kind kind, const std::string& problem);
    void note_lost_events(std::size_t count);
    /// Any thread may ask.
    std::vector<std::string> problems() const;

private:
    struct Trouble {
        std::string problem;
        bool is_logged = false;
        std::optional<std::chrono::steady_clock::time_point> last_logged;
    };

    EventSink* events_;
    mutable std::mutex mutex_;
    std::array<Trouble, kKinds> troubles_;
};

}  // namespace weft::history
