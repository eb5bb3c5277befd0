#include "routing/repair/draft_routes.hpp"

#include "routing/repair/lanes.hpp"

namespace weft::repair {

bool DraftRoutes::add_turns(SwitchId source, const proof::Destination& to, Turns& turns) const {
    const unsigned sl = lanes.path_sl(source, to.lid);
    std::optional<proof::Lane> from;
    std::size_t hops = 0;
    for (SwitchId at = source; at != to.endpoint->attached_to; at = graph.to(from->link)) {
        const LinkId link = link_from(at, to.lid);
        if (link == WEFT_NONE || ++hops > graph.switches.size()) return false;
        const proof::Lane lane{link, routing::vl_on(lanes, from, link, sl)};
        if (lane.vl == routing::kDroppingVl) return false;
        if (from) turns.push_back({*from, lane});
        from = lane;
    }
    return true;
}

bool DraftRoutes::add_host_turns(std::span<const SwitchId> sources, const proof::Destination& to, Turns& turns) const {
    return !to.is_host() || std::ranges::all_of(sources, [&](SwitchId source) {
        return graph.hosts()[source] == 0 || add_turns(source, to, turns);
    });
}

std::vector<SwitchId> DraftRoutes::with_upstream(std::vector<SwitchId> switches, std::uint16_t lid) const {
    std::vector<bool> is_listed(graph.switches.size());
    for (const SwitchId id : switches) is_listed[id] = true;
    for (std::size_t next = 0; next < switches.size(); ++next) {
        for (const LinkId back : graph.links_from(switches[next])) {
            const SwitchId upstream = graph.to(back);
            if (is_listed[upstream] || draft.port(upstream, lid) != graph.links[back].peer_port) continue;
            is_listed[upstream] = true;
            switches.push_back(upstream);
        }
    }
    return switches;
}

}  // namespace weft::repair
