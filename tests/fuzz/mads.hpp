// A real manager on a small simulated fabric, which gets MADs that nobody should send.
#pragma once

#include <string>

namespace weft::fuzz {

/// A series of MADs that arrive unasked. Each has three bytes before it: its length, its sender's LID, and whether it
/// is padded to a whole MAD (bit 0) or is a timeout notice (bit 1). Afterwards the SA must still answer.
void take_requests(const std::string& input);

/// A series of changes to the devices' answers, from a cold start through a fault. Each has four bytes: two for the
/// number of the answer, the offset and the new value.
void take_answers(const std::string& input);

/// As `take_requests`, for a manager with virtual ports and adaptive routing. With bit 2 a MAD has a GRH, whose source
/// is the GID that the top five bits count to among the fabric's physical and virtual ports.
void take_virtual_requests(const std::string& input);

/// As `take_answers`, with both features, for the answers to vendor attributes and for traps, which are counted apart
/// from the rest. Virtual ports come, go and migrate, and a manager without the keys takes over in the end.
void take_vendor_answers(const std::string& input);

}  // namespace weft::fuzz
