#include "manager/master.hpp"

#include <cassert>

#include "discover/adaptive_probe.hpp"
#include "discover/lft_reader.hpp"
#include "discover/pkey_reader.hpp"
#include "manager/virtual_setup.hpp"
#include "plan/m_key_plan.hpp"
#include "plan/partition_report.hpp"
#include "program/link_restarter.hpp"
#include "program/pkey_writer.hpp"
#include "program/sm_lid_writer.hpp"
#include "routing/graph/graph.hpp"

namespace weft {
namespace {

/// Takes out the cables that have gone. What has come and is still there, and all other news, stays for the next plan.
std::vector<CableChange> take_lost_cables(Delta& delta) {
    std::vector<CableChange> cables = std::exchange(delta.cables, {});
    std::map<Place, const CableChange*> latest;
    for (const CableChange& cable : cables) {
        latest[cable.place] = &cable;
        if (!cable.is_trunk) delta.changed.insert({cable.place.first, cable.far_node});
    }
    for (const auto& [place, cable] : latest)
        if (cable->up) delta.cables.push_back(*cable);
    std::erase_if(cables, [](const CableChange& cable) { return cable.up; });
    return cables;
}

}  // namespace

Master::Master(const Services& services, Sightings& sightings)
    : services_(services),
      context_(services.context),
      planner_(services, sightings),
      read_back_(context_,
                 [this](const std::vector<Drift>& drift) {
                     // Whoever did that may be a master that is still at work.
                     services_.queue.request(Depth::poll, {Reason::replan, Reason::election});
                     services_.observer.drift().note(drift);
                 }),
      congestion_(context_, services.gmps),
      counters_(services),
      m_keys_(services),
      own_link_(services),
      virtual_ports_(services) {
    services_.reregistration.start();
}

Master::~Master() {
    services_.reregistration.stop();
    services_.gmps.abandon();
}

Task Master::act(Sweep& sweep) {
    delta_.merge(sweep.delta);
    owes_announcement_ |= sweep.is_heavy;
    if (sweep.is_heavy) virtual_ports_.hosts().forgive_all();
    co_await virtual_ports_.observe(delta_);
    const bool has_news = !delta_.empty() || owes_job_routes();
    if (has_news) co_await configure(sweep);
    if (planner_.routed_plan()) co_await services_.clients.write_multicast_top(*planner_.routed_plan());
    if (!has_news) services_.publisher.update_managers();
    virtual_ports_.resume();
}

Task Master::conclude(Sweep& sweep) {
    const Plan* plan = planner_.routed_plan();
    multicast::TableWriter& multicast = services_.clients.multicast();
    const auto is_sweep_due = [this] { return !services_.queue.empty() || needs_sweep(); };
    const bool may_read_back = !services_.queue.has(Reason::restart);
    // A plan that has given way is followed by a repair.
    if (may_read_back && sweep.failures.empty() && is_sweep_due() && delta_.empty())
        co_await read_back_.take_turn_if_starved(plan, multicast);
    std::ranges::copy(multicast_failures_, std::back_inserter(sweep.failures));
    multicast_failures_.clear();
    services_.observer.retries().note(sweep.failures);
    if (may_read_back && !is_sweep_due()) read_back_.resume(plan, multicast);
    if (!plan && !planner_.hung_engine().empty())
        services_.election.step_down(
            fmt::format("routing engine {} hangs and no other can route the fabric", planner_.hung_engine()));
}

void Master::tick() {
    virtual_ports_.poll();
    const bool has_engine_returned = !planner_.hung_engine().empty() && !services_.policy.router()->has_hung_engine();
    if (has_engine_returned && !planner_.routed_plan()) services_.queue.note(Reason::replan);
}

void Master::note_multicast_failures(const std::vector<Failure>& failures, bool is_sweeping) {
    if (is_sweeping)
        std::ranges::copy(failures, std::back_inserter(multicast_failures_));
    else
        services_.observer.retries().note(failures);
}

bool Master::needs_sweep() const {
    return virtual_ports_.needs_sweep() || (planner_.routed_plan() && services_.clients.needs_sweep()) ||
           (delta_.empty() && owes_job_routes());
}

/// By the shortest way that the news allows. Returns whether there is a new plan.
TaskFor<bool> Master::make_plan(std::vector<Failure>& unread) {
    using Result = Planner::Result;
    co_await read_running_tables(context_, unread);
    if (!unread.empty()) co_return false;
    Result result = Result::needs_more;
    if (delta_.empty()) {
        result = co_await planner_.follow_jobs();
        delta_.is_plan_stale = result == Result::needs_more;
    } else if (is_programmed_) {
        result = co_await planner_.follow_lost_cables(delta_);
    }
    if (result == Result::needs_more && !delta_.only_lost_cables()) {
        if (!delta_.only_virtual_ports()) co_await probe_adaptive_routing(context_, unread);
        if (!unread.empty()) co_return false;
        co_await services_.partitions.adopt(delta_, unread);
        if (!unread.empty()) co_return false;
        services_.partitions.remember_hosts(delta_);
        // Keys that are held back are owed to all ports.
        const bool may_go_short = is_programmed_ && m_keys_.problem().empty();
        if (may_go_short) result = co_await planner_.follow_virtual_ports(delta_);
        if (may_go_short && result == Result::needs_more) result = co_await planner_.follow_hosts(delta_);
    }
    if (result == Result::needs_more) result = co_await planner_.update(model_for_planning(), delta_);
    co_return result == Result::planned;
}

Task Master::configure(Sweep& sweep) {
    if (!is_programmed_) delta_.is_plan_stale = true;
    std::vector<Failure> unread;
    const bool is_planned = co_await make_plan(unread);
    std::ranges::copy(unread, std::back_inserter(sweep.failures));
    if (!unread.empty()) is_programmed_ = false;
    if (!is_planned) co_return;

    const Plan& plan = *planner_.plan();
    const std::vector<CableChange> cables =
        plan.is_repair_only ? take_lost_cables(delta_) : std::exchange(delta_, {}).cables;
    if (plan.is_repair_only) {
        // A repair that has read the model has left out ports which the Delta need not name.
        delta_.is_plan_stale |= !plan.moves_only_routes;
        services_.queue.note(Reason::remainder);
    }
    is_programmed_ = false;
    admit_virtual_ports(services_, plan);
    // A plan without tables is published too, and its hosts then count as known.
    if (!plan.moves_only_routes) services_.clients.note_unknown_hosts(plan.sm_lid, plan.nodes_to_set(context_.fabric));
    if (!plan.is_routed) {
        co_await program_ports_only(sweep);
        announce_cables(sweep, cables, {});
        co_return;
    }
    const LftFigures lfts = co_await program(sweep);
    is_programmed_ = is_subnet_up_;
    announce_cables(sweep, cables, lfts);
    announce(sweep);
}

/// A copy of a large model stalls the loop, so the published one serves for as long as it can.
std::shared_ptr<const Fabric> Master::model_for_planning() const {
    const std::shared_ptr<const Snapshot>& snapshot = services_.publisher.snapshot();
    const Plan* last = planner_.plan();
    // The loss of a link into a silent device is no cable in the Delta, and ends the routes that lead there.
    const bool is_current =
        is_programmed_ && !delta_.changes_devices() && delta_.cables.empty() && !last->basis.has_blind_routes;
    // What the probe of adaptive routing has just learnt is in no Delta.
    if (is_current && !context_.settings->runs_adaptive_routing() &&
        last->settings->node_names == context_.settings->node_names)
        return {snapshot, &snapshot->fabric()};
    return std::make_shared<const Fabric>(services_.publisher.copy_model());
}

std::shared_ptr<const Snapshot> Master::live_snapshot() const {
    const std::shared_ptr<const Snapshot>& published = services_.publisher.snapshot();
    if (!published || (is_programmed_ && delta_.empty())) return published;
    return std::make_shared<const Snapshot>(services_.publisher.copy_model(), published->tables());
}

/// Without routes of our own, hosts still need to know their manager, and to lose the keys that are taken from them.
Task Master::program_ports_only(Sweep& sweep) {
    const Plan& plan = *planner_.plan();
    if (plan.tables) {
        Writer writer(context_, plan);
        Programming programming(writer, services_.clients.multicast(), services_.queue.scope(), programming_hooks());
        VirtualSetup guests(services_, virtual_ports_.hosts(), plan);
        co_await guests.revoke();
        co_await programming.run_without_routes();
        co_await guests.finish(false);
        services_.election.note_programmed();
        std::ranges::copy(writer.failures(), std::back_inserter(sweep.failures));
        services_.reregistration.add(services_.clients.take_unknown_hosts());
    }
    services_.publisher.publish(plan.tables);
    const bool is_news = is_subnet_up_ || sweep.is_heavy;
    context_.events.emit(event::kSubnetFailed.at(is_news ? Level::milestone : Level::error),
                         "Errors during initialization");
    is_subnet_up_ = false;
    owes_announcement_ = true;
}

TaskFor<LftFigures> Master::program(Sweep& sweep) {
    const Plan& plan = *planner_.plan();
    assert(plan.is_routed && plan.tables);
    Writer writer(context_, plan);
    // Tables that were found running have been proved, so hosts need not wait for the rest.
    if (!services_.publisher.snapshot() && plan.tables->adopted) {
        co_await read_pkeys(context_, context_.fabric.end_ports());
        services_.publisher.publish(plan.tables);
        if (!is_full_member(context_.fabric)) co_await call_hosts_over(writer);
    }
    Programming programming(writer, services_.clients.multicast(), services_.queue.scope(), programming_hooks());
    std::vector<PortRef> restarted;
    if (!plan.moves_only_routes) co_await restart_links(writer, restarted);
    if (restarted.empty()) {
        VirtualSetup guests(services_, virtual_ports_.hosts(), plan);
        co_await guests.revoke();
        co_await programming.run();
        co_await guests.finish(programming.has_routes());
        services_.election.note_programmed();
        planner_.note_programmed(programming.is_complete());
        services_.reregistration.add(services_.clients.take_unknown_hosts());
    } else {
        // The next plan no longer says whose virtual ports have changed.
        for (const auto& [place, host] : virtual_ports_.hosts().all()) host->set_up_for = 0;
    }
    std::ranges::copy(writer.failures(), std::back_inserter(sweep.failures));
    is_subnet_up_ = programming.is_complete();
    if (programming.needs_new_plan()) services_.queue.request({Reason::replan});
    if (is_subnet_up_) {
        services_.partitions.note_programmed();
    } else {
        delta_.is_plan_stale = true;
        owes_announcement_ = true;
    }
    if (programming.has_routes()) {
        services_.publisher.publish(plan.tables);
        services_.policy.note_programmed(*services_.publisher.snapshot());
        congestion_.update(*services_.publisher.snapshot());
        counters_.follow();
    }
    if (!restarted.empty()) co_await await_restarted_links(restarted);
    co_return programming.figures();
}

/// The old master may still be answering. Hosts must be able to ask us before it loses the P_Key by which they reach
/// it.
Task Master::call_hosts_over(Writer& writer) {
    const Fabric& fabric = context_.fabric;
    const Plan& plan = writer.plan();
    co_await write_own_pkeys(writer);
    if (!is_full_member(fabric) || plan.sm_lid != fabric[fabric.local].lid()) co_return;
    std::vector<PortRef> hosts = fabric.end_ports();
    std::erase_if(hosts, [&](PortRef port) {
        const bool names_us = fabric[port].info[IB_PORT_SMLID_F] == plan.sm_lid;
        return port.number == 0 || names_us || fabric[port].state() != PortState::active || !writer.is_writable(port);
    });
    co_await write_sm_lids(context_, plan, hosts);
    services_.reregistration.tell_virtual_ports(hosts);
}

Programming::Hooks Master::programming_hooks() {
    const KeySeed seed = seed_of(*planner_.plan()->settings);
    const std::vector<NodeId> nodes = planner_.plan()->nodes_to_set(context_.fabric);
    return {[this] { services_.clients.administration().expect_snapshot(); },
            [this, seed, nodes] { return m_keys_.prepare(seed, nodes); },
            [this, seed, nodes] { services_.state.keys().remember(context_.fabric, seed, nodes); },
            [this] { services_.publisher.publish(planner_.plan()->tables, PortState::init); }};
}

Task Master::await_restarted_links(std::vector<PortRef> ports) {
    const Fabric& fabric = context_.fabric;
    for (const PortRef port : ports) services_.queue.scope().add(fabric[port.node].guid, Depth::ports);
    if (std::ranges::none_of(ports, [&](PortRef port) { return fabric.is_trunk(port) || port == fabric.local; }))
        co_return;
    // Looking at once would find the subnet in pieces, and route each of them.
    co_await await_training(context_);
    services_.queue.request({Reason::restart});
}

void Master::announce_cables(const Sweep& sweep, const std::vector<CableChange>& cables, const LftFigures& lfts) {
    const double elapsed = in_milliseconds(context_.scheduler.now() - sweep.started);
    for (const CableChange& cable : cables) {
        const EventKind kind = cable.up ? event::kLinkUp : event::kLinkDown;
        if (!context_.events.wants(kind.level)) continue;
        context_.events.write(
            {kind.on(cable.place, {cable.far_node, cable.far_port}),
             fmt::format("link {}: {}; changed {} routes on {} switches in {:.0f} ms", cable.up ? "up" : "down",
                         cable.name, lfts.entries, lfts.switches.size(), elapsed),
             {{"from", cable.node_name}, {"to", cable.far_node_name}}});
    }
}

void Master::announce(const Sweep& sweep) {
    EventSink& events = context_.events;
    const double elapsed = in_milliseconds(context_.scheduler.now() - sweep.started);
    const Plan& plan = *planner_.plan();
    if (!is_subnet_up_ || (plan.is_repair_only && owes_announcement_)) return;
    if (owes_announcement_) {
        const std::string absent = absent_members(context_.fabric, *context_.settings->partitions);
        const char* hint =
            context_.settings->runs_virtual_ports() ? ", which may be a virtual port that has yet to start" : "";
        if (!absent.empty()) events.emit(event::kPartitionProblem, "{}{}", absent, hint);
        events.emit(event::kSweepDone, "{}; the sweep took {:.0f} ms", summary(services_.problems().size()), elapsed);
    }
    if (owes_announcement_ || plan.has_new_tables) {
        // As mere information these are summarised, so a flapping host cannot fill the log.
        const EventKind kind = event::kSubnetUp.at(owes_announcement_ ? Level::milestone : Level::info);
        events.emit(kind, "{} tables configured on all switches", plan.tables->engine);
        events.emit(kind, "SUBNET UP");
    }
    owes_announcement_ = false;
}

void Master::describe(Status& status) const {
    status.subnet_up = is_subnet_up_;
    status.counters = counters_.readings();
    if (planner_.plan()) status.passed_over = planner_.plan()->basis.passed_over;
}

std::string Master::summary(std::size_t problems) const {
    const std::shared_ptr<const Snapshot>& snapshot = services_.publisher.snapshot();
    if (planner_.plan() && !planner_.routed_plan()) return "master, but no engine can route the fabric";
    if (!is_subnet_up_) return "master, configuring";
    const routing::Tables& tables = *planner_.plan()->tables;
    std::size_t hosts = std::ranges::count_if(tables.network->endpoints, routing::is_host);
    // Two hosts on one cable need no routes.
    if (tables.network->switches.empty() && snapshot->fabric().nodes.size() <= 2) hosts = snapshot->end_ports().size();
    return fmt::format("master, subnet up: {} switches, {} hosts, routed by {}{}", tables.network->switches.size(),
                       hosts, tables.engine == routing::kAdopted ? "the tables of another manager" : tables.engine,
                       problems == 0 ? "" : fmt::format(", with {} problem{}", problems, problems == 1 ? "" : "s"));
}

}  // namespace weft
