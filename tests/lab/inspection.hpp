// Judges what the simulated devices hold, without the manager's model or its proof.
// Each check returns a description of the first fault, or nothing. It follows every port that a switch may choose.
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
    /// An end port from which a packet to `lid` may fail to arrive at `to`. Invalid if there is none.
    PortRef cut_off_from(PortRef to, Lid lid) const;
    /// Whether a host may get packets out of order on an SL that is not in its OOOSLMask.
    std::string untold_reordering(const Traffic& traffic = {}) const;
    /// Among the links that are Active, for any LID.
    std::string forwarding_loop() const;
    /// The switches that send `lid` from this one round and back to it. Empty if it does not come back.
    std::vector<NodeId> loop_through(NodeId node, Lid lid, const std::set<NodeId>& without = {}) const;
    std::string credit_loop(const sim::PathSl& sl_of, const Traffic& traffic = {}) const;
    /// Whether a host's packet to some MLID would circulate.
    std::string multicast_loop(const Traffic& traffic = {}) const;
    /// The most host pairs on one direction of a link between switches, by the static routes.
    unsigned worst_link_load() const;

    const std::set<NodeId>& nodes() const { return nodes_; }
    const std::vector<PortRef>& end_ports() const { return end_ports_; }
    /// Those whose links are Active.
    const std::vector<PortRef>& hosts() const { return hosts_; }

private:
    class Dependencies;
    enum class Verdict : std::uint8_t { unknown, pending, arrives, is_lost };
    /// A packet that comes into a switch.
    struct Visit;

    /// The far end of the link, if this port is Active.
    PortRef cross(PortRef port) const;
    template <typename Take>
    void for_each_exit(NodeId node, Lid lid, Take take) const;
    /// The host's own, and those of its Active virtual ports.
    std::vector<Lid> lids_of(PortRef host) const;
    /// Whether every way from `entry` ends at `to`. The verdicts are by node.
    bool always_arrives(PortRef entry, PortRef to, Lid lid, std::vector<Verdict>& verdicts) const;
    /// Whether `lid` may go on from the last switch of `trail` to its first. If so, `trail` is the loop.
    bool closes_loop(std::vector<NodeId>& trail, Lid lid, const std::set<NodeId>& without) const;
    bool may_reach(NodeId from, NodeId to, Lid lid, const Traffic& traffic) const;
    /// Whether another host's packets may pass this switch and still arrive.
    bool is_on_way(NodeId node, PortRef host, Lid lid, const Traffic& traffic) const;
    void add_ways(const Visit& visit, const Traffic& traffic, Dependencies& waits) const;
    void add_flood(Lid mlid, const Traffic& traffic, Dependencies& waits) const;

    const sim::Network& network_;
    const Fabric& fabric_;
    PortRef manager_;
    std::set<NodeId> nodes_;
    std::vector<PortRef> end_ports_;
    std::vector<PortRef> hosts_;
    /// By node and port, what `cross` gives.
    std::vector<std::vector<PortRef>> far_ends_;
    /// By node, the number of the last search for a loop that came by.
    mutable std::vector<unsigned> visits_;
    mutable unsigned searches_ = 0;
};

}  // namespace weft
