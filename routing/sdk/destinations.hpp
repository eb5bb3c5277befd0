// The order in which hosts get their routes. The earlier, the better the choice of links.
#pragma once

#include "routing/sdk/engine_api.hpp"

namespace weft::routing {

using Destinations = std::vector<const weft_endpoint*>;

struct HostOrder {
    /// Those of `cn_guid_file`, or all if it names none of this fabric, less those of `io_guid_file`.
    Destinations compute;
    Destinations others;

    Destinations all() const;
};

/// The hosts of `guid_routing_order_file` come first, then the rest in the order of `switches` and their ports.
HostOrder order_hosts(const Graph& graph, const Options& options, std::span<const SwitchId> switches);

}  // namespace weft::routing
