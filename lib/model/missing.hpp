// What is missing, as an operator would count it: a dead switch once, with what it has cut off.
#pragma once

#include <vector>

#include "model/hardware.hpp"

namespace weft {

struct Missing {
    enum class Kind { switch_node, cable, host, manager };

    Kind kind = Kind::cable;
    /// As the keys of `Dismissals`.
    Place place;
    std::string name;
    WallTime since;
    /// As they were. Those of a node have its own end first.
    std::vector<std::pair<Place, Place>> cables;
    /// The node GUIDs of what could be reached only through this switch, or others that are missing.
    std::vector<Guid> behind;

    /// "switch spine3"
    std::string title() const;
};

const char* word_for(Missing::Kind kind);

/// In order of kind and name.
std::vector<Missing> find_missing(const Hardware& hardware);

}  // namespace weft
