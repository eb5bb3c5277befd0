#include "tools/weftctl/config_fit.hpp"

#include <set>

#include "base/text.hpp"
#include "model/hosted_ports.hpp"
#include "plan/pkey_plan.hpp"

namespace weft::ctl {
namespace {

void find_absent_guids(const Fabric& fabric, const Settings& settings, std::vector<std::string>& findings) {
    std::set<Guid> ports;
    for (const PortRef port : fabric.end_ports()) ports.insert(fabric[port].guid);
    for (const HostedPort& hosted : hosted_ports(fabric)) ports.insert(hosted.port->guid);
    const auto check = [&](const std::string& source, std::vector<Guid> guids, bool takes_nodes) {
        const std::size_t named = guids.size();
        std::erase_if(guids,
                      [&](Guid guid) { return ports.contains(guid) || (takes_nodes && fabric.find(guid) != kNoNode); });
        if (!guids.empty())
            findings.push_back(fmt::format(
                "{}: {} of {} GUIDs are not in this fabric, such as {:#018x}{}", source, guids.size(), named,
                guids.front(), fabric.find(guids.front()) != kNoNode ? ", which is a node's and not a port's" : ""));
    };
    if (settings.guid != 0) check("guid", {settings.guid}, false);
    check("guid", settings.spare_guids, false);
    for (const routing::Option& option : settings.routing.options) check(option.value, option.guids, true);
    for (const policy::Partition& partition : settings.partitions->all) {
        std::vector<Guid> members;
        for (const policy::Member& member : partition.members)
            if (member.kind == policy::Member::Kind::port) members.push_back(member.guid);
        check("partition " + quote(partition.name), members, false);
    }
}

void find_unfit_hosts(const Fabric& fabric, const Settings& settings, std::vector<std::string>& findings) {
    PKeyPlan plan(fabric, settings);
    std::map<std::string, std::vector<PortRef>> unfit;
    for (const PortRef port : fabric.end_ports()) {
        if (port.number == 0 || !fabric[port].peer || fabric.is_aggregation_node(port)) continue;
        const PKeys& keys = plan.keys_of(port);
        if (keys.size() > fabric[port.node].info[IB_NODE_PARTITION_CAP_F])
            unfit["have more P_Keys than fit"].push_back(port);
        const unsigned mtu =
            std::min(fabric[port].info[IB_PORT_MTU_CAP_F], fabric[fabric[port].peer].info[IB_PORT_MTU_CAP_F]);
        for (const std::uint16_t key : keys)
            for (const policy::Group& group : settings.partitions->find(key)->groups)
                if (mtu < group.mtu || fabric.rate(port).mbps() < rate_code_mbps(group.rate))
                    unfit[fmt::format("are below the {} of group {}, and cannot join it",
                                      mtu < group.mtu ? "MTU" : "rate", group.mgid.text())]
                        .push_back(port);
    }
    for (const auto& [problem, ports] : unfit)
        findings.push_back(fmt::format("{} ports, such as {}, {}", ports.size(), fabric.name(ports.front()), problem));
}

}  // namespace

std::vector<std::string> mismatches(const Fabric& fabric, const Settings& settings) {
    std::vector<std::string> findings;
    find_absent_guids(fabric, settings, findings);
    find_unfit_hosts(fabric, settings, findings);
    return findings;
}

}  // namespace weft::ctl
