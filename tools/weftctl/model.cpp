#include "tools/weftctl/model.hpp"

#include "base/temporary_directory.hpp"
#include "capture/capture.hpp"
#include "config/configuration.hpp"
#include "model/running.hpp"
#include "plan/router_settings.hpp"
#include "plan/takeover.hpp"
#include "state/partition_memory.hpp"
#include "state/steering_memory.hpp"
#include "tools/weftctl/client.hpp"
#include "topology/captured_fabric.hpp"
#include "topology/topology.hpp"

namespace weft::ctl {
namespace {

/// Those of the topology if they are usable, so that a dump's LIDs name the same ports here.
LidMap lids_of(const Fabric& fabric, unsigned lmc) {
    LidMap lids;
    std::set<unsigned> taken;
    const bool is_running = std::ranges::any_of(fabric.nodes, [](const Node& node) { return node.lft != nullptr; });
    for (const PortRef ref : fabric.end_ports()) {
        const Port& port = fabric[ref];
        bool is_usable = port.lid() != 0 && port.lid() + port.lid_count() <= kMaxUnicastLid + 1U &&
                         (is_running || ref.number == 0 || port.lid_count() == 1U << lmc);
        for (unsigned i = 0; i < port.lid_count(); ++i) is_usable &= taken.insert(port.lid() + i).second;
        if (!is_usable && !is_running) return number_ports(fabric, lmc);
        if (is_usable) lids[port.guid] = {port.lid(), static_cast<std::uint16_t>(port.lid_count())};
    }
    return lids;
}

}  // namespace

Settings load_settings(const std::optional<std::string>& file, const Arguments& flags) {
    config::CommandLine line = config::parse_command_line(flags);
    line.config_file = file;
    config::Configuration configuration = config::load(line, {});
    for (const std::string& warning : configuration.warnings) fmt::print(stderr, "weftctl: warning: {}\n", warning);
    return std::move(configuration.settings);
}

void use_only_engine(const std::string& engine, Settings& settings) {
    config::find_option("routing_engine")->value.set(settings, engine);
    settings.routing.engines.emplace_back("no_fallback");
}

Model::Model(const Options& options) {
    const auto topology = options.topology;
    if (topology && !names_capture(*topology)) {
        fabric = load_topology(*topology);
        settings = load_settings(options.config);
        if (!settings.partitions)
            settings.partitions = std::make_shared<const policy::Partitions>(policy::Partitions::open());
    } else {
        const std::string source = topology.value_or("the daemon's capture");
        const Json capture = topology ? parse_capture(read_text_file(*topology, kLargestCapture))
                                      : ask_daemon(options, {{"command", "capture"}});
        fabric = captured_fabric(capture, source);
        const TemporaryDirectory directory;
        const std::string file = unpack_capture(capture, source, directory.path());
        settings = options.config ? load_settings(options.config) : config::load({.config_file = file}, {}).settings;
        DirectoryStore store(directory.path());
        NoEvents log;
        const Guid local = fabric[fabric.local].guid;
        steering_ = recall_steering(store, local);
        record_ = RoutingMemory(store, log, local).record();
        settings.partitions = PartitionMemory(store, log, local).choose(settings.partitions);
    }
    NoEvents log;
    settle_policy(settings, log);
    if (settings.node_names) fabric.use_names(settings.node_names);
    lids_ = lids_of(fabric, settings.lmc);
    for (const PortRef port : fabric.end_ports()) {
        const LidRange range = lids_.contains(fabric[port].guid) ? lids_.at(fabric[port].guid) : LidRange{};
        fabric[port].info.set(IB_PORT_LID_F, range.first);
        fabric[port].info.set(IB_PORT_LMC_F, std::countr_zero(range.count));
    }
    make_running(fabric);
}

std::shared_ptr<const routing::Network> Model::network_of(const Fabric& cabling) const {
    auto network = build_network(cabling, lids_, settings.max_op_vls, Avoided{}.with(steering_.drained));
    if (network->switches.empty()) fail("the manager's port leads to no switch, so there is nothing to route");
    return network;
}

routing::Outcome Model::routing() const {
    const auto router = std::make_shared<const routing::Router>(router_settings(settings));
    routing::Outcome outcome = Takeover(fabric, network_of(fabric), nullptr, record_, router).run().outcome;
    if (!outcome.tables) fail("no engine can route this subnet: {}", outcome.passed_over.back().reason);
    return outcome;
}

Status Model::status(bool with_routes) const {
    Fabric programmed = fabric;
    const bool has_switches = std::ranges::any_of(fabric.nodes, &Node::is_switch);
    const auto tables = with_routes && has_switches ? routing().tables : nullptr;
    for (std::size_t number = 0; tables && number < tables->lfts.size(); ++number) {
        Node& node = programmed[programmed.find(tables->network->switches[number].guid)];
        node.lft = tables->lfts[number];
        node.switch_info.set(IB_SW_LINEAR_FDB_TOP_F, tables->network->lid_limit - 1);
    }
    return {.state = SmState::master,
            .subnet_up = true,
            .summary = "there is no switch",
            .snapshot = std::make_shared<const Snapshot>(std::move(programmed), tables),
            .settings = std::make_shared<const Settings>(settings),
            .steering = std::make_shared<const policy::Steering>(steering_)};
}

}  // namespace weft::ctl
