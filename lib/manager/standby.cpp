#include "manager/standby.hpp"

#include "discover/pkey_reader.hpp"
#include "discover/virtual_reader.hpp"
#include "plan/m_key_plan.hpp"

namespace weft {
namespace {

/// A standby reads the whole fabric now and then, to know the LIDs of ports that will be down when it takes over.
constexpr unsigned kTicksPerLook = 30;
/// While it waits for the master to give out LIDs.
constexpr auto kLidPollInterval = 5s;
/// It also looks when its copy shows that the fabric has changed, but spends at most a tenth of its time on that.
constexpr Duration kCopyPollInterval = 1s;
constexpr unsigned kRestPerLook = 9;

}  // namespace

Task Standby::act() {
    const Election& election = services_.election;
    note_lids_and_cabling();
    services_.state.keys().remember(services_.context.fabric, seed_of(*services_.context.settings));
    if (election.state() != SmState::master) services_.observer.drift().clear();
    services_.publisher.publish(nullptr);
    services_.partitions.remember_hosts({.is_first_look = true});
    has_copy_ = services_.replication.followed() != nullptr;
    if (election.state() == SmState::standby) co_await keep_look();
    if (has_copy_) {
        services_.clients.stand_by();
        co_return note_copy();
    }
    if (election.state() == SmState::standby) co_await compare_partitions();
    if (election.state() == SmState::standby) co_await copy_from_master();
}

void Standby::note_copy() {
    if (services_.election.state() != SmState::standby) return;
    const replication::Partner* master = services_.replication.followed();
    const replication::Partner* leader = services_.replication.partner(services_.election.leader());
    // The election sees to a master that has fallen silent.
    if (!master && (!leader || leader->is_unreachable())) return;
    if (has_copy_ != (master != nullptr)) {
        has_copy_ = master != nullptr;
        return services_.queue.request(Depth::poll, {Reason::election});
    }
    if (!master || !master->standing()->is_master || !master->is_copied()) return;
    services_.partitions.note_copied_from(services_.election.leader());
    const std::string difference = services_.policy.difference_from_master();
    report_mismatch(difference.empty() ? ""
                                       : fmt::format("the partitions on the fabric are not ours: a takeover would {}; "
                                                     "give all managers the same partitions",
                                                     difference));
    services_.election.caught_up();
}

Standby::Copy Standby::present_copy() const { return {services_.state.lfts(), services_.context.settings}; }

void Standby::note_look_start() {
    copy_poll_.stop();
    copy_at_look_ = present_copy();
    look_started_ = services_.context.scheduler.now();
}

Task Standby::keep_look() {
    const SweepContext& context = services_.context;
    co_await read_pkeys(context, context.fabric.end_ports());
    // Under other settings the master may have given them other P_Keys.
    const std::shared_ptr<const Fabric> earlier = settings_at_last_look_ == context.settings ? last_look_ : nullptr;
    settings_at_last_look_ = context.settings;
    if (context.settings->runs_virtual_ports()) {
        co_await look_at_virtual_ports(context, carrier_ports(context.fabric), earlier.get());
    }
    last_look_ = std::make_shared<const Fabric>(context.fabric);
    const Duration rest = (context.scheduler.now() - look_started_) * kRestPerLook;
    copy_poll_.start(std::max(rest, kCopyPollInterval), [this] { look_again_if_outdated(); });
}

void Standby::look_again_if_outdated() {
    if (services_.election.state() != SmState::standby) return;
    if (services_.state.lfts() && present_copy() != copy_at_look_) return services_.queue.request(Depth::poll);
    copy_poll_.start(kCopyPollInterval, [this] { look_again_if_outdated(); });
}

void Standby::tick() {
    if (services_.election.state() != SmState::standby) return;
    if (ticks_ % kTicksPerLook == 0) services_.queue.request(Depth::poll);
    ++ticks_;
}

void Standby::note_lids_and_cabling() {
    const Fabric& fabric = services_.context.fabric;
    LidMap seen;
    for (const PortRef ref : fabric.end_ports()) {
        const Port& port = fabric[ref];
        if (fabric.is_running(ref) && port.lid() != 0 && port.lid() + port.lid_count() <= kMaxUnicastLid + 1U)
            seen[port.guid] = {port.lid(), static_cast<std::uint16_t>(port.lid_count())};
    }
    services_.state.lids().remember(seen);
    sightings_.last = build_network(fabric, seen, services_.context.settings->max_op_vls);
    if (!sightings_.fullest || sightings_.last->links.size() >= sightings_.fullest->links.size())
        sightings_.fullest = sightings_.last;
}

PortRef Standby::trusted_master() const {
    return services_.publisher.snapshot()->by_guid(services_.election.trusted_leader());
}

Task Standby::compare_partitions() {
    const std::string mismatch = co_await services_.partitions.compare(trusted_master());
    report_mismatch(mismatch);
}

void Standby::report_mismatch(const std::string& mismatch) {
    if (!mismatch.empty() && mismatch != partition_mismatch_)
        services_.context.events.emit(event::kPartitionProblem, "{}", mismatch);
    partition_mismatch_ = mismatch;
}

Task Standby::copy_from_master() {
    const Fabric& fabric = services_.context.fabric;
    const PortRef master = trusted_master();
    if (master && fabric[master].lid() != 0 && fabric[fabric.local].lid() != 0) {
        co_await read_pkeys(services_.context, std::vector(1, fabric.local));
        services_.clients.stand_by(fabric[master].lid());
        co_return;
    }
    services_.clients.stand_by();
    services_.election.caught_up();
    if (master) lid_poll_.start(kLidPollInterval, [this] { services_.queue.request(Depth::poll); });
}

}  // namespace weft
