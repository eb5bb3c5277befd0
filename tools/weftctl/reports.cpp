// The subcommands that print one report of the daemon.
#include "base/text.hpp"
#include "tools/weftctl/client.hpp"
#include "tools/weftctl/table.hpp"

namespace weft::ctl {
namespace {

Json show_report(const char* name, const Options& options, void (*print_text)(const Json&)) {
    return ask_and_print(options, {{"command", name}}, print_text);
}

/// Empty for a link that was never down in the period, or if no period was asked for.
std::string outages_text(const Json& link) {
    constexpr std::size_t kMostOutagesShown = 3;
    std::vector<std::string> outages;
    for (const Json& outage : link.value("down", Json::array())) {
        const Json& since = outage.at("since");
        const Json& until = outage.at("until");
        if (until.is_null())
            outages.push_back(since.is_null() ? "at the end" : "since " + date_of(since));
        else
            outages.push_back((since.is_null() ? "until " : "from " + date_of(since) + " to ") + date_of(until));
    }
    return outages.empty() ? "" : "down " + join_some(std::move(outages), kMostOutagesShown);
}

std::string link_remarks(const Json& link) {
    std::vector<std::string> remarks;
    if (link.at("drained").get<bool>()) remarks.emplace_back("drained");
    if (!link.at("supported_rate").is_null())
        remarks.push_back("slow: both ends support " + text_of(link["supported_rate"]));
    if (std::string outages = outages_text(link); !outages.empty()) remarks.push_back(std::move(outages));
    return join(remarks, "; ");
}

void print_period(const Json& report) {
    if (report.contains("since")) fmt::print("From {} to {}:\n", date_of(report["since"]), date_of(report.at("until")));
}

void print_links(const Json& report) {
    print_period(report);
    std::vector<Row> rows{{"LINK", "STATE", "RATE", "LOAD", ""}};
    for (const Json& link : report.at("links")) {
        const Json& load = link.at("load");
        rows.push_back({text_of(link.at("name")), text_of(link.at("state")), text_of(link.at("rate")),
                        load[0].is_null() ? ""
                                          : fmt::format("{:.0f}% / {:.0f}%", 100 * load[0].get<double>(),
                                                        100 * load[1].get<double>()),
                        link_remarks(link)});
    }
    for (const Json& link : report.at("dead"))
        rows.push_back({text_of(link.at("name")), text_of(link.at("state")), "", "", outages_text(link)});
    std::stable_sort(rows.begin() + 1, rows.end(),
                     [](const Row& a, const Row& b) { return NaturalOrder{}(a[0], b[0]); });
    print_table(rows);
}

std::string error_remarks(const Json& link) {
    std::string remarks;
    if (!link.contains("began") && !link.at("in_last_round").get<bool>()) remarks = "; none in the last round";
    if (!link.value("began", Json()).is_null())
        remarks = fmt::format("; between {} and {}", date_of(link["began"]), date_of(link.at("ended")));
    if (link.value("dead", false)) return remarks + "; down";
    return link.at("drained").get<bool>() ? remarks + "; drained" : remarks;
}

void print_errors(const Json& report) {
    print_period(report);
    for (const Json& link : report.at("links"))
        fmt::print("{}: {}{}\n", text_of(link.at("name")), text_of(link.at("text")), error_remarks(link));
    if (report.at("links").empty()) fmt::print("No errors in {:.0f} s.\n", report.at("seconds").get<double>());
    for (const Json& link : report.at("earlier"))
        fmt::print("{}: {}\n", text_of(link.at("name")), text_of(link.at("text")));
    if (report.at("silent_devices") != 0) fmt::print("{} devices did not answer.\n", text_of(report["silent_devices"]));
    for (const Json& note : report.value("notes", Json::array())) fmt::print("{}\n", text_of(note));
}

void print_drains(const Json& report) {
    for (const Json& drain : report.at("drains"))
        fmt::print("{}: {}\n", text_of(drain.at("name")),
                   !report.at("in_force").get<bool>() ? "to be drained at a takeover"
                   : drain.at("routes") == 0          ? "carries no routes"
                                                      : "still carries " + text_of(drain["routes"]) + " routes");
    if (report.at("drains").empty()) std::puts("Nothing is drained.");
}

std::string copy_words(const Json& manager) {
    if (manager.at("version").is_null()) return "not shared";
    if (manager.at("state") == "master") return "the source";
    const Json& behind = manager.at("changes_behind");
    if (behind.is_null()) return "not of this master";
    return behind == 0 ? "up to date" : fmt::format("{} behind", text_of(behind));
}

void print_managers(const Json& report) {
    std::vector<Row> rows{{"HOST", "PORT GUID", "STATE", "PRIORITY", "VERSION", "COPY", ""}};
    for (const Json& manager : report.at("managers"))
        rows.push_back({text_of(manager.at("name")), text_of(manager.at("guid")),
                        manager.at("answers").get<bool>() ? text_of(manager.at("state")) : "no answer",
                        text_of(manager.at("priority")),
                        manager.at("version").is_null() ? "-" : text_of(manager.at("version")), copy_words(manager),
                        rows.size() == 1 ? "this one" : ""});
    print_table(rows);
}

void print_groups(const Json& report) {
    std::vector<Row> rows{{"MGID", "MLID", "PKEY", "SL", "MTU", "RATE", "MEMBERS"}};
    for (const Json& group : report.at("groups")) {
        const Json& members = group.at("members");
        rows.push_back({text_of(group.at("mgid")), text_of(group.at("mlid")), text_of(group.at("pkey")),
                        text_of(group.at("sl")), text_of(group.at("mtu")),
                        fmt::format("{:g} Gb/s", group.at("rate_gbps").get<double>()),
                        members.empty() ? "0" : fmt::format("{}: {}", members.size(), listed_names(members, 3))});
    }
    print_table(rows);
}

void print_partitions(const Json& report) {
    std::vector<Row> rows{{"NAME", "PKEY", "SL", "GROUPS", "MEMBERS"}};
    for (const Json& partition : report.at("partitions")) {
        Json members = partition.at("members");
        for (Json& member : members) member["name"] = text_of(member["name"]) + "=" + text_of(member.at("membership"));
        rows.push_back({text_of(partition.at("name")), text_of(partition.at("pkey")), text_of(partition.at("sl")),
                        std::to_string(partition.at("groups").size()), listed_names(members, 8),
                        partition.at("edited").get<bool>() ? "(changed by weftctl)" : ""});
    }
    print_table(rows);
}

void print_findings(const Json& report) {
    for (const Json& finding : report.at("findings")) {
        fmt::print("{:9}{}\n", text_of(finding.at("severity")), text_of(finding.at("problem")));
        if (const std::string advice = text_of(finding.at("advice")); !advice.empty())
            fmt::print("{:9}-> {}\n", "", advice);
    }
    if (report.at("findings").empty()) std::puts("Nothing is wrong.");
}

}  // namespace

int links_command(const Options& options) {
    Json request{{"command", "links"}};
    if (!options.operands.empty()) request["node"] = options.operands.front();
    Json report = ask(options, request);
    if (options.problems)
        std::erase_if(report.at("links").get_ref<Json::array_t&>(),
                      [](const Json& link) { return link.at("state") == "active" && link_remarks(link).empty(); });
    print_result(options, report, print_links);
    return 0;
}

int errors_command(const Options& options) {
    show_report("errors", options, print_errors);
    return 0;
}

int drains_command(const Options& options) {
    show_report("drains", options, print_drains);
    return 0;
}

int managers_command(const Options& options) {
    show_report("managers", options, print_managers);
    return 0;
}

int groups_command(const Options& options) {
    show_report("groups", options, print_groups);
    return 0;
}

int partitions_command(const Options& options) {
    show_report("partitions", options, print_partitions);
    return 0;
}

int doctor_command(const Options& options) {
    const Json findings = show_report("doctor", options, print_findings).at("findings");
    return findings.empty() || findings.front().at("severity") == "note" ? 0 : 1;
}

}  // namespace weft::ctl
