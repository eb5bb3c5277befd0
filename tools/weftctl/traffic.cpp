// The subcommands about whose traffic goes where.
#include "reports/traffic.hpp"

#include "tools/weftctl/client.hpp"
#include "tools/weftctl/model.hpp"
#include "tools/weftctl/route_trial.hpp"
#include "tools/weftctl/table.hpp"

namespace weft::ctl {
namespace {

bool is_modelled(const Json& report) { return !report.value("model", Json()).is_null(); }

void print_model(const Json& report) {
    if (is_modelled(report))
        fmt::print("Switches choose among ports by load; the shares here are a model of {}.\n",
                   text_of(report["model"]));
}

void print_users(const Json& report) {
    constexpr std::size_t kMostNamed = 64;
    fmt::print("{} carries traffic of {} host ports\n", text_of(report.at("name")), report.at("hosts").size());
    for (const Json& direction : report.at("directions")) {
        const std::string weight = is_modelled(report) ? fmt::format(", whose shares add up to {:.1f}",
                                                                     direction.at("weighted_pairs").get<double>())
                                                       : "";
        fmt::print("{}: {} host pairs{}\n", text_of(direction.at("name")), text_of(direction.at("pairs")), weight);
        if (direction["pairs"] != 0)
            fmt::print("  from {}\n  to   {}\n", listed_names(direction.at("sources"), kMostNamed),
                       listed_names(direction.at("destinations"), kMostNamed));
    }
    std::vector<std::string> jobs;
    for (const Json& job : report.value("jobs", Json::array())) jobs.push_back(printable(text_of(job.at("id"))));
    if (!jobs.empty()) fmt::print("Jobs that may use it: {}\n", join_some(jobs, kMostNamed));
    print_model(report);
}

void print_flows(const Json& report) {
    const auto dead = report.value("dead_hosts", std::vector<std::string>{});
    if (!dead.empty()) fmt::print("These hosts are down, and are left out: {}\n", join_some(dead, 16));
    if (!report.contains("colliding_flows")) return;
    fmt::print("{} of {} flows share a link with another flow", text_of(report["colliding_flows"]),
               text_of(report.at("flows")));
    if (report.at("lost_flows") != 0) fmt::print("; {} more have an end that is down", text_of(report["lost_flows"]));
    std::puts("");
}

void print_contention(const Json& report) {
    constexpr std::size_t kMostRows = 20;
    const Json& links = report.at("links");
    const bool has_other = !links.empty() && !links.front().at("other_flows").is_null();
    const auto is_shared = [&](const Json& link) { return has_other && link.at("other_flows") != 0; };
    const auto collides = [](const Json& link) { return link.at("collides").get<bool>(); };
    fmt::print("{} among {} host ports uses {} links between switches, counting each direction; it collides on {}",
               text_of(report.at("pattern")), report.at("hosts").size(), links.size(),
               std::ranges::count_if(links, collides));
    fmt::print("{}\n", has_other
                           ? fmt::format(", and shares {} with the other job", std::ranges::count_if(links, is_shared))
                           : "");
    print_flows(report);
    std::vector<Row> rows{{"LINK", "DEMAND", "FLOWS", has_other ? "OTHER JOB" : ""}};
    for (const Json& link : links)
        if (rows.size() <= kMostRows && (collides(link) || is_shared(link)))
            rows.push_back({text_of(link.at("name")), fmt::format("{:.0f}%", 100 * link.at("demand").get<double>()),
                            text_of(link.at("flows")), has_other ? text_of(link["other_flows"]) : ""});
    if (rows.size() > 1) print_table(rows);
    if (rows.size() > kMostRows) std::puts("These are the busiest; --json has all.");
    print_model(report);
}

Json contention_after_failures(const Options& options, const Json& request) {
    if (options.at) throw UsageError("--fail plans from the present, and does not go with --at");
    const Site site = load_site(options);
    const std::vector<PortRef> cables = failed_ports(site.fabric, options.fail);
    const Plan then = predict(site, routed_plan(site), cables);
    if (!then.is_routed) fail("no engine could route what is left; see weftctl what-if");
    Fabric damaged = site.fabric;
    pull_cables(damaged, cables);
    return control::contention_on(programmed(std::move(damaged), then.tables), {request, status_of(site, false)});
}

}  // namespace

int who_uses_command(const Options& options) {
    ask_and_print(options, {{"command", "who-uses"}, {"link", options.operands.front()}}, print_users);
    return 0;
}

int contention_command(const Options& options) {
    constexpr std::string_view kForm =
        "contention --hosts HOSTLIST [--with HOSTLIST] [--pattern all-to-all|shift|ring] [--fail NODE[:PORT]]...";
    if (!options.hosts) throw UsageError(fmt::format("usage: weftctl {}", kForm));
    Json request{{"command", "contention"}};
    request["hosts"] = *options.hosts;
    if (options.with) request["with"] = *options.with;
    if (options.pattern) request["pattern"] = *options.pattern;
    print_result(options, options.fail.empty() ? ask(options, request) : contention_after_failures(options, request),
                 print_contention);
    return 0;
}

}  // namespace weft::ctl
