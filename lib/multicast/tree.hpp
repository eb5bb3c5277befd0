// The one spanning tree that was proved together with unicast. Each MLID uses the part that joins its ports.
#pragma once

#include <bitset>

#include "plan/multicast.hpp"
#include "plan/plan.hpp"

namespace weft::multicast {

using PortSet = std::bitset<256>;

/// It does not refer to the model, which may change meanwhile.
class Tree {
public:
    struct Switch {
        Guid guid = 0;
        unsigned port_count = 0;
        /// How many blocks its table has, and how many of them MulticastFDBTop exposes, if it is in use.
        unsigned capacity = 0;
        unsigned exposed = 0;
        /// Links of the tree, and ports of endpoints: no mask made of these can close a cycle.
        PortSet harmless;
        /// The links among those that have hosts on both sides. Only they were proved together with unicast.
        PortSet proved;
        /// What pruning leaves: those, the ports of endpoints, and the branches to members that are not hosts.
        PortSet kept;
        /// Ports whose links are Active, and those that are up and may be made so.
        PortSet running, up;
    };
    struct Mask {
        std::uint32_t switch_number;
        PortSet ports;
    };

    Tree(const Fabric& fabric, std::shared_ptr<const routing::Tables> tables);

    /// By their numbers in the routed network.
    const std::vector<Switch>& switches() const { return switches_; }
    std::span<const weft_endpoint> endpoints_on(std::uint32_t switch_number) const;
    /// Nothing is sent to this switch any more. Returns whether that is news.
    bool cut_off(std::uint32_t switch_number);
    /// Nothing is sent by this port any more.
    void close(Place exit);
    void keep(const Mask& mask) { switches_[mask.switch_number].kept |= mask.ports; }
    /// A packet goes only where a receiver is. Switches that are not listed forward nothing.
    std::vector<Mask> masks(std::span<const Attachment> attachments);

private:
    struct Tally {
        unsigned attached = 0;
        unsigned receivers = 0;
        PortSet ports;
    };

    std::shared_ptr<const routing::Tables> tables_;
    std::vector<Switch> switches_;
    /// Filled when first needed.
    std::unordered_map<Guid, const weft_endpoint*> endpoints_;
    /// By switch, for it and all below it. Empty between calls.
    std::vector<Tally> tallies_;
};

}  // namespace weft::multicast
