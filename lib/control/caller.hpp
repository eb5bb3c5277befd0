#pragma once

#include "events/event.hpp"

namespace weft::control {

/// Who has sent a request.
struct Caller {
    /// "alice (uid 1000, pid 4711)"
    std::string name = "an unknown caller";
    EventFields fields;
};

}  // namespace weft::control
