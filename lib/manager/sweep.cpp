// One sweep. Cold start, repair, reload, restart and takeover all take this path.
#include "manager/loop.hpp"
#include "sweep/lft_reader.hpp"
#include "sweep/port_writer.hpp"
#include "sweep/qos_writer.hpp"

namespace weft {
namespace {
/// The kernel does not tell umad about link changes. These polls stay inside our own adapter.
constexpr auto kLinkPollInterval = 1s;
constexpr std::size_t kMostLinksLogged = 16;
}  // namespace

Task Manager::Loop::sweep() {
    Report report{outside_.scheduler.now(), std::exchange(wants_full_, false)};
    report.changed = std::exchange(wants_plan_, false) || report.is_full;
    if (report.is_full) {
        quarantine_.release_all(Ailment::unusable_peer);
        quarantine_.release_all(Ailment::refuses_sets);
    }
    const bool could_write = election_.may_write();
    // What we knew is worthless once somebody else has been in charge.
    if (!could_write) fabric_ = {};
    co_await observe(report);
    if (!has_link_) co_return wait_for_link();

    if (report.changed || wants_survey_) co_await election_.hold(std::exchange(wants_survey_, false) || report.is_full);
    if (wants_fresh_start_) co_return;
    if (election_.may_write() && !could_write) {
        administration_.serve({nullptr, context_.settings});
        notify();
        // Only now may we clear the switches' change flags, and a cable may have moved since we looked.
        pending_.add(Depth::poll);
        co_await observe(report);
        if (!has_link_) co_return wait_for_link();
    }
    if (!election_.may_write()) {
        subnet_up_ = false;
        planner_.forget();
        publish();
    } else if (report.changed) {
        co_await configure(report);
    }

    ++sweeps_;
    last_sweep_ = outside_.scheduler.now() - report.started;
    second_chances_.note(report.failures);
    notify();
    if (!pending_.empty()) retry_.start(0s, [this] { wake(); });
}

Task Manager::Loop::observe(Report& report) {
    Discovery discovery(context_, election_.may_write());
    co_await discovery.run(pending_);
    const Findings& findings = discovery.findings();
    report.changed |= findings.changed;
    std::ranges::copy(findings.links, std::back_inserter(report.links));
    std::ranges::copy(findings.failures, std::back_inserter(report.failures));
    if (std::exchange(has_link_, findings.has_link) == findings.has_link) co_return;
    const LocalPort port = outside_.transport.local_port();
    if (has_link_)
        log_(Level::milestone, "SM port is up");
    else
        log_(Level::milestone, "SM port is down: waiting for a link on {} port {}; check its cable", port.device,
             port.number);
}

void Manager::Loop::wait_for_link() {
    election_.resign();
    forget_subnet();
    notify();
    retry_.start(kLinkPollInterval, [this] { wake(); });
}

/// A switch gets its tables before its links are armed, and the SA knows of a host before the host can ask.
Task Manager::Loop::configure(Report& report) {
    co_await read_running_tables(context_, pending_);
    co_await planner_.update();
    if (!planner_.plan()) {
        subnet_up_ = false;
        publish();
        log_(Level::milestone, "Errors during initialization");
        co_return;
    }
    const Plan plan = *planner_.plan();
    Writer writer(context_, plan);
    PortWriter ports(writer, pending_);
    LftWriter lfts(writer);
    co_await ports.configure();
    co_await write_qos(writer);
    co_await lfts.prepare();
    co_await lfts.write(plan.tables->lfts);
    if (!ports.ports_to_activate().empty()) {
        publish();
        co_await ports.activate();
    }
    publish();
    report.lfts = lfts.figures();
    std::ranges::copy(writer.failures(), std::back_inserter(report.failures));
    // After a failure the device is read again at once, and then either works or is left out.
    const bool was_up = std::exchange(subnet_up_, writer.failures().empty() && !ports.restarts_links());
    report.is_full |= !was_up;
    announce(report);
}

void Manager::Loop::publish() {
    const std::optional<Plan>& plan = planner_.plan();
    const bool is_master = election_.state() == SmState::master;
    // Where no engine can route, the old tables are still in force.
    auto tables = plan ? plan->tables : is_master && snapshot_ ? snapshot_->tables() : nullptr;
    snapshot_ = std::make_shared<const Snapshot>(fabric_, tables);
    if (is_master)
        administration_.serve({tables ? snapshot_ : nullptr, context_.settings});
    else
        administration_.stop();
}

void Manager::Loop::announce(const Report& report) {
    const double elapsed = in_milliseconds(outside_.scheduler.now() - report.started);
    const std::string effect = fmt::format("changed {} routes on {} switches in {:.0f} ms", report.lfts.entries,
                                           report.lfts.switches.size(), elapsed);
    for (std::size_t i = 0; i < std::min(report.links.size(), kMostLinksLogged); ++i)
        log_(Level::info, "link {}: {}; {}", report.links[i].up ? "up" : "down", report.links[i].name, effect);
    if (report.links.size() > kMostLinksLogged) log_(Level::info, "more links changed; {} in all", report.links.size());
    if (!subnet_up_) return;
    const std::string& engine = planner_.plan()->tables->engine;
    if (report.is_full) log_(Level::info, "{}; the sweep took {:.0f} ms", summary(), elapsed);
    if (report.is_full || planner_.rerouted()) {
        log_(Level::milestone, "{} tables configured on all switches", engine);
        log_(Level::milestone, "SUBNET UP");
    }
}

void Manager::Loop::notify() const {
    if (outside_.on_change) outside_.on_change();
}

}  // namespace weft
