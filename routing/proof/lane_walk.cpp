#include "routing/proof/lane_walk.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace weft::proof {

LaneWalk::LaneWalk(const routing::Graph& graph, const routing::Tables& tables, std::uint16_t dropped_sls)
    : graph_(graph), tables_(tables), maps_(tables.vl_maps), leaving_(graph.switches.size()) {
    if (tables.class_count > 0) return;
    maps_.assign(1, {});
    for (unsigned sl = 0; sl < WEFT_SLS; ++sl) maps_[0].vl[sl] = dropped_sls >> sl & 1 ? kDroppingVl : 0;
}

bool LaneWalk::follow(const RouteTree& tree, DependencySet& between_hosts, DependencySet& management) {
    set_inputs(tree);
    if (inputs_ == last_sound_course_) return true;
    const bool has_management = !inputs_.to_host || graph_.switches_with_hosts().size() < graph_.switches.size();
    if (inputs_.to_host && !follow_senders(tree, true, between_hosts)) return false;
    if (has_management && !follow_senders(tree, false, management)) return false;
    std::swap(inputs_, last_sound_course_);
    return true;
}

std::string LaneWalk::describe_drop(const RouteTree& tree) const {
    return fmt::format("packets for {} (LID {}) are dropped at {}: SL {} is mapped to VL15",
                       tree.destination().endpoint->name, tree.destination().lid, graph_.switches[dropped_at_].name,
                       dropped_sl_);
}

void LaneWalk::set_inputs(const RouteTree& tree) {
    const Destination& to = tree.destination();
    inputs_.target = tree.target();
    inputs_.sl_at_target = tables_.path_sl(tree.target(), to.lid);
    inputs_.to_host = to.is_host();
    inputs_.to_own_port = to.endpoint->port == 0;
    inputs_.steps.resize(tree.order().size());
    std::ranges::transform(tree.order(), inputs_.steps.begin(), [&](SwitchId id) {
        return Step{id, tree.port(id), tables_.path_sl(id, to.lid)};
    });
}

/// Follows either the traffic between hosts, or the rest.
bool LaneWalk::follow_senders(const RouteTree& tree, bool hosts, DependencySet& dependencies) {
    const auto sends = [&](SwitchId id) { return (inputs_.to_host && graph_.hosts()[id] > 0) == hosts; };
    for (Egress& leaving : leaving_) leaving.sls = 0;
    for (const Step& step : inputs_.steps)
        if ((sends(step.at) && !send(tree, step.at, step.sl)) || !forward(tree, step.at, dependencies)) return false;
    return !sends(inputs_.target) || send(tree, inputs_.target, inputs_.sl_at_target);
}

bool LaneWalk::send(const RouteTree& tree, SwitchId source, unsigned sl) {
    sls_ |= 1U << sl;
    const bool has_adapters = graph_.switches[source].endpoint_count > 1;
    if (has_adapters && mapped(source, 0, 0, sl) == kDroppingVl) return false;
    return source == inputs_.target ? deliver(0, sl) : leave(exit_of(tree, source), 0, sl) != kDroppingVl;
}

/// Takes what leaves `from` through the next switch.
bool LaneWalk::forward(const RouteTree& tree, SwitchId from, DependencySet& dependencies) {
    const Egress& arriving = leaving_[from];
    const LinkId link = tree.link(from);
    const SwitchId at = tree.next(from);
    const unsigned in_class = class_of(graph_.links[link].reverse);
    for (unsigned sls = arriving.sls; sls != 0; sls &= sls - 1) {
        const unsigned sl = std::countr_zero(sls);
        if (at == inputs_.target) {
            if (!deliver(in_class, sl)) return false;
            continue;
        }
        const unsigned vl = leave(exit_of(tree, at), in_class, sl);
        if (vl == kDroppingVl) return false;
        for (unsigned vls = arriving.vls[sl]; vls != 0; vls &= vls - 1)
            dependencies.add({link, static_cast<std::uint8_t>(std::countr_zero(vls))}, tree.port(at), vl);
    }
    return true;
}

/// No map applies on the way to a switch's own port.
bool LaneWalk::deliver(unsigned in_class, unsigned sl) {
    return inputs_.to_own_port || mapped(inputs_.target, in_class, 0, sl) != kDroppingVl;
}

inline LaneWalk::Exit LaneWalk::exit_of(const RouteTree& tree, SwitchId at) const {
    return {at, class_of(tree.link(at)), graph_.links[tree.link(at)].vls};
}

/// Returns the VL.
inline unsigned LaneWalk::leave(const Exit& exit, unsigned in_class, unsigned sl) {
    const unsigned asked = mapped(exit.at, in_class, exit.port_class, sl);
    // Most VLs need no wrapping, and a division here would be felt.
    const unsigned vl = asked < exit.vls ? asked : routing::wrap_vl(asked, exit.vls);
    Egress& leaving = leaving_[exit.at];
    leaving.vls[sl] = (leaving.sls >> sl & 1 ? leaving.vls[sl] : 0) | 1U << vl;
    leaving.sls |= 1U << sl;
    vls_ |= 1U << vl;
    return vl;
}

inline unsigned LaneWalk::mapped(SwitchId at, unsigned in_class, unsigned out_class, unsigned sl) {
    const unsigned vl = maps_[in_class * tables_.class_count + out_class].vl[sl];
    if (vl == kDroppingVl) {
        dropped_at_ = at;
        dropped_sl_ = sl;
    }
    return vl;
}

}  // namespace weft::proof
