// What a fabric looks like, so that it can be drawn the way it was planned.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "model/hardware.hpp"
#include "model/snapshot.hpp"

namespace weft::web {

/// {"kind": "tree" | "grid" | "groups" | "graph", "places": {GUID: [numbers]}}. A switch's place is its level, its
/// coordinates or its group. It follows from the cables, drained ones too, unless the engine has named coordinates.
/// What `hardware` knows to be missing keeps its place.
nlohmann::ordered_json shape_report(const Snapshot& snapshot, const Hardware* hardware = nullptr);

}  // namespace weft::web
