#pragma once

#include "model/hosts.hpp"
#include "tests/operations/desk.hpp"
#include "topology/builder.hpp"

namespace weft {

using Names = std::vector<std::string>;

/// Hosts gpu0 to gpu5 with three adapters each. Each rail has two leaves, such as r0a and r0b, and all share two
/// spines.
inline Fabric railed_fabric() {
    FabricBuilder builder;
    const std::array spines{builder.add_switch("spine0"), builder.add_switch("spine1")};
    builder.connect(spines[0], builder.add_host("admin"));
    for (unsigned rail = 0; rail < 3; ++rail) {
        for (const unsigned half : {0, 1}) {
            const NodeId leaf = builder.add_switch(fmt::format("r{}{}", rail, half == 0 ? 'a' : 'b'));
            for (unsigned host = 3 * half; host < 3 * half + 3; ++host)
                builder.connect(leaf, builder.add_host(fmt::format("gpu{} mlx5_{}", host, rail)));
            for (const NodeId spine : spines) builder.connect(leaf, spine);
        }
    }
    return builder.finish();
}

inline PortRef adapter_of(const Fabric& fabric, const std::string& host, unsigned rail) {
    const auto node = std::ranges::find(fabric.nodes, fmt::format("{} mlx5_{}", host, rail), &Node::description);
    return {static_cast<NodeId>(node - fabric.nodes.begin()), 1};
}

/// One field of each item of a list.
inline Names fields_of(const Json& list, const char* field) {
    Names values;
    for (const Json& item : list) values.push_back(item.at(field).get<std::string>());
    return values;
}

/// Each cable that the devices send a packet over, between any two of these hosts, by its lower port.
inline std::set<PortRef> cables_among(const Desk& desk, const std::string& list) {
    std::set<PortRef> cables;
    for (const std::string& from : expand_hostlist(list))
        for (const std::string& to : expand_hostlist(list))
            for (const PortRef exit : desk.route(desk.lab.end_port(from), desk.lab.end_port(to)))
                cables.insert(std::min(exit, desk.lab.fabric()[exit].peer));
    return cables;
}

/// The lower port of the cable that a report names by "from" and "to".
inline PortRef cable_in(const Lab& lab, const Json& from, const Json& to) {
    const auto port = [&](const Json& end) {
        return lab.fabric().port_at({parse_number(end.at("guid").get<std::string>()).value_or(0), end.at("port")});
    };
    return std::min(port(from), port(to));
}

}  // namespace weft
