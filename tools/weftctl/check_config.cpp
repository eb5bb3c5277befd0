// Loads every file as the daemon would, and says what it would do with them.
#include "base/text.hpp"
#include "config/adaptive_routing.hpp"
#include "config/configuration.hpp"
#include "config/exposures.hpp"
#include "credentials/ufm_files.hpp"
#include "plan/m_key_plan.hpp"
#include "plan/router_settings.hpp"
#include "policy/partitions.hpp"
#include "policy/qos_policy.hpp"
#include "tools/weftctl/config_fit.hpp"
#include "tools/weftctl/route_report.hpp"
#include "topology/topology.hpp"

namespace weft::ctl {
namespace {

std::vector<std::string> effects_of(const Settings& settings, bool has_partitions) {
    std::vector<std::string> effects{
        fmt::format("manages {} at priority {}, with {} LID{} for each host",
                    settings.guid ? fmt::format("port {:#018x}", settings.guid) : "the first port with a link",
                    settings.sm_priority, 1U << settings.lmc, settings.lmc ? "s" : ""),
        "routes with " + join(settings.routing.engines, ", then ")};
    for (const Guid spare : settings.spare_guids)
        effects.push_back(fmt::format("may move to port {:#018x} if its port fails", spare));
    if (!has_partitions)
        effects.emplace_back(
            "finds no partitions defined: those last in force stay, or those on the fabric are adopted, or else all "
            "ports are in the default one");
    for (const policy::Partition& partition : settings.partitions->all) {
        effects.push_back(fmt::format("sets up partition {} ({:#06x}) on SL {}", quote(partition.name), partition.pkey,
                                      partition.sl));
        for (const policy::Group& group : partition.groups)
            effects.back() += fmt::format(", with group {} at MTU {} and {:g} Gb/s", group.mgid.text(),
                                          mtu_bytes(group.mtu), rate_code_mbps(group.rate) / 1000.0);
    }
    if (settings.qos) effects.emplace_back("programs SL2VL and VL arbitration");
    if (settings.qos_policy)
        effects.push_back(fmt::format("applies {} QoS rules to path queries", settings.qos_policy->rules.size()));
    if (settings.m_key != 0)
        effects.push_back(fmt::format("protects ports with an M_Key{} at level {}",
                                      settings.m_key_per_port ? " each" : "", protection_level_of(settings)));
    if (settings.sa_enhanced_trust_model) effects.emplace_back("answers most SA queries only if they carry sa_key");
    if (settings.congestion_control) effects.emplace_back("sets up congestion control");
    if (!settings.ufm_listen.empty()) effects.push_back("serves UFM's REST API on " + settings.ufm_listen);
    if (settings.expected_fabric)
        effects.push_back(fmt::format("expects the {} nodes and the cables of {}",
                                      settings.expected_fabric->nodes.size(), settings.expected_topology));
    effects.push_back("logs to " + settings.log_file);
    return effects;
}

std::string cut_off_warning(const Subject& subject) {
    return fmt::format("{} of {} hosts {} cut off from the manager's port, and would get no LID and no routes",
                       subject.hosts_cut_off, subject.hosts + subject.hosts_cut_off,
                       subject.hosts_cut_off == 1 ? "is" : "are");
}

Json exposures_json(const std::vector<Exposure>& exposures) {
    Json list = Json::array();
    for (const auto& [problem, advice] : exposures) list.push_back({{"problem", problem}, {"advice", advice}});
    return list;
}

config::CommandLine daemon_flags(const Arguments& arguments) try {
    return config::parse_command_line(arguments);
} catch (const Error& error) {
    throw UsageError(error.what());
}

}  // namespace

int check_config_command(const Options& options) {
    auto [settings, file, warnings, may_be_adaptive] = config::load(daemon_flags(options.operands));
    if (may_be_adaptive) warnings.emplace_back(config::kAdaptiveRoutingEnds);
    const bool has_partitions = settings.partitions != nullptr;
    if (!has_partitions) settings.partitions = std::make_shared<const policy::Partitions>(policy::Partitions::open());
    EventList findings;
    settle_policy(settings, findings);
    for (const Event& finding : findings.events) warnings.push_back(finding.text);
    load_engines(settings);
    if (!settings.ufm_listen.empty()) credentials::load_ufm_files(settings);

    std::optional<Trial> trial;
    if (options.topology) {
        const Fabric fabric = load_topology(*options.topology);
        std::ranges::copy(mismatches(fabric, settings), std::back_inserter(warnings));
        if (std::ranges::any_of(fabric.nodes, &Node::is_switch)) {
            const Subject subject = load_subject(*options.topology, {}, settings);
            if (subject.hosts_cut_off > 0) warnings.push_back(cut_off_warning(subject));
            trial = run_trial(subject, settings);
            for (const Problem& problem : trial->problems) warnings.push_back(problem.text);
        }
    }
    const std::vector<std::string> effects = effects_of(settings, has_partitions);
    const std::vector<Exposure> exposures = exposures_of(settings);
    if (options.json) {
        const Json report{{"file", file ? Json(*file) : Json()},
                          {"effects", effects},
                          {"warnings", warnings},
                          {"exposures", exposures_json(exposures)},
                          {"routing", trial ? to_json(*trial) : Json()}};
        fmt::print("{}\n", report.dump(2, ' ', false, Json::error_handler_t::replace));
    } else {
        fmt::print("With {}, weftd\n  {}\n", file.value_or("no configuration file"), join(effects, "\n  "));
        if (trial) print_trial(*trial);
        for (const auto& [problem, advice] : exposures) fmt::print("note: {}; {}\n", problem, advice);
        for (const std::string& warning : warnings) fmt::print("warning: {}\n", warning);
    }
    return !trial || trial->outcome.tables ? 0 : 1;
}

}  // namespace weft::ctl
