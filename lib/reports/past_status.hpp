// Finding the moment in the history that a question is about.
#pragma once

#include "reports/request.hpp"

namespace weft::control {

/// What the manager would have told at `moment`, which may be now. Throws an Error if that is not known.
Status status_at(const Request& request, WallTime moment);
/// The same for the end of the request's period.
Status status_at_end(const Request& request);

/// The last record of a link or switch.
struct Sighting {
    Status status;
    PortRef port;
    /// When the manager found it gone.
    WallTime died;
};

/// As `find_link_or_switch`, but nothing unless that link or switch is there.
PortRef find_living(const Status& status, std::string_view text);
/// For what is not there in `status`. It reads a bounded number of records, so it may miss what died long ago and
/// has left no event.
std::optional<Sighting> last_sighting(const Status& status, std::string_view text);

/// Also of a node that has gone. Its GUID if Weft has forgotten it.
std::string remembered_name(const Status& status, Guid node);
/// Of the node at end 0 or 1 of a cable that came or went, as it was then if the event has that.
std::string name_in_event(const history::StoredEvent& event, unsigned end, const Status& status);
/// As `link_end`, also for a node that has gone.
Json remembered_end(const Status& status, Place place);
/// Seconds since 1970, or null.
Json time_or_null(std::optional<WallTime> time);

/// A sentence on the times within `period` when no daemon ran, or nothing.
std::string recording_gaps(const history::Reader& reader, history::Period period);

}  // namespace weft::control
