#pragma once

#include "model/cabling.hpp"

namespace weft {

struct CableChange {
    bool up;
    /// "leaf07 port 19 <-> spine02 port 8"
    std::string name;
    /// The lower of its two ends.
    Place place;
    bool is_trunk;
    /// The node GUID at the other end.
    Guid far_node;
    std::string node_name;
    std::string far_node_name;
};

}  // namespace weft
