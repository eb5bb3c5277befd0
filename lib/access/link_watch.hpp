#pragma once

#include "access/context.hpp"
#include "model/delta.hpp"

namespace weft {

/// Notices links that flap or keep reporting errors, and has them held until they are quiet.
class LinkWatch {
public:
    explicit LinkWatch(SweepContext& context) : context_(context), background_(context.smps) {}

    void note(const std::vector<CableChange>& events);
    /// For a trap from 129 to 131. Returns whether the routes have to change.
    bool note_error_trap(Place place, unsigned number);

private:
    struct Streak {
        unsigned count = 0;
        Time last{};
    };
    /// The length of the place's streak, which ends after a pause of `gap`.
    unsigned extend(std::map<Place, Streak>& streaks, Place place, Duration gap) const;
    std::set<Guid> switches_gone_down(const std::vector<CableChange>& events) const;
    void disable(PortRef port);

    SweepContext& context_;
    Batch background_;
    std::map<Place, Streak> losses_;
    std::map<Place, Streak> traps_;
};

}  // namespace weft
