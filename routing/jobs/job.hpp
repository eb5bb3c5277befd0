// A job's traffic, and the LFT entries that are moved for it. Numbers are those of one network.
#pragma once

#include "routing/graph/routes.hpp"

namespace weft::routing {

/// An entry that differs from the engine's.
struct JobMove {
    std::uint16_t lid = 0;
    SwitchId at = 0;
    std::uint8_t port = 0;

    auto operator<=>(const JobMove&) const = default;
};
using JobMoves = std::vector<JobMove>;

struct JobPort {
    const weft_endpoint* endpoint = nullptr;
    /// The port before it in the list is missing, so no flow of a ring comes here.
    bool follows_gap = false;
    /// Otherwise an older job has the routes to it.
    bool is_own = true;
};
/// In the order of the job's list.
using Rail = std::vector<JobPort>;

struct Contention {
    /// The most flows on a link that the job uses.
    std::size_t worst_link = 0;
    /// Of a ring, the flows that share a link with another.
    std::size_t collisions = 0;

    auto operator<=>(const Contention&) const = default;
};

using Links = std::vector<LinkId>;

/// Empty also if the route does not arrive.
inline Links links_of_route(const Graph& graph, std::span<const Row> lfts, SwitchId from, const weft_endpoint& to) {
    constexpr std::size_t kUsualHops = 6;
    Links links;
    links.reserve(kUsualHops);
    const auto end = walk_route(graph, lfts, from, to.lid, [&](LinkId link) {
        links.push_back(link);
        return true;
    });
    if (!end || !end->delivers_to(to)) links.clear();
    return links;
}

}  // namespace weft::routing
