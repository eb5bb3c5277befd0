#include "manager/hardware_watch.hpp"

#include "manager/lost_memberships.hpp"
#include "model/dismissals.hpp"

namespace weft {
namespace {

void follow_managers(Hardware& hardware, const std::map<Guid, std::string>& absent, WallTime now) {
    std::erase_if(hardware.lost_managers, [&](const auto& manager) { return !absent.contains(manager.first); });
    for (auto& [place, dismissal] : hardware.dismissed)
        if (place.second == kManagerPort && !absent.contains(place.first)) dismissal.is_void = true;
    for (const auto& [guid, name] : absent)
        if (!is_dismissed(hardware, {guid, kManagerPort}))
            hardware.lost_managers.emplace(guid, SeenNode{.name = name, .gone = now});
}

}  // namespace

/// One update, which runs off the loop.
struct HardwareWatch::Work {
    void run() {
        const Hardware& before = *look.hardware;
        const Fabric& fabric = look.snapshot->fabric();
        if (is_first) missing_before = find_missing(before);
        if (!is_first && has_only_new_snapshot && is_in_step(before, fabric)) return;
        HardwareUpdate update = next_hardware(before, fabric, now);
        follow_former_ports(update, *look.partitions);
        follow_managers(update.hardware, look.absent_managers, now);
        missing = find_missing(update.hardware);
        replacements = std::move(update.replacements);
        result =
            update.hardware == before ? look.hardware : std::make_shared<const Hardware>(std::move(update.hardware));
    }

    Look look;
    WallTime now;
    /// Since this manager began to keep the record.
    bool is_first = false;
    bool has_only_new_snapshot = false;

    std::vector<Missing> missing_before;
    /// Null if there is no news.
    std::shared_ptr<const Hardware> result;
    std::vector<Missing> missing;
    std::vector<Replacement> replacements;
};

HardwareWatch::HardwareWatch(const Services& services, Action on_change)
    : services_(services),
      on_change_(std::move(on_change)),
      log_(services.context.scheduler, services.context.events) {}

bool HardwareWatch::keeps_record() const {
    const Election& election = services_.election;
    if (election.may_write()) return true;
    return election.state() == SmState::standby && !services_.replication.followed();
}

HardwareWatch::Look HardwareWatch::look() const {
    Look now{services_.state.hardware(), services_.publisher.snapshot(), services_.context.settings->partitions};
    const KnownManagers& partners = services_.state.partners();
    now.absent_managers.insert(partners.ports.begin(), partners.ports.end());
    for (const PeerManager& peer : services_.election.peers())
        if (peer.answers) now.absent_managers.erase(peer.guid);
    const Fabric& fabric = now.snapshot->fabric();
    if (fabric.local) now.absent_managers.erase(fabric[fabric.end_port_of(fabric.local)].guid);
    return now;
}

void HardwareWatch::note_sweep() {
    if (is_working_) return;
    // Without a link there is no snapshot, and nothing can be told of the rest.
    if (!keeps_record() || !services_.publisher.snapshot()) {
        last_ = {};
        return log_.stop();
    }
    Look now = look();
    if (now == last_) return;
    const bool is_first = !last_.snapshot;
    last_.snapshot = now.snapshot;
    const bool has_only_new_snapshot = now == last_;
    if (is_first) last_ = {};
    Scheduler& scheduler = services_.context.scheduler;
    const auto work = std::make_shared<Work>(Work{std::move(now), scheduler.date(), is_first, has_only_new_snapshot});
    is_working_ = true;
    scheduler.offload(
        WorkQueue::queries, [work] { work->run(); },
        [this, work, alive = std::weak_ptr(alive_)] {
            if (!alive.expired()) conclude(*work);
        });
}

void HardwareWatch::conclude(Work& work) {
    is_working_ = false;
    // An order or a copy may have changed the record meanwhile.
    if (keeps_record() && services_.state.hardware() == work.look.hardware) {
        last_ = std::move(work.look);
        if (work.is_first) log_.resume(work.missing_before);
        if (work.result) log_.note(*work.result, work.missing, work.replacements);
        if (work.result && work.result != last_.hardware) {
            last_.hardware = work.result;
            services_.state.remember_hardware(work.result);
            on_change_();
        }
    }
    note_sweep();
}

void HardwareWatch::forget(const std::vector<Place>& places) {
    const WallTime now = services_.context.scheduler.date();
    services_.state.remember_hardware(
        std::make_shared<const Hardware>(without(*services_.state.hardware(), places, now)));
    on_change_();
    note_sweep();
}

std::map<Place, std::string> HardwareWatch::lost_links() const {
    const std::shared_ptr<const Hardware>& hardware = services_.state.hardware();
    if (listed_.lock() != hardware) {
        listed_ = hardware;
        lost_trunks_.clear();
        for (const auto& [near, cable] : hardware->cables)
            if (cable.gone && hardware->nodes.at(near.first).is_switch() &&
                hardware->nodes.at(cable.far.first).is_switch())
                lost_trunks_.push_back(near);
    }
    // Such a port only counts as down, and is among the problems.
    const auto is_unreadable = [this](Place end) {
        return services_.context.quarantine.holds({end, DeviceFault::unreadable_port});
    };
    std::map<Place, std::string> lost;
    for (const Place& near : lost_trunks_) {
        const Place far = hardware->cables.at(near).far;
        if (!is_unreadable(near) && !is_unreadable(far)) lost.emplace(near, hardware->name(near, far));
    }
    return lost;
}

}  // namespace weft
