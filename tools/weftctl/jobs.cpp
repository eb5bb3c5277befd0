// The subcommands about jobs.
#include "base/text.hpp"
#include "tools/weftctl/client.hpp"
#include "tools/weftctl/table.hpp"

namespace weft::ctl {
namespace {

constexpr std::size_t kMostJobRows = 20;

std::string job_date(const Json& time) { return time.is_null() ? "-" : date_of(time); }

std::string job_bytes(double bytes) {
    constexpr std::array kUnits{"B", "kB", "MB", "GB", "TB", "PB"};
    std::size_t unit = 0;
    for (; bytes >= 1000 && unit + 1 < kUnits.size(); ++unit) bytes /= 1000;
    return fmt::format("{:.{}f} {}", bytes, unit == 0 ? 0 : 1, kUnits.at(unit));
}

void print_job_notes(const Json& report) {
    for (const Json& note : report.at("notes")) fmt::print("{}\n", text_of(note));
}

/// The first rows, below a heading.
void print_job_rows(std::vector<Row> rows) {
    const std::size_t count = rows.size() - 1;
    if (count == 0) return;
    rows.resize(std::min(count, kMostJobRows) + 1);
    std::puts("");
    print_table(rows);
    if (count > kMostJobRows) fmt::print("and {} more; --json has all\n", count - kMostJobRows);
}

std::string job_routes_text(const Json& job) {
    const Json& routes = job.at("routes");
    std::string pattern = text_of(job.at("route"));
    if (routes.is_null()) return pattern;
    if (!routes.at("refusal").is_null()) return fmt::format("{}, refused: {}", pattern, text_of(routes["refusal"]));
    const std::string effect =
        pattern == "ring" ? fmt::format("{} of its flows collide, against {} if no job had routes",
                                        text_of(routes.at("collisions")), text_of(routes.at("collisions_before")))
                          : fmt::format("the worst link has {} flows, against {} without them",
                                        text_of(routes.at("worst_link")), text_of(routes.at("worst_link_before")));
    return fmt::format("{}; {} table entries moved, and {}", pattern, text_of(routes.at("moved")), effect);
}

void print_jobs(const Json& report) {
    constexpr std::size_t kLongestList = 60;
    std::vector<Row> rows{{"ID", "STARTED", "ENDED", "ROUTE", "HOSTS", "DOWN", "HOSTLIST"}};
    for (const Json& job : report.at("jobs")) {
        const std::string list = text_of(job.at("hostlist"));
        rows.push_back({printable(text_of(job.at("id"))), job_date(job.at("started")), job_date(job.at("ended")),
                        text_of(job.at("route")), text_of(job.at("host_count")),
                        job.at("ended").is_null() ? std::to_string(job.at("dead_hosts").size()) : "-",
                        list.size() > kLongestList ? list.substr(0, kLongestList) + "..." : list});
    }
    if (rows.size() == 1)
        std::puts("There are no jobs.");
    else
        print_table(rows);
    if (report.at("cut_off").get<bool>()) std::puts("These are the latest; ask with --until for earlier ones.");
    print_job_notes(report);
}

void print_job_head(const Json& job) {
    std::vector<Row> rows{{"Job", printable(text_of(job.at("id")))},
                          {"Started", job_date(job.at("started"))},
                          {"Ended", job_date(job.at("ended"))},
                          {"Hosts", fmt::format("{}: {}", text_of(job.at("host_count")), text_of(job.at("hostlist")))}};
    for (const auto& [state, label] :
         {std::pair{"dead", "Dead"}, {"degraded", "A rail down"}, {"unknown", "Unknown"}}) {
        std::vector<std::string> names;
        for (const Json& host : job.at("hosts"))
            if (host.at("state") == state) names.push_back(text_of(host.at("name")));
        if (!names.empty()) rows.push_back({label, join_some(names, kMostJobRows)});
    }
    if (job.at("route") != "none") rows.push_back({"Route", job_routes_text(job)});
    const Json& links = job.at("links");
    const auto count = [&](const char* key) {
        return std::ranges::count_if(links, [&](const Json& link) { return link.at(key) == true; });
    };
    rows.push_back({"Links", fmt::format("{}: {} between switches, {} given up", links.size(), count("is_trunk"),
                                         std::ssize(links) - count("in_use"))});
    if (const Json& traffic = job.at("traffic"); !traffic.is_null()) {
        rows.push_back({"Traffic", fmt::format("its hosts sent {} and received {}", job_bytes(traffic.at("sent_bytes")),
                                               job_bytes(traffic.at("received_bytes")))});
        rows.push_back({"XmitWait", fmt::format("{} ticks at its hosts, and {} at switches on its links",
                                                text_of(traffic.at("host_wait")), text_of(traffic.at("switch_wait")))});
    }
    rows.push_back(
        {"Faults", fmt::format("{} known; links with errors: {}", job.at("faults").size(), job.at("errors").size())});
    std::vector<std::string> runs;
    for (const Json& run : job.at("other_runs")) runs.push_back(job_date(run.at("started")));
    std::ranges::reverse(runs);
    if (!runs.empty()) rows.push_back({"Other runs", fmt::format("started {}; see --at", join_some(runs, 4))});
    print_table(rows);
}

void print_job_links(const Json& job) {
    const auto both_ways = [](const Json& ends) {
        return ends.is_null() ? 0 : ends.at(0).get<std::uint64_t>() + ends.at(1).get<std::uint64_t>();
    };
    std::vector<const Json*> links;
    for (const Json& link : job.at("links")) links.push_back(&link);
    std::ranges::stable_sort(links, std::greater(), [&](const Json* link) {
        return std::tuple{both_ways(link->at("wait")), both_ways(link->at("sent_bytes")), link->at("is_trunk") == true};
    });
    const bool has_counters = !job.at("traffic").is_null();
    std::vector<Row> rows{has_counters ? Row{"LINK", "BOTH WAYS", "XMITWAIT"} : Row{"LINK"}};
    for (const Json* link : links) {
        Row& row = rows.emplace_back(Row{text_of(link->at("name"))});
        if (has_counters) {
            row.push_back(job_bytes(static_cast<double>(both_ways(link->at("sent_bytes")))));
            row.push_back(std::to_string(both_ways(link->at("wait"))));
        }
        if (link->at("in_use") == false) row.emplace_back("given up");
    }
    print_job_rows(std::move(rows));
}

void print_job(const Json& job) {
    print_job_head(job);
    std::vector<Row> faults{{"FAULT AT", "BACK AT", "WHAT"}};
    for (const Json& fault : job.at("faults"))
        faults.push_back({job_date(fault.at("time")), job_date(fault.at("until")), text_of(fault.at("text"))});
    print_job_rows(std::move(faults));
    std::vector<Row> errors{{"ERRORS FROM", "UNTIL", "LINK", "WHAT"}};
    for (const Json& link : job.at("errors"))
        errors.push_back({job_date(link.at("since")), job_date(link.at("until")), text_of(link.at("name")),
                          text_of(link.at("text"))});
    print_job_rows(std::move(errors));
    print_job_links(job);
    if (!job.at("notes").empty()) std::puts("");
    print_job_notes(job);
}

void print_job_order(const Json& done) {
    const bool was_running = done.at("was_running").get<bool>();
    std::string words = was_running ? "ended" : "not running";
    if (done.contains("host_count"))
        words = fmt::format("{} on {} host{}", was_running ? "running already" : "started", text_of(done["host_count"]),
                            done["host_count"] == 1 ? "" : "s");
    fmt::print("{}: {}\n", text_of(done.at("name")), words);
    for (const Json& failure : done.at("failures")) fmt::print("  {}\n", printable(text_of(failure)));
    if (done.at("failures").empty() && !done.at("in_force").get<bool>())
        std::puts("  stored on a standby; the master takes it over if it trusts this manager");
    if (done.at("failures").empty() && !done.value("routes", Json()).is_null())
        fmt::print("  routed for {}\n", job_routes_text(done));
    for (const Json& warning : done.value("warnings", Json::array())) fmt::print("warning: {}\n", text_of(warning));
    const auto lacking = done.at("not_copied_to").get<std::vector<std::string>>();
    if (!lacking.empty()) fmt::print("warning: not yet copied to {}\n", printable(join_some(lacking, kMostJobRows)));
}

/// Undoes `printable`, so that an ID can be copied from an answer.
std::string typed_job_id(std::string_view typed) {
    constexpr std::size_t kEscapeLength = 4;
    std::string id;
    while (!typed.empty()) {
        const auto code = typed.starts_with("\\x") ? parse_number(typed.substr(2, 2), 16) : std::nullopt;
        const std::string byte(1, static_cast<char>(code.value_or(0)));
        const bool is_escape = code && typed.substr(0, kEscapeLength) == printable(byte);
        id += is_escape ? byte.front() : typed.front();
        typed.remove_prefix(is_escape ? kEscapeLength : 1);
    }
    // JSON would give all such IDs the same replacement characters.
    const auto json_with = [&](Json::error_handler_t handler) { return Json(id).dump(-1, ' ', false, handler); };
    if (json_with(Json::error_handler_t::replace) != json_with(Json::error_handler_t::ignore))
        throw UsageError(fmt::format("the ID {} is not UTF-8", quote(id)));
    return id;
}

int give_job_order(const Options& options, const Json& request) {
    return ask_and_print(options, request, print_job_order).at("failures").empty() ? 0 : 1;
}

}  // namespace

int jobs_command(const Options& options) {
    ask_and_print(options, {{"command", "jobs"}}, print_jobs);
    return 0;
}

int job_command(const Options& options) {
    const std::string& action = options.operands[0];
    Json request{{"command", action == "show" ? "job" : "job-" + action}, {"id", typed_job_id(options.operands[1])}};
    const bool has_start_flags = options.hosts || options.route;
    if (action == "start" && options.hosts && !options.at) {
        request["hosts"] = *options.hosts;
        if (options.route) request["route"] = *options.route;
        return give_job_order(options, request);
    }
    if (action == "end" && !has_start_flags && !options.at) return give_job_order(options, request);
    if (action != "show" || has_start_flags)
        throw UsageError(
            "usage: weftctl job start ID --hosts HOSTLIST [--route ring|all-to-all] | end ID | show ID [--at TIME]");
    ask_and_print(options, request, print_job);
    return 0;
}

}  // namespace weft::ctl
