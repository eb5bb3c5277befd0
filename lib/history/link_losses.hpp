// The links that events report as lost.
#pragma once

#include <span>

#include "history/reader.hpp"

namespace weft::history {

/// No more are counted at once.
constexpr std::size_t kMostLosses = 1 << 16;

EventQuery loss_query(Period period);
/// Passes over events of other kinds.
std::vector<LinkLoss> losses_in(std::span<const StoredEvent> events);

}  // namespace weft::history
