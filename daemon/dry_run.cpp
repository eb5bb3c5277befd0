#include "daemon/dry_run.hpp"

#include "config/adaptive_routing.hpp"
#include "control/places.hpp"
#include "daemon/backend.hpp"
#include "dry_run/dry_run_transport.hpp"
#include "mad/constants.hpp"
#include "manager/manager.hpp"
#include "realtime/asio_scheduler.hpp"

namespace weft {
namespace {

/// A link that the rehearsal restarts never really trains, and so could keep it sweeping.
constexpr std::uint64_t kMostSweeps = 10;
constexpr std::size_t kLinesOfDetail = 40;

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

/// Adaptive routing ends with a Set of the LFT. Only a vendor SMP could tell whether it is on, so this counts those of
/// NVIDIA's switches that already have a LID, have a choice of ways, and would get such a Set.
std::size_t count_possibly_adaptive(const DryRunTransport& transport, const Fabric& fabric) {
    std::set<Guid> rewritten;
    std::set<Guid> unmanaged;
    for (const auto& [slot, write] : transport.writes()) {
        const auto& [device, attribute, modifier] = slot;
        if (attribute == SmpAttribute::lft) rewritten.insert(device.first);
        const bool is_of_port_0 = attribute == SmpAttribute::port_info && static_cast<std::uint8_t>(modifier) == 0;
        if (is_of_port_0 && write.before && (*write.before)[IB_PORT_LID_F] == 0) unmanaged.insert(device.first);
    }
    return std::ranges::count_if(rewritten, [&](Guid guid) {
        const NodeId id = fabric.find(guid);
        return id != kNoNode && !unmanaged.contains(guid) && fabric[id].info[IB_NODE_VENDORID_F] == kMellanoxVendor &&
               std::ranges::count_if(fabric.linked_ports(id), [&](PortRef port) { return fabric.is_trunk(port); }) > 1;
    });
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
    const Manager manager({transport, scheduler, scheduler, host, host, {}}, settings);
    do {
        io.run_for(20ms);
        if (const Status status = manager.status(); !status.has_link) fail("{}", status.summary);
    } while (!manager.idle() && manager.status().sweeps < kMostSweeps);

    const Status status = manager.status();
    if (!status.snapshot) fail("the fabric could not be read");
    fmt::print("\nNothing was written. As master on {} port {}, Weft would {}:\n{}", status.port.device,
               status.port.number, status.subnet_up ? "do this" : "not bring the whole subnet up",
               describe_writes(transport, *status.snapshot, command_line.verbosity > 0 ? SIZE_MAX : kLinesOfDetail));
    if (configuration.may_use_adaptive_routing)
        fmt::print("\nwarning: {}\n", config::kAdaptiveRoutingEnds);
    else if (const std::size_t count = count_possibly_adaptive(transport, status.snapshot->fabric()); count > 0)
        fmt::print("\nwarning: {} of the running switches may be on adaptive routing; {}\n", count,
                   config::kAdaptiveRoutingEnds);
    return status.subnet_up ? 0 : 1;
}

}  // namespace weft
