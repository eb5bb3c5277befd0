#pragma once

#include "discover/plane_check.hpp"

namespace weft {

class DeviceReader;
class SilentSwitches;

/// The part of discovery that finds out what is cabled to what.
class CableTracer {
public:
    CableTracer(Walk& walk, DeviceReader& devices, SilentSwitches& silent_switches)
        : walk_(walk),
          fabric_(walk.fabric()),
          context_(walk.context()),
          devices_(devices),
          silent_switches_(silent_switches) {}

    void examine_link(PortRef ref, Depth depth);
    void doubt_link(PortRef via, const std::string& problem);
    void lose_link(PortRef port);
    void hold_cable(PortRef via);
    void keep_silent(PortRef end_port, Problem problem);
    /// Leaves what is behind this port out of the model.
    void exclude_peer(PortRef via, Problem problem);
    void end_round();
    /// Comes last, when both ends of each link have names.
    void note_new_links();

private:
    /// Each attempt uses the next M_Key.
    void probe(PortRef via, const Action& then = {}, std::size_t attempt = 0);
    void identify(PortRef via, const Attribute& node_info, std::uint64_t m_key);
    void connect(PortRef via, PortRef far, Guid port_guid, std::uint64_t m_key);
    void settle_rival_claim(PortRef via, PortRef far);
    void blame_far_end(PortRef via, const std::string& cause);
    void note_link(PortRef port, bool up);
    PortRef owner_of(Guid port_guid);

    Walk& walk_;
    Fabric& fabric_;
    const SweepContext& context_;
    DeviceReader& devices_;
    SilentSwitches& silent_switches_;
    PlaneCheck planes_{walk_};
    std::map<PortRef, unsigned> probes_;
    std::set<PortRef> doubted_links_;
    /// The far ends of links that were found in this round.
    std::set<PortRef> found_ends_;
    /// Those from which a known cable between switches was followed in this round.
    std::set<PortRef> probed_ends_;
    std::vector<PortRef> new_links_;
    std::unordered_map<Guid, PortRef> port_guids_;
    unsigned owner_searches_ = 0;
};

}  // namespace weft
