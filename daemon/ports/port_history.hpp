// A daemon that may choose among several ports returns to the one that it ran on last.
#pragma once

#include "state/files.hpp"
#include "umad/port_choice.hpp"

namespace weft {

/// Each call may block.
class PortHistory {
public:
    explicit PortHistory(const std::string& state_directory) : files_(state_directory) {}

    /// The port that was chosen last, or 0.
    Guid last_choice(const std::vector<HostPort>& ports) const;
    /// These two throw an Error if they cannot write.
    void note_choice(Guid chosen, const std::vector<HostPort>& ports);
    /// An instance has this port to itself, so others must not return to it.
    void note_fixed(Guid port);

private:
    /// Later choices have higher numbers. 0 for a port that was not chosen.
    std::uint64_t turn_of(Guid port) const;
    void record(Guid port, const std::string& turn);

    DirectoryFiles files_;
};

}  // namespace weft
