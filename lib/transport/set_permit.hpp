#pragma once

#include <functional>

namespace weft {

/// Whether a Set may go to a device at this moment.
enum class SetPermit {
    granted,
    /// It is not known whether we are still master. The Set waits.
    pending,
    /// The Set ends as one that got no answer.
    refused,
};
/// Called just before each Set. It must send nothing itself.
using SetGate = std::function<SetPermit()>;

}  // namespace weft
