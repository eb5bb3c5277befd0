#pragma once

#include <array>

#include "mad/constants.hpp"

namespace weft {

/// Scripts match these spellings. Those of the log and the console are OpenSM's.
struct SmStateWords {
    SmState state;
    /// In JSON and the metrics.
    const char* api;
    const char* log;
    const char* console;
};

/// In the order of the states' values.
inline constexpr std::array<SmStateWords, 4> kSmStateWords{{
    {SmState::not_active, "inactive", "NOT-ACTIVE", "Not Active"},
    {SmState::discovering, "discovering", "DISCOVERING", "Discovering"},
    {SmState::standby, "standby", "STANDBY", "Standby"},
    {SmState::master, "master", "MASTER", "Master"},
}};

constexpr const SmStateWords& words_for(SmState state) { return kSmStateWords.at(static_cast<std::size_t>(state)); }

}  // namespace weft
