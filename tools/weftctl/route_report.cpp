#include "tools/weftctl/route_report.hpp"

#include <bit>

#include "base/text.hpp"
#include "tools/weftctl/table.hpp"

namespace weft::ctl {
namespace {

constexpr std::size_t kRootsShown = 4;

/// Without tables, the last that was tried.
std::string engine_of(const Trial& trial) {
    return trial.outcome.tables ? trial.outcome.tables->engine : trial.outcome.passed_over.back().engine;
}

std::string verdict_of(const Trial& trial) {
    if (!trial.outcome.tables) return "failed";
    return trial.is_proved() ? "proved" : "credit loop";
}

/// Why the routing is not proved.
std::string reason_of(const Trial& trial) {
    return trial.outcome.tables ? trial.outcome.tables->verdict.credit_loop : trial.outcome.passed_over.back().reason;
}

std::vector<std::string> root_names(const routing::Tables& tables) {
    std::vector<std::string> names;
    names.reserve(tables.roots.size());
    for (const std::uint32_t root : tables.roots) names.emplace_back(tables.network->switches[root].name);
    return names;
}

std::string count_bits(std::uint16_t bits) { return std::to_string(std::popcount(bits)); }

std::vector<Row> describe_tables(const Trial& trial) {
    const routing::Tables& tables = *trial.outcome.tables;
    std::vector<Row> rows{
        {"Engine", tables.explanation.empty() ? tables.engine : tables.engine + ": " + tables.explanation}};
    if (!tables.roots.empty()) rows.push_back({"Roots", join_some(root_names(tables), kRootsShown)});
    rows.insert(
        rows.end(),
        {{"Verdict", trial.is_proved() ? "proved: every LID is reached, and traffic between hosts has no credit loop"
                                       : "credit loop: " + reason_of(trial)},
         {"With management", tables.verdict.management_is_safe ? "no credit loop" : "a credit loop is possible"},
         {"Worst link load", fmt::format("{} host pairs", trial.quality.worst_link_load)},
         {"Lower bound", fmt::format("{} host pairs", trial.quality.least_worst_load)},
         {"Bisection", fmt::format("{:.3f}", trial.quality.bisection)}});
    if (const auto spread = trial.quality.spread_bisection)
        rows.push_back(
            {"Adaptive bisection", fmt::format("{:.3f} (a model: even spreading{})", *spread,
                                               trial.assumes_adaptive_devices ? ", if all devices can" : "")});
    rows.insert(rows.end(), {{"Stretch", fmt::format("{:.3f}", trial.quality.stretch)},
                             {"SLs used", count_bits(tables.verdict.sls)},
                             {"VLs used", count_bits(tables.verdict.vls)}});
    return rows;
}

}  // namespace

Json to_json(const Subject& subject) {
    return {{"switches", subject.network->switches.size()},
            {"links", subject.network->links.size() / 2},
            {"hosts", subject.hosts},
            {"hosts_cut_off", subject.hosts_cut_off}};
}

Json to_json(const Trial& trial) {
    Json json{{"engine", engine_of(trial)},
              {"verdict", verdict_of(trial)},
              {"reason", trial.is_proved() ? Json() : Json(reason_of(trial))},
              {"seconds", trial.seconds},
              {"passed_over", Json::array()}};
    for (const auto& [engine, reason, hangs] : trial.outcome.passed_over)
        json["passed_over"].push_back({{"engine", engine}, {"reason", reason}});
    if (const auto& tables = trial.outcome.tables)
        json.update({{"explanation", tables->explanation},
                     {"roots", root_names(*tables)},
                     {"management_is_safe", tables->verdict.management_is_safe},
                     {"worst_link_load", trial.quality.worst_link_load},
                     {"load_lower_bound", trial.quality.least_worst_load},
                     {"bisection", trial.quality.bisection},
                     {"spread_bisection_model",
                      trial.quality.spread_bisection ? Json(*trial.quality.spread_bisection) : Json()},
                     {"assumes_adaptive_devices", trial.assumes_adaptive_devices},
                     {"stretch", trial.quality.stretch},
                     {"sls", std::popcount(tables->verdict.sls)},
                     {"vls", std::popcount(tables->verdict.vls)}});
    return json;
}

void print_subject(const Subject& subject) {
    fmt::print("{} switches, {} links between them, {} hosts{}\n\n", subject.network->switches.size(),
               subject.network->links.size() / 2, subject.hosts,
               subject.hosts_cut_off > 0 ? fmt::format("; {} more are cut off", subject.hosts_cut_off) : "");
}

void print_trial(const Trial& trial) {
    std::vector<Row> rows;
    rows.reserve(trial.outcome.passed_over.size());
    for (const auto& [engine, reason, hangs] : trial.outcome.passed_over)
        rows.push_back({"Passed over", fmt::format("{}: {}", engine, reason)});
    if (trial.outcome.tables)
        std::ranges::move(describe_tables(trial), std::back_inserter(rows));
    else
        rows.push_back({"Verdict", verdict_of(trial)});
    rows.push_back({"Time", fmt::format("{:.3f} s to route and prove", trial.seconds)});
    print_table(rows);
}

void print_comparison(const std::vector<Trial>& trials) {
    std::vector<Row> rows{{"ENGINE", "VERDICT", "WORST LOAD", "BISECTION", "STRETCH", "SLS", "VLS", "SECONDS"}};
    const bool spreads =
        std::ranges::any_of(trials, [](const Trial& trial) { return trial.quality.spread_bisection.has_value(); });
    if (spreads) rows.front().emplace_back("ADAPTIVE (MODEL)");
    std::string reasons;
    for (const Trial& trial : trials) {
        Row& row = rows.emplace_back(Row{engine_of(trial), verdict_of(trial)});
        if (const auto& tables = trial.outcome.tables)
            row.insert(row.end(),
                       {std::to_string(trial.quality.worst_link_load), fmt::format("{:.3f}", trial.quality.bisection),
                        fmt::format("{:.3f}", trial.quality.stretch), count_bits(tables->verdict.sls),
                        count_bits(tables->verdict.vls), fmt::format("{:.3f}", trial.seconds)});
        if (const auto spread = trial.quality.spread_bisection) row.push_back(fmt::format("{:.3f}", *spread));
        row.resize(rows.front().size(), "-");
        if (!trial.is_proved()) reasons += fmt::format("{}: {}\n", engine_of(trial), reason_of(trial));
    }
    print_table(rows);
    const auto routed = std::ranges::find_if(trials, &Trial::is_proved);
    if (routed != trials.end())
        fmt::print("\nNo routing has a worst load below {}.\n", routed->quality.least_worst_load);
    if (!reasons.empty()) fmt::print("\n{}", reasons);
}

}  // namespace weft::ctl
