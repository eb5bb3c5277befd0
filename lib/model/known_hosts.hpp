#pragma once

#include <map>

#include "model/fabric.hpp"

namespace weft {

/// A host's port as it was last seen.
struct KnownHost {
    /// In lower case. Empty if the adapter has never carried its host's name.
    std::string name;
    /// The switch port that it was cabled to. The GUID is 0 once another has been seen there.
    Place place;

    bool operator==(const KnownHost&) const = default;
};

/// By port GUID.
using KnownHosts = std::map<Guid, KnownHost>;

}  // namespace weft
