#include "program/reregistration.hpp"

#include "plan/port_plan.hpp"

namespace weft {
namespace {
constexpr auto kInterval = 20ms;
constexpr unsigned kPortsPerInterval = 20;
constexpr unsigned kMostAttempts = 3;
}  // namespace

void Reregistration::add(const std::vector<Place>& ports) {
    if (context_.settings->no_clients_rereg) return;
    for (const Place& place : ports) waiting_.emplace(place, 0);
    schedule();
}

void Reregistration::schedule() {
    if (waiting_.empty() || timer_.running()) return;
    timer_.start(kInterval, [this] {
        for (unsigned sent = 0; sent < kPortsPerInterval && !waiting_.empty() && may_send_(); ++sent) {
            const auto next = waiting_.extract(waiting_.begin());
            send(next.key(), next.mapped());
        }
        schedule();
    });
}

void Reregistration::send(Place place, unsigned attempt) {
    const Fabric& fabric = context_.fabric;
    const PortRef port{fabric.find(place.first), place.second};
    // A port that has been down meanwhile registers by itself.
    if (!port || port.number > fabric[port.node].port_count() || !can_reregister(fabric, port)) return;
    Attribute info = port_info_for_set(fabric[port].info, PortState::unchanged);
    info.set(IB_PORT_CLIENT_REREG_F, 1);
    background_.set(
        target_of(fabric, port), SmpAttribute::port_info, fabric.port_info_modifier(port), info,
        [=, this, name = fabric.name(port)](const Reply& reply) {
            if (reply.ok()) return;
            if (attempt + 1 == kMostAttempts)
                return context_.events.emit(
                    event::kDeviceFault.about(place.first),
                    "{} does not take ClientReregister, and may lose its multicast groups until its link restarts",
                    name);
            waiting_.emplace(place, attempt + 1);
            schedule();
        });
}

}  // namespace weft
