#include "program/reregistration.hpp"

#include "access/vendor_target.hpp"
#include "mad/virtualization.hpp"
#include "model/virtual_ports.hpp"
#include "plan/port_plan.hpp"

namespace weft {
namespace {
constexpr auto kInterval = 20ms;
constexpr unsigned kPortsPerInterval = 20;
constexpr unsigned kQuickAttempts = 3;
constexpr auto kRetryInterval = 10s;
}  // namespace

void Reregistration::add(const std::vector<Place>& ports) {
    if (context_.settings->no_clients_rereg) return;
    for (const Place& place : ports) waiting_.emplace(place, 0);
    schedule();
}

void Reregistration::schedule() {
    if (!is_started_ || waiting_.empty() || timer_.running()) return;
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
    background_.set(target_of(fabric, port), SmpAttribute::port_info, fabric.port_info_modifier(port), info,
                    [=, this, name = fabric.name(port)](const Reply& reply) {
                        if (reply.ok()) return send_to_virtual_ports(context_.fabric.port_at(place), attempt);
                        if (attempt + 1 == kQuickAttempts)
                            context_.events.emit(
                                event::kDeviceFault.on(place),
                                "{} does not take ClientReregister, and may lose its multicast groups until it does",
                                name);
                        retry(place, attempt + 1);
                    });
}

void Reregistration::tell_virtual_ports(const std::vector<PortRef>& hosts) {
    if (context_.settings->no_clients_rereg) return;
    for (const PortRef host : hosts) send_to_virtual_ports(host, 0);
}

void Reregistration::send_to_virtual_ports(PortRef port, unsigned attempt) {
    if (!port || !context_.settings->runs_virtual_ports()) return;
    const Fabric& fabric = context_.fabric;
    const Virtualization* held = fabric[port].virtualization.get();
    if (!held || !held->is_enabled() || !offers_virtual_ports(fabric, port)) return;
    Attribute info = held->info;
    virtualization_info::kClientReregister.write(info.bytes, 1);
    background_.set(vendor_target_of(fabric, port), SmpAttribute::virtualization_info, 0, info,
                    [this, attempt, place = fabric.place(port)](const Reply& reply) {
                        if (!reply.answered && attempt + 1 < kQuickAttempts) retry(place, attempt + 1);
                    });
}

void Reregistration::retry(Place place, unsigned failed_attempts) {
    if (failed_attempts < kQuickAttempts) {
        waiting_.emplace(place, failed_attempts);
        return schedule();
    }
    // With `sweep_interval 0` nothing may go on for ever.
    if (context_.settings->sweep_interval == 0) return;
    failing_.emplace(place, failed_attempts);
    if (retry_timer_.running()) return;
    retry_timer_.start(kRetryInterval, [this] {
        waiting_.merge(failing_);
        failing_.clear();
        schedule();
    });
}

void Reregistration::start() {
    is_started_ = true;
    schedule();
}

void Reregistration::stop() {
    is_started_ = false;
    timer_.stop();
    retry_timer_.stop();
    failing_.clear();
}

}  // namespace weft
