#include "daemon/ports/port_watch.hpp"

#include <algorithm>

namespace weft {
namespace {

constexpr Duration kPollWhileChoosing = 1s;
constexpr Duration kPollOnceChosen = 5s;
/// Links that start together come up a little apart, and another instance may be about to take its port.
constexpr unsigned kPollsBeforeMoving = 3;
/// After a power failure our switch may boot for minutes, and a port that has a manager may be on another subnet.
constexpr unsigned kPollsBeforeLeavingOurSubnet = 600;

bool is_unmanaged(const HostPort& port) {
    return port.can_hold_manager() && port.has_link && !port.has_manager && !port.has_remote_manager;
}

}  // namespace

PortWatch::PortWatch(Scheduler& loop, std::vector<HostPort> ports, std::vector<Guid> named, Guid own,
                     bool has_run_there, std::function<void(Guid)> on_better)
    : loop_(loop),
      ports_(std::move(ports)),
      named_(std::move(named)),
      own_(own),
      has_run_there_(has_run_there),
      on_better_(std::move(on_better)) {
    note(ports_);
}

void PortWatch::schedule_poll() {
    Scheduler& reader = reader_.scheduler();
    reader.post([this, &reader, pause = on_better_ ? kPollWhileChoosing : kPollOnceChosen] {
        reader.after(pause, [this] { loop_.post([this, ports = list_host_ports()] { note(ports); }); });
    });
}

void PortWatch::note(std::vector<HostPort> ports) {
    earlier_ = std::move(ports_);
    ports_ = std::move(ports);
    if (on_better_) keep_choosing();
    schedule_poll();
}

void PortWatch::keep_choosing() {
    if (std::ranges::any_of(ports_, [&](const HostPort& port) { return port.port.guid == own_ && port.has_link; })) {
        on_better_ = nullptr;
        return;
    }
    const std::vector<HostPort> choices = eligible_ports(ports_, named_);
    const auto better =
        std::ranges::find_if(choices, [](const HostPort& port) { return port.has_link && !port.has_manager; });
    polls_with_better_ = better == choices.end() ? 0 : polls_with_better_ + 1;
    if (polls_with_better_ < kPollsBeforeMoving) return;
    // Ports that are named together are on one subnet.
    const bool may_be_other_subnet = named_.empty() && has_run_there_ && better->has_remote_manager;
    if (may_be_other_subnet && polls_with_better_ < kPollsBeforeLeavingOurSubnet) return;
    own_ = better->port.guid;
    const auto move_to = on_better_;
    on_better_ = nullptr;
    move_to(own_);
}

std::vector<LocalPort> PortWatch::eligible() const {
    std::vector<LocalPort> ports;
    for (const HostPort& each : eligible_ports(ports_, named_)) ports.push_back(each.port);
    return ports;
}

std::vector<Problem> PortWatch::problems(const Status& status) const {
    std::vector<Problem> problems;
    // Until the first sweep has ended, any port may turn out to be on our subnet.
    if (status.has_link && !status.snapshot && status.state != SmState::standby) return problems;
    for (const HostPort& other : ports_) {
        const LocalPort& port = other.port;
        if (port.guid == status.port.guid || !is_unmanaged(other) ||
            (status.snapshot && status.snapshot->by_guid(port.guid)))
            continue;
        // A link that has only just come up has yet to be found by its manager.
        const auto was_unmanaged = [&](const HostPort& then) {
            return then.port.guid == port.guid && is_unmanaged(then);
        };
        if (std::ranges::any_of(earlier_, was_unmanaged))
            problems.push_back({"problem",
                                fmt::format("local port {} of {} has a link and no manager; to manage its subnet too, "
                                            "run systemctl enable --now "
                                            "weftd@{}",
                                            port.number, port.device, guid_text(port.guid)),
                                {port.guid}});
    }
    return problems;
}

}  // namespace weft
