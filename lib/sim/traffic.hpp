// What the tables would do to traffic other than MADs.
#pragma once

#include "sim/world.hpp"

namespace weft::sim {

/// The lanes that wait, directly or not, on a credit loop when every adapter sends to every other.
std::set<Lane> stalled_lanes(const World& world, const PathSl& sl_of);
bool is_in_group(const World& world, PortRef port, Lid mlid);
std::set<Lid> mlids_in_use(const World& world);
std::optional<std::vector<PortRef>> multicast_receivers(const World& world, PortRef source, Lid mlid);

}  // namespace weft::sim
