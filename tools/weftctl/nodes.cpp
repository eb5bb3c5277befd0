#include <algorithm>
#include <cstring>

#include "base/text.hpp"
#include "tools/weftctl/client.hpp"
#include "tools/weftctl/table.hpp"

namespace weft::ctl {
namespace {

std::string lid_range(const Json& port) {
    const auto lid = port.at("lid").get<unsigned>();
    const auto lmc = port.at("lmc").get<unsigned>();
    return lmc == 0 ? std::to_string(lid) : fmt::format("{}-{}", lid, lid + (1U << lmc) - 1);
}

Row node_row(const Json& node) {
    std::vector<std::string> lids;
    std::vector<std::string> cables;
    unsigned active = 0;
    for (const Json& port : node.at("ports")) {
        if (port.contains("lid")) lids.push_back(lid_range(port));
        if (!port.contains("peer")) continue;
        active += port.at("state") == "active" ? 1 : 0;
        cables.push_back(fmt::format("{} port {} ({})", text_of(port["peer"].at("name")),
                                     text_of(port["peer"].at("port")), text_of(port.at("link"))));
    }
    return {text_of(node.at("name")),
            text_of(node.at("type")),
            text_of(node.at("guid")),
            join(lids, ","),
            fmt::format("{}/{}", active, text_of(node.at("port_count"))),
            node.at("type") == "switch" ? "" : join(cables, ", ")};
}

void add_virtual_rows(std::vector<Row>& rows, const Json& node) {
    for (const Json& port : node.at("ports"))
        for (const Json& hosted : port.value("virtual_ports", Json::array()))
            rows.push_back({"  " + text_of(hosted.at("name")), "virtual", text_of(hosted.at("guid")),
                            hosted.at("lid") == 0 ? "" : text_of(hosted.at("lid")),
                            hosted.at("state") == "active" ? "1/1" : "0/1",
                            fmt::format("index {} of port {}", text_of(hosted.at("index")), text_of(port.at("port")))});
}

void print_nodes(const Json& report) {
    std::vector<std::pair<Row, const Json*>> nodes;
    for (const Json& node : report.at("nodes")) nodes.emplace_back(node_row(node), &node);
    // Switches first, and "node2" before "node10".
    const auto precedes = [](const Row& a, const Row& b) {
        return a[1] != b[1] ? a[1] > b[1] : NaturalOrder{}(a[0], b[0]);
    };
    std::ranges::stable_sort(nodes, precedes, &std::pair<Row, const Json*>::first);
    std::vector<Row> rows{{"NAME", "TYPE", "GUID", "LID", "ACTIVE", "CABLED TO"}};
    for (const auto& [row, node] : nodes) {
        rows.push_back(row);
        add_virtual_rows(rows, *node);
    }
    print_table(rows);
}

}  // namespace

int nodes_command(const Options& options) {
    ask_and_print(options, {{"command", "nodes"}}, print_nodes);
    return 0;
}

}  // namespace weft::ctl
