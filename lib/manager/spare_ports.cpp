#include "manager/spare_ports.hpp"

#include "base/error.hpp"

namespace weft {
namespace {

/// No trap can tell us that our own link is down, and a standby gives its master up after 0.8 s.
constexpr auto kOwnLinkInterval = 100ms;
/// After a move that no sweep has followed, so that two ports that are both of no use do not take turns for ever.
constexpr auto kPauseAfterMove = 10s;

bool is_link_down(const Attribute& port_info) {
    return static_cast<PortState>(port_info[IB_PORT_STATE_F]) == PortState::down;
}

}  // namespace

void SparePorts::follow(const std::shared_ptr<const Snapshot>& snapshot) {
    if (!ports_ || !snapshot || snapshot == subnet_) return;
    subnet_ = snapshot;
    is_fresh_ = true;
    next_search_ = {};
    foreign_.clear();
    for (const LocalPort& port : ports_->host().ports()) {
        const Fabric& fabric = subnet_->fabric();
        const PortRef seen = subnet_->by_guid(port.guid);
        if (seen && fabric[seen].peer) neighbours_[port.guid] = fabric[fabric.end_port_of(fabric[seen].peer)].guid;
    }
    report_excluded_ports();
    if (watch_.running() || !has_spare()) return;
    watch_ = watch_link();
    watch_.start();
}

bool SparePorts::replace() {
    if (!subnet_) return false;
    if (is_fresh_ && has_spare()) is_hopeful_ = true;
    is_fresh_ = false;
    start_search();
    return is_hopeful_;
}

std::vector<LocalPort> SparePorts::candidates() const {
    std::vector<LocalPort> ports = ports_->host().ports();
    const Guid own = ports_->local_port().guid;
    std::erase_if(ports, [&](const LocalPort& port) { return port.guid == own || !is_allowed(port.guid); });
    std::stable_partition(ports.begin(), ports.end(), [this](const LocalPort& port) { return was_spare(port); });
    return ports;
}

/// The other managers would ignore us on any other port, and elect a second master.
bool SparePorts::is_allowed(Guid port) const {
    const Settings& settings = *context_.settings;
    // An empty list says that there are no others.
    return !settings.excludes_manager(port) || settings.allowed_sm_guids->empty();
}

bool SparePorts::was_spare(const LocalPort& port) const {
    const PortRef seen = subnet_->by_guid(port.guid);
    // One that is absent may be back before a sweep has seen it.
    return seen ? !subnet_->fabric().can(seen, capability::kIsSm) : neighbours_.contains(port.guid);
}

bool SparePorts::has_spare() const {
    return std::ranges::any_of(candidates(), [this](const LocalPort& port) { return was_spare(port); });
}

void SparePorts::report_excluded_ports() {
    for (const LocalPort& port : ports_->host().ports()) {
        if (is_allowed(port.guid) || !was_spare(port) || reported_.contains(port.guid)) continue;
        reported_.insert(port.guid);
        context_.events.emit(event::kLocalPort.at(Level::warning).about(port.guid),
                             "{} port {} is on this subnet, but cannot stand in for our port; add {:#018x} to "
                             "allowed_sm_guids of every manager",
                             port.device, port.number, port.guid);
    }
}

Task SparePorts::watch_link() {
    bool had_link = true;
    do {
        co_await Pause{context_.scheduler, kOwnLinkInterval};
        const LocalPort own = ports_->local_port();
        const std::shared_ptr<PortProbe> probe = probe_of(own);
        if (!probe) continue;
        const Reply reply = co_await probe->read_port_info(keys_of(own.guid));
        if (!reply.ok() || own.guid != ports_->local_port().guid) continue;
        const bool has_link = !is_link_down(reply.data);
        if (had_link && !has_link) {
            // A sweep that is running would first wait for its SMPs to time out.
            start_search();
            hooks_.link_down();
        }
        had_link = has_link;
    } while (has_spare());
}

/// Not at once, as a move ends the sweep that may have called us.
void SparePorts::start_search() {
    if (search_.running() || start_.running() || context_.scheduler.now() < next_search_) return;
    start_.start(0s, [this] {
        search_ = search();
        search_.start();
    });
}

Task SparePorts::search() {
    const std::vector<LocalPort> ports = candidates();
    for (const LocalPort& port : ports) {
        const bool is_usable = co_await is_free_and_on_subnet(port);
        if (!is_usable) continue;
        is_hopeful_ |= is_fresh_;
        try {
            hooks_.move_to(port);
        } catch (const Error& error) {
            context_.events.emit(event::kLocalPort.at(Level::warning).about(port.guid),
                                 "cannot move to a spare port: {}", error.what());
            continue;
        }
        is_hopeful_ = is_fresh_ = false;
        next_search_ = context_.scheduler.now() + kPauseAfterMove;
        co_return;
    }
    if (!is_hopeful_) co_return;
    is_hopeful_ = is_fresh_ = false;
    hooks_.gave_up();
}

/// Its cable may have been moved since the last sweep, so the port is judged by what is behind it now.
TaskFor<bool> SparePorts::is_free_and_on_subnet(LocalPort port) {
    const std::shared_ptr<PortProbe> probe = probe_of(port);
    if (!probe) co_return false;
    const Reply own = co_await probe->read_port_info(keys_of(port.guid));
    if (!own.ok()) co_return false;
    if (is_link_down(own.data)) {
        foreign_.erase(port.guid);
        co_return false;
    }
    if ((own.data[IB_PORT_CAPMASK_F] & capability::kIsSm) != 0 || foreign_.contains(port.guid)) co_return false;
    const Reply neighbour = co_await probe->read_neighbour(keys_behind(port));
    // Not by the node's GUID, since an adapter may have a port on each of two subnets.
    if (neighbour.ok() && subnet_->by_guid(neighbour.data.wide(IB_NODE_PORT_GUID_F))) co_return true;
    if (neighbour.ok() || !subnet_->by_guid(port.guid)) foreign_.insert(port.guid);
    co_return false;
}

std::shared_ptr<PortProbe> SparePorts::probe_of(const LocalPort& port) {
    std::shared_ptr<PortProbe>& probe = probes_[port.guid];
    if (probe && !probe->is_lost()) return probe;
    try {
        probe = std::make_shared<PortProbe>(ports_->host().connect(port, LocalPorts::Use::watch), context_.scheduler);
    } catch (const Error&) {
        probe = nullptr;  // Its device is gone.
    }
    return probe;
}

/// The likeliest first. A change of keys may have reached the port since it was last read.
std::vector<std::uint64_t> SparePorts::keys_of(Guid port) const {
    std::vector<std::uint64_t> keys = context_.all_keys_of(port);
    const PortRef seen = subnet_->by_guid(port);
    if (!seen) return keys;
    const PortRef live = context_.fabric.port_at(subnet_->fabric().place(seen));
    const auto last = live && context_.fabric[live].known ? context_.fabric[live].m_key : subnet_->fabric()[seen].m_key;
    std::erase(keys, last);
    keys.insert(keys.begin(), last);
    return keys;
}

/// A port that has never been on our subnet shows its switch no key of ours.
std::vector<std::uint64_t> SparePorts::keys_behind(const LocalPort& port) const {
    const auto neighbour = neighbours_.find(port.guid);
    return neighbour == neighbours_.end() ? std::vector<std::uint64_t>{0} : keys_of(neighbour->second);
}

}  // namespace weft
