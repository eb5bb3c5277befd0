#pragma once

#include "discover/walk.hpp"

namespace weft {

/// Tells the planes of a multi-plane adapter from duplicate GUIDs, by Gets alone. Weft cannot run planes: it leaves all
/// but one of them out, and changes nothing on a fabric that is built of them. Hosts' word alone never does that.
class PlaneCheck {
public:
    /// The port behind a switch's port `via` has the port GUID of `known`, another port of the same adapter.
    struct Twin {
        PortRef via;
        PortRef known;
        /// Why it is left out.
        Problem problem;
    };

    explicit PlaneCheck(Walk& walk) : walk_(walk), fabric_(walk.fabric()) {}

    /// The new port has given this `number`, and answered to `m_key`. The twin's problem stands unless it is a plane.
    void examine(Twin twin, std::uint8_t number, std::uint64_t m_key);
    /// When all answers are in. Returns the ports to leave out, or ends the walk with an obstacle.
    std::vector<Twin> judge();

private:
    struct Evidence {
        Twin twin;
        bool new_port_agrees = false;
        bool known_port_agrees = false;
        bool switch_agrees = false;
        /// The adapter is ours, and has a link on a port of that number.
        bool is_own_link = false;

        bool is_plane() const { return new_port_agrees && known_port_agrees; }
    };

    void ask(Target target, std::function<void(const Attribute&)> on_answer,
             SmpAttribute attribute = SmpAttribute::extended_node_info, std::uint32_t modifier = 0);
    bool are_asics_of_one_switch(NodeId a, NodeId b) const;
    bool is_built_of_planes() const;

    Walk& walk_;
    const Fabric& fabric_;
    std::vector<Evidence> cases_;
    /// Those whose planes a switch has confirmed.
    std::set<NodeId> adapters_;
    /// Some manager has activated a second plane of one of them.
    bool runs_planes_ = false;
    bool has_own_planes_ = false;
};

}  // namespace weft
