// What operators have had Weft forget. Managers merge these, so that one with an old record brings nothing back.
#pragma once

#include <memory>
#include <vector>

#include "model/hardware.hpp"

namespace weft {

/// 0 if there are none.
std::uint64_t digest_of(const Dismissals& dismissals);

bool is_dismissed(const Hardware& hardware, Place place);

/// Takes out the cables of nodes that have been taken out.
void drop_loose_cables(Hardware& hardware);

/// Takes out what is missing and has been dismissed, with its cables.
void drop_dismissed(Hardware& hardware);

/// `places` are as the keys of `Dismissals`. What is not missing stays.
Hardware without(Hardware hardware, const std::vector<Place>& places, WallTime now);

/// Returns `own` itself if `others` bring nothing new.
std::shared_ptr<const Hardware> with_dismissals(const std::shared_ptr<const Hardware>& own, const Dismissals& others);

}  // namespace weft
