// A subnet inside weftctl: from a topology, from a capture, or captured from the daemon just now.
#pragma once

#include "manager/status.hpp"
#include "offline/prediction.hpp"
#include "tools/weftctl/commands.hpp"

namespace weft::ctl {

/// From `-F` and weftd's `flags`, or else the defaults. No file is read but the one given, so that the answer does not
/// depend on the machine's own configuration.
Settings load_settings(const std::optional<std::string>& file, const Arguments& flags = {});

void use_only_engine(const std::string& engine, Settings& settings);

/// Uses `--topology` and `--config` if they are given, and asks the daemon otherwise.
Site load_site(const Options& options);

/// The captured tables if there are any, and else those that weftd would program. Throws an Error if it could not.
Plan routed_plan(const Site& site);

/// As a master of this subnet would report it.
Status status_of(const Site& site, bool with_routes);

}  // namespace weft::ctl
