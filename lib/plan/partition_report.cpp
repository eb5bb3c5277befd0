#include "plan/partition_report.hpp"

#include "base/text.hpp"
#include "model/hosted_ports.hpp"
#include "plan/pkey_plan.hpp"

namespace weft {

std::string absent_members(const Fabric& fabric, const policy::Partitions& partitions) {
    std::set<Guid> seen;
    for (const PortRef port : fabric.end_ports()) seen.insert(fabric[port].guid);
    for (const HostedPort& hosted : hosted_ports(fabric)) seen.insert(hosted.port->guid);
    std::size_t count = 0;
    std::string first;
    for (const policy::Partition& partition : partitions.all)
        for (const policy::Member& member : partition.members)
            if (member.kind == policy::Member::Kind::port && seen.insert(member.guid).second && count++ == 0)
                first = fmt::format("{} of {}", guid_text(member.guid), quote(partition.name));
    if (count == 0) return {};
    return fmt::format("the fabric lacks {} of the ports that partitions name; the first is {}", count, first);
}

std::vector<PortRef> plain_running_ports(const Fabric& fabric, const std::set<Guid>& managers) {
    std::vector<PortRef> ports;
    for (const PortRef port : fabric.end_ports())
        if (port.number != 0 && fabric[port].state() == PortState::active && !managers.contains(fabric[port].guid))
            ports.push_back(port);
    return ports;
}

std::string takeover_changes(const Fabric& fabric, const std::vector<PortRef>& ports, const Settings& settings) {
    PKeyPlan plan(fabric, settings);
    std::vector<PortRef> changed;
    for (const PortRef port : ports) {
        if (!fabric[port].pkeys) continue;
        const PKeys& held = *fabric[port].pkeys;
        if (place_pkeys(plan.keys_of(port), held, pkey_slots(fabric, port), true) != held) changed.push_back(port);
    }
    if (changed.empty()) return {};
    return fmt::format(
        "the partitions on the fabric are not ours: a takeover would change the P_Keys of {} of its ports, first {}; "
        "give all managers the same partitions",
        changed.size(), fabric.name(changed.front()));
}

}  // namespace weft
