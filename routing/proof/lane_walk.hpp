// Follows packets through the SL2VL maps. A switch picks the VL from the SL and the two ports, so what has to be
// carried down a LID's tree is, for each link, the SLs on it and the VLs that each of them is on.
#pragma once

#include <array>

#include "routing/proof/dependency_set.hpp"
#include "routing/proof/route_tree.hpp"

namespace weft::proof {

using routing::kDroppingVl;

class LaneWalk {
public:
    LaneWalk(const routing::Graph& graph, const routing::Tables& tables, std::uint16_t dropped_sls);

    /// Returns false if a map drops some of the packets. Every call must name the same two sets.
    bool follow(const RouteTree& tree, DependencySet& between_hosts, DependencySet& management);
    /// Why `follow` has just returned false.
    std::string describe_drop(const RouteTree& tree) const;
    /// Masks, over all trees so far.
    std::uint16_t sls() const { return sls_; }
    std::uint16_t vls() const { return vls_; }

private:
    /// What leaves a switch. `vls` is valid only for the SLs in `sls`.
    struct Egress {
        std::uint16_t sls = 0;
        std::array<std::uint16_t, WEFT_SLS> vls{};
    };
    /// Where packets leave a switch.
    struct Exit {
        SwitchId at;
        unsigned port_class;
        unsigned vls;
    };

    /// A switch's port and SL for one LID.
    struct Step {
        SwitchId at;
        std::uint8_t port, sl;
        bool operator==(const Step&) const = default;
    };
    /// All that a walk depends on. The hosts of one switch often have the same, and then share one walk.
    struct WalkInputs {
        SwitchId target = WEFT_NONE;
        std::uint8_t sl_at_target = 0;
        bool to_host = false, to_own_port = false;
        /// Leaves first.
        std::vector<Step> steps;
        bool operator==(const WalkInputs&) const = default;
    };

    void set_inputs(const RouteTree& tree);
    bool follow_senders(const RouteTree& tree, bool hosts, DependencySet& dependencies);
    bool send(const RouteTree& tree, SwitchId source, unsigned sl);
    bool forward(const RouteTree& tree, SwitchId from, DependencySet& dependencies);
    bool deliver(unsigned in_class, unsigned sl);
    Exit exit_of(const RouteTree& tree, SwitchId at) const;
    unsigned leave(const Exit& exit, unsigned in_class, unsigned sl);
    unsigned mapped(SwitchId at, unsigned in_class, unsigned out_class, unsigned sl);
    unsigned class_of(LinkId link) const { return tables_.class_count > 0 ? tables_.port_classes[link] : 0; }

    const routing::Graph& graph_;
    const routing::Tables& tables_;
    std::vector<weft_vl_map> maps_;
    std::vector<Egress> leaving_;
    WalkInputs inputs_, last_sound_course_;
    std::uint16_t sls_ = 0, vls_ = 0;
    SwitchId dropped_at_ = 0;
    unsigned dropped_sl_ = 0;
};

}  // namespace weft::proof
