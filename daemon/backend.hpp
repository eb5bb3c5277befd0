#pragma once

#include <memory>

#include "config/command_line.hpp"
#include "transport/transport.hpp"

namespace weft {

/// If a capture is to be simulated, its stored state becomes the simulation's, and without `-F` so do its settings.
void prepare_replay(config::CommandLine& line);

/// The transport, not yet open, to the port with this GUID, or to the obvious one for GUID 0. The port is one of
/// this host's, or of the fabric that `simulate` describes. Throws an Error with the cause.
std::shared_ptr<Transport> make_transport(const std::optional<std::string>& simulate, Guid guid, Scheduler& scheduler);

}  // namespace weft
