#include <set>

#include "base/text.hpp"
#include "tools/weftctl/client.hpp"
#include "tools/weftctl/table.hpp"

namespace weft::ctl {
namespace {

/// Port 0 is the switch itself, where a path starts or ends.
std::string port_text(const Json& number) { return number == 0 ? "" : text_of(number); }

std::string step_name(const Json& node) {
    if (!node.contains("virtual_port")) return text_of(node.at("name"));
    const Json& hosted = node["virtual_port"];
    return fmt::format("{} (virtual port {} of {})", text_of(hosted.at("name")), text_of(hosted.at("index")),
                       text_of(node.at("name")));
}

/// "1-4,7"
std::string port_ranges(const std::vector<unsigned>& ports) {
    std::vector<std::string> ranges;
    for (std::size_t first = 0; first < ports.size();) {
        std::size_t last = first;
        while (last + 1 < ports.size() && ports[last + 1] == ports[last] + 1) ++last;
        ranges.push_back(first == last ? std::to_string(ports[first])
                                       : fmt::format("{}-{}", ports[first], ports[last]));
        first = last + 1;
    }
    return join(ranges, ",");
}

std::string choices_text(const Json& hop) {
    const std::string fallbacks = port_ranges(hop.value("fallbacks", std::vector<unsigned>{}));
    return fallbacks.empty() ? port_ranges(hop.value("choices", std::vector<unsigned>{})) : fallbacks + " on failure";
}

void print_spread(const Json& spread) {
    std::set<std::string> switches;
    double most = 0;
    for (const Json& link : spread.at("links")) {
        for (const char* end : {"from", "to"}) switches.insert(text_of(link.at(end).at("guid")));
        most = std::max(most, link.at("share").get<double>());
    }
    fmt::print(
        "Ordered packets take this route. Others may use {} links and {} switches; in a model of {}, the busiest link "
        "gets {:.0f}% of them.\n",
        spread.at("links").size(), switches.size(), text_of(spread.at("model")), 100 * most);
}

Row step(const Json& node, const Json& in, const Json& out) {
    return {step_name(node),
            text_of(node.at("lid")),
            port_text(in),
            port_text(out),
            out == 0 || node.at("link").is_null() ? "" : text_of(node.at("link")),
            out == 0 ? "" : text_of(node.value("vl", Json(""))),
            choices_text(node)};
}

void print_path(const Json& path) {
    const Json& source = path.at("source");
    const Json& destination = path.at("destination");
    const Json& hops = path.at("hops");
    fmt::print("{} -> {}: {} switch{}, SL {}, MTU {}, {:g} Gb/s\n", step_name(source), step_name(destination),
               hops.size(), hops.size() == 1 ? "" : "es", text_of(path.at("sl")), text_of(path.at("mtu")),
               path.at("rate_gbps").get<double>());
    const bool has_choices = std::ranges::any_of(hops, [](const Json& hop) { return !choices_text(hop).empty(); });
    std::vector<Row> rows{{"NODE", "LID", "IN", "OUT", "LINK", "VL", has_choices ? "CHOICES" : ""}};
    // A switch at either end is among the hops.
    if (source.at("port") != 0) rows.push_back(step(source, 0, source.at("port")));
    for (const Json& hop : hops) rows.push_back(step(hop, hop.at("in_port"), hop.at("out_port")));
    if (destination.at("port") != 0) rows.push_back(step(destination, destination.at("port"), 0));
    print_table(rows);
    if (const Json spread = path.value("spread", Json()); !spread.is_null()) print_spread(spread);
}

}  // namespace

int path_command(const Options& options) {
    const Arguments& ends = options.operands;
    ask_and_print(options, {{"command", "path"}, {"from", ends[0]}, {"to", ends[1]}}, print_path);
    return 0;
}

}  // namespace weft::ctl
