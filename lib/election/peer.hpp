#pragma once

#include <string>

#include "mad/constants.hpp"

namespace weft {

/// Another port on the subnet that says it runs a subnet manager.
struct PeerManager {
    Guid guid = 0;
    std::string name;
    SmState state = SmState::not_active;
    unsigned priority = 0;
    bool answers = false;
};

}  // namespace weft
