#include "routing/proof/wiring.hpp"

#include <algorithm>

namespace weft::proof {

std::vector<Destination> destinations_by_lid(const routing::Graph& graph) {
    std::vector<Destination> all(graph.lid_limit);
    for (const weft_endpoint& endpoint : graph.endpoints)
        for (unsigned lid = endpoint.lid; lid < unsigned{endpoint.lid} + endpoint.lid_count; ++lid)
            all[lid] = {&endpoint, static_cast<std::uint16_t>(lid)};
    return all;
}

Renumbering::Renumbering(std::shared_ptr<const Wiring> earlier, std::shared_ptr<const Wiring> later)
    : before(std::move(earlier)), after(std::move(later)) {
    match_switches();
    match_links();
    match_lids();
}

void Renumbering::match_switches() {
    std::size_t kept = 0;
    for (const SwitchId id : before->switch_ids()) {
        const SwitchId now = after->find_switch(before->switches[id].guid);
        switches.push_back(now);
        kept += now != WEFT_NONE;
        has_same_switches &= now == id;
        if (before->hosts()[id] != (now == WEFT_NONE ? 0 : after->hosts()[now])) changed_senders.push_back(id);
    }
    has_new_switches = kept < after->switches.size();
    has_same_switches &= !has_new_switches;
    has_new_paths |= has_new_switches;
}

void Renumbering::match_links() {
    for (const LinkId id : before->link_ids()) {
        const weft_link& was = before->links[id];
        const LinkId now = switches[was.from] == WEFT_NONE ? WEFT_NONE : after->link_at(switches[was.from], was.port);
        const bool kept = now != WEFT_NONE && after->links[now].to == switches[was.to] &&
                          after->links[now].peer_port == was.peer_port;
        links.push_back(kept ? now : WEFT_NONE);
        if (kept)
            has_new_paths |= after->links[now].mbps != was.mbps;
        else
            lost_links.push_back(id);
    }
    has_new_paths |= links.size() - lost_links.size() < after->links.size();
}

void Renumbering::match_lids() {
    std::vector<Destination> old_lids = destinations_by_lid(*before);
    std::vector<Destination> new_lids = destinations_by_lid(*after);
    old_lids.resize(std::max(old_lids.size(), new_lids.size()));
    new_lids.resize(old_lids.size());
    for (std::size_t lid = 0; lid < old_lids.size(); ++lid) {
        const weft_endpoint* was = old_lids[lid].endpoint;
        const weft_endpoint* is = new_lids[lid].endpoint;
        if (was && is && switches[was->attached_to] == is->attached_to && was->port == is->port &&
            was->kind == is->kind && was->lid == is->lid)
            continue;
        if (was) departed.push_back(old_lids[lid]);
        if (is) arrived.push_back(new_lids[lid]);
    }
}

std::vector<std::uint64_t> Renumbering::carry(const std::vector<std::uint64_t>& by_link) const {
    std::vector<std::uint64_t> carried(after->links.size());
    for (const LinkId id : before->link_ids())
        if (links[id] != WEFT_NONE) carried[links[id]] = by_link[id];
    return carried;
}

}  // namespace weft::proof
