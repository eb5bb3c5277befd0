#include "umad/port_choice.hpp"

#include <fmt/ranges.h>
#include <infiniband/umad.h>

#include <algorithm>
#include <memory>

#include "base/text.hpp"
#include "mad/constants.hpp"

namespace weft {
namespace {

constexpr std::uint32_t kSmDisabledBit = 1U << 10;

HostPort describe(const umad_port_t& port) {
    const std::string_view layer = port.link_layer;
    const std::uint32_t capabilities = be32toh(port.capmask);
    const auto state = static_cast<PortState>(port.state);
    return {{port.ca_name, static_cast<std::uint8_t>(port.portnum), be64toh(port.port_guid)},
            layer == "InfiniBand" || layer == "IB",
            state > PortState::down,
            (capabilities & kSmDisabledBit) == 0,
            (capabilities & capability::kIsSm) != 0,
            state >= PortState::active && port.sm_lid != 0 && port.sm_lid != port.base_lid};
}

std::string_view kind_of(const HostPort& port) {
    if (!port.is_infiniband) return "Ethernet";
    return port.has_qp0 ? "InfiniBand" : "InfiniBand with IsSMdisabled, as on a virtual function";
}

std::string listing(const std::vector<HostPort>& ports) {
    std::vector<std::string> lines;
    lines.reserve(ports.size());
    for (const HostPort& each : ports)
        lines.push_back(fmt::format("{} port {} ({:#018x}, {})", each.port.device, each.port.number, each.port.guid,
                                    kind_of(each)));
    return join(lines, ", ");
}

}  // namespace

std::vector<HostPort> list_host_ports() {
    umad_init();
    const std::unique_ptr<umad_device_node, decltype(&umad_free_ca_device_list)> devices(umad_get_ca_device_list(),
                                                                                         umad_free_ca_device_list);
    std::vector<HostPort> ports;
    for (const umad_device_node* device = devices.get(); device; device = device->next) {
        umad_ca_t adapter{};
        if (umad_get_ca(device->ca_name, &adapter) < 0) continue;
        for (const umad_port_t* port : adapter.ports)
            if (port) ports.push_back(describe(*port));
        umad_release_ca(&adapter);
    }
    std::ranges::stable_sort(ports, {}, [](const HostPort& port) { return port.port.device; });
    return ports;
}

std::vector<HostPort> eligible_ports(const std::vector<HostPort>& ports, const std::vector<Guid>& guids) {
    const auto position = [&](const HostPort& port) { return std::ranges::find(guids, port.port.guid); };
    std::vector<HostPort> eligible = ports;
    std::erase_if(eligible, [&](const HostPort& port) {
        return !port.can_hold_manager() || (!guids.empty() && position(port) == guids.end());
    });
    std::ranges::stable_sort(eligible, {}, position);
    return eligible;
}

LocalPort choose_port(const std::vector<HostPort>& ports, const std::vector<Guid>& guids, Guid preferred) {
    if (ports.empty())
        fail("this host has no RDMA device; load its driver and ib_umad, or try Weft without one using --simulate");
    const std::vector<HostPort> eligible = eligible_ports(ports, guids);
    if (eligible.empty() && guids.empty())
        fail("this host has no InfiniBand port that can hold a manager, only {}", listing(ports));
    if (eligible.empty())
        fail("no InfiniBand port that can hold a manager has GUID {:#018x}; this host has {}", fmt::join(guids, " or "),
             listing(ports));
    // Without `guid`, a second daemon must fail, and not become the standby of the first.
    const auto rank = [&](const HostPort& port) {
        return std::tuple{!guids.empty() && port.has_manager, preferred == 0 || port.port.guid != preferred,
                          !port.has_link};
    };
    return std::ranges::min_element(eligible, {}, rank)->port;
}

}  // namespace weft
