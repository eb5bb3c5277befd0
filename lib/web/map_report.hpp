// All that the page shows of a fabric, in rows that stay small at tens of thousands of links.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "manager/status.hpp"

namespace weft::web {

/// docs/map.md lists the fields. The nodes and links are left out if `known_version` is still theirs.
nlohmann::ordered_json map_report(const Status& status, std::string_view known_version = {});

}  // namespace weft::web
