#include "routing/repair/change.hpp"

#include <algorithm>
#include <map>

#include "routing/graph/distances.hpp"
#include "routing/proof/proof.hpp"
#include "routing/repair/displacement.hpp"

namespace weft::repair {
namespace {

using LinksByPlace = std::map<std::pair<std::uint64_t, std::uint8_t>, routing::LostLink>;

/// Each has its reverse.
LinksByPlace present_and_lost_links(const routing::Network& network, const routing::Displaced& displaced) {
    LinksByPlace links;
    for (const weft_link& link : network.links) {
        const std::uint64_t from = network.switches[link.from].guid;
        links[{from, link.port}] = {from,           link.port, network.switches[link.to].guid,
                                    link.peer_port, link.mbps, link.vls};
    }
    std::map<std::uint64_t, unsigned> port_counts;
    for (const auto& [guid, port_count] : displaced.switches) port_counts[guid] = port_count;
    for (const weft_switch& entry : network.switches) port_counts[entry.guid] = entry.port_count;
    const auto exists = [&](std::uint64_t guid, unsigned port) { return port > 0 && port <= port_counts[guid]; };
    for (const routing::LostLink& lost : displaced.links) {
        const bool is_free = !links.contains({lost.from, lost.port}) && !links.contains({lost.to, lost.peer_port});
        const bool is_sound = lost.from != lost.to && lost.mbps > 0 && lost.vls > 0;
        if (!is_free || !is_sound || !exists(lost.from, lost.port) || !exists(lost.to, lost.peer_port)) continue;
        links[{lost.from, lost.port}] = lost;
        links[{lost.to, lost.peer_port}] = {lost.to, lost.peer_port, lost.from, lost.port, lost.mbps, lost.vls};
    }
    return links;
}

}  // namespace

Change::Change(const routing::Tables& previous, std::shared_ptr<const proof::Wiring> later)
    : Renumbering(previous.evidence->wiring, std::move(later)),
      displaced(previous.displaced ? previous.displaced : std::make_shared<const routing::Displaced>()),
      has_returned(after->links.size()),
      is_throttled(after->links.size()),
      port_classes(after->links.size(), previous.class_count > 1 ? routing::kUnknownClass : 0) {
    for (const routing::Displaced::Switch& entry : displaced->switches)
        entry_switches.push_back(after->find_switch(entry.guid));
    sort_links(previous);
    sort_arrivals();
    if (!new_lids.empty()) pass_routes_to_successors();
}

std::span<const Change::Entry> Change::home_entries(std::uint16_t lid) const {
    const auto first = std::ranges::lower_bound(displaced->entries, lid, {}, &Entry::lid);
    return {first, std::ranges::upper_bound(displaced->entries, lid, {}, &Entry::lid)};
}

void Change::sort_links(const routing::Tables& previous) {
    std::vector<bool> has_grown(after->links.size(), true);
    for (const LinkId was : before->link_ids()) {
        const LinkId link = links[was];
        if (link == WEFT_NONE) continue;
        has_grown[link] = after->links[link].mbps > before->links[was].mbps;
        is_throttled[link] = after->links[link].mbps < before->links[was].mbps;
        has_slower_links |= is_throttled[link];
        if (previous.class_count > 0) port_classes[link] = previous.port_classes[was];
    }
    lacks_links = has_slower_links || !lost_links.empty();
    for (const routing::LostLink& lost : displaced->links) {
        const SwitchId from = after->find_switch(lost.from);
        const LinkId link = from == WEFT_NONE ? WEFT_NONE : after->link_at(from, lost.port);
        const bool is_back = repair::has_returned(lost, *after, link);
        has_returned_links |= is_back;
        lacks_links |= !is_back;
        if (link == WEFT_NONE) continue;
        is_throttled[link] = !is_back && is_same_cable(lost, *after, link);
        if (!is_back) continue;
        has_returned[link] = true;
        has_returned[after->links[link].reverse] = true;
        if (lost.port_class < previous.class_count) port_classes[link] = lost.port_class;
    }
    for (const LinkId link : after->link_ids())
        if (has_grown[link] && !has_returned[link]) new_links.push_back(link);
}

void Change::sort_arrivals() {
    std::vector<bool> was_there(after->switches.size());
    for (const SwitchId id : switches)
        if (id != WEFT_NONE) was_there[id] = true;
    for (const SwitchId id : after->switch_ids()) {
        if (was_there[id]) continue;
        arrived_switches.push_back(id);
        if (std::ranges::count(entry_switches, id) == 0) new_switches.push_back(id);
    }
    for (const proof::Destination& to : arrived) {
        const bool has_home = std::ranges::any_of(home_entries(to.lid), [&](const Entry& entry) {
            return entry_switches[entry.at] == to.endpoint->attached_to && entry.port == to.endpoint->port;
        });
        if (!has_home) new_lids.push_back(to);
    }
}

/// An adapter that replaces another has a new LID, and the same traffic.
void Change::pass_routes_to_successors() {
    std::multimap<std::pair<SwitchId, std::uint8_t>, std::uint16_t> heirs;
    for (const proof::Destination& to : new_lids)
        heirs.emplace(std::pair{to.endpoint->attached_to, to.endpoint->port}, to.lid);
    const std::vector<proof::Destination> by_lid = proof::destinations_by_lid(*after);
    std::map<std::uint16_t, std::uint16_t> successors;
    std::vector<bool> inherits(by_lid.size());
    for (const Entry& entry : displaced->entries) {
        if ((entry.lid < by_lid.size() && by_lid[entry.lid].endpoint) || successors.contains(entry.lid)) continue;
        const std::pair place{entry_switches[entry.at], entry.port};
        const auto heir = heirs.lower_bound(place);
        if (heir == heirs.end() || heir->first != place) continue;
        successors.emplace(entry.lid, heir->second);
        inherits[heir->second] = true;
        heirs.erase(heir);
    }
    if (successors.empty()) return;
    routing::Displaced passed = *displaced;
    std::erase_if(passed.entries,
                  [&](const Entry& entry) { return entry.lid < inherits.size() && inherits[entry.lid]; });
    for (Entry& entry : passed.entries)
        if (successors.contains(entry.lid)) entry.lid = successors.at(entry.lid);
    std::ranges::sort(passed.entries);
    displaced = std::make_shared<const routing::Displaced>(std::move(passed));
    std::erase_if(new_lids, [&](const proof::Destination& to) { return inherits[to.lid]; });
}

std::shared_ptr<const routing::Network> with_lost_parts(const std::shared_ptr<const routing::Network>& network,
                                                        const routing::Displaced& displaced) {
    if (displaced.links.empty()) return network;
    const LinksByPlace links = present_and_lost_links(*network, displaced);
    auto whole = std::make_shared<routing::Network>();
    whole->original = network;
    whole->lid_limit = network->lid_limit;
    whole->switches = network->switches;
    for (const auto& [guid, port_count] : displaced.switches)
        if (switch_number(*network, guid) == WEFT_NONE)
            whole->switches.push_back({.guid = guid, .name = "an absent switch", .port_count = port_count});
    std::ranges::sort(whole->switches, {}, &weft_switch::guid);
    for (SwitchId id = 0; id < whole->switches.size(); ++id) {
        weft_switch& entry = whole->switches[id];
        entry.first_link = whole->links.size();
        for (auto at = links.lower_bound({entry.guid, 0}); at != links.end() && at->second.from == entry.guid; ++at) {
            const routing::LostLink& link = at->second;
            whole->links.push_back(
                {id, switch_number(*whole, link.to), 0, link.mbps, link.port, link.peer_port, link.vls});
        }
        entry.link_count = whole->links.size() - entry.first_link;
        const auto endpoints = std::span(network->endpoints).subspan(entry.first_endpoint, entry.endpoint_count);
        entry.first_endpoint = whole->endpoints.size();
        for (const weft_endpoint& endpoint : endpoints) whole->endpoints.emplace_back(endpoint).attached_to = id;
    }
    const routing::Graph graph(whole->view());
    for (weft_link& link : whole->links) link.reverse = graph.link_at(link.to, link.peer_port);
    return std::ranges::count(routing::distances_from(*whole, 0), WEFT_NONE) == 0 ? whole : network;
}

}  // namespace weft::repair
