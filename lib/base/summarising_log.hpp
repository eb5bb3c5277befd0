#pragma once

#include <map>
#include <string>

#include "base/log.hpp"
#include "base/scheduler.hpp"

namespace weft {

/// Keeps a sick fabric from flooding the log. Of messages that are equal but for their measurements, the first
/// few in a minute pass and one line counts the rest.
class SummarisingLog final : public Log {
public:
    SummarisingLog(Log& target, Scheduler& scheduler) : target_(target), timer_(scheduler) {}
    bool wants(Level level) const override { return target_.wants(level); }
    void write(Level level, std::string_view text) override;

private:
    struct Tally {
        Level level;
        unsigned count = 0;
    };
    void summarise();

    Log& target_;
    Timer timer_;
    std::map<std::string, Tally, std::less<>> tallies_;
};

}  // namespace weft
