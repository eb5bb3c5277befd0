#include "tools/weftctl/client.hpp"
#include "tools/weftctl/table.hpp"

namespace weft::ctl {
namespace {

/// Port 0 is the switch itself, where a path starts or ends.
std::string port_text(const Json& number) { return number == 0 ? "" : text_of(number); }

Row step(const Json& node, const Json& in, const Json& out) {
    return {text_of(node.at("name")),
            text_of(node.at("lid")),
            port_text(in),
            port_text(out),
            out == 0 || node.at("link").is_null() ? "" : text_of(node.at("link")),
            out == 0 ? "" : text_of(node.value("vl", Json("")))};
}

void print_path(const Json& path) {
    const Json& source = path.at("source");
    const Json& destination = path.at("destination");
    const Json& hops = path.at("hops");
    fmt::print("{} -> {}: {} switch{}, SL {}, MTU {}, {:g} Gb/s\n", text_of(source.at("name")),
               text_of(destination.at("name")), hops.size(), hops.size() == 1 ? "" : "es", text_of(path.at("sl")),
               text_of(path.at("mtu")), path.at("rate_gbps").get<double>());
    std::vector<Row> rows{{"NODE", "LID", "IN", "OUT", "LINK", "VL"}};
    // A switch at either end is among the hops.
    if (source.at("port") != 0) rows.push_back(step(source, 0, source.at("port")));
    for (const Json& hop : hops) rows.push_back(step(hop, hop.at("in_port"), hop.at("out_port")));
    if (destination.at("port") != 0) rows.push_back(step(destination, destination.at("port"), 0));
    print_table(rows);
}

}  // namespace

int path_command(const Options& options) {
    const Arguments& ends = options.operands;
    ask_and_print(options, {{"command", "path"}, {"from", ends[0]}, {"to", ends[1]}}, print_path);
    return 0;
}

}  // namespace weft::ctl
