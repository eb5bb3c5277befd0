#include "daemon/dry_run.hpp"

#include "config/adaptive_routing.hpp"
#include "control/places.hpp"
#include "daemon/backend.hpp"
#include "dry_run/dry_run_transport.hpp"
#include "dry_run/survey.hpp"
#include "manager/manager.hpp"
#include "manager/smp_limits.hpp"
#include "realtime/asio_scheduler.hpp"

namespace weft {
namespace {

/// A link that the rehearsal restarts never really trains, and so could keep it sweeping.
constexpr std::uint64_t kMostSweeps = 10;
constexpr std::size_t kLinesOfDetail = 40;
constexpr std::size_t kNamesShown = 4;

class ReadOnlyHost final : public EventSink, public Files {
public:
    explicit ReadOnlyHost(std::string state_directory) : files_(std::move(state_directory)) {}

    /// Scripts wait for milestones, and none has been reached.
    bool wants(Level level) const override { return level <= Level::info && level != Level::milestone; }
    void write(const Event& event) override {
        fmt::print("dry run: {}{}\n", event.kind.level == Level::info ? "" : "warning: ", event.text);
    }
    TextFile read(const std::string& name) const override { return files_.read(name); }
    bool has(const std::string& name) const override { return files_.has(name); }
    std::vector<std::string> names() const override { return files_.names(); }
    void update(const std::string& /*name*/, const Edit& /*edit*/) override {}
    void remove(const std::string& /*name*/) override {}

private:
    DirectoryFiles files_;
};

/// Until a manager that writes nothing has done its work.
Status rehearse(boost::asio::io_context& io, Scheduler& scheduler, Transport& transport, ReadOnlyHost& host,
                const Settings& settings) {
    const Manager manager({transport, scheduler, scheduler, host, host, {}}, settings);
    do {
        io.run_for(20ms);
        if (const Status status = manager.status(); !status.has_link) fail("{}", status.summary);
    } while (!manager.idle() && manager.status().sweeps < kMostSweeps);
    return manager.status();
}

Survey survey(boost::asio::io_context& io, Scheduler& scheduler, DryRunTransport& transport, const Status& status) {
    SmpClient smps(transport, scheduler);
    smps.set_limits(smp_limits_of(*status.settings));
    transport.forget_writes();
    transport.open({.smp = [&smps](const Message& message) { smps.receive(message); }, .lost = [](auto&&...) {}});
    TaskFor<Survey> task = survey_devices(status.snapshot->fabric(), smps, scheduler);
    task.start();
    while (task.running()) io.run_for(20ms);
    transport.close();
    return task.await_resume();
}

}  // namespace

int dry_run(const config::CommandLine& command_line, config::Configuration configuration) {
    Settings& settings = configuration.settings;
    settings.ignore_other_sm = true;
    settings.sm_inactive = false;
    settings.sweep_interval = 0;
    const auto places = command_line.simulate ? control::Places::of_simulation() : control::Places::of_real_daemon();
    ReadOnlyHost host(places.state_directory);
    for (const std::string& warning : configuration.warnings) host.emit(event::kConfigurationProblem, "{}", warning);

    boost::asio::io_context io{1};
    const auto keep_running = boost::asio::make_work_guard(io);
    AsioScheduler scheduler(io);
    const std::shared_ptr<Transport> real = make_transport(command_line.simulate, named_ports(settings), scheduler);
    DryRunTransport transport(*real, scheduler);
    const Status status = rehearse(io, scheduler, transport, host, settings);
    if (!status.snapshot) fail("the fabric could not be read");
    fmt::print("\nNothing was written. As master on {} port {}, Weft would {}:\n{}", status.port.device,
               status.port.number, status.subnet_up ? "do this" : "not bring the whole subnet up",
               describe_writes(transport, *status.snapshot, command_line.verbosity > 0 ? SIZE_MAX : kLinesOfDetail));
    const Fabric& fabric = status.snapshot->fabric();
    Survey said;
    if (settings.fdr10 != 0 || settings.adaptive_routing || settings.virtual_ports) {
        said = survey(io, scheduler, transport, status);
        fmt::print("\nThe devices say this of themselves:\n{}",
                   said.text(command_line.verbosity > 0 ? SIZE_MAX : kNamesShown));
    }
    const bool stays_adaptive =
        std::ranges::any_of(fabric.nodes, [](const Node& node) { return node.groups != nullptr; });
    if (said.adaptive_switches > 0 && !stays_adaptive)
        fmt::print("\nwarning: {} switches are on adaptive routing; {}\n", said.adaptive_switches,
                   config::kAdaptiveRoutingEnds);
    else if (configuration.may_use_adaptive_routing)
        fmt::print("\nwarning: {}\n", config::kAdaptiveRoutingEnds);
    return status.subnet_up ? 0 : 1;
}

}  // namespace weft
