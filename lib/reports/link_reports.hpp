// The state of the cables.
#pragma once

#include "perf/link_words.hpp"
#include "reports/request.hpp"

namespace weft::control {

Json links_report(const Request& request);
Json errors_report(const Request& request);
Json drains_report(const Request& request);

/// The one whose links are asked for, or `kNoNode` for all.
NodeId node_asked_for(const Request& request);
Json error_counts_report(const perf::Counts& counts);
/// An entry of `errors_report`.
Json link_errors_report(const Status& status, const perf::LinkErrors& link, Duration length);

struct DeadLink {
    /// Empty if that switch has gone too.
    PortRef port;
    std::string name;
    bool is_disabled;
};
/// Switch ports that are disabled, and links between switches that have gone down while this manager ran.
std::vector<DeadLink> dead_links(const Status& status);

/// "leaf1 port 3 <-> spine0 port 2", or "switch leaf1" for port 0.
std::string subject_name(const Snapshot& snapshot, PortRef port);
/// The LIDs that are routed over a link, either way, or for port 0 into a switch and on to others.
std::size_t routes_over(const Snapshot& snapshot, PortRef port);

}  // namespace weft::control
