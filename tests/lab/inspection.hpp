// Judges what the simulated devices hold, without the manager's model or its proof. Slow and plain on purpose.
// Each check returns a description of the first fault, or nothing.
#pragma once

#include <set>

#include "routing/model/tables.hpp"
#include "tests/lab/held_masks.hpp"

namespace weft {

/// The SLs that applications would be given under these tables; SL 0 for null.
sim::PathSl sls_of(const sim::Network& network, std::shared_ptr<const routing::Tables> tables);

class Inspection {
public:
    /// Looks at what is cabled to `manager`, without going through the excused nodes.
    Inspection(const sim::Network& network, PortRef manager, const std::set<NodeId>& excused = {});

    std::string all_faults(const sim::PathSl& sl_of) const;
    std::string bad_ports() const;
    std::string unreachable_ports() const;
    /// Among the links that are Active, for any LID.
    std::string forwarding_loop() const;
    /// For traffic between hosts, as far as each packet gets. With `masks`, every host also sends to every MLID.
    std::string credit_loop(const sim::PathSl& sl_of, const HeldMasks* masks = nullptr) const;
    /// Whether a host's packet to one of the first few MLIDs would circulate.
    std::string multicast_loop() const;
    /// The most host pairs on one direction of a link between switches.
    unsigned worst_link_load() const;
    const std::vector<PortRef>& end_ports() const { return end_ports_; }

private:
    using Lane = std::pair<PortRef, unsigned>;
    using Dependencies = std::map<Lane, std::set<Lane>>;
    struct Step {
        PortRef out;
        std::uint8_t in;
    };
    /// The switch ports by which a packet leaves, and where it arrives, if anywhere.
    std::pair<std::vector<Step>, PortRef> walk(PortRef from, Lid lid) const;
    void flood(const HeldMasks& masks, Lid mlid, Dependencies& waits_for) const;
    std::vector<PortRef> hosts() const;

    const sim::Network& network_;
    const Fabric& fabric_;
    PortRef manager_;
    std::set<NodeId> nodes_;
    std::vector<PortRef> end_ports_;
};

}  // namespace weft
