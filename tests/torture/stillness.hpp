#pragma once

#include "tests/torture/site.hpp"

namespace weft::torture {

/// For a site at rest. Plays events that are no cause to move a route, or only for a while, and returns the first
/// after which some switch holds another entry, or nothing.
std::string find_needless_move(Site& site);

}  // namespace weft::torture
