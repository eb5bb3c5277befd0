// Routing a topology offline, with the daemon's own network builder, engines and proof.
#pragma once

#include "config/settings.hpp"
#include "model/fabric.hpp"
#include "routing/quality/quality.hpp"

namespace weft::ctl {

struct Subject {
    std::shared_ptr<const routing::Network> network;
    std::size_t hosts = 0;
    /// Hosts of the topology that the manager does not reach through a switch.
    std::size_t hosts_cut_off = 0;
    /// The topology before anything was taken out.
    Fabric intact;
};

/// Each of `failures` is NODE or NODE:PORT. The manager moves to the switch with the most cables if its own are gone,
/// as a standby would take over.
void take_out(const std::vector<std::string>& failures, Fabric& fabric);

/// Throws an Error if the topology is unreadable or lacks one of `failures`.
Subject load_subject(const std::string& topology, const std::vector<std::string>& failures, const Settings& settings);

struct Trial {
    routing::Outcome outcome;
    /// To route and prove.
    double seconds = 0;
    routing::Quality quality;

    bool is_proved() const { return outcome.tables && outcome.tables->verdict.credit_loop.empty(); }
};

/// Throws an Error if an engine cannot be loaded or objects to its options.
Trial run_trial(const Subject& subject, const routing::RouterSettings& settings);

}  // namespace weft::ctl
