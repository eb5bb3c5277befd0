#include "access/link_watch.hpp"

#include "model/lookup.hpp"
#include "plan/port_plan.hpp"

namespace weft {
namespace {
constexpr unsigned kLossesThatMakeAFlap = 3;
constexpr auto kLossGap = 5min;
constexpr unsigned kTrapsToHold = 10;
constexpr unsigned kTrapsToDisable = 250;
constexpr auto kTrapGap = 5s;
}  // namespace

unsigned LinkWatch::extend(std::map<Place, Streak>& streaks, Place place, Duration gap) const {
    const Time now = context_.scheduler.now();
    std::erase_if(streaks, [&](const auto& entry) { return now - entry.second.last > gap; });
    streaks[place].last = now;
    return ++streaks[place].count;
}

/// The switches that have lost several cables at once, and have none left that runs.
std::set<Guid> LinkWatch::switches_gone_down(const std::vector<CableChange>& events) const {
    std::map<Guid, unsigned> losses;
    for (const CableChange& event : events) {
        if (event.up || !event.is_trunk) continue;
        ++losses[event.place.first];
        ++losses[event.far_node];
    }
    const Fabric& fabric = context_.fabric;
    std::set<Guid> gone;
    for (const auto& [guid, count] : losses) {
        const NodeId id = fabric.find(guid);
        if (count > 1 && (id == kNoNode || !fabric[id].has_active_link())) gone.insert(guid);
    }
    return gone;
}

void LinkWatch::note(const std::vector<CableChange>& events) {
    const std::set<Guid> gone = switches_gone_down(events);
    std::map<Guid, unsigned> reboots;
    for (const Guid guid : gone) reboots[guid] = extend(losses_, {guid, 0}, kLossGap);
    for (const CableChange& event : events) {
        if (event.up || !event.is_trunk) continue;
        const Quarantine::Case which{event.place, DeviceFault::unstable};
        const bool is_held = context_.quarantine.holds(which);
        const bool is_near_switch = gone.contains(event.place.first);
        const Guid gone_switch = is_near_switch ? event.place.first : event.far_node;
        if (!is_near_switch && !gone.contains(event.far_node)) {
            if (extend(losses_, event.place, kLossGap) >= kLossesThatMakeAFlap || is_held)
                context_.quarantine.hold(
                    which,
                    {"link_flaps",
                     fmt::format("link {} flaps, and carries no routes until it is quiet; replace the cable",
                                 event.name),
                     {event.place.first, event.far_node}},
                    {event.far_node, event.far_port});
        } else if (reboots[gone_switch] >= kLossesThatMakeAFlap) {
            context_.quarantine.hold(which,
                                     {"switch_flaps",
                                      fmt::format("switch {} keeps going down, and is routed around where there is "
                                                  "another way until it is quiet; check its power and firmware",
                                                  is_near_switch ? event.node_name : event.far_node_name),
                                      {gone_switch}});
        }
    }
}

bool LinkWatch::note_error_trap(Place place, unsigned number) {
    const Fabric& fabric = context_.fabric;
    const PortRef port{fabric.find(place.first), place.second};
    if (!port || port.number == 0 || port.number > fabric[port.node].port_count()) return false;
    const unsigned count = extend(traps_, place, kTrapGap);
    if (count < kTrapsToHold) return false;
    const Place far = peer_place(fabric, port);
    const bool was_held = context_.quarantine.holds({place, DeviceFault::unstable});
    context_.quarantine.hold({place, DeviceFault::unstable},
                             {"link_error_traps",
                              fmt::format("{} keeps reporting link errors, and carries no routes until it is quiet, "
                                          "unless it is the only way; check the cable",
                                          fabric.name(port)),
                              guids_of_link(fabric, port)},
                             far);
    context_.events.emit(event::kTrap.on(place, far), "trap {} about {}", number, fabric.name(port));
    if (count == kTrapsToDisable && context_.settings->babbling_port_policy) disable(port);
    return !was_held;
}

void LinkWatch::disable(PortRef port) {
    const Fabric& fabric = context_.fabric;
    // Without our own link nobody could enable it again.
    if (!fabric[port.node].is_switch() || fabric[port].peer == fabric.local) return;
    context_.events.emit(event::kPortDisabled.on(fabric.place(port)),
                         "disabling {} under babbling_port_policy; enable it with ibportstate when it is mended",
                         fabric.name(port));
    Attribute info = port_info_for_set(fabric[port].info, PortState::unchanged);
    info.set(IB_PORT_PHYS_STATE_F, physical::kDisabled);
    background_.set(target_of(fabric, port), SmpAttribute::port_info, fabric.port_info_modifier(port), info,
                    [](const Reply&) {});
}

}  // namespace weft
