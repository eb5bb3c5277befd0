// Which SLs a QoS policy may choose. A level is a set of bits that is added to the SL of every path and group.
//
// No routes are followed for this. A level is safe if each VL that it takes on a link stands for just one of the VLs
// that the proved traffic takes there: a cycle among all levels would then be a cycle in the proved traffic too.
#pragma once

#include "routing/model/tables.hpp"

namespace weft::proof {

/// A bit for each level, such that all of them together are as safe as level 0 alone. `sls` has a bit for each SL that
/// the proved traffic uses.
std::uint16_t find_safe_levels(const routing::Tables& tables, std::uint16_t sls);

}  // namespace weft::proof
