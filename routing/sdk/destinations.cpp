#include "routing/sdk/destinations.hpp"

#include <algorithm>
#include <unordered_map>

namespace weft::routing {
namespace {

class GuidList {
public:
    GuidList(const Options& options, std::string_view key) {
        for (const std::uint64_t guid : options.guids(key)) places_.try_emplace(guid, places_.size());
    }

    /// A host may be listed by its port's GUID or its node's. Those that are not listed share the last place.
    std::size_t place(const weft_endpoint& host) const {
        for (const std::uint64_t guid : {host.guid, host.node_guid})
            if (const auto found = places_.find(guid); found != places_.end()) return found->second;
        return places_.size();
    }
    bool has(const weft_endpoint& host) const { return place(host) < places_.size(); }

private:
    std::unordered_map<std::uint64_t, std::size_t> places_;
};

}  // namespace

Destinations HostOrder::all() const {
    Destinations both = compute;
    both.insert(both.end(), others.begin(), others.end());
    return both;
}

HostOrder order_hosts(const Graph& graph, const Options& options, std::span<const SwitchId> switches) {
    Destinations hosts;
    for (const SwitchId id : switches)
        for (const weft_endpoint& endpoint : graph.endpoints_on(id))
            if (is_host(endpoint)) hosts.push_back(&endpoint);
    const GuidList first(options, "guid_routing_order_file");
    std::ranges::stable_sort(hosts, {}, [&](const weft_endpoint* host) { return first.place(*host); });

    const GuidList compute(options, "cn_guid_file");
    const GuidList io(options, "io_guid_file");
    const bool all_compute = std::ranges::none_of(hosts, [&](const weft_endpoint* host) { return compute.has(*host); });
    HostOrder order;
    for (const weft_endpoint* host : hosts)
        ((all_compute || compute.has(*host)) && !io.has(*host) ? order.compute : order.others).push_back(host);
    return order;
}

}  // namespace weft::routing
