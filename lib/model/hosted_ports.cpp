#include "model/hosted_ports.hpp"

#include "base/text.hpp"

namespace weft {

std::span<const VirtualPort> hosted_by(const HeldPort& physical) {
    if (!physical.virtualization) return {};
    return physical.virtualization->ports;
}

std::vector<HostedPort> hosted_ports(const Fabric& fabric, PortRef physical) {
    const auto& virtualization = fabric[physical].virtualization;
    if (!virtualization || !fabric.is_end_port(physical)) return {};
    std::vector<HostedPort> all;
    for (const VirtualPort& port : virtualization->ports)
        all.push_back({physical, &port, port.state == PortState::active});
    for (const VirtualPort& port : virtualization->waiting) all.push_back({physical, &port, false});
    std::ranges::sort(all, {}, [](const HostedPort& each) { return each.port->index; });
    return all;
}

std::vector<HostedPort> hosted_ports(const Fabric& fabric) {
    std::vector<HostedPort> all;
    for (const PortRef physical : fabric.end_ports())
        std::ranges::copy(hosted_ports(fabric, physical), std::back_inserter(all));
    return all;
}

Lid lid_of(const Fabric& fabric, const HostedPort& hosted) {
    return hosted.is_in_service ? effective_lid(fabric[hosted.physical], *hosted.port) : 0;
}

std::string name_of(const VirtualPort& port) {
    const std::string_view text = trim(port.description);
    return text.empty() ? guid_text(port.guid) : printable(text);
}

std::string title_of(const Fabric& fabric, const HostedPort& hosted) {
    return fmt::format("{} (virtual port {} of {})", name_of(*hosted.port), hosted.port->index,
                       fabric[hosted.physical.node].name());
}

}  // namespace weft
