#include "routing/repair/parallel_links.hpp"

#include "routing/algo/tree/tree_shape.hpp"
#include "routing/model/trunks.hpp"

namespace weft::repair {
namespace {

/// The ports of those that remain.
std::vector<std::uint8_t> ports_beside(const routing::Tables& previous, const Change& change, LinkId lost) {
    std::vector<std::uint8_t> ports;
    for (const LinkId link : change.before->links_from(change.before->links[lost].from))
        if (change.links[link] != WEFT_NONE && routing::trunk_of(previous, link) == routing::trunk_of(previous, lost))
            ports.push_back(change.before->port(link));
    return ports;
}

}  // namespace

void propose_parallel_links(const routing::Tables& previous, const Change& change, routing::Tables& inherited,
                            Draft& draft) {
    const auto has_parallel = [&](LinkId lost) { return !ports_beside(previous, change, lost).empty(); };
    if (std::ranges::none_of(change.lost_links, has_parallel)) return;
    if (previous.class_count == 0 && routing::orient_as_tree(*change.after)) return;
    for (const LinkId lost : change.lost_links) {
        const std::vector<std::uint8_t> ports = ports_beside(previous, change, lost);
        if (ports.empty()) continue;
        const weft_link& link = change.before->links[lost];
        const SwitchId id = change.switches[link.from];
        if (previous.multicast_parent[link.from] == lost)
            inherited.multicast_parent[id] = change.after->link_at(id, ports.front());
        std::size_t moved = 0;
        for (std::uint32_t lid = 0; lid < change.after->lid_limit; ++lid)
            if (draft.port(id, lid) == link.port) draft.set(id, lid, ports[moved++ % ports.size()]);
    }
}

}  // namespace weft::repair
