// Makes the partitions and the QoS policy agree with each other and with the other settings.
#pragma once

#include "config/settings.hpp"
#include "events/event.hpp"

namespace weft {

/// Makes every SL final, and warns of those that are not what was asked for. `settings` must have partitions.
void settle_policy(Settings& settings, EventSink& events);

/// A bit for each SL that a path or a configured group can be given.
std::uint16_t policy_sls(const Settings& settings);

}  // namespace weft
