#include "plan/network_changes.hpp"

#include "routing/graph/distances.hpp"

namespace weft {
namespace {

std::uint32_t link_number(const routing::Network& network, Place place) {
    const std::uint32_t number = switch_number(network, place.first);
    if (number == WEFT_NONE) return WEFT_NONE;
    const weft_switch& owner = network.switches[number];
    for (std::uint32_t link = owner.first_link; link < owner.first_link + owner.link_count; ++link)
        if (network.links[link].port == place.second) return link;
    return WEFT_NONE;
}

bool is_in_one_piece(const routing::Network& network) {
    return network.switches.empty() || std::ranges::count(routing::distances_from(network, 0), WEFT_NONE) == 0;
}

}  // namespace

bool is_in(const routing::Network& network, Place place) {
    return (place.second == 0 ? switch_number(network, place.first) : link_number(network, place)) != WEFT_NONE;
}

bool is_same(const routing::Network& a, const routing::Network& b) {
    return std::ranges::equal(a.switches, b.switches, {}, &weft_switch::guid, &weft_switch::guid) &&
           std::ranges::equal(a.links, b.links,
                              [](const weft_link& x, const weft_link& y) {
                                  return std::tie(x.from, x.to, x.port, x.peer_port, x.mbps, x.vls) ==
                                         std::tie(y.from, y.to, y.port, y.peer_port, y.mbps, y.vls);
                              }) &&
           std::ranges::equal(a.endpoints, b.endpoints, [](const weft_endpoint& x, const weft_endpoint& y) {
               return std::tie(x.guid, x.attached_to, x.port, x.lid, x.lid_count, x.kind) ==
                      std::tie(y.guid, y.attached_to, y.port, y.lid, y.lid_count, y.kind);
           });
}

std::shared_ptr<const routing::Network> without_cables(const std::shared_ptr<const routing::Network>& network,
                                                       const std::vector<Place>& cables) {
    std::vector<std::uint32_t> new_numbers(network->links.size());
    for (const Place& cable : cables)
        if (const std::uint32_t link = link_number(*network, cable); link != WEFT_NONE)
            new_numbers[link] = new_numbers[network->links[link].reverse] = WEFT_NONE;
    auto rest = std::make_shared<routing::Network>();
    rest->original = network->original ? network->original : network;
    rest->switches = network->switches;
    rest->endpoints = network->endpoints;
    rest->lid_limit = network->lid_limit;
    rest->links.reserve(network->links.size());
    for (weft_switch& entry : rest->switches) {
        const std::uint32_t first = std::exchange(entry.first_link, rest->links.size());
        for (std::uint32_t link = first; link < first + entry.link_count; ++link) {
            if (new_numbers[link] == WEFT_NONE) continue;
            new_numbers[link] = rest->links.size();
            rest->links.push_back(network->links[link]);
        }
        entry.link_count = rest->links.size() - entry.first_link;
    }
    for (weft_link& link : rest->links) link.reverse = new_numbers[link.reverse];
    return is_in_one_piece(*rest) ? rest : nullptr;
}

}  // namespace weft
