#pragma once

#include "tests/lab/referee.hpp"
#include "tests/scenario/devices.hpp"
#include "tests/support/catch.hpp"

namespace weft {

/// Each leaf has its hosts on ports 1 to 3, and its uplinks on 4 to 6.
constexpr const char* kAdaptiveTree = "fat-tree:leaves=3,spines=3,hosts=3,adaptive=1";

inline Settings adaptive_settings(std::vector<std::string> engines = {"ftree", "updn"}) {
    Settings settings = lab_settings(std::move(engines));
    settings.adaptive_routing = true;
    return settings;
}

/// A fabric whose every Set is refereed.
struct AdaptiveSite {
    explicit AdaptiveSite(const std::string& topology = kAdaptiveTree) : lab(topology) {}

    std::string faults() {
        referee.catch_up();
        return lab.faults() + referee.violation();
    }
    std::size_t adaptive_switches() const {
        return std::ranges::count_if(lab.fabric().node_ids(),
                                     [this](NodeId id) { return lab.network.is_adaptive(id); });
    }
    std::size_t told_hosts() const {
        return std::ranges::count_if(lab.fabric().end_ports(), [this](PortRef port) {
            return port.number != 0 && lab.network.reordered_sls(port) != 0;
        });
    }
    Bytes choices(std::string_view at, std::string_view to) const {
        return lab.network.choices(lab.node(at), lab.lid(to));
    }
    std::uint16_t spread_sls(std::string_view at, std::string_view to) const {
        return lab.network.spread_sls(lab.node(at), lab.lid(to));
    }
    void reload(ManagerHost& sm) {
        sm.reload();
        lab.run_until_quiet();
    }
    /// Whether a reload and a whole read-back change nothing.
    bool is_at_rest(ManagerHost& sm) {
        const auto sets = lab.counters().sets;
        sm.reload();
        lab.run_for(30s);
        return lab.counters().sets == sets;
    }

    Lab lab;
    Referee referee{lab};
};

}  // namespace weft
