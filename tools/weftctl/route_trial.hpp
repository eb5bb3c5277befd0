// Routing a topology offline, with the daemon's own planner.
#pragma once

#include "offline/prediction.hpp"
#include "routing/quality/quality.hpp"

namespace weft::ctl {

struct Subject {
    std::shared_ptr<const Fabric> fabric;
    std::shared_ptr<const LidMap> lids;
    /// All that the manager reaches.
    std::shared_ptr<const routing::Network> network;
    std::size_t hosts = 0;
    /// Hosts of the topology that the manager does not reach through a switch.
    std::size_t hosts_cut_off = 0;
    /// The topology before anything was taken out.
    std::shared_ptr<const Fabric> intact;
};

/// The cables that `failures` name, each as NODE or NODE:PORT.
std::vector<PortRef> failed_ports(const Fabric& fabric, const std::vector<std::string>& failures);

/// Throws an Error if the topology is unreadable or lacks one of `failures`.
Subject load_subject(const std::string& topology, const std::vector<std::string>& failures, const Settings& settings);

struct Trial {
    routing::Outcome outcome;
    /// To route and prove.
    double seconds = 0;
    routing::Quality quality;
    /// The plan has no groups, and `quality.spread_bisection` is what it would be if every device could have them.
    bool assumes_adaptive_devices = false;
    /// Where the fabric and the settings do not fit together.
    std::vector<Problem> problems;

    bool is_proved() const { return outcome.tables && outcome.tables->verdict.credit_loop.empty(); }
};

/// Measures the routes.
Trial trial_of(const Plan& plan);

/// Throws an Error if an engine cannot be loaded or objects to its options.
Trial run_trial(const Subject& subject, Settings settings);

}  // namespace weft::ctl
