#pragma once

#include "base/error.hpp"

namespace weft {

/// A mistake on the command line, which has its own exit status.
struct UsageError : Error {
    using Error::Error;
};

}  // namespace weft
