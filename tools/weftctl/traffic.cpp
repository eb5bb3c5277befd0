// The subcommands about whose traffic goes where.
#include "tools/weftctl/client.hpp"
#include "tools/weftctl/table.hpp"

namespace weft::ctl {
namespace {

void print_users(const Json& report) {
    constexpr std::size_t kMostNamed = 64;
    fmt::print("{} carries traffic of {} host ports\n", text_of(report.at("name")), report.at("hosts").size());
    for (const Json& direction : report.at("directions")) {
        fmt::print("{}: {} host pairs\n", text_of(direction.at("name")), text_of(direction.at("pairs")));
        if (direction["pairs"] != 0)
            fmt::print("  from {}\n  to   {}\n", listed_names(direction.at("sources"), kMostNamed),
                       listed_names(direction.at("destinations"), kMostNamed));
    }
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
    std::vector<Row> rows{{"LINK", "DEMAND", "FLOWS", has_other ? "OTHER JOB" : ""}};
    for (const Json& link : links)
        if (rows.size() <= kMostRows && (collides(link) || is_shared(link)))
            rows.push_back({text_of(link.at("name")), fmt::format("{:.0f}%", 100 * link.at("demand").get<double>()),
                            text_of(link.at("flows")), has_other ? text_of(link["other_flows"]) : ""});
    if (rows.size() > 1) print_table(rows);
    if (rows.size() > kMostRows) std::puts("These are the busiest; --json has all.");
}

}  // namespace

int who_uses_command(const Options& options) {
    ask_and_print(options, {{"command", "who-uses"}, {"link", options.operands.front()}}, print_users);
    return 0;
}

int contention_command(const Options& options) {
    constexpr std::string_view kForm = "contention --hosts HOSTLIST [--with HOSTLIST] [--pattern all-to-all|shift]";
    if (!options.hosts) throw UsageError(fmt::format("usage: weftctl {}", kForm));
    Json request{{"command", "contention"}};
    request["hosts"] = *options.hosts;
    if (options.with) request["with"] = *options.with;
    if (options.pattern) request["pattern"] = *options.pattern;
    ask_and_print(options, request, print_contention);
    return 0;
}

}  // namespace weft::ctl
