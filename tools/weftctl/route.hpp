#pragma once

#include <string_view>

#include "tools/weftctl/commands.hpp"

namespace weft::ctl {

/// Returns 1 if no routing could be proved.
int route_command(const Arguments& arguments);

inline constexpr std::string_view kRouteHelp =
    R"(  --topology FABRIC   an ibnetdiscover dump, a YAML description, or a generator such as torus:size=4x4
  -R, --engine NAME   route with this engine and no other; by default, as weftd would
  --compare           route with every engine, and print a table
  --fail NODE[:PORT]  first take out a node, or the cable at one of its ports; may be repeated
  -F, --config FILE   take the engines, their options, lmc and max_op_vls from weftd's configuration
  --html FILE         also write the map of the routed fabric, as one page that needs no daemon
  --json              print JSON

No daemon is needed. The exit status is 1 if no routing could be proved.
)";

}  // namespace weft::ctl
