#pragma once

#include "manager/status.hpp"

namespace weft::web {

/// The page as one file that needs no daemon: with its style, its script, the map and, unless they are huge, the
/// forwarding tables. `status` must have a snapshot.
std::string standalone_page(const Status& status);

}  // namespace weft::web
