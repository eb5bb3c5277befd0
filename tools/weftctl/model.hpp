// A subnet inside weftctl: from a topology, from a capture, or captured from the daemon just now.
#pragma once

#include "manager/status.hpp"
#include "state/routing_memory.hpp"
#include "tools/weftctl/commands.hpp"

namespace weft::ctl {

/// From `-F` and weftd's `flags`, or else the defaults. No file is read but the one given, so that the answer does not
/// depend on the machine's own configuration.
Settings load_settings(const std::optional<std::string>& file, const Arguments& flags = {});

void use_only_engine(const std::string& engine, Settings& settings);

class Model {
public:
    /// Uses `--topology` and `--config` if they are given, and asks the daemon otherwise.
    explicit Model(const Options& options);

    /// What engines are given of `cabling`, which is this fabric or a part of it.
    std::shared_ptr<const routing::Network> network_of(const Fabric& cabling) const;
    /// The captured tables if there are any, and else those that weftd would program.
    routing::Outcome routing() const;
    /// As a master of this subnet would report it.
    Status status(bool with_routes) const;

    Fabric fabric;
    Settings settings;

private:
    policy::Steering steering_;
    std::optional<RoutingRecord> record_;
    LidMap lids_;
};

}  // namespace weft::ctl
