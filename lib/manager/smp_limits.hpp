#pragma once

#include <limits>

#include "config/settings.hpp"
#include "transport/smp_client.hpp"

namespace weft {

inline SmpLimits smp_limits_of(const Settings& settings) {
    return {settings.max_wire_smps ? settings.max_wire_smps : std::numeric_limits<unsigned>::max(),
            settings.max_smps_per_device,
            {std::chrono::milliseconds(settings.transaction_timeout), settings.transaction_retries},
            std::chrono::milliseconds(settings.long_transaction_timeout)};
}

}  // namespace weft
