#include "manager/observer.hpp"

namespace weft {

Observer::Observer(const LocalPort& port, SmpClient& smps, Scheduler& scheduler, State& state, EventSink& events,
                   SweepQueue& queue, Hooks hooks)
    : port_(port),
      queue_(queue),
      may_write_(std::move(hooks.may_write)),
      quarantine_(fabric_, scheduler, events,
                  [this](const Quarantine::Case& which, unsigned attempts) {
                      if (may_write_())
                          retries_.on_due(which, attempts);
                      else
                          quarantine_.postpone(which);
                  }),
      context_{fabric_, Held(fabric_), smps, scheduler, quarantine_, state.keys(), events, nullptr},
      retries_(context_, [this](Guid node, Depth depth) { queue_.request(node, depth, {Reason::replan}); }),
      drift_(scheduler, events, std::move(hooks.check_whole_fabric)) {}

TaskFor<Observation> Observer::observe() {
    fabric_.use_names(context_.settings->node_names);
    Observation seen = co_await discover(fabric_, context_, port_.guid, may_write_(), queue_.scope());
    const Delta& delta = seen.delta;
    if (!delta.empty() && !delta.is_first_look)
        context_.events.emit(
            event::kDetail,
            "the sweep has found {} cables changed, and {} nodes added, {} removed, {} reset and {} changed",
            delta.cables.size(), delta.added.size(), delta.removed.size(), delta.reset.size(), delta.changed.size());
    links_.note(seen.delta.cables);
    // Whoever did that may be a master that is still at work.
    if (!seen.drift.empty()) queue_.note(Reason::election);
    drift_.note(seen.drift);
    note_own_link(seen);
    co_return seen;
}

void Observer::note_own_link(const Observation& seen) {
    obstacle_ = seen.obstacle;
    has_planes_ = seen.has_planes;
    if (has_link_ == seen.has_link) return;
    has_link_ = seen.has_link;
    const EventKind kind = event::kLocalPort.about(port_.guid);
    if (has_link_)
        context_.events.emit(kind, "SM port is up");
    else if (has_found_planes())
        context_.events.emit(kind.at(Level::error), "changing nothing: {}", obstacle_);
    else if (!obstacle_.empty())
        context_.events.emit(kind.at(Level::error), "changing nothing until the device at our own port can be used: {}",
                             obstacle_);
    else
        context_.events.emit(kind, "SM port is down: waiting for a link on {} port {}; check its cable", port_.device,
                             port_.number);
}

void Observer::forget() {
    clear_model();
    for (const DeviceFault fault :
         {DeviceFault::refuses_sets, DeviceFault::unstable, DeviceFault::unusable_peer, DeviceFault::unreadable_port})
        quarantine_.release_all(fault);
    drift_.clear();
}

void Observer::release_devices() {
    for (const DeviceFault fault : {DeviceFault::unusable_peer, DeviceFault::refuses_sets, DeviceFault::silent,
                                    DeviceFault::loses_smps, DeviceFault::unreadable_port})
        // Their retries end here, and not every heavy sweep reads every device.
        for (const Place& place : quarantine_.release_all(fault)) queue_.scope().add(place.first, Depth::everything);
}

void Observer::note_port_gone() {
    has_link_ = false;
    obstacle_.clear();
    has_planes_ = false;
}

}  // namespace weft
