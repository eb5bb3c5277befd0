// One sweep. Cold start, repair, reload, restart and takeover all take this path.
#include "discover/lft_reader.hpp"
#include "discover/pkey_reader.hpp"
#include "manager/loop.hpp"
#include "plan/partition_report.hpp"
#include "program/link_restarter.hpp"
#include "program/pkey_writer.hpp"

namespace weft {
namespace {

/// The kernel does not tell umad about link changes. These polls stay inside our own adapter.
constexpr auto kLinkPollInterval = 1s;
/// A standby waits for the master to give out LIDs.
constexpr auto kLidPollInterval = 5s;
constexpr std::size_t kMostLinksLogged = 16;

std::vector<Place> places_of(const std::vector<CableChange>& links) {
    std::vector<Place> places;
    std::ranges::transform(links, std::back_inserter(places), &CableChange::place);
    return places;
}

}  // namespace

Task Manager::Loop::sweep() {
    Report report{outside_.scheduler.now(), std::exchange(wants_full_, false)};
    report.changed = std::exchange(wants_plan_, false) || report.is_full;
    if (report.is_full) {
        for (const DeviceFault fault : {DeviceFault::unusable_peer, DeviceFault::refuses_sets, DeviceFault::silent,
                                        DeviceFault::loses_smps, DeviceFault::unreadable_port})
            quarantine_.release_all(fault);
    }
    const bool could_write = election_.may_write();
    // What we knew is worthless once somebody else has been in charge.
    if (!could_write) fabric_ = {};
    if (std::exchange(wants_audit_, false)) read_back_.add_share(pending_);
    co_await observe(report);
    // After a sign of another writer, nothing is written until all has been looked at.
    if (has_link_ && pending_.all == Depth::everything) co_await observe(report);
    if (!has_link_) co_return wait_for_link();
    // What was asked for meanwhile has been looked at, and nothing else would start a sweep for it.
    report.changed |= std::exchange(wants_plan_, false);

    if (report.has_news() || wants_survey_)
        co_await election_.hold(std::exchange(wants_survey_, false) || report.is_full);
    if (wants_fresh_start_) co_return;
    if (election_.may_write() && !could_write) co_await begin_to_write(report);
    if (!has_link_) co_return wait_for_link();

    if (!election_.may_write()) {
        subnet_up_ = false;
        planner_.forget();
        planner_.watch();
        stop_side_work();
        if (election_.state() != SmState::master) drift_watch_.clear();
        publish();
        remember_hosts();
        if (election_.state() == SmState::standby) co_await compare_partitions();
        if (election_.state() == SmState::standby) co_await copy_from_master();
    } else {
        if (report.has_news()) co_await configure(report);
        if (planner_.plan()) co_await clients_.write_multicast_top(*planner_.plan());
        if (!report.has_news()) clients_.update(known_managers());
    }
    co_await conclude(report);
}

Task Manager::Loop::begin_to_write(Report& report) {
    const Port& own = fabric_[fabric_.local];
    was_overwritten_ = election_.term() == examined_term_ && own.info[IB_PORT_SMLID_F] != own.lid();
    if (was_overwritten_) drift_watch_.report({"the SM LID of " + fabric_.name(fabric_.local)});
    if (!clients_.is_served()) clients_.serve(nullptr);
    notify();
    // Only now may we clear the switches' change flags, and a cable may have moved since we looked.
    pending_.add(Depth::poll);
    co_await observe(report);
}

Task Manager::Loop::conclude(Report& report) {
    ++sweeps_;
    last_sweep_ = outside_.scheduler.now() - report.started;
    if (!report.links.empty() && !report.is_full) {
        ++repairs_;
        repair_time_ += last_repair_ = last_sweep_;
    }
    const Plan* plan = planner_.plan() ? &*planner_.plan() : nullptr;
    const bool may_read_back = election_.may_write() && !wants_fresh_start_;
    const auto has_more = [&] {
        return !pending_.empty() || wants_full_ || wants_fresh_start_ || (plan && clients_.needs_sweep());
    };
    if (may_read_back && report.failures.empty() && has_more())
        co_await read_back_.take_turn_if_starved(plan, clients_.multicast());
    std::ranges::copy(std::exchange(multicast_failures_, {}), std::back_inserter(report.failures));
    retries_.note(report.failures);
    notify();
    if (may_read_back && !has_more()) read_back_.resume(plan, clients_.multicast());
    if (has_more() && !wake_.running()) retry_.start(0s, [this] { wake(); });
}

Task Manager::Loop::observe(Report& report) {
    fabric_.use_names(context_.settings->node_names);
    Discovery discovery(fabric_, context_, outside_.transport.local_port().guid, election_.may_write());
    co_await discovery.run(pending_);
    const Findings& findings = discovery.findings();
    report.changed |= findings.changed;
    report.lost_ports |= findings.lost_ports;
    link_watch_.note(findings.links);
    std::ranges::copy(findings.links, std::back_inserter(report.links));
    std::ranges::copy(findings.failures, std::back_inserter(report.failures));
    wants_survey_ |= !findings.drift.empty();
    drift_watch_.note(findings.drift);
    obstacle_ = findings.obstacle;
    election_.keep_quiet(!obstacle_.empty());
    if (std::exchange(has_link_, findings.has_link) == findings.has_link) co_return;
    const LocalPort port = outside_.transport.local_port();
    if (has_link_)
        events_.emit(event::kDetail.at(Level::milestone), "SM port is up");
    else if (!findings.obstacle.empty())
        events_.emit(event::kDetail.at(Level::error),
                     "changing nothing until the device at our own port can be used: {}", findings.obstacle);
    else
        events_.emit(event::kDetail.at(Level::milestone),
                     "SM port is down: waiting for a link on {} port {}; check its cable", port.device, port.number);
}

void Manager::Loop::wait_for_link() {
    election_.resign();
    forget_subnet();
    notify();
    retry_.start(kLinkPollInterval, [this] { wake(); });
}

Task Manager::Loop::configure(Report& report) {
    const bool only_lost_cables = std::exchange(is_programmed_, false) && !report.changed;
    std::vector<Failure> unread;
    co_await read_running_tables(context_, unread);
    if (!only_lost_cables && unread.empty()) co_await adopt_found_partitions(unread);
    std::ranges::copy(unread, std::back_inserter(report.failures));
    if (!unread.empty()) {
        subnet_up_ = subnet_up_ && planner_.plan();
        co_return;
    }
    if (only_lost_cables) {
        co_await planner_.drop_cables(places_of(report.links), hosts_.hosts());
    } else {
        remember_hosts();
        co_await planner_.update(hosts_.hosts());
        const std::optional<Plan>& plan = planner_.plan_or_standstill();
        if (plan) clients_.note_unknown_hosts(plan->sm_lid);
    }
    const bool was_up = std::exchange(subnet_up_, subnet_up_ && planner_.plan());
    if (!planner_.plan()) {
        if (planner_.standstill() && !only_lost_cables) co_await configure_ports_only(report);
        publish();
        events_.emit(event::kSubnetUp.at(was_up || report.is_full ? Level::milestone : Level::error),
                     "Errors during initialization");
        co_return;
    }
    const Plan& plan = *planner_.plan();
    // Tables that were found running have been proved, so hosts need not wait for the rest.
    if (!snapshot_ && plan.tables->adopted) {
        co_await read_pkeys(context_, fabric_.end_ports());
        publish();
    }
    Writer writer(context_, plan);
    std::vector<PortRef> restarted;
    if (!plan.moves_only_routes) co_await restart_links(writer, restarted);
    if (restarted.empty())
        co_await apply(writer, report);
    else
        co_await await_restarted_links(restarted);
    std::ranges::copy(writer.failures(), std::back_inserter(report.failures));
    is_programmed_ = subnet_up_;
    report.is_full |= !was_up;
    announce(report);
}

/// Without routes of our own, hosts still need to know their manager, and to lose the keys that are taken from them.
Task Manager::Loop::configure_ports_only(Report& report) {
    Writer writer(context_, *planner_.standstill());
    Programming programming(writer, clients_.multicast(), pending_, programming_hooks());
    co_await programming.run_without_routes();
    election_.note_programmed();
    std::ranges::copy(writer.failures(), std::back_inserter(report.failures));
    reregistration_.add(clients_.take_unknown_hosts());
}

Programming::Hooks Manager::Loop::programming_hooks() {
    return {[this] { clients_.administration().expect_snapshot(); }, [this] { keys_.remember(fabric_); },
            [this] { publish(PortState::init); }};
}

Task Manager::Loop::apply(Writer& writer, Report& report) {
    Programming programming(writer, clients_.multicast(), pending_, programming_hooks());
    co_await programming.run();
    election_.note_programmed();
    subnet_up_ = programming.is_complete();
    if (subnet_up_) was_overwritten_ = false;
    wants_plan_ |= !subnet_up_;
    if (programming.has_routes()) {
        publish();
        forget_completed_revocations();
        congestion_.update(*snapshot_);
        counters_.follow(snapshot_, context_.settings);
    }
    planner_.store();
    reregistration_.add(clients_.take_unknown_hosts());
    report.lfts = programming.figures();
}

Task Manager::Loop::await_restarted_links(std::vector<PortRef> ports) {
    subnet_up_ = false;
    wants_plan_ = true;
    for (const PortRef port : ports) pending_.add(fabric_[port.node].guid, Depth::ports);
    if (std::ranges::none_of(ports, [&](PortRef port) { return fabric_.is_trunk(port) || port == fabric_.local; }))
        co_return;
    // Looking at once would find the subnet in pieces, and route each of them.
    co_await await_training(fabric_, context_);
    start_over();
}

void Manager::Loop::publish(PortState least_state) {
    const std::optional<Plan>& plan = planner_.plan_or_standstill();
    const bool is_master = election_.state() == SmState::master;
    // Where no engine can route, the old tables are still in force.
    auto tables = plan ? plan->tables : is_master && snapshot_ ? snapshot_->tables() : nullptr;
    snapshot_ = std::make_shared<const Snapshot>(fabric_, tables, least_state);
    // While a second master has yet to hand over, our own hosts are served from what we knew.
    if (election_.may_write())
        clients_.serve(tables ? snapshot_ : nullptr, known_managers());
    else if (is_master)
        clients_.suspend();
    else if (election_.state() != SmState::standby)
        clients_.stand_by();
}

Task Manager::Loop::copy_from_master() {
    const PortRef master = snapshot_->by_guid(election_.trusted_leader());
    const bool has_lids = master && fabric_[master].lid() != 0 && fabric_[fabric_.local].lid() != 0;
    if (has_lids) co_await read_pkeys(context_, std::vector(1, fabric_.local));
    clients_.stand_by(has_lids ? fabric_[master].lid() : 0);
    if (!has_lids) election_.caught_up();
    if (master && !has_lids) retry_.start(kLidPollInterval, [this] { request(Depth::poll); });
}

std::vector<sa::KnownManager> Manager::Loop::known_managers() const {
    std::vector<sa::KnownManager> managers{
        {outside_.transport.local_port().guid, context_.settings->sm_priority, election_.state()}};
    for (const PeerManager& peer : election_.peers())
        if (peer.answers) managers.push_back({peer.guid, peer.priority, peer.state});
    return managers;
}

void Manager::Loop::announce(const Report& report) {
    const double elapsed = in_milliseconds(outside_.scheduler.now() - report.started);
    const std::string effect = fmt::format("changed {} routes on {} switches in {:.0f} ms", report.lfts.entries,
                                           report.lfts.switches.size(), elapsed);
    for (std::size_t i = 0; i < std::min(report.links.size(), kMostLinksLogged); ++i)
        events_.emit(event::kDetail.at(Level::info), "link {}: {}; {}", report.links[i].up ? "up" : "down",
                     report.links[i].name, effect);
    if (report.links.size() > kMostLinksLogged)
        events_.emit(event::kDetail.at(Level::info), "more links changed; {} in all", report.links.size());
    if (!subnet_up_) return;
    const std::string& engine = planner_.plan()->tables->engine;
    if (report.is_full) {
        if (const std::string absent = absent_members(fabric_, *context_.settings->partitions); !absent.empty())
            events_.emit(event::kDetail.at(Level::warning), "{}", absent);
        events_.emit(event::kDetail.at(Level::info), "{}; the sweep took {:.0f} ms", summary(), elapsed);
    }
    if (report.is_full || planner_.rerouted()) {
        // As mere information these are summarised, so a flapping host cannot fill the log.
        const Level level = report.is_full ? Level::milestone : Level::info;
        events_.emit(event::kSubnetUp.at(level), "{} tables configured on all switches", engine);
        events_.emit(event::kSubnetUp.at(level), "SUBNET UP");
    }
}

void Manager::Loop::notify() const {
    if (outside_.on_change) outside_.on_change();
}

}  // namespace weft
