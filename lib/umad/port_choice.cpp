#include "umad/port_choice.hpp"

#include <fmt/ranges.h>
#include <infiniband/umad.h>

#include <algorithm>
#include <memory>
#include <set>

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

/// The two sides have the same port GUID, and the one with QP1 has IsSMdisabled. The SMI device has a port for each
/// plane, of which we take the first that has a link.
std::vector<HostPort> pair_split_ports(const std::vector<HostPort>& ports) {
    std::vector<HostPort> paired;
    std::set<std::string> smi_devices;
    for (const HostPort& each : ports) {
        const HostPort* smi = nullptr;
        const bool may_be_gsi = each.is_infiniband && !each.has_qp0 && each.port.guid != 0;
        for (const HostPort& other : ports) {
            if (!may_be_gsi || !other.can_hold_manager() || other.port.guid != each.port.guid) continue;
            smi_devices.insert(other.port.device);
            if (!smi || (other.has_link && !smi->has_link)) smi = &other;
        }
        paired.push_back(smi ? *smi : each);
        if (!smi) continue;
        paired.back().gsi = each.port;
        paired.back().has_manager |= each.has_manager;
        paired.back().has_remote_manager |= each.has_remote_manager;
    }
    std::erase_if(paired, [&](const HostPort& each) { return !each.gsi && smi_devices.contains(each.port.device); });
    return paired;
}

/// Nothing that libibumad shows tells a split adapter from a virtual function.
std::string smi_advice(const std::vector<HostPort>& ports, const std::vector<Guid>& guids) {
    const auto lacking = std::ranges::find_if(ports, [&](const HostPort& each) {
        return each.is_infiniband && !each.has_qp0 && (guids.empty() || std::ranges::count(guids, each.port.guid) > 0);
    });
    if (lacking == ports.end()) return "";
    const auto name = [](unsigned number) { return fmt::format("smi{}", number); };
    unsigned number = 0;
    while (std::ranges::any_of(ports, [&](const HostPort& each) { return each.port.device == name(number); })) ++number;
    return fmt::format(
        "; if {0} is an adapter that keeps QP0 on a separate device, as ConnectX-8 does, add that with: rdma dev add "
        "{1} "
        "type SMI parent {0}",
        lacking->port.device, name(number));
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
    return pair_split_ports(ports);
}

std::optional<LocalPort> gsi_side(const std::vector<HostPort>& ports, const LocalPort& port) {
    const auto found = std::ranges::find_if(
        ports, [&](const HostPort& each) { return each.port.device == port.device && each.port.guid == port.guid; });
    if (found == ports.end()) return std::nullopt;
    return found->gsi.value_or(port);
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
        fail("this host has no InfiniBand port that can hold a manager, only {}{}", listing(ports),
             smi_advice(ports, guids));
    if (eligible.empty())
        fail("no InfiniBand port that can hold a manager has GUID {:#018x}; this host has {}{}",
             fmt::join(guids, " or "), listing(ports), smi_advice(ports, guids));
    // Without `guid`, a second daemon must fail, and not become the standby of the first.
    const auto rank = [&](const HostPort& port) {
        return std::tuple{!guids.empty() && port.has_manager, preferred == 0 || port.port.guid != preferred,
                          !port.has_link};
    };
    return std::ranges::min_element(eligible, {}, rank)->port;
}

}  // namespace weft
