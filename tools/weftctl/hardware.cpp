// What is missing, and the order that dismisses it.
#include "base/text.hpp"
#include "tools/weftctl/client.hpp"
#include "tools/weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::string missing_details(const Json& missing) {
    constexpr std::size_t kMostNamed = 4;
    std::vector<std::string> details;
    if (missing.at("cause") != "down") details.push_back(text_of(missing.at("cause")));
    if (missing.at("kind") == "host")
        for (const Json& cable : missing.at("cables"))
            details.push_back(fmt::format("was at {} port {}", text_of(cable.at("to").at("name")),
                                          text_of(cable.at("to").at("port"))));
    if (!missing.at("behind").empty())
        details.push_back("behind it: " + listed_names(missing.at("behind"), kMostNamed));
    return join(details, "; ");
}

void print_missing(const Json& report) {
    std::vector<Row> rows{{"KIND", "NAME", "GUID", "SINCE", "DETAILS"}};
    for (const Json& missing : report.at("missing"))
        rows.push_back({text_of(missing.at("kind")), text_of(missing.at("name")), text_of(missing.at("operand")),
                        date_of(missing.at("since")), missing_details(missing)});
    if (rows.size() > 1)
        print_table(rows);
    else
        std::puts("Nothing is missing.");
    for (const Json& port : report.at("replaced")) {
        fmt::print("\n{} has a new adapter, which lacks partitions of the old one. If you have replaced it:\n",
                   text_of(port.at("name")));
        for (const Json& partition : port.at("partitions"))
            fmt::print("  {}    # {}\n", text_of(partition.at("command")), text_of(partition.at("name")));
    }
}

void print_forgotten(const Json& done) {
    for (const Json& each : done.at("forgotten")) {
        const auto behind = each.at("behind").get<std::size_t>();
        fmt::print("{} {}: forgotten{}\n", text_of(each.at("kind")), text_of(each.at("name")),
                   behind == 0 ? "" : fmt::format(", with {} node{} behind it", behind, behind == 1 ? "" : "s"));
    }
    if (done.at("forgotten").empty()) std::puts("Nothing is missing.");
    const auto lacking = done.at("not_copied_to").get<std::vector<std::string>>();
    if (!lacking.empty())
        fmt::print("These managers do not have the order yet: {}\n", printable(join_some(lacking, 8)));
}

}  // namespace

int missing_command(const Options& options) {
    ask_and_print(options, {{"command", "missing"}}, print_missing);
    return 0;
}

int forget_command(const Options& options) {
    if (options.operands.empty() != options.all) throw UsageError("usage: weftctl forget NODE[:PORT]... | --all");
    ask_and_print(options, {{"command", "forget"}, {"names", options.operands}, {"all", options.all}}, print_forgotten);
    return 0;
}

}  // namespace weft::ctl
