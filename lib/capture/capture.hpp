// A running subnet in one file: devices, tables, settings, the files that those name, and what a restart would recall.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "manager/status.hpp"

namespace weft {

/// Holds no key. `status` must have a snapshot.
nlohmann::ordered_json make_capture(const Status& status);

/// Writes the capture's files and stored state into `directory`, and returns the path of a configuration that uses
/// them. A capture comes from a stranger, so no setting is taken that names a path, a port or a shared object.
std::string unpack_capture(const nlohmann::ordered_json& capture, const std::string& source,
                           const std::string& directory);

}  // namespace weft
