// The hardware that is missing or has been replaced.
#pragma once

#include "model/missing.hpp"
#include "reports/request.hpp"

namespace weft::control {

Json missing_report(const Request& request);

/// Empty if the status has no record.
std::vector<Missing> missing_in(const Status& status);

/// What the ports that are left show of a loss.
enum class LossCause {
    down,
    /// A link to it is up, but it does not answer or is left out.
    silent,
    disabled,
    drained,
};
inline constexpr std::array kLossCauses{"down", "silent", "disabled", "drained"};
LossCause cause_of(const Status& status, const Missing& missing);

/// What to give `weftctl forget`.
std::string forget_operand(const Missing& missing);
/// "a, b, c and 12 more"
std::string names_behind(const Hardware& hardware, const Missing& missing);

/// For each replaced adapter's port that lacks partitions of the old one: those, and the commands that mend it.
Json lost_partitions_report(const Status& status);

}  // namespace weft::control
