// The fabric of the plugin ABI as a graph of switches, with dense indexes by switch, link and port.
//
// This folder holds only what is true of any graph. It is all that the proof shares with the engines, whose code is in
// routing/sdk and routing/algo.
#pragma once

#include <boost/range/irange.hpp>
#include <weft/routing.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace weft::routing {

using SwitchId = std::uint32_t;
using LinkId = std::uint32_t;
using Ids = boost::integer_range<std::uint32_t>;

/// By switch, the link that leads towards one root or destination, which itself has WEFT_NONE.
using InTree = std::vector<LinkId>;

/// Whether jobs' traffic starts and ends here. Below, "host" covers routers too.
inline bool is_host(const weft_endpoint& endpoint) {
    return endpoint.kind == WEFT_HOST || endpoint.kind == WEFT_ROUTER;
}

class Graph {
public:
    /// The arrays behind `fabric` must outlive the graph.
    explicit Graph(const weft_fabric& fabric);

    const std::span<const weft_switch> switches;
    const std::span<const weft_link> links;
    const std::span<const weft_endpoint> endpoints;
    const std::uint32_t lid_limit;

    Ids switch_ids() const { return {0U, static_cast<std::uint32_t>(switches.size())}; }
    Ids link_ids() const { return {0U, static_cast<std::uint32_t>(links.size())}; }
    Ids links_from(SwitchId id) const {
        return {switches[id].first_link, switches[id].first_link + switches[id].link_count};
    }
    std::span<const weft_endpoint> endpoints_on(SwitchId id) const {
        return endpoints.subspan(switches[id].first_endpoint, switches[id].endpoint_count);
    }
    /// The same as in `links`, from arrays that are small enough to stay in the cache.
    SwitchId to(LinkId link) const { return ends_[link]; }
    std::uint8_t port(LinkId link) const { return ports_[link]; }
    /// Numbers the ports of all switches, also those that lead to no other. All past the last link's are one.
    std::uint32_t slot(SwitchId id, std::uint8_t port) const {
        return id * port_stride_ + std::min<std::uint32_t>(port, port_stride_ - 1);
    }
    std::uint32_t slot_count() const { return link_by_port_.size(); }
    /// The number of switches if the slot leads to none.
    SwitchId beyond(std::uint32_t slot) const { return ends_by_port_[slot]; }
    /// WEFT_NONE if the port does not lead to another switch.
    LinkId link_at(SwitchId id, std::uint8_t port) const { return link_by_port_[slot(id, port)]; }
    /// WEFT_NONE if there is none.
    SwitchId find_switch(std::uint64_t guid) const;

    std::uint32_t host_count() const { return host_count_; }
    /// By switch.
    const std::vector<std::uint32_t>& hosts() const { return hosts_; }
    const std::vector<SwitchId>& switches_with_hosts() const { return switches_with_hosts_; }
    /// How many times slower than the fastest link.
    float slowness(LinkId link) const { return slowness_[link]; }

private:
    std::uint32_t port_stride_ = 1;
    std::vector<LinkId> link_by_port_;
    /// Every switch has a LID, so 16 bits number them.
    std::vector<std::uint16_t> ends_by_port_, ends_;
    std::vector<std::uint8_t> ports_;
    std::uint32_t host_count_ = 0;
    std::vector<std::uint32_t> hosts_;
    std::vector<SwitchId> switches_with_hosts_;
    std::vector<float> slowness_;
};

/// By switch, the switches that it has links to, each once and in order.
using Neighbours = std::vector<std::vector<SwitchId>>;
Neighbours find_neighbours(const Graph& graph);

}  // namespace weft::routing
