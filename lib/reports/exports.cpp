#include "reports/exports.hpp"

#include "topology/ibnetdiscover.hpp"

namespace weft::control {
namespace {

/// Graphviz expands backslashes and entities even between quotes.
std::string dot_text(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        if (letter == '"' || letter == '\\') escaped += '\\';
        escaped += letter;
        if (letter == '&') escaped += "amp;";
    }
    return '"' + escaped + '"';
}

std::string dot_graph(const Fabric& fabric) {
    std::string text = "graph fabric {\n";
    for (const Node& node : fabric.nodes)
        text += fmt::format("  n{:016x} [label={}, shape={}];\n", node.guid, dot_text(node.name()),
                            node.is_switch() ? "box" : "ellipse");
    for (const PortRef port : cables_of(fabric)) {
        const PortRef peer = fabric[port].peer;
        text += fmt::format("  n{:016x} -- n{:016x} [taillabel={}, headlabel={}, tooltip=\"{}\"];\n",
                            fabric[port.node].guid, fabric[peer.node].guid, port.number, peer.number,
                            fabric.rate(port).text());
    }
    return text + "}\n";
}

}  // namespace

Json export_report(const Request& request) {
    const Fabric& fabric = request.subnet().fabric();
    const std::string format = lower_case(request.text("format"));
    if (format == "json") return nodes_report(fabric);
    if (format == "partitions")
        return {{"format", format}, {"text", partitions_conf(*request.status.settings, request.subnet())}};
    if (format == "slurm") return {{"format", format}, {"text", slurm_topology(request)}};
    const auto write = format == "dot" ? dot_graph : format == "ibnetdiscover" ? to_ibnetdiscover : nullptr;
    if (!write) fail("expected slurm, ibnetdiscover, dot, json or partitions, not {}", quote(format));
    return {{"format", format}, {"text", write(fabric)}};
}

}  // namespace weft::control
