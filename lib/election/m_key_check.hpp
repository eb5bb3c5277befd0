// The driver leaves SMInfo to the manager, and with it the check of the M_Key.
#pragma once

#include "access/context.hpp"

namespace weft {

struct MKeyVerdict {
    bool drops_request = false;
    bool hides_sm_key = false;
    /// See `SmInfo::derives_m_key`.
    bool is_derived_key = false;
    bool is_wrong = false;
};

MKeyVerdict check_m_key(const SweepContext& context, Guid own_port, const Mad& request);

}  // namespace weft
