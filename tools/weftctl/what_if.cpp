// The daemon's planner on a copy of its model, so that nothing it does can reach the fabric.
#include "base/text.hpp"
#include "model/hosts.hpp"
#include "routing/graph/graph.hpp"
#include "tools/weftctl/model.hpp"
#include "tools/weftctl/route_progress.hpp"
#include "tools/weftctl/route_report.hpp"
#include "tools/weftctl/table.hpp"

namespace weft::ctl {
namespace {

Json lost_hosts(const routing::Network& before, const Plan& after) {
    std::set<Guid> reached;
    if (after.is_routed) {
        for (const weft_endpoint& port : after.tables->network->endpoints) reached.insert(port.guid);
    } else {
        for (const auto& [guid, lids] : after.lids) reached.insert(guid);
    }
    Json hosts = Json::array();
    for (const weft_endpoint& port : before.endpoints)
        if (routing::is_host(port) && !reached.contains(port.guid))
            hosts.push_back({{"name", port.name}, {"guid", guid_text(port.guid)}});
    return hosts;
}

/// The groups of one switch that get other ports.
std::uint64_t changed_groups(const routing::Tables& before, std::uint32_t old, const routing::Tables& after,
                             std::uint32_t number) {
    const auto masks = [](const routing::Tables& tables, std::uint32_t at) {
        return at < tables.groups.size() && tables.groups[at] ? tables.groups[at]->ports
                                                              : std::vector<routing::PortSet>{};
    };
    std::vector<routing::PortSet> now = masks(before, old);
    const std::vector<routing::PortSet> then = masks(after, number);
    now.resize(then.size());
    std::uint64_t count = 0;
    for (std::size_t group = 0; group < then.size(); ++group) count += now[group] != then[group] ? 1 : 0;
    return count;
}

Json changes_between(const routing::Tables& before, const routing::Tables& after) {
    std::uint64_t routes = 0;
    std::uint64_t sls = 0;
    std::uint64_t groups = 0;
    const routing::Network& network = *after.network;
    std::vector<unsigned> hosts(network.switches.size());
    for (const weft_endpoint& port : network.endpoints) hosts[port.attached_to] += routing::is_host(port) ? 1 : 0;
    for (std::uint32_t number = 0; number < network.switches.size(); ++number) {
        const std::uint32_t old = switch_number(*before.network, network.switches[number].guid);
        groups += changed_groups(before, old, after, number);
        for (const weft_endpoint& port : network.endpoints) {
            if (old == WEFT_NONE || port.lid >= before.network->lid_limit) continue;
            routes += before.forwarding(old).port(port.lid) != after.forwarding(number).port(port.lid) ? 1 : 0;
            if (routing::is_host(port) && before.path_sl(old, port.lid) != after.path_sl(number, port.lid))
                sls += hosts[number];
        }
    }
    return {{"routes", routes}, {"path_sls", sls}, {"groups", groups}};
}

void print_prospect(const Json& report) {
    const Json& lost = report.at("hosts_cut_off");
    fmt::print("{}\n", lost.empty()
                           ? "No host would be cut off."
                           : fmt::format("{} host ports would be cut off: {}", lost.size(), listed_names(lost, 16)));
    for (const Json& engine : report["after"].at("passed_over"))
        fmt::print("{} would be passed over: {}\n", text_of(engine.at("engine")), text_of(engine.at("reason")));
    if (report.at("changed").is_null())
        return (void)std::puts("No engine could route it, and the old tables would stay.");
    std::vector<Row> rows{{"", "NOW", "THEN"}};
    const auto cell = [](const Json& value) {
        return value.is_number_float() ? fmt::format("{:.3f}", value.get<double>()) : text_of(value);
    };
    for (const auto& [label, key] : {std::pair{"Engine", "engine"},
                                     {"Verdict", "verdict"},
                                     {"Worst link load", "worst_link_load"},
                                     {"Bisection", "bisection"},
                                     {"Stretch", "stretch"},
                                     {"SLs used", "sls"},
                                     {"VLs used", "vls"}})
        rows.push_back({label, cell(report["before"].at(key)), cell(report["after"].at(key))});
    const auto spread = [&](const char* side) {
        const Json& value = report[side].at("spread_bisection_model");
        return value.is_null() ? "-" : cell(value);
    };
    if (spread("before") != "-" || spread("after") != "-")
        rows.push_back({"Adaptive bisection", spread("before"), spread("after"), "(a model: even spreading)"});
    print_table(rows);
    fmt::print("{} table entries would change{}, and the SLs of {} host pairs.\n",
               text_of(report["changed"].at("routes")), report.at("mended").get<bool>() ? " in a repair" : "",
               text_of(report["changed"].at("path_sls")));
    if (report["changed"].at("groups") != 0)
        fmt::print("{} groups of adaptive routing would change.\n", text_of(report["changed"]["groups"]));
}

}  // namespace

int what_if_command(const Options& options) {
    constexpr std::string_view kForm = "what-if [--fail NODE[:PORT]]... [--engine NAME]";
    if (options.fail.empty() && !options.engine) throw UsageError(fmt::format("usage: weftctl {}", kForm));
    const Site site = load_site(options);
    const std::vector<PortRef> cables = failed_ports(site.fabric, options.fail);
    std::optional<Settings> other_settings;
    if (options.engine) {
        other_settings = site.settings;
        use_only_engine(*options.engine, *other_settings);
    }

    std::optional<Progress> progress(std::in_place, "routing and proving");
    const Plan now = routed_plan(site);
    const Plan then = predict(site, now, cables, other_settings);
    const Trial before = trial_of(now);
    const Trial after = trial_of(then);
    progress.reset();

    const routing::Tables& tables = *now.tables;
    Json report{{"hosts_cut_off", lost_hosts(*tables.network, then)},
                {"before", to_json(before)},
                {"after", to_json(after)},
                {"mended", after.outcome.mended},
                {"changed", after.outcome.tables ? changes_between(tables, *after.outcome.tables) : Json()}};
    for (const char* side : {"before", "after"}) report[side].erase("seconds");
    print_result(options, report, print_prospect);
    return after.is_proved() && report["hosts_cut_off"].empty() ? 0 : 1;
}

}  // namespace weft::ctl
