#pragma once

#include "tools/weftctl/route_trial.hpp"

namespace weft::ctl {

/// Writes the daemon's page as one file, showing the fabric as the trial would leave it. Throws an Error if it cannot.
void write_page(const std::string& path, const Subject& subject, const Trial& trial);

}  // namespace weft::ctl
