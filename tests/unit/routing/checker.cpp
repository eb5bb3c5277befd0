#include "tests/unit/routing/checker.hpp"

#include <algorithm>
#include <set>

namespace weft::routing {
namespace {

using Dependencies = std::set<std::pair<std::uint32_t, std::uint32_t>>;

void depend(const Path& path, Dependencies& dependencies) {
    for (std::size_t hop = 1; hop < path.size(); ++hop) dependencies.emplace(path[hop - 1], path[hop]);
}

/// Drops dependencies on links that wait for nothing, until none is left or only cycles are.
bool has_cycle(Dependencies dependencies) {
    for (std::size_t dropped = 1; dropped > 0;) {
        std::set<std::uint32_t> waiting;
        for (const auto& [link, next] : dependencies) waiting.insert(link);
        dropped = std::erase_if(dependencies, [&](const auto& edge) { return !waiting.contains(edge.second); });
    }
    return !dependencies.empty();
}

Path to_multicast_root(const Tables& tables, std::uint32_t at) {
    Path path;
    for (; tables.multicast_parent[at] != WEFT_NONE; at = tables.network->links[path.back()].to)
        path.push_back(tables.multicast_parent[at]);
    return path;
}

Path multicast_path(const Tables& tables, std::uint32_t from, std::uint32_t to) {
    Path path = to_multicast_root(tables, from);
    Path back = to_multicast_root(tables, to);
    for (; !path.empty() && !back.empty() && path.back() == back.back(); back.pop_back()) path.pop_back();
    for (; !back.empty(); back.pop_back()) path.push_back(tables.network->links[back.back()].reverse);
    return path;
}

}  // namespace

std::vector<weft_endpoint> hosts_of(const Tables& tables) {
    std::vector<weft_endpoint> hosts = tables.network->endpoints;
    std::erase_if(hosts, [](const weft_endpoint& endpoint) { return endpoint.kind != WEFT_HOST; });
    return hosts;
}

std::optional<Path> trace(const Tables& tables, std::uint32_t from_switch, const weft_endpoint& to,
                          unsigned lid_offset) {
    const Network& network = *tables.network;
    Path path;
    for (std::uint32_t at = from_switch; path.size() < network.switches.size(); at = network.links[path.back()].to) {
        const unsigned port = tables.lfts[at]->at(to.lid + lid_offset);
        if (at == to.attached_to && port == to.port) return path;
        const auto first = network.links.begin() + network.switches[at].first_link;
        const auto end = first + network.switches[at].link_count;
        const auto link = std::ranges::find(first, end, port, &weft_link::port);
        if (link == end) break;
        path.push_back(link - network.links.begin());
    }
    return std::nullopt;
}

std::string find_fault(const Tables& tables, bool with_management) {
    std::set<std::uint32_t> with_hosts;
    for (const weft_endpoint& host : hosts_of(tables)) with_hosts.insert(host.attached_to);
    Dependencies dependencies;
    for (const weft_endpoint& to : tables.network->endpoints) {
        for (unsigned offset = 0; offset < to.lid_count; ++offset) {
            for (std::uint32_t from = 0; from < tables.lfts.size(); ++from) {
                const auto path = trace(tables, from, to, offset);
                if (!path) return "no route to LID " + std::to_string(to.lid + offset);
                if (with_management || (to.kind == WEFT_HOST && with_hosts.contains(from))) depend(*path, dependencies);
            }
        }
    }
    if (std::ranges::count(tables.multicast_parent, WEFT_NONE) != 1) return "the multicast tree is in pieces";
    for (const std::uint32_t from : with_hosts)
        for (const std::uint32_t to : with_hosts) depend(multicast_path(tables, from, to), dependencies);
    return has_cycle(dependencies) ? "credit loop" : "";
}

unsigned shift_congestion(const Tables& tables, const std::vector<weft_endpoint>& hosts) {
    unsigned worst = 0;
    for (std::size_t shift = 1; shift < hosts.size(); ++shift) {
        std::vector<unsigned> flows(tables.network->links.size());
        for (std::size_t n = 0; n < hosts.size(); ++n) {
            const Path path = trace(tables, hosts[n].attached_to, hosts[(n + shift) % hosts.size()]).value();
            for (const std::uint32_t link : path) worst = std::max(worst, ++flows[link]);
        }
    }
    return worst;
}

std::vector<unsigned> link_loads(const Tables& tables, unsigned lid_offset) {
    std::vector<unsigned> loads(tables.network->links.size());
    const auto hosts = hosts_of(tables);
    for (const weft_endpoint& from : hosts) {
        for (const weft_endpoint& to : hosts) {
            const Path path = trace(tables, from.attached_to, to, lid_offset).value();
            for (const std::uint32_t link : path) ++loads[link];
        }
    }
    return loads;
}

}  // namespace weft::routing
