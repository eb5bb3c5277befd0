#pragma once

#include <map>

#include "base/scheduler.hpp"
#include "sa/news.hpp"

namespace weft::sa {

/// Turns refused joins into few lines: one a minute for each group and cause, and a limit on those.
class RefusalLog {
public:
    RefusalLog(Scheduler& scheduler, EventSink& events) : events_(events), soon_(scheduler), minute_(scheduler) {}

    void note(Refusal refusal);

private:
    struct Tally {
        Refusal first;
        unsigned count = 0;
        bool was_logged = false;
    };

    void write(Tally& tally);
    void end_minute();

    EventSink& events_;
    std::map<std::pair<Gid, std::string>, Tally> tallies_;
    unsigned others_ = 0;
    Timer soon_;
    Timer minute_;
};

}  // namespace weft::sa
