#pragma once

#include "events/minute_tallies.hpp"
#include "sa/registry_changes.hpp"

namespace weft::sa {

/// Turns refused joins into few lines: one a minute for each group and cause, and a limit on those.
class RefusalLog {
public:
    RefusalLog(Scheduler& scheduler, EventSink& events);

    void note(Refusal refusal);

private:
    struct Tally {
        Refusal first;
        unsigned count = 0;
        bool was_logged = false;
    };
    /// By group and cause.
    using Tallies = MinuteTallies<std::pair<Gid, std::string>, Tally>;

    void write(Tally& tally);
    void summarise(Tallies::Map& tallies);

    EventSink& events_;
    Tallies tallies_;
    unsigned others_ = 0;
    Timer soon_;
};

}  // namespace weft::sa
