#include "manager/former_clients.hpp"

namespace weft {
namespace {
constexpr auto kOwnPortPollInterval = 100ms;
/// A new master tells all hosts in one pass, and our own is among them.
constexpr auto kOnePassTakes = 1s;
/// The snapshot ages, and under `no_clients_rereg` a host may never stop asking.
constexpr auto kLongestAfterHandover = 30s;
}  // namespace

void FormerClients::start(const Snapshot& last) {
    const Fabric& fabric = last.fabric();
    own_port_ = target_of(fabric, fabric.local);
    own_lid_ = fabric[fabric.local].lid();
    started_ = context_.scheduler.now();
    last_needed_ = started_;
    batch_.emplace(context_.smps);
    server_.retire();
    poll_.start(kOwnPortPollInterval, [this] { poll(); });
}

void FormerClients::stop() {
    poll_.stop();
    batch_.reset();
}

void FormerClients::poll() {
    const Time now = context_.scheduler.now();
    if (server_.requests() != requests_) last_needed_ = now;
    requests_ = server_.requests();
    if (now - last_needed_ > kOnePassTakes || now - started_ > kLongestAfterHandover) {
        stop();
        server_.fall_silent();
        on_gone_();
        return;
    }
    poll_.start(kOwnPortPollInterval, [this] { poll(); });
    if (!batch_->idle()) return;
    batch_->get(own_port_, SmpAttribute::port_info, 0, [this](const Reply& reply) {
        const bool names_us = reply.ok() && reply.data[IB_PORT_SMLID_F] == own_lid_;
        if (names_us && state_of(reply.data) != PortState::down) last_needed_ = context_.scheduler.now();
    });
}

}  // namespace weft
