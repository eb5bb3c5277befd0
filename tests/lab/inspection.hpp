// Judges what the simulated devices hold, without the manager's model or its proof.
// Each check returns a description of the first fault, or nothing.
#pragma once

#include <set>

#include "routing/model/tables.hpp"
#include "sim/network.hpp"

namespace weft {

/// The SLs that applications would be given under these tables; SL 0 for null.
sim::PathSl sls_of(const sim::Network& network, std::shared_ptr<const routing::Tables> tables);

/// What the hosts send: unicast to each other, as far as each packet gets.
struct Traffic {
    /// Every host also sends to every MLID.
    bool has_multicast = false;
    /// Nothing is sent to these LIDs and MLIDs.
    std::set<Lid> without_lids;
    /// These switches pass nothing on.
    std::set<NodeId> without_switches;
};

/// It sees the links as they were when it was made.
class Inspection {
public:
    /// Looks at what is cabled to `manager`, without going through the excused nodes.
    Inspection(const sim::Network& network, PortRef manager, const std::set<NodeId>& excused = {});

    std::string all_faults(const sim::PathSl& sl_of) const;
    std::string bad_ports() const;
    std::string unreachable_ports() const;
    /// Among the links that are Active, for any LID.
    std::string forwarding_loop() const;
    /// The switches that send `lid` from this one round and back to it. Empty if it does not come back.
    std::vector<NodeId> loop_through(NodeId node, Lid lid) const;
    std::string credit_loop(const sim::PathSl& sl_of, const Traffic& traffic = {}) const;
    /// Whether a host's packet to some MLID would circulate.
    std::string multicast_loop(const Traffic& traffic = {}) const;
    /// The most host pairs on one direction of a link between switches.
    unsigned worst_link_load() const;

    const std::set<NodeId>& nodes() const { return nodes_; }
    const std::vector<PortRef>& end_ports() const { return end_ports_; }
    /// Those whose links are Active.
    const std::vector<PortRef>& hosts() const { return hosts_; }

private:
    class Dependencies;
    struct Step {
        PortRef out;
        std::uint8_t in;
    };

    /// The far end of the link, if this port is Active.
    PortRef cross(PortRef port) const;
    /// Where a packet arrives, if anywhere. `steps` become the switch ports by which it leaves.
    PortRef walk(PortRef from, Lid lid, std::vector<Step>& steps) const;
    void add_path(const std::vector<Step>& steps, unsigned sl, const Traffic& traffic, Dependencies& waits) const;
    void add_flood(Lid mlid, const Traffic& traffic, Dependencies& waits) const;

    const sim::Network& network_;
    const Fabric& fabric_;
    PortRef manager_;
    std::set<NodeId> nodes_;
    std::vector<PortRef> end_ports_;
    std::vector<PortRef> hosts_;
    /// By node and port, what `cross` gives.
    std::vector<std::vector<PortRef>> far_ends_;
};

}  // namespace weft
