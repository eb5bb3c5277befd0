#include "tools/weftctl/model.hpp"

#include "config/configuration.hpp"
#include "tools/weftctl/client.hpp"
#include "topology/captured_fabric.hpp"
#include "topology/topology.hpp"

namespace weft::ctl {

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

Site load_site(const Options& options) {
    const std::optional<std::string>& topology = options.topology;
    if (topology && !names_capture(*topology)) return site_of(load_topology(*topology), load_settings(options.config));
    const Json capture = topology ? parse_capture(read_text_file(*topology, kLargestCapture))
                                  : ask_daemon(options, {{"command", "capture"}});
    std::optional<Settings> settings;
    if (options.config) settings = load_settings(options.config);
    return captured_site(capture, topology.value_or("the daemon's capture"), std::move(settings));
}

Plan routed_plan(const Site& site) {
    Plan plan = plan_site(site);
    const std::vector<routing::PassedOver>& refusals = plan.basis.passed_over;
    if (!plan.is_routed && !refusals.empty()) fail("no engine can route this subnet: {}", refusals.back().reason);
    if (!plan.is_routed || plan.tables->network->switches.empty())
        fail("the manager's port leads to no switch, so there is nothing to route");
    return plan;
}

Status status_of(const Site& site, bool with_routes) {
    const bool has_switches = std::ranges::any_of(site.fabric.nodes, &Node::is_switch);
    const auto tables = with_routes && has_switches ? routed_plan(site).tables : nullptr;
    return {.state = SmState::master,
            .subnet_up = true,
            .summary = "there is no switch",
            .snapshot = std::make_shared<const Snapshot>(programmed(site.fabric, tables)),
            .settings = std::make_shared<const Settings>(site.settings),
            .steering = std::make_shared<const policy::Steering>(site.steering),
            .jobs = site.jobs};
}

}  // namespace weft::ctl
