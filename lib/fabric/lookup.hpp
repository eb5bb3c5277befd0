#pragma once

#include <string_view>

#include "fabric/fabric.hpp"

namespace weft {

/// The node that an operator means by a description, its first word, a node or port GUID, or a LID.
/// Throws an Error that lists the candidates if there is none or several.
NodeId find_node(const Fabric& fabric, std::string_view text);

/// The same for a port that has a LID. `NAME:2` picks one port of several.
PortRef find_end_port(const Fabric& fabric, std::string_view text);

/// `NAME:PORT`, for any port.
std::optional<PortRef> find_numbered_port(const Fabric& fabric, std::string_view text);

}  // namespace weft
