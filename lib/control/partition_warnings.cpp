#include "control/partition_warnings.hpp"

#include "model/hosts.hpp"
#include "plan/pkey_plan.hpp"

namespace weft::control {
namespace {

bool is_added(const Order& order, Guid guid) {
    const auto member = order.edit.members.find(guid);
    return member != order.edit.members.end() && member->second;
}

/// Every port is in the default partition, so a full member of that can talk to all. A few such hosts are a site's
/// servers, and no cause for a warning unless they are this tenant's.
std::string default_partition_warning(const Fabric& fabric, PKeyPlan& plan, const Order& order) {
    if (order.pkey == policy::kDefaultPartition) return "";
    std::vector<PortRef> hosts = host_ports(fabric);
    std::erase(hosts, fabric.local);
    std::vector<PortRef> full = hosts;
    std::erase_if(full, [&](PortRef port) { return std::ranges::count(plan.keys_of(port), kDefaultPKey) == 0; });
    if (2 * full.size() > hosts.size())
        return fmt::format(
            "{} hosts are full members of the default partition, so they can talk to everybody anyway; to keep tenants "
            "apart, configure Default=0x7fff, ipoib : ALL=limited, SELF=full;",
            full.size() == hosts.size() ? "all" : "most");
    std::erase_if(full, [&](PortRef port) { return !is_added(order, fabric[port].guid); });
    if (full.empty()) return "";
    return "these hosts are full members of the default partition, so they can talk to everybody anyway: " +
           some_names(fabric, full);
}

std::string virtual_default_warning(const Snapshot& snapshot, PKeyPlan& plan, const Order& order) {
    std::vector<std::string> names;
    for (const auto& [guid, membership] : order.edit.members) {
        const EndPort* port = snapshot.end_port_table().by_guid(guid);
        if (membership && port && port->virtual_port &&
            std::ranges::count(plan.keys_of_virtual(guid), kDefaultPKey) > 0)
            names.push_back(port_owner(snapshot, guid));
    }
    if (names.empty() || order.pkey == policy::kDefaultPartition) return "";
    return "these virtual ports are full members of the default partition, so they can talk to everybody anyway: " +
           join_some(std::move(names), 4);
}

std::string index_0_warning(const Snapshot& snapshot, PKeyPlan& plan, const Order& order) {
    std::vector<std::string> names;
    for (const Guid guid : order.edit.at_index_0) {
        const EndPort* port = snapshot.end_port_table().by_guid(guid);
        if (!port) continue;
        const PKeys& keys = port->virtual_port ? plan.keys_of_virtual(guid) : plan.keys_of(port->physical);
        if (policy::partition_of(keys.front()) < order.pkey) names.push_back(port_owner(snapshot, guid));
    }
    if (names.empty()) return "";
    std::ranges::sort(names, NaturalOrder{});
    return "a lower P_Key keeps index 0 of " + join_some(std::move(names), 4);
}

}  // namespace

std::vector<std::string> partition_warnings(const Request& request, const Order& order) {
    const Settings& settings = *request.status.settings;
    const policy::PartitionEdit& edit = order.edit;
    const Fabric& fabric = request.subnet().fabric();
    PKeyPlan plan(fabric, settings);
    std::vector<std::string> warnings{default_partition_warning(fabric, plan, order),
                                      virtual_default_warning(request.subnet(), plan, order),
                                      index_0_warning(request.subnet(), plan, order)};
    std::erase(warnings, "");
    const policy::Partition* partition = settings.partitions->find(order.pkey);
    const auto is_ip = [](const policy::Group& group) { return group.mgid.is_ip(); };
    const bool has_ip_group = edit.has_ipoib || (partition && std::ranges::any_of(partition->groups, is_ip));
    if ((edit.mtu || edit.rate) && !has_ip_group)
        warnings.emplace_back("the MTU and rate are those of IP groups, and have no effect without --ipoib");
    if (edit.sl > 0 && !settings.qos) warnings.emplace_back("the SL has no effect until qos is TRUE");
    return warnings;
}

}  // namespace weft::control
