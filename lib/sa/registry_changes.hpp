#pragma once

#include <set>

#include "events/event.hpp"
#include "mad/gid.hpp"

namespace weft::sa {

/// One of the notices 64 to 67.
struct Event {
    unsigned trap_number = 0;
    Gid subject;
    /// Who may hear of it: the keys of the port, or the group's as a full member's.
    std::vector<std::uint16_t> pkeys;
};

struct Refusal {
    Level level = Level::warning;
    Gid group;
    std::string port_name;
    std::string cause;
};

/// The changes to the registry that the server has yet to report.
struct RegistryChanges {
    std::set<Lid> mlids;
    /// Port GUIDs.
    std::set<Guid> new_aliases;
    std::set<Guid> must_rejoin;
    std::vector<Event> events;
    std::vector<Refusal> refusals;
    std::vector<std::string> warnings;
    std::vector<weft::Event> notes;
    /// Anything that is stored.
    bool changed = false;
};

}  // namespace weft::sa
