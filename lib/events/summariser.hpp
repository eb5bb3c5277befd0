#pragma once

#include <map>
#include <string>

#include "base/scheduler.hpp"
#include "events/event.hpp"

namespace weft {

/// Keeps a sick fabric from flooding the log. Of messages that are equal but for their measurements, the first
/// few in a minute pass and one line counts the rest.
class Summariser final : public EventSink {
public:
    Summariser(EventSink& target, Scheduler& scheduler) : target_(target), timer_(scheduler) {}
    bool wants(Level level) const override { return target_.wants(level); }
    void write(const Event& event) override;

private:
    struct Tally {
        EventKind kind;
        unsigned count = 0;
    };
    void summarise();

    EventSink& target_;
    Timer timer_;
    std::map<std::string, Tally, std::less<>> tallies_;
};

}  // namespace weft
