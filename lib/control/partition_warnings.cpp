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

std::string index_0_warning(const Snapshot& snapshot, PKeyPlan& plan, const Order& order) {
    std::vector<PortRef> ports;
    for (const Guid guid : order.edit.at_index_0) {
        const PortRef port = snapshot.by_guid(guid);
        if (port && policy::partition_of(plan.keys_of(port).front()) < order.pkey) ports.push_back(port);
    }
    if (ports.empty()) return "";
    return "a lower P_Key keeps index 0 of " + some_names(snapshot.fabric(), ports);
}

}  // namespace

std::vector<std::string> partition_warnings(const Request& request, const Order& order) {
    const Settings& settings = *request.status.settings;
    const policy::PartitionEdit& edit = order.edit;
    const Fabric& fabric = request.subnet().fabric();
    PKeyPlan plan(fabric, settings);
    std::vector<std::string> warnings{default_partition_warning(fabric, plan, order),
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
