// The fabric of the plugin ABI, with the indexes that every engine wants.
#pragma once

#include <boost/range/irange.hpp>
#include <weft/routing.h>

#include <cstdint>
#include <span>
#include <vector>

namespace weft::routing {

using SwitchId = std::uint32_t;
using LinkId = std::uint32_t;
using Ids = boost::integer_range<std::uint32_t>;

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
    /// WEFT_NONE if the port does not lead to another switch.
    LinkId link_at(SwitchId id, std::uint8_t port) const {
        return port < port_stride_ ? link_by_port_[id * port_stride_ + port] : WEFT_NONE;
    }
    /// WEFT_NONE if there is none.
    SwitchId find_switch(std::uint64_t guid) const;

    std::uint32_t host_count() const { return host_count_; }
    /// By switch.
    const std::vector<std::uint32_t>& hosts() const { return hosts_; }
    const std::vector<SwitchId>& switches_with_hosts() const { return switches_with_hosts_; }
    /// How many times slower than the fastest link.
    float slowness(LinkId link) const { return slowness_[link]; }

private:
    std::size_t port_stride_ = 0;
    std::vector<LinkId> link_by_port_;
    std::uint32_t host_count_ = 0;
    std::vector<std::uint32_t> hosts_;
    std::vector<SwitchId> switches_with_hosts_;
    std::vector<float> slowness_;
};

}  // namespace weft::routing
