#pragma once

#include "history/recorder.hpp"

namespace weft::history {

/// Which daemon of a host this is. Daemons that share a folder differ in this.
struct Owner {
    enum class Kind { names_its_ports, takes_any_port, simulated };

    Kind kind = Kind::names_its_ports;
    /// The one that it starts on.
    Guid port = 0;
    /// All that it might have run on before, in an order that does not change.
    std::vector<Guid> ports;
};

/// The files and the limits that the settings give this daemon.
Options options_for(const Owner& owner, const Settings& settings, const std::string& state_directory);

}  // namespace weft::history
