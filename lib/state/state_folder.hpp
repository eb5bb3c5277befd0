// A cache folder may hold several states, each named after a port: those of other subnets, and those that a manager
// of this subnet has left on another port. All of this blocks.
#pragma once

#include "state/files.hpp"
#include "state/subnet_record.hpp"

namespace weft {

/// The GUIDs in the names of the states.
std::set<Guid> stored_states(const Files& files);

/// Holds a number that is highest for the port that a daemon ran on last.
std::string choice_file_name(Guid port);

struct FoundState {
    Guid port = 0;
    SharedState state;
    /// It is from an earlier release, so its version says nothing.
    bool is_unversioned = false;
};

struct FoundStates {
    /// Of this subnet, without our own, the newest first.
    std::vector<FoundState> states;
    /// Our own is of another subnet or out of date, and has been copied to the name of this GUID. Otherwise 0.
    Guid set_aside = 0;
    /// Our own files have then been removed, since `states` take their place.
    bool replaces_own = false;
    /// A sentence for each state that could not be read or copied.
    std::vector<std::string> problems;
};

/// Looks for the states of the subnet that is `seen` from `own_port`.
FoundStates find_states(Files& files, Guid own_port, const SubnetRecord& seen);

}  // namespace weft
