// Stored state is named after the local port. A daemon that is given no `guid` may run on another port each time,
// and its state must follow it there, without mixing with that of an instance which has a port of its own.
#pragma once

#include "events/event.hpp"
#include "state/files.hpp"
#include "umad/port_choice.hpp"

namespace weft {

class PortHistory {
public:
    PortHistory(const std::string& state_directory, EventSink& log)
        : directory_(state_directory), files_(state_directory), log_(log) {}

    /// The port that was chosen last, or 0.
    Guid last_choice(const std::vector<HostPort>& ports) const;
    /// Records the choice, and brings the state of the last one along. Hold the port's lock first.
    /// Throws an Error if that state cannot be copied.
    void note_choice(Guid chosen, const std::vector<HostPort>& ports);
    /// The port was named by `guid`, so its state is its own from now on.
    void note_fixed(Guid port);

private:
    /// Later choices have higher numbers. 0 for a port that was not chosen.
    std::uint64_t turn_of(Guid port) const;
    void record(Guid port, const std::string& turn);
    void copy_state(Guid from, Guid to, bool replaces) const;

    std::string directory_;
    DirectoryFiles files_;
    EventSink& log_;
};

}  // namespace weft
