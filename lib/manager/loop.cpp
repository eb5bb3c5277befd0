#include "manager/loop.hpp"

#include <limits>

#include "discover/adoption.hpp"
#include "plan/policy_plan.hpp"
#include "plan/router_settings.hpp"
#include "routing/graph/graph.hpp"
#include "state/steering_memory.hpp"

namespace weft {
namespace {
constexpr auto kReopenInterval = 1s;
/// A standby reads the whole fabric now and then, to know the LIDs of ports that will be down when it takes over.
constexpr unsigned kSweepsPerStandbyLook = 30;
}  // namespace

Manager::Loop::Loop(Environment environment, Settings settings)
    : outside_(std::move(environment)),
      events_(outside_.events, outside_.scheduler),
      smps_(outside_.transport, outside_.scheduler),
      quarantine_(outside_.scheduler, events_,
                  [this](const Quarantine::Case& which, unsigned attempts) {
                      if (election_.may_write()) retries_.on_due(which, attempts);
                  }),
      keys_(outside_.store, events_),
      partitions_(outside_.store, events_, outside_.transport.local_port().guid),
      hosts_(outside_.store, events_, outside_.transport.local_port().guid),
      context_{fabric_, Held(fabric_), smps_, outside_.scheduler, quarantine_, keys_, events_, nullptr},
      retries_(context_,
               [this](Guid node, Depth depth) {
                   wants_plan_ = true;
                   request(node, depth);
               }),
      link_watch_(context_),
      reregistration_(context_, [this] { return !task_.running() && election_.may_write(); }),
      drift_watch_(outside_.scheduler, events_, [this] { check_whole_fabric(); }),
      election_(context_, outside_.transport, outside_.store,
                {[this] { start_over(); },
                 [this] {
                     wants_survey_ = true;
                     request(Depth::poll);
                 }}),
      planner_(context_, outside_.store, outside_.transport.local_port().guid),
      clients_(context_, outside_.transport, outside_.administration, outside_.store,
               {[this] { wake(); }, [this](const auto& failures) { note_multicast_failures(failures); },
                [this](const auto& places) { reregistration_.add(places); }, [this] { election_.caught_up(); },
                [this] { notify(); }},
               std::move(outside_.inherited)),
      wake_(outside_.scheduler),
      periodic_(outside_.scheduler),
      retry_(outside_.scheduler) {
    steering_ =
        std::make_shared<const policy::Steering>(recall_steering(outside_.store, outside_.transport.local_port().guid));
    planner_.drain(steering_->drained);
    adopt(std::move(settings));
    report_hidden_partitions();
    open_transport();
    events_.emit(event::kDetail.at(Level::milestone), "Entering DISCOVERING state");
    if (context_.settings->sm_inactive) election_.deactivate();
}

Manager::Loop::~Loop() { close_transport(); }

/// Throws an Error, and changes nothing, if the engines have to be loaded and cannot be.
void Manager::Loop::adopt(Settings settings, bool loads_engines) {
    Settings configured = settings;
    const auto chosen = partitions_.choose(configured.partitions);
    policy::Steering steering = *steering_;
    steering.prune(*chosen);
    settings.partitions = std::make_shared<const policy::Partitions>(steering.applied_to(*chosen));
    settle_policy(settings, events_);
    if (loads_engines) planner_.use(std::make_shared<const routing::Router>(router_settings(settings)));
    // Only now can the settings no longer be refused.
    partitions_.remember(configured.partitions);
    configured_ = std::move(configured);
    if (steering != *steering_) steer(std::move(steering));
    Settings shown = settings;
    shown.sm_key = shown.sa_key = shown.m_key = shown.cc_key = 0;
    shown_settings_ = std::make_shared<const Settings>(std::move(shown));
    smps_.set_limits({settings.max_wire_smps ? settings.max_wire_smps : std::numeric_limits<unsigned>::max(),
                      settings.max_smps_per_device,
                      {std::chrono::milliseconds(settings.transaction_timeout), settings.transaction_retries},
                      std::chrono::milliseconds(settings.long_transaction_timeout)});
    context_.settings = std::make_shared<const Settings>(std::move(settings));
    schedule_periodic_sweep();
}

void Manager::Loop::reload(Settings settings) {
    adopt(std::move(settings));
    report_hidden_partitions();
    sweep_everything();
}

void Manager::Loop::sweep_everything() {
    wants_full_ = true;
    drift_watch_.clear();
    check_whole_fabric();
}

void Manager::Loop::check_whole_fabric() {
    wants_survey_ = true;
    if (election_.may_write() && clients_.is_served()) {
        read_back_.add_everything();
        clients_.read_aliases_back();
    }
    request(Depth::everything);
}

void Manager::Loop::mend(const std::vector<Drift>& drift) {
    wants_plan_ = true;
    // Whoever did that may be a master that is still at work.
    wants_survey_ = true;
    request(Depth::poll);
    drift_watch_.note(drift);
}

void Manager::Loop::reroute() {
    planner_.demand_fresh_routing();
    wants_full_ = true;
    request(Depth::poll);
}

void Manager::Loop::open_transport() {
    outside_.transport.open({[this](const Message& message) { receive(message); },
                             [this](const Message& message) { receive_general(message); },
                             [this](const std::string& cause) { lose_transport(cause); }});
    is_open_ = true;
    clients_.administration().set_open(true);
    start_over();
}

void Manager::Loop::close_transport() {
    clients_.administration().set_open(false);
    outside_.transport.close();
}

void Manager::Loop::lose_transport(const std::string& cause) {
    const LocalPort port = outside_.transport.local_port();
    if (std::exchange(is_open_, false))
        events_.emit(event::kDetail.at(Level::error), "{} port {} is gone: {}; waiting for it to return", port.device,
                     port.number, cause);
    task_ = {};
    has_link_ = false;
    obstacle_.clear();
    election_.resign();
    forget_subnet();
    notify();
    retry_.start(kReopenInterval, [this] {
        try {
            close_transport();
            open_transport();
        } catch (const Error& error) {
            lose_transport(error.what());
        }
    });
}

void Manager::Loop::request(Guid node, Depth depth) {
    pending_.add(node, depth);
    wake();
}

void Manager::Loop::request(Depth depth) {
    pending_.add(depth);
    wake();
}

void Manager::Loop::note_multicast_failures(const std::vector<Failure>& failures) {
    if (task_.running())
        std::ranges::copy(failures, std::back_inserter(multicast_failures_));
    else if (election_.may_write())
        retries_.note(failures);
}

/// A sweep that is running looks for more work when it ends.
void Manager::Loop::wake() {
    if (!is_open_ || wake_.running() || (task_.running() && !wants_fresh_start_)) return;
    wake_.start(0s, [this] {
        task_ = {};
        read_back_.pause();
        if (!is_open_) return;
        if (std::exchange(wants_fresh_start_, false)) forget_subnet();
        task_ = sweep();
        task_.start();
    });
}

void Manager::Loop::start_over() {
    wants_fresh_start_ = true;
    wake();
}

void Manager::Loop::forget_subnet() {
    fabric_ = {};
    planner_.forget();
    stop_side_work();
    multicast_failures_.clear();
    quarantine_.release_all(DeviceFault::refuses_sets);
    quarantine_.release_all(DeviceFault::unstable);
    quarantine_.release_all(DeviceFault::unusable_peer);
    quarantine_.release_all(DeviceFault::unreadable_port);
    drift_watch_.clear();
    wants_full_ = true;
    subnet_up_ = false;
    snapshot_ = nullptr;
    if (election_.state() == SmState::master)
        clients_.suspend();
    else
        clients_.stand_by();
}

/// What only a master does beside its sweeps.
void Manager::Loop::stop_side_work() {
    read_back_.stop();
    reregistration_.stop();
    gmps_.abandon();
    congestion_.stop();
    counters_.stop();
}

void Manager::Loop::schedule_periodic_sweep() {
    periodic_.stop();
    if (context_.settings->sweep_interval == 0) return;
    periodic_.start(std::chrono::seconds(context_.settings->sweep_interval), [this] {
        schedule_periodic_sweep();
        if (election_.state() != SmState::master) {
            if (election_.state() == SmState::standby && standby_ticks_++ % kSweepsPerStandbyLook == 0)
                request(Depth::poll);
            return;
        }
        standby_ticks_ = 0;
        wants_survey_ = true;
        wants_audit_ = true;
        request(context_.settings->force_heavy_sweep ? Depth::everything : Depth::poll);
    });
}

std::string Manager::Loop::summary() const {
    const LocalPort port = outside_.transport.local_port();
    if (!obstacle_.empty())
        return fmt::format("waiting for the device at {} port {} to answer", port.device, port.number);
    if (!has_link_) return fmt::format("waiting for a link on {} port {}", port.device, port.number);
    if (election_.state() == SmState::not_active)
        return "not active: sm_inactive is set, or the master has disabled it";
    if (election_.state() == SmState::discovering) return "discovering";
    if (election_.state() == SmState::standby) return "standby";
    if (!election_.may_write()) return "master, waiting for a second master to hand over";
    if (!subnet_up_ || !planner_.plan())
        return snapshot_ && !planner_.plan() ? "master, but no engine can route the fabric" : "master, configuring";
    const routing::Tables& tables = *planner_.plan()->tables;
    const std::size_t problems = this->problems().size();
    // Two hosts on one cable need no routes.
    const std::size_t hosts = tables.network->switches.empty() && snapshot_ && snapshot_->fabric().nodes.size() <= 2
                                  ? snapshot_->end_ports().size()
                                  : std::ranges::count_if(tables.network->endpoints, routing::is_host);
    return fmt::format("master, subnet up: {} switches, {} hosts, routed by {}{}", tables.network->switches.size(),
                       hosts, tables.engine == routing::kAdopted ? "the tables of another manager" : tables.engine,
                       problems == 0 ? "" : fmt::format(", with {} problem{}", problems, problems == 1 ? "" : "s"));
}

std::vector<std::string> Manager::Loop::problems() const {
    std::vector<std::string> all = quarantine_.problems();
    std::ranges::copy(planner_.problems(), std::back_inserter(all));
    std::ranges::copy(election_.problems(), std::back_inserter(all));
    all.push_back(obstacle_);
    all.push_back(drift_watch_.problem());
    const policy::Partitions& partitions = *context_.settings->partitions;
    if (election_.state() == SmState::standby)
        all.push_back(partition_mismatch_);
    else if (partitions.is_adopted)
        all.push_back(adoption_problem(partitions));
    std::erase(all, "");
    return all;
}

Records Manager::Loop::records() const {
    Records records = clients_.records();
    records.settings = context_.settings;
    if (subnet_up_) records.snapshot = snapshot_;
    return records;
}

Status Manager::Loop::status() const {
    Status status{outside_.transport.local_port(),
                  election_.state(),
                  context_.settings->sm_priority,
                  has_link_,
                  subnet_up_,
                  summary(),
                  sweeps_,
                  last_sweep_,
                  smps_.counters(),
                  traps_,
                  clients_.administration().requests(),
                  election_.peers(),
                  planner_.passed_over(),
                  problems(),
                  snapshot_};
    status.settled = pending_.empty() && !wants_full_ && !wants_fresh_start_ && sweeps_ > 0;
    status.is_at_rest = status.settled && !task_.running() && !wake_.running() && clients_.tables_are_written();
    status.lost_links = link_watch_.lost();
    status.repairs = repairs_;
    status.last_repair = last_repair_;
    status.repair_time = repair_time_;
    status.sa_latencies = clients_.administration().latencies();
    status.settings = shown_settings_;
    status.steering = steering_;
    status.counters = counters_.readings();
    if (const auto all = clients_.records().registrations; all && election_.state() == SmState::master)
        status.members = {all, &all->members};
    status.smps.malformed += clients_.administration().malformed();
    status.obstacle = obstacle_;
    status.known_hosts = hosts_.hosts();
    return status;
}

}  // namespace weft
