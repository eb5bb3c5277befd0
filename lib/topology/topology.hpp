// Fabrics from files and generators, for the simulator and for routing offline.
#pragma once

#include "model/fabric.hpp"

namespace weft {

/// `source` is an ibnetdiscover dump, a YAML description, a capture, or a generator such as
/// `fat-tree:leaves=36,spines=18`. A file's name may be followed by features, as in `site.txt:vports=2,adaptive=1`.
/// Every port is `known`, and `local` is where a manager would run. Throws an Error
/// with file, line and cause. What a dump lacks is told on standard error.
Fabric load_topology(const std::string& source);
/// The same, but what a dump lacks is added to `warnings`.
Fabric load_topology(const std::string& source, std::vector<std::string>& warnings);

}  // namespace weft
