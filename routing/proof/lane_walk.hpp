// Follows packets through the SL2VL maps. A switch picks the VL from the SL and the two ports, so what has to be
// carried down a LID's tree is, for each link, the SLs on it and the VLs that each of them is on.
#pragma once

#include <array>

#include "routing/proof/dependency_set.hpp"
#include "routing/proof/route_tree.hpp"

namespace weft::proof {

constexpr unsigned kDroppingVl = 15;

class LaneWalk {
public:
    LaneWalk(const routing::Graph& graph, const routing::Tables& tables, std::uint16_t dropped_sls);

    /// Returns false if a map drops some of the packets.
    bool follow(const RouteTree& tree, DependencySet& between_hosts, DependencySet& management);
    /// Why `follow` has just returned false.
    std::string describe_drop(const RouteTree& tree) const;
    /// Masks, over all trees so far.
    std::uint16_t sls() const { return sls_; }
    std::uint16_t vls() const { return vls_; }

private:
    /// What leaves a switch. `vls` is valid only for the SLs in `sls`.
    struct Leaving {
        std::uint16_t sls = 0;
        std::array<std::uint16_t, WEFT_SLS> vls{};
    };
    /// Where packets leave a switch.
    struct Exit {
        SwitchId at;
        unsigned port_class;
        unsigned vls;
    };

    bool follow_senders(const RouteTree& tree, bool hosts, DependencySet& dependencies);
    bool send(const RouteTree& tree, SwitchId source);
    bool forward(const RouteTree& tree, SwitchId from, DependencySet& dependencies);
    bool deliver(const RouteTree& tree, unsigned in_class, unsigned sl);
    Exit exit_of(const RouteTree& tree, SwitchId at) const;
    unsigned leave(const Exit& exit, unsigned in_class, unsigned sl);
    unsigned mapped(SwitchId at, unsigned in_class, unsigned out_class, unsigned sl);
    unsigned class_of(LinkId link) const { return tables_.class_count > 0 ? tables_.port_classes[link] : 0; }

    const routing::Graph& graph_;
    const routing::Tables& tables_;
    std::vector<weft_vl_map> maps_;
    std::vector<Leaving> leaving_;
    std::uint16_t sls_ = 0, vls_ = 0;
    SwitchId dropped_at_ = 0;
    unsigned dropped_sl_ = 0;
};

}  // namespace weft::proof
