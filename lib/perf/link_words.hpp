// Links as an operator looks for them.
#pragma once

#include "model/snapshot.hpp"
#include "perf/readings.hpp"

namespace weft::perf {

/// "leaf07 port 19", or on a grid "d12-nem1 -x (14)".
std::string end_name(const Snapshot& snapshot, PortRef port);
/// Both ends, with "<->" between them.
std::string link_name(const Snapshot& snapshot, PortRef port);
/// "13 symbol errors, 8 receive errors in 3 min"
std::string errors_text(const Counts& counts, Duration length);

struct LinkErrors {
    /// The end that counted more.
    PortRef port;
    /// Of both ends.
    Counts counts{};
};
/// The links that are still there, those with the most cable errors first.
std::vector<LinkErrors> errors_by_link(const Fabric& fabric, const Round& round);

}  // namespace weft::perf
