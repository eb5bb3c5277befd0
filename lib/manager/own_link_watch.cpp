#include "manager/own_link_watch.hpp"

namespace weft {
namespace {
constexpr auto kOwnLinkPollInterval = 1s;
}  // namespace

OwnLinkWatch::OwnLinkWatch(const Services& services)
    : services_(services), batch_(services.context.smps), timer_(services.context.scheduler) {
    timer_.start(kOwnLinkPollInterval, [this] { poll(); });
}

void OwnLinkWatch::poll() {
    timer_.start(kOwnLinkPollInterval, [this] { poll(); });
    const Fabric& fabric = services_.context.fabric;
    const PortRef own = fabric.local;
    if (services_.context.settings->sweep_interval == 0 || !batch_.idle()) return;
    if (own.number == 0 || fabric[own].state() != PortState::active) return;
    batch_.get(target_of(fabric, own), SmpAttribute::port_info, own.number, [this](const Reply& reply) {
        if (reply.ok() && state_of(reply.data) != PortState::active) services_.queue.request(Depth::poll);
    });
}

}  // namespace weft
