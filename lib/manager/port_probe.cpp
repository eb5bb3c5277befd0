#include "manager/port_probe.hpp"

#include "mad/constants.hpp"

namespace weft {
namespace {
/// One spare port that is silent must leave time for the next, before a standby gives us up.
constexpr Patience kProbePatience{100ms, 1};
}  // namespace

PortProbe::PortProbe(std::shared_ptr<Transport> transport, Scheduler& scheduler)
    : transport_(std::move(transport)), smps_(*transport_, scheduler) {
    smps_.set_limits({.patience = kProbePatience});
    transport_->open({.smp = [this](const Message& message) { smps_.receive(message); },
                      .lost = [this](const std::string&) { is_lost_ = true; },
                      .only_watches = true});
}

TaskFor<Reply> PortProbe::read_port_info(Keys m_keys) {
    return get({}, std::move(m_keys), SmpAttribute::port_info, transport_->local_port().number);
}

TaskFor<Reply> PortProbe::read_neighbour(Keys m_keys) {
    return get({.route = Route{}.then(transport_->local_port().number)}, std::move(m_keys), SmpAttribute::node_info, 0);
}

TaskFor<Reply> PortProbe::get(Target target, Keys m_keys, SmpAttribute attribute, std::uint32_t modifier) {
    Reply result;
    for (const std::uint64_t key : m_keys) {
        target.m_key = key;
        Batch batch(smps_);
        batch.get(target, attribute, modifier, [&result](const Reply& reply) { result = reply; });
        co_await batch.done();
        if (result.answered || is_lost_) break;
    }
    co_return result;
}

}  // namespace weft
