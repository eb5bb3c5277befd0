#include "fabric/lookup.hpp"

#include "base/text.hpp"

namespace weft {
namespace {

/// An adapter without a cable counts only if nothing else fits.
template <typename Test>
std::vector<PortRef> end_ports_where(const Fabric& fabric, Test test) {
    std::vector<PortRef> ports = fabric.end_ports();
    std::erase_if(ports, [&](PortRef port) { return !test(fabric[port.node], fabric[port]); });
    if (!ports.empty()) return ports;
    for (NodeId id = 0; id < fabric.nodes.size(); ++id)
        if (const Node& node = fabric[id]; !node.is_switch() && node.port_count() > 0 && test(node, node.ports[1]))
            ports.push_back({id, 1});
    return ports;
}

std::vector<PortRef> by_number(const Fabric& fabric, std::string_view text) {
    constexpr std::size_t kGuidDigits = 16;
    const auto number = parse_number(text, text.size() == kGuidDigits || lower_case(text).starts_with("0x") ? 16 : 10);
    if (!number || *number == 0) return {};
    auto ports = end_ports_where(fabric, [&](const Node&, const Port& port) {
        return port.guid == *number || (port.lid() != 0 && *number - port.lid() < port.lid_count());
    });
    if (!ports.empty()) return ports;
    return end_ports_where(fabric, [&](const Node& node, const Port&) { return node.guid == *number; });
}

/// The closest kind of match wins.
std::vector<PortRef> matches(const Fabric& fabric, std::string_view text) {
    const std::string wanted = lower_case(text);
    auto ports = by_number(fabric, text);
    const auto or_else = [&](auto test) {
        if (ports.empty())
            ports = end_ports_where(fabric, [&](const Node& node, const Port&) {
                return test(node.name()) || (!node.mapped_name.empty() && test(printable(trim(node.description))));
            });
    };
    or_else([&](const std::string& name) { return name == text; });
    or_else([&](const std::string& name) { return lower_case(name) == wanted; });
    or_else([&](const std::string& name) { return lower_case(name).starts_with(wanted + " "); });
    // Managed switches call themselves "MF0;NAME:MODEL/U1".
    or_else([&](const std::string& name) { return lower_case(name).find(";" + wanted + ":") != std::string::npos; });
    return ports;
}

std::string listing(const Fabric& fabric, const std::vector<PortRef>& ports) {
    constexpr std::size_t kMostListed = 8;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < std::min(ports.size(), kMostListed); ++i)
        names.push_back(fmt::format("{} ({:#018x})", fabric.name(ports[i]), fabric[ports[i]].guid));
    if (ports.size() > kMostListed) names.push_back(fmt::format("and {} more", ports.size() - kMostListed));
    return join(names, ", ");
}

[[noreturn]] void fail_to_find(const Fabric& fabric, std::string_view text, const std::vector<PortRef>& found) {
    if (!found.empty()) fail("{} is ambiguous; give the GUID of one of: {}", quote(text), listing(fabric, found));
    const auto similar = end_ports_where(fabric, [wanted = lower_case(text)](const Node& node, const Port&) {
        return lower_case(node.name()).find(wanted) != std::string::npos;
    });
    fail("nothing has the name, GUID or LID {}{}", quote(text),
         similar.empty() ? "" : "; similar: " + listing(fabric, similar));
}

}  // namespace

NodeId find_node(const Fabric& fabric, std::string_view text) {
    const std::vector<PortRef> found = matches(fabric, text);
    if (found.empty() || found.front().node != found.back().node) fail_to_find(fabric, text, found);
    return found.front().node;
}

std::optional<PortRef> find_numbered_port(const Fabric& fabric, std::string_view text) {
    const std::size_t colon = text.rfind(':');
    if (colon == std::string_view::npos || !matches(fabric, text).empty()) return std::nullopt;
    const auto number = parse_number(text.substr(colon + 1), 10);
    if (!number) return std::nullopt;
    const NodeId node = find_node(fabric, text.substr(0, colon));
    if (*number > fabric[node].port_count()) fail("{} has no port {}", fabric[node].name(), *number);
    return PortRef{node, static_cast<std::uint8_t>(*number)};
}

PortRef find_end_port(const Fabric& fabric, std::string_view text) {
    if (const auto port = find_numbered_port(fabric, text)) {
        if (!fabric.is_end_port(*port)) fail("{} has no LID of its own", fabric.name(*port));
        return *port;
    }
    const std::vector<PortRef> found = matches(fabric, text);
    if (found.size() != 1) fail_to_find(fabric, text, found);
    if (!fabric.is_end_port(found.front())) fail("{} has no cable", fabric.name(found.front()));
    return found.front();
}

}  // namespace weft
