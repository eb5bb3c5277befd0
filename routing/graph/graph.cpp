#include "routing/graph/graph.hpp"

#include <algorithm>

namespace weft::routing {

Graph::Graph(const weft_fabric& fabric)
    : switches(fabric.switches, fabric.switch_count),
      links(fabric.links, fabric.link_count),
      endpoints(fabric.endpoints, fabric.endpoint_count),
      lid_limit(fabric.lid_limit) {
    std::uint32_t fastest = 1;
    for (const weft_link& link : links) {
        fastest = std::max(fastest, link.mbps);
        port_stride_ = std::max<std::uint32_t>(port_stride_, link.port + 2);
    }
    link_by_port_.assign(switches.size() * port_stride_, WEFT_NONE);
    ends_by_port_.assign(link_by_port_.size(), switches.size());
    for (const LinkId id : link_ids()) {
        const weft_link& link = links[id];
        link_by_port_[slot(link.from, link.port)] = id;
        ends_by_port_[slot(link.from, link.port)] = link.to;
        ends_.push_back(link.to);
        ports_.push_back(link.port);
        slowness_.push_back(link.mbps ? static_cast<float>(fastest) / static_cast<float>(link.mbps) : 1);
    }
    for (const SwitchId id : switch_ids()) {
        hosts_.push_back(std::ranges::count_if(endpoints_on(id), is_host));
        host_count_ += hosts_.back();
        if (hosts_.back() > 0) switches_with_hosts_.push_back(id);
    }
}

SwitchId Graph::find_switch(std::uint64_t guid) const {
    const auto found = std::ranges::lower_bound(switches, guid, {}, &weft_switch::guid);
    return found != switches.end() && found->guid == guid ? found - switches.begin() : WEFT_NONE;
}

Neighbours find_neighbours(const Graph& graph) {
    Neighbours neighbours(graph.switches.size());
    for (const weft_link& link : graph.links) neighbours[link.from].push_back(link.to);
    for (auto& list : neighbours) {
        std::ranges::sort(list);
        list.erase(std::unique(list.begin(), list.end()), list.end());
    }
    return neighbours;
}

}  // namespace weft::routing
