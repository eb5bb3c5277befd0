#pragma once

#include <weft/routing.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <string>
#include <vector>

namespace weft::routing {

/// The routable part of a fabric, as engines see it. It owns the arrays that the ABI points into.
struct Network {
    std::vector<weft_switch> switches;
    std::vector<weft_link> links;
    std::vector<weft_endpoint> endpoints;
    std::uint32_t lid_limit = 1;
    /// Behind the `name` pointers, unless those are borrowed from `original`.
    std::deque<std::string> names;
    std::shared_ptr<const Network> original;

    Network() = default;
    Network(const Network&) = delete;
    Network& operator=(const Network&) = delete;

    weft_fabric view() const {
        return {sizeof(weft_fabric),
                switches.data(),
                links.data(),
                endpoints.data(),
                static_cast<std::uint32_t>(switches.size()),
                static_cast<std::uint32_t>(links.size()),
                static_cast<std::uint32_t>(endpoints.size()),
                lid_limit};
    }
};

/// WEFT_NONE if the network does not have that switch.
inline std::uint32_t switch_number(const Network& network, std::uint64_t guid) {
    const auto found = std::ranges::lower_bound(network.switches, guid, {}, &weft_switch::guid);
    return found != network.switches.end() && found->guid == guid ? found - network.switches.begin() : WEFT_NONE;
}

}  // namespace weft::routing
