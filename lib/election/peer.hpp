#pragma once

#include <optional>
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
    /// Of its state. Empty unless it shares that with us.
    std::string version;
    /// The changes of the master's state that its copy lacks. Nothing if it has no copy from this term.
    std::optional<unsigned> changes_behind;
};

}  // namespace weft
