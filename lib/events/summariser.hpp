#pragma once

#include <string>
#include <tuple>

#include "events/event.hpp"
#include "events/minute_tallies.hpp"

namespace weft {

/// Keeps a sick fabric from flooding the log. Of messages that are equal but for their measurements, the first
/// few in a minute pass and one line counts the rest.
class Summariser final : public EventSink {
public:
    Summariser(EventSink& target, Scheduler& scheduler);
    bool wants(Level level) const override { return target_.wants(level); }
    void write(const Event& event) override;

private:
    struct Tally {
        EventKind kind;
        unsigned count = 0;
    };
    /// Two devices may have one name, so the GUIDs and ports tell events apart too.
    using Subject = std::tuple<std::string, decltype(EventKind::guids), decltype(EventKind::ports)>;
    using Tallies = MinuteTallies<Subject, Tally>;
    void summarise(const Tallies::Map& tallies);

    EventSink& target_;
    Tallies tallies_;
};

}  // namespace weft
