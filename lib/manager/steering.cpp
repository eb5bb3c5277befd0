// What operators order, and what the counters make the manager do.
#include "manager/loop.hpp"
#include "perf/link_words.hpp"
#include "plan/pkey_plan.hpp"
#include "plan/port_plan.hpp"
#include "plan/redundancy.hpp"
#include "state/steering_memory.hpp"

namespace weft {

void Manager::Loop::obey(const Order& order) {
    using Kind = Order::Kind;
    if (order.kind == Kind::none) return;
    if (order.kind == Kind::sweep) return sweep_everything();
    if (order.kind == Kind::reroute) return reroute();
    if (order.kind == Kind::disable_port || order.kind == Kind::enable_port) return switch_port(order);
    policy::Steering changed = *steering_;
    if (order.kind == Kind::edit_partition) changed.edit(order.pkey, order.edit);
    for (const Place& place : order.places)
        order.kind == Kind::drain ? void(changed.drained.insert(place)) : void(changed.drained.erase(place));
    events_.emit(event::kDetail.at(Level::info), "{} {}",
                 order.kind == Kind::drain     ? "draining"
                 : order.kind == Kind::undrain ? "taking back"
                                               : "changing",
                 order.subject);
    // A standby has given no port a key.
    if (election_.state() != SmState::master) changed.revoked = steering_->revoked;
    steer(std::move(changed));
    if (order.kind == Kind::edit_partition) adopt(configured_, false);
    wants_plan_ = true;
    request(Depth::poll);
}

void Manager::Loop::steer(policy::Steering steering) {
    steering_ = std::make_shared<const policy::Steering>(std::move(steering));
    planner_.drain(steering_->drained);
    try {
        remember_steering(outside_.store, outside_.transport.local_port().guid, *steering_);
    } catch (const Error& error) {
        events_.emit(event::kDetail.at(Level::error), "{}", error.what());
    }
}

/// A host that has never been seen cannot have had the key from us.
void Manager::Loop::forget_completed_revocations() {
    if (steering_->revoked.empty()) return;
    policy::Steering steering = *steering_;
    const std::uint64_t fingerprint = pkey_fingerprint(*context_.settings);
    std::erase_if(steering.revoked, [&](const auto& entry) {
        const PortRef port = snapshot_->by_guid(entry.first);
        if (!port) return !hosts_.hosts()->contains(entry.first);
        return snapshot_->fabric()[port].written.pkeys == fingerprint;
    });
    if (steering != *steering_) steer(std::move(steering));
}

void Manager::Loop::report_hidden_partitions() {
    if (!configured_.partitions) return;
    for (const auto& [pkey, edit] : steering_->partitions) {
        const policy::Partition* hidden = configured_.partitions->find(pkey);
        if (!hidden || edit.fate == policy::PartitionEdit::Fate::kept) continue;
        const bool is_removed = edit.fate == policy::PartitionEdit::Fate::removed;
        events_.emit(event::kDetail.at(Level::warning),
                     "the configured partition {} ({:#06x}) is not in force, as weftctl has {}", quote(hidden->name),
                     pkey,
                     is_removed ? "removed it; that is forgotten once a reload finds the configuration without it"
                                : "given its P_Key to " + quote(edit.name));
    }
}

/// Polling also restarts a link that is up.
void Manager::Loop::switch_port(const Order& order) {
    const Place place = order.places.front();
    const PortRef port{fabric_.find(place.first), place.second};
    if (!election_.may_write() || !port || port.number > fabric_[port.node].port_count()) return;
    const bool disables = order.kind == Order::Kind::disable_port;
    events_.emit(event::kDetail.at(Level::info), "{} {}", disables ? "disabling" : "starting", order.subject);
    Attribute info = port_info_for_set(fabric_[port].info, PortState::unchanged);
    info.set(IB_PORT_PHYS_STATE_F, disables ? physical::kDisabled : physical::kPolling);
    orders_.set(target_of(fabric_, port), SmpAttribute::port_info, fabric_.port_info_modifier(port), info,
                [this, place, name = order.subject](const Reply& reply) {
                    // The answer is lost if it had to cross that link.
                    if (reply.answered && !reply.ok())
                        events_.emit(event::kDetail.at(Level::error), "{} refuses: {}", name, reply.problem());
                    request(place.first, Depth::ports);
                });
}

void Manager::Loop::review_counters() {
    constexpr std::size_t kMostLinksNamed = 16;
    const Settings& settings = *context_.settings;
    const perf::Readings& readings = *counters_.readings();
    if (!snapshot_) return;
    const Fabric& fabric = snapshot_->fabric();
    const perf::Round& round = readings.history.empty() ? readings.found : *readings.history.back();
    const std::vector<perf::LinkErrors> links = perf::errors_by_link(fabric, round);
    for (std::size_t i = 0; settings.perfmgr_log_errors && i < std::min(links.size(), kMostLinksNamed); ++i)
        events_.emit(event::kDetail.at(Level::warning), "{}; {}", perf::link_name(*snapshot_, links[i].port),
                     perf::errors_text(links[i].counts, round.length));
    if (readings.history.empty()) return;
    std::size_t congested = 0;
    for (const auto& [place, reading] : readings.ports) {
        const double wait = reading.wait_per_second * in_seconds(round.length);
        const PortRef port{fabric.find(place.first), place.second};
        if (settings.perfmgr_xmit_wait_log && wait > settings.perfmgr_xmit_wait_threshold && port &&
            congested++ < kMostLinksNamed)
            events_.emit(event::kDetail.at(Level::info), "{} is congested; XmitWait rose by {:.0f}", fabric.name(port),
                         wait);
    }
    // One link in a round, so that a cause that many share does not empty the fabric at once.
    for (const perf::LinkErrors& link : links) {
        const double per_minute = static_cast<double>(perf::cable_errors(link.counts)) * 60 / in_seconds(round.length);
        const std::vector<Place> places = places_of(fabric, link.port);
        const bool is_drained =
            steering_->drained.contains(places.front()) || steering_->drained.contains(places.back());
        if (settings.drain_error_rate == 0 || per_minute <= settings.drain_error_rate) return;
        // Pulling a cable makes errors too, and those before it may be another cable's.
        if (link.counts[perf::kLinkDowns] > 0) continue;
        if (!fabric.is_trunk(link.port) || is_drained || !hosts_cut_off(fabric, steering_->drained, places).empty())
            continue;
        return obey({Order::Kind::drain,
                     {places.front()},
                     perf::link_name(*snapshot_, link.port) + ", which has passed drain_error_rate"});
    }
}

}  // namespace weft
