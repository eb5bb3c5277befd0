// Where the partitions and the fabric disagree, in words. Each is empty if they do not.
#pragma once

#include <set>

#include "config/settings.hpp"
#include "model/fabric.hpp"

namespace weft {

/// Port GUIDs that the partitions name and the fabric lacks.
std::string absent_members(const Fabric& fabric, const policy::Partitions& partitions);

/// The ports of running hosts and routers, but for those of `managers`, whose keys depend on who is master.
std::vector<PortRef> plain_running_ports(const Fabric& fabric, const std::set<Guid>& managers);

/// What a takeover with these settings would do to the P_Keys that have been read from `ports`.
std::string takeover_changes(const Fabric& fabric, const std::vector<PortRef>& ports, const Settings& settings);

}  // namespace weft
