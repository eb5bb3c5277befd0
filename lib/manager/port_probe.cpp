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

TaskFor<Reply> PortProbe::read_port_info(std::uint64_t m_key) {
    return get({.m_key = m_key}, SmpAttribute::port_info, transport_->local_port().number);
}

TaskFor<Reply> PortProbe::read_neighbour(std::uint64_t m_key) {
    return get({.route = Route{}.then(transport_->local_port().number), .m_key = m_key}, SmpAttribute::node_info, 0);
}

TaskFor<Reply> PortProbe::get(Target target, SmpAttribute attribute, std::uint32_t modifier) {
    Reply result;
    Batch batch(smps_);
    batch.get(target, attribute, modifier, [&result](const Reply& reply) { result = reply; });
    co_await batch.done();
    co_return result;
}

}  // namespace weft
