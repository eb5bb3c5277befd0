#include "manager/virtual_setup.hpp"

#include "access/table_blocks.hpp"
#include "base/text.hpp"
#include "model/hosted_ports.hpp"

namespace weft {

void admit_virtual_ports(const Services& services, const Plan& plan) {
    if (!plan.virtual_ports || plan.is_repair_only || plan.moves_only_routes) return;
    const SweepContext& context = services.context;
    const Fabric& fabric = context.fabric;
    std::vector<Place> strangers;
    for (const Place& place : plan.virtual_ports->changed) {
        const PortRef port = fabric.port_at(place);
        if (!port || !fabric[port].peer) continue;
        if (fabric[fabric[port].peer.node].is_switch()) context.held[fabric[port].peer].written.pkeys = 0;
        const std::shared_ptr<const Virtualization> held = fabric[port].virtualization;
        if (!held) continue;
        Virtualization admitted = arranged(*held, held->all(), carrier_plan(plan, fabric, port));
        if (admitted.ports.size() > held->ports.size()) strangers.push_back(place);
        if (admitted != *held)
            context.held[port].virtualization = std::make_shared<const Virtualization>(std::move(admitted));
    }
    // The SA has been serving without these, although they were running.
    if (services.publisher.snapshot()) services.reregistration.add(strangers);
}

VirtualSetup::VirtualSetup(const Services& services, VirtualHosts& hosts, const Plan& plan)
    : services_(services), context_(services.context), fabric_(context_.fabric), hosts_(hosts), plan_(plan) {
    if (!plan.virtual_ports || plan.is_repair_only || plan.moves_only_routes || hosts.all().empty()) return;
    policy_.emplace(fabric_, *plan.settings);
    fingerprint_ = pkey_fingerprint(*plan.settings);
    for (const auto& [place, host] : hosts.all()) {
        if (plan.virtual_ports->contested.contains(place)) hosts.request_sparingly(*host, {VirtualDepth::identities});
        const PortRef port = fabric_.port_at(place);
        if (!port || !fabric_[port].virtualization) continue;
        if (fabric_[port].info[IB_PORT_SMLID_F] != plan.sm_lid) called_over_.push_back(port);
        const CarrierPlan* carrier = carrier_plan(plan, fabric_, port);
        if (!carrier || (host->set_up_for == fingerprint_ && !plan.virtual_ports->changed.contains(place))) continue;
        const Virtualization& held = *fabric_[port].virtualization;
        Job job{host, port, carrier, held.all()};
        if (held.own) job.ports.insert(job.ports.begin(), *held.own);
        jobs_.push_back(std::move(job));
    }
}

const PKeys& VirtualSetup::keys_of(const Job& job, const VirtualPort& port) {
    static const PKeys kLeast{policy::kDefaultPartition};
    if (port.index == 0) return policy_->keys_of(job.physical);
    return job.plan->find(port) ? policy_->keys_of_virtual(port.guid) : kLeast;
}

Task VirtualSetup::revoke() {
    for (Job& job : jobs_) plan_revocation(job);
    co_await write(Change::pkeys, false);
    for (Job& job : jobs_) {
        // The SA must not honour a key that could not be taken away.
        for (const Goal& goal : job.goals)
            if (goal.port->pkeys && *goal.port->pkeys != *goal.pkeys) goal.port->pkeys = nullptr;
        if (!job.goals.empty()) store(job, false);
    }
}

/// Index 0 may share the physical port's table, which then has its keys taken at the right time.
void VirtualSetup::plan_revocation(Job& job) {
    for (VirtualPort& port : job.ports) {
        if (port.index == 0 || port.state != PortState::active || !port.pkeys) continue;
        PKeys left = without_revoked(*port.pkeys, keys_of(job, port));
        if (left != *port.pkeys) job.goals.push_back({&port, std::move(left)});
    }
}

void VirtualSetup::plan_grants(Job& job) {
    job.goals.clear();
    if (job.has_failed || job.host->is_refused) return;
    const PortRef facing = fabric_[job.physical].peer;
    const bool is_filtered = enforces_partitions(fabric_, facing);
    const Written& written = fabric_[facing].written;
    const bool is_ready = fabric_[job.physical].pkeys && fabric_[job.physical].written.pkeys == fingerprint_ &&
                          (!is_filtered || (fabric_[facing].pkeys && written.pkeys == fingerprint_));
    if (!is_ready) {
        job.has_failed = true;
        return hosts_.note_failure(*job.host, "");
    }
    for (VirtualPort& port : job.ports) {
        if (!port.pkeys || (port.index != 0 && !job.plan->find(port))) continue;
        // A key that the switch port has no room for would give paths that lead nowhere.
        PKeys keys = is_filtered ? without_revoked(keys_of(job, port), *fabric_[facing].pkeys) : keys_of(job, port);
        std::erase(keys, 0);
        if (keys.empty()) continue;
        const auto earlier = job.host->before_drift.find(port.index);
        const PKeys& held = earlier == job.host->before_drift.end() ? *port.pkeys : *earlier->second;
        PKeys table = place_pkeys(keys, plan_.settings->keep_pkey_indexes ? held : PKeys{}, port.partition_cap, true);
        if (port.index == 0 && fabric_[job.physical].pkeys->size() <= port.partition_cap)
            table = *fabric_[job.physical].pkeys;
        if (keys.size() > port.partition_cap)
            context_.events.emit(event::kPartitionProblem.on(job.host->place), "{} has room for {} of its {} P_Keys",
                                 title_of(fabric_, {job.physical, &port}), port.partition_cap, keys.size());
        job.keyed.insert(port.index);
        if (table != *port.pkeys) job.goals.push_back({&port, std::move(table)});
    }
}

void VirtualSetup::plan_activation(Job& job, bool has_routes) {
    for (const Goal& goal : job.goals)
        if (!goal.port->pkeys || *goal.port->pkeys != *goal.pkeys) job.keyed.erase(goal.port->index);
    job.goals.clear();
    const bool is_given_up = job.host->is_refused && job.host->is_on_probation;
    for (VirtualPort& port : job.ports) {
        if (port.index == 0 && port.state == PortState::init && !is_given_up)
            job.goals.push_back({&port, std::nullopt, fabric_[job.physical].lid()});
        const PlannedPort* planned = job.plan->find(port);
        if (!planned || job.plan->serves(port) || job.has_failed || !job.keyed.contains(port.index)) continue;
        const PortRef facing = fabric_[job.physical].peer;
        const bool needs_route = planned->lid != 0 && fabric_[facing.node].is_switch();
        if (has_routes && (!needs_route || forwarding_of(fabric_[facing.node]).sends(planned->lid, facing.number))) {
            job.goals.push_back({&port, std::nullopt, planned->lid});
            continue;
        }
        job.has_failed = true;
        // It is not the host's fault if the whole plan is not on the wire.
        hosts_.note_failure(*job.host, has_routes ? "cannot be given the routes for another LID" : "");
    }
}

Task VirtualSetup::finish(bool has_routes) {
    std::erase_if(called_over_, [&](PortRef port) { return fabric_[port].info[IB_PORT_SMLID_F] != plan_.sm_lid; });
    services_.reregistration.tell_virtual_ports(called_over_);
    for (Job& job : jobs_) plan_grants(job);
    co_await write(Change::pkeys, true);
    bool starts_any = false;
    for (Job& job : jobs_) {
        plan_activation(job, has_routes);
        store(job, true);
        starts_any |= !job.goals.empty() && job.goals.back().port->index != 0;
    }
    if (starts_any) services_.publisher.publish(plan_.tables, PortState::init);
    co_await write(Change::activation, true);
    for (Job& job : jobs_) conclude(job);
}

Task VirtualSetup::write(Change change, bool needs_turn) {
    std::vector<Job*> together;
    const auto is_guests = [](const Goal& goal) { return goal.port->index != 0; };
    const auto changes_running_keys = [](const Goal& goal) {
        return goal.pkeys && goal.port->state == PortState::active;
    };
    for (Job& job : jobs_) {
        if (job.goals.empty()) continue;
        // A physical port whose index 0 is not set up is out of service anyway.
        const bool is_untried = !hosts_.trial().has_passed(change) && std::ranges::any_of(job.goals, is_guests);
        const bool is_admitted = !is_untried || !needs_turn || hosts_.trial().admit(job.host->place, change);
        if (!is_admitted) {
            job.is_put_off = true;
            for (const Goal& goal : job.goals) job.keyed.erase(goal.port->index);
            std::erase_if(job.goals, is_guests);
        }
        if (std::ranges::any_of(job.goals, changes_running_keys)) services_.clients.administration().expect_snapshot();
        if (is_untried && is_admitted)
            co_await write(job, change);
        else
            together.push_back(&job);
    }
    const auto work = [&](std::size_t number) { return write(*together[number], change); };
    Task all = for_each_port(context_, together.size(), work);
    co_await all;
}

Task VirtualSetup::write(Job& job, Change change) {
    VirtualHost& host = *job.host;
    PortLine line(context_, host.place, PortLine::prompt(*context_.settings));
    VirtualWriter writer(line, host.checks, host.place, pkey_blocks(fabric_, job.physical));
    for (const Goal& goal : job.goals) {
        VirtualPort& port = *goal.port;
        const bool starts = !goal.pkeys && port.state == PortState::init && port.index != 0;
        bool is_done = !line.is_late();
        if (is_done && goal.pkeys) is_done = co_await writer.write_pkeys(port, *goal.pkeys);
        if (is_done && !goal.pkeys) is_done = co_await writer.activate(port, goal.lid);
        if (!is_done) {
            note_failure(job, writer);
            break;
        }
        if (port.index != 0) hosts_.trial().pass(change);
        if (starts)
            context_.events.emit(event::kVirtualPort.on(host.place, {port.guid, 0}), "{} is up; GUID {}{}",
                                 title_of(fabric_, {job.physical, &port}), guid_text(port.guid),
                                 port.needs_lid ? fmt::format(", LID {}", port.lid) : "");
    }
    hosts_.note_delay(host, line.waited());
}

void VirtualSetup::note_failure(Job& job, const VirtualWriter& writer) {
    VirtualHost& host = *job.host;
    job.has_failed = true;
    if (!writer.problem().empty()) hosts_.trial().fail(host.place);
    if (writer.is_contrary()) {
        hosts_.refuse(host, writer.problem());
        // The Set may have reached the physical port, and the undoing may not have.
        Written& written = context_.held[job.physical].written;
        written.pkeys_known = false;
        written.pkeys = 0;
        services_.queue.request(host.place.first, Depth::everything, {Reason::replan});
        hosts_.request(host, {VirtualDepth::everything});
    }
    // One that was switched on in vain is switched off again at once.
    if (!writer.is_contrary() || !host.is_on_probation) hosts_.note_failure(host, writer.problem());
}

/// With `lists_goals`, the ports that are about to start count as in service, at the LIDs that they will have.
void VirtualSetup::store(const Job& job, bool lists_goals) const {
    Virtualization held{fabric_[job.physical].virtualization->info};
    auto goal = job.goals.begin();
    for (const VirtualPort& port : job.ports) {
        const bool is_goal = lists_goals && goal != job.goals.end() && goal->port == &port;
        const Lid lid = is_goal ? (goal++)->lid : port.lid;
        if (port.index == 0) {
            held.own = port;
        } else if (job.plan->serves(port) || (is_goal && port.state == PortState::init)) {
            held.ports.push_back(port);
            held.ports.back().lid = lid;
        } else {
            held.waiting.push_back(port);
        }
    }
    std::shared_ptr<const Virtualization>& stored = context_.held[job.physical].virtualization;
    if (held != *stored) stored = std::make_shared<const Virtualization>(std::move(held));
}

void VirtualSetup::conclude(Job& job) {
    VirtualHost& host = *job.host;
    store(job, false);
    host.set_up_for = fingerprint_;
    host.is_unfinished = job.has_failed || job.is_put_off;
    if (!job.has_failed && !job.is_put_off && !host.is_refused) {
        if (host.is_on_probation) hosts_.trial().pass(Change::enabling);
        host.is_on_probation = false;
        host.before_drift.clear();
        if (!job.ports.empty()) hosts_.note_success(host);
    }
    hosts_.trial().leave(host.place);
}

}  // namespace weft
