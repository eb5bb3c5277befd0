#include "tests/unit/engines/fabrics.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "plan/network_builder.hpp"

namespace weft::routing {
namespace {

using Path = std::vector<std::uint32_t>;
/// A link and a VL.
using Channel = std::pair<std::uint32_t, unsigned>;
using Dependencies = std::set<std::pair<Channel, Channel>>;

bool runs_jobs(const weft_endpoint& endpoint) { return endpoint.kind == WEFT_HOST; }

std::optional<Path> trace(const Tables& tables, std::uint32_t at, const weft_endpoint& to, unsigned lid) {
    const Network& network = *tables.network;
    for (Path path; path.size() < network.switches.size(); at = network.links[path.back()].to) {
        const unsigned port = tables.lfts[at]->at(lid);
        if (at == to.attached_to && port == to.port) return path;
        const auto first = network.links.begin() + network.switches[at].first_link;
        const auto last = first + network.switches[at].link_count;
        const auto link = std::ranges::find(first, last, port, &weft_link::port);
        if (link == last) break;
        path.push_back(link - network.links.begin());
    }
    return std::nullopt;
}

Path multicast_path(const Tables& tables, std::uint32_t from, std::uint32_t to) {
    const auto& links = tables.network->links;
    const auto to_root = [&](std::uint32_t at) {
        Path path;
        for (; tables.multicast_parent[at] != WEFT_NONE; at = links[path.back()].to)
            path.push_back(tables.multicast_parent[at]);
        return path;
    };
    Path path = to_root(from);
    Path back = to_root(to);
    for (; !path.empty() && !back.empty() && path.back() == back.back(); back.pop_back()) path.pop_back();
    for (; !back.empty(); back.pop_back()) path.push_back(links[back.back()].reverse);
    return path;
}

void depend(const Tables& tables, const Path& path, unsigned sl, Dependencies& dependencies) {
    std::optional<Channel> held;
    for (const std::uint32_t id : path) {
        Channel wanted{id, 0};
        if (tables.class_count > 0) {
            const unsigned in = held ? tables.port_classes[tables.network->links[held->first].reverse] : 0;
            const weft_vl_map& map = tables.vl_maps[in * tables.class_count + tables.port_classes[id]];
            wanted.second = map.vl[sl] % tables.network->links[id].vls;
        }
        if (held) dependencies.emplace(*held, wanted);
        held = wanted;
    }
}

/// Drops dependencies on channels that wait for nothing, until none is left or only cycles are.
bool has_cycle(Dependencies dependencies) {
    for (std::size_t dropped = 1; dropped > 0;) {
        std::set<Channel> waiting;
        for (const auto& [held, wanted] : dependencies) waiting.insert(held);
        dropped = std::erase_if(dependencies, [&](const auto& edge) { return !waiting.contains(edge.second); });
    }
    return !dependencies.empty();
}

bool are_equal(const Row& a, const Row& b) { return a && b ? *a == *b : a == b; }

}  // namespace

std::shared_ptr<const Network> network_of(const Fabric& fabric, unsigned lmc, unsigned max_op_vls) {
    return build_network(fabric, number_ports(fabric, lmc), max_op_vls);
}

Outcome route_with(const std::string& engine, const std::shared_ptr<const Network>& network,
                   std::vector<Option> options) {
    return Router({{engine, "no_fallback"}, {WEFT_PLUGIN_DIR}, std::move(options)}).route(network, nullptr);
}

Fabric rediscovered(const Fabric& fabric, unsigned seed) {
    std::vector<NodeId> order(fabric.nodes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::shuffle(order, std::mt19937(seed));
    Fabric other;
    for (const NodeId id : order) other[other.add(fabric[id].info)] = fabric[id];
    const auto moved = [&](PortRef port) { return PortRef{other.find(fabric[port.node].guid), port.number}; };
    for (Node& node : other.nodes)
        for (Port& port : node.ports)
            if (port.peer) port.peer = moved(port.peer);
    other.local = moved(fabric.local);
    return other;
}

bool have_same_routes(const Tables& a, const Tables& b) {
    return std::ranges::equal(a.lfts, b.lfts, are_equal) && std::ranges::equal(a.path_sls, b.path_sls, are_equal) &&
           a.port_classes == b.port_classes && a.multicast_parent == b.multicast_parent;
}

std::string find_fault(const Tables& tables, bool with_multicast) {
    if (std::ranges::count(tables.multicast_parent, WEFT_NONE) != 1) return "the multicast tree is in pieces";
    Dependencies dependencies;
    for (const weft_endpoint& from : tables.network->endpoints) {
        for (const weft_endpoint& to : tables.network->endpoints) {
            const bool between_hosts = runs_jobs(from) && runs_jobs(to);
            if (tables.path_sl(from.attached_to, to.lid) != tables.path_sl(to.attached_to, from.lid))
                return "the SLs between " + std::string(from.name) + " and " + to.name + " differ";
            for (unsigned lid = to.lid; lid < to.lid + to.lid_count; ++lid) {
                const auto path = trace(tables, from.attached_to, to, lid);
                if (!path) return "no route to LID " + std::to_string(lid);
                if (between_hosts) depend(tables, *path, tables.path_sl(from.attached_to, lid), dependencies);
            }
            if (between_hosts && with_multicast)
                depend(tables, multicast_path(tables, from.attached_to, to.attached_to), 0, dependencies);
        }
    }
    return has_cycle(dependencies) ? "credit loop" : "";
}

}  // namespace weft::routing
