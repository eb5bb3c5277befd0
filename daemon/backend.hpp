#pragma once

#include <memory>

#include "config/command_line.hpp"
#include "config/settings.hpp"
#include "transport/transport.hpp"

namespace weft {

/// If a capture is to be simulated, its stored state becomes the simulation's, and without `-F` so do its settings.
void prepare_replay(config::CommandLine& line);

/// The ports that `guid` names, in its order. Empty if it is unset.
std::vector<Guid> named_ports(const Settings& settings);

/// The transport, not yet open, to one of the ports with these GUIDs, or to the obvious one if there are none. The port
/// is one of this host's, or the first of them in the fabric that `simulate` describes. Throws an Error with the cause.
std::shared_ptr<Transport> make_transport(const std::optional<std::string>& simulate, const std::vector<Guid>& guids,
                                          Scheduler& scheduler);

}  // namespace weft
