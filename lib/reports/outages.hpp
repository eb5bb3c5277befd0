// When cables were down.
#pragma once

#include "reports/request.hpp"

namespace weft::control {

struct Outage {
    /// Nothing if it began before the period, or unseen.
    std::optional<WallTime> since;
    /// Nothing if it lasted to the end of the period.
    std::optional<WallTime> until;
};

struct CableOutages {
    std::string name;
    /// In order.
    std::vector<Outage> outages;
};

/// The lower end comes first.
using CableEnds = std::pair<Place, Place>;

inline CableEnds ordered_ends(Place a, Place b) { return {std::min(a, b), std::max(a, b)}; }
bool has_cable(const Fabric& fabric, const CableEnds& ends);

/// Every cable that was down at some time in `period`, or only those of `node`. `end` is the status at its end, which
/// decides where the events leave off, as they do while no master runs here.
std::map<CableEnds, CableOutages> find_outages(const history::Reader& reader, history::Period period, const Status& end,
                                               std::optional<Guid> node);
/// Empty for a cable that is not among them.
Json outages_report(const std::map<CableEnds, CableOutages>& cables, const CableEnds& ends);

}  // namespace weft::control
