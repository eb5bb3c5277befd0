#include "model/lookup.hpp"

#include <numeric>
#include <set>

#include "base/text.hpp"

namespace weft {
namespace {

constexpr std::size_t kMostListed = 8;

/// The nodes among which a name is looked for.
struct Scope {
    const Fabric& fabric;
    /// In ascending order.
    std::vector<NodeId> nodes;
};

Scope all_nodes(const Fabric& fabric) {
    Scope scope{fabric, std::vector<NodeId>(fabric.nodes.size())};
    std::iota(scope.nodes.begin(), scope.nodes.end(), 0);
    return scope;
}

/// An adapter without a cable counts only if nothing else fits.
template <typename Test>
std::vector<PortRef> end_ports_where(const Scope& scope, const Test& test) {
    const Fabric& fabric = scope.fabric;
    std::vector<PortRef> ports;
    for (const NodeId id : scope.nodes) {
        const unsigned last = fabric[id].is_switch() ? 0 : fabric[id].port_count();
        for (unsigned number = 0; number <= last; ++number)
            if (const PortRef port{id, static_cast<std::uint8_t>(number)};
                fabric.is_end_port(port) && test(fabric[id], fabric[port]))
                ports.push_back(port);
    }
    if (!ports.empty()) return ports;
    for (const NodeId id : scope.nodes)
        if (const Node& node = fabric[id]; !node.is_switch() && node.port_count() > 0 && test(node, node.ports[1]))
            ports.push_back({id, 1});
    return ports;
}

/// A GUID or a LID; 0 if the text is no number.
std::uint64_t number_in(std::string_view text) {
    constexpr std::size_t kGuidDigits = 16;
    return parse_number(text, text.size() == kGuidDigits || lower_case(text).starts_with("0x") ? 16 : 10).value_or(0);
}

std::vector<PortRef> by_number(const Scope& scope, std::uint64_t number) {
    if (number == 0) return {};
    auto ports = end_ports_where(scope, [&](const Node&, const Port& port) {
        return port.guid == number || (port.lid() != 0 && number - port.lid() < port.lid_count());
    });
    if (!ports.empty()) return ports;
    return end_ports_where(scope, [&](const Node& node, const Port&) { return node.guid == number; });
}

/// The closest kind of match wins. `EndPortIndex` has a key for each kind.
std::vector<PortRef> matches(const Scope& scope, std::string_view text) {
    const std::string wanted = lower_case(text);
    auto ports = by_number(scope, number_in(text));
    const auto or_else = [&](auto test) {
        if (ports.empty())
            ports = end_ports_where(scope, [&](const Node& node, const Port&) {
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
    std::vector<std::string> names;
    for (std::size_t i = 0; i < std::min(ports.size(), kMostListed); ++i)
        names.push_back(fmt::format("{} ({:#018x})", fabric.name(ports[i]), fabric[ports[i]].guid));
    if (ports.size() > kMostListed) names.push_back(fmt::format("and {} more", ports.size() - kMostListed));
    return join(names, ", ");
}

[[noreturn]] void fail_to_find(const Fabric& fabric, std::string_view text, const std::vector<PortRef>& found) {
    if (!found.empty()) fail("{} is ambiguous; give the GUID of one of: {}", quote(text), listing(fabric, found));
    const auto similar = end_ports_where(all_nodes(fabric), [wanted = lower_case(text)](const Node& node, const Port&) {
        return lower_case(node.name()).find(wanted) != std::string::npos;
    });
    fail("nothing has the name, GUID or LID {}{}", quote(text),
         similar.empty() ? "" : "; similar: " + listing(fabric, similar));
}

NodeId node_in(const Scope& scope, std::string_view text) {
    const std::vector<PortRef> found = matches(scope, text);
    if (found.empty() || found.front().node != found.back().node) fail_to_find(scope.fabric, text, found);
    return found.front().node;
}

std::optional<PortRef> numbered_port_in(const Scope& scope, std::string_view text) {
    const Fabric& fabric = scope.fabric;
    const std::size_t colon = text.rfind(':');
    if (colon == std::string_view::npos || !matches(scope, text).empty()) return std::nullopt;
    const auto number = parse_number(text.substr(colon + 1), 10);
    if (!number) return std::nullopt;
    const NodeId node = node_in(scope, text.substr(0, colon));
    if (*number > fabric[node].port_count()) fail("{} has no port {}", fabric[node].name(), *number);
    return PortRef{node, static_cast<std::uint8_t>(*number)};
}

PortRef end_port_in(const Scope& scope, std::string_view text) {
    const Fabric& fabric = scope.fabric;
    if (const auto port = numbered_port_in(scope, text)) {
        if (!fabric.is_end_port(*port)) fail("{} has no LID of its own", fabric.name(*port));
        return *port;
    }
    const std::vector<PortRef> found = matches(scope, text);
    if (found.size() != 1) fail_to_find(fabric, text, found);
    if (!fabric.is_end_port(found.front())) fail("{} has no cable", fabric.name(found.front()));
    return found.front();
}

/// The closest kind of match wins. A number is never taken for a description.
std::vector<HostedPort> virtual_matches(const Fabric& fabric, std::string_view text) {
    const std::vector<HostedPort> all = hosted_ports(fabric);
    const std::uint64_t number = number_in(text);
    const std::string wanted = lower_case(text);
    std::vector<HostedPort> found;
    const auto or_else = [&](auto test) {
        if (found.empty())
            std::ranges::copy_if(all, std::back_inserter(found),
                                 [&](const HostedPort& each) { return test(*each.port); });
    };
    if (number != 0) {
        or_else([&](const VirtualPort& port) { return port.guid == number || (port.needs_lid && port.lid == number); });
        or_else([&](const VirtualPort& port) { return port.node_guid == number; });
        return found;
    }
    or_else([&](const VirtualPort& port) { return name_of(port) == text; });
    or_else([&](const VirtualPort& port) { return lower_case(name_of(port)) == wanted; });
    or_else([&](const VirtualPort& port) { return lower_case(name_of(port)).starts_with(wanted + " "); });
    return found;
}

}  // namespace

NodeId find_node(const Fabric& fabric, std::string_view text) { return node_in(all_nodes(fabric), text); }

std::optional<PortRef> find_numbered_port(const Fabric& fabric, std::string_view text) {
    return numbered_port_in(all_nodes(fabric), text);
}

PortRef find_end_port(const Fabric& fabric, std::string_view text) { return end_port_in(all_nodes(fabric), text); }

std::optional<HostedPort> find_virtual_port(const Fabric& fabric, std::string_view text) {
    std::vector<HostedPort> found = virtual_matches(fabric, text);
    if (found.empty()) return std::nullopt;
    if (std::ranges::any_of(found, &HostedPort::is_in_service))
        std::erase_if(found, [](const HostedPort& each) { return !each.is_in_service; });
    for (const std::string_view name : {text, text.substr(0, text.rfind(':'))})
        if (!matches(all_nodes(fabric), name).empty()) return std::nullopt;
    if (found.size() == 1) return found.front();
    std::vector<std::string> names;
    names.reserve(found.size());
    for (const HostedPort& each : found)
        names.push_back(fmt::format("{} ({:#018x})", title_of(fabric, each), each.port->guid));
    fail("{} is ambiguous; give the GUID of one of: {}", quote(text), join_some(std::move(names), kMostListed));
}

EndPortIndex::EndPortIndex(const Fabric& fabric) : fabric_(fabric) {
    for (NodeId id = 0; id < fabric.nodes.size(); ++id) {
        const Node& node = fabric[id];
        add_name(lower_case(node.name()), id);
        if (!node.mapped_name.empty()) add_name(lower_case(printable(trim(node.description))), id);
        by_number_.emplace(node.guid, id);
        for (const Port& port : std::span(node.ports).first(node.is_switch() ? 1 : node.ports.size())) {
            if (port.guid != 0) by_number_.emplace(port.guid, id);
            for (unsigned offset = 0; port.lid() != 0 && offset < port.lid_count(); ++offset)
                by_number_.emplace(port.lid() + offset, id);
        }
    }
}

void EndPortIndex::add_name(const std::string& name, NodeId node) {
    by_text_.emplace(name, node);
    for (std::size_t end = 0; end < name.size(); ++end) {
        if (name[end] == ' ') by_text_.emplace(name.substr(0, end), node);
        const std::size_t semicolon = name[end] == ':' ? name.rfind(';', end) : std::string::npos;
        if (semicolon != std::string::npos) by_text_.emplace(name.substr(semicolon + 1, end - semicolon - 1), node);
    }
}

PortRef EndPortIndex::find(std::string_view text) const {
    std::set<NodeId> nodes;
    const auto add = [&](const auto& range) {
        for (auto entry = range.first; entry != range.second; ++entry) nodes.insert(entry->second);
    };
    for (const std::string_view name : {text, text.substr(0, text.rfind(':'))}) {
        add(by_text_.equal_range(lower_case(name)));
        add(by_number_.equal_range(number_in(name)));
    }
    return end_port_in({fabric_, {nodes.begin(), nodes.end()}}, text);
}

Place peer_place(const Fabric& fabric, PortRef port) {
    const PortRef peer = fabric[port].peer;
    return peer ? fabric.place(peer) : Place{};
}

std::vector<Guid> guids_of_link(const Fabric& fabric, PortRef port) {
    std::vector<Guid> guids{fabric[port.node].guid};
    if (const PortRef peer = fabric[port].peer) guids.push_back(fabric[peer.node].guid);
    return guids;
}

std::string first_word(std::string_view node_name) { return lower_case(node_name.substr(0, node_name.find(' '))); }

}  // namespace weft
