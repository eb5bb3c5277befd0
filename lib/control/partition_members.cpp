#include "control/partition_members.hpp"

#include "model/hosted_ports.hpp"
#include "model/hosts.hpp"

namespace weft::control {
namespace {

using PortsByHost = std::map<std::string, std::vector<Guid>>;

/// The ports that pass `is_wanted`, under the names of their hosts as last seen, with and without a domain.
PortsByHost ports_by_host(const Request& request, const std::function<bool(Guid)>& is_wanted) {
    PortsByHost hosts;
    if (!request.status.known_hosts) return hosts;
    for (const auto& [guid, host] : *request.status.known_hosts) {
        const std::string& name = host.name;
        if (!is_wanted(guid)) continue;
        // A host must not get another's place by taking its GUID or LID for a name.
        if (name.starts_with("0x") || parse_number(name, name.size() >= 16 ? 16 : 10)) continue;
        for (const std::string& key : std::set{name, name.substr(0, name.find('.'))}) hosts[key].push_back(guid);
    }
    const HostNames names(request.subnet().fabric());
    std::erase_if(hosts, [&](const auto& host) { return host.first.empty() || names.is_shared(host.first); });
    return hosts;
}

/// A guest chooses its own description, so that gives no membership.
std::vector<std::vector<PortRef>> find_members(const Fabric& fabric, const std::vector<std::string>& names) try {
    return find_hosts(fabric, join(names, ","));
} catch (const Error&) {
    for (const HostedPort& hosted : hosted_ports(fabric))
        if (std::ranges::count(names, name_of(*hosted.port)) > 0)
            fail("give {} by its GUID, {:#018x}, since a guest can choose its name", title_of(fabric, hosted),
                 hosted.port->guid);
    throw;
}

/// A name among `known` stands for those ports. Any other must be in the subnet.
std::vector<Guid> member_ports(const Request& request, const PortsByHost& known) {
    const std::string list = request.text_or("members", "");
    const Fabric& fabric = request.subnet().fabric();
    std::vector<Guid> guids;
    std::vector<std::string> others;
    for (const std::string& item : expand_hostlist(list)) {
        const bool has_prefix = lower_case(item).starts_with("0x");
        const Guid number = has_prefix || item.size() == 16 ? parse_number(item, 16).value_or(0) : 0;
        const EndPort* port = request.subnet().end_port_table().by_guid(number);
        if ((port && port->virtual_port) || (has_prefix && number > 0xffff && fabric.find(number) == kNoNode))
            guids.push_back(number);
        else if (known.contains(lower_case(item)))
            std::ranges::copy(known.at(lower_case(item)), std::back_inserter(guids));
        else
            others.push_back(item);
    }
    if (others.empty()) return guids;
    for (const std::vector<PortRef>& host : find_members(fabric, others))
        for (const PortRef port : host) guids.push_back(fabric[port].guid);
    return guids;
}

}  // namespace

std::vector<Guid> ports_to_add(const Request& request, const policy::Partition* partition) {
    const Snapshot& snapshot = request.subnet();
    const Fabric& fabric = snapshot.fabric();
    const std::set<Guid> listed = partition ? listed_ports(*partition) : std::set<Guid>{};
    PortsByHost known =
        ports_by_host(request, [&](Guid guid) { return listed.contains(guid) && !snapshot.by_guid(guid); });
    if (known.empty()) return member_ports(request, known);
    const HostNames names(fabric);
    for (const PortRef port : host_ports(fabric))
        for (const std::string& name : std::set{names.full(fabric[port.node]), names.brief(fabric[port.node])})
            if (const auto host = known.find(lower_case(name)); host != known.end())
                host->second.push_back(fabric[port].guid);
    return member_ports(request, known);
}

std::vector<Guid> ports_to_remove(const Request& request) {
    return member_ports(request, ports_by_host(request, [](Guid) { return true; }));
}

std::set<Guid> listed_ports(const policy::Partition& partition) {
    std::set<Guid> guids;
    for (const policy::Member& member : partition.members)
        if (member.kind == policy::Member::Kind::port) guids.insert(member.guid);
    return guids;
}

bool word_covers(const policy::Member& member, const Request& request, Guid guid) {
    using Kind = policy::Member::Kind;
    const Snapshot& snapshot = request.subnet();
    const auto& known = request.status.known_hosts;
    const PortRef port = snapshot.by_guid(guid);
    const NodeType type = port ? snapshot.fabric()[port.node].type : NodeType::adapter;
    switch (member.kind) {
        case Kind::all: return true;
        case Kind::adapters: return type == NodeType::adapter;
        case Kind::switches: return type == NodeType::switch_node;
        case Kind::routers: return type == NodeType::router;
        case Kind::self: return port == snapshot.fabric().local;
        case Kind::virtual_adapters: return !port && !(known && known->contains(guid));
        case Kind::port: break;
    }
    return false;
}

Json port_list(const Request& request, const std::vector<Guid>& guids) {
    const auto& known = request.status.known_hosts;
    Json ports = Json::array();
    for (const Guid guid : guids) {
        const bool is_absent = !request.subnet().by_guid(guid) && known && known->contains(guid);
        ports.push_back({{"name", is_absent ? known->at(guid).name + " (absent)" : port_owner(request.subnet(), guid)},
                         {"guid", guid_text(guid)}});
    }
    return ports;
}

Json members_of_unknown_hosts(const policy::Partition& partition, const Request& request,
                              const policy::PartitionEdit& edit) {
    const auto& known = request.status.known_hosts;
    Json guids = Json::array();
    for (const Guid guid : listed_ports(partition)) {
        const bool has_name = known && known->contains(guid) && !known->at(guid).name.empty();
        if (!has_name && !request.subnet().end_port_table().by_guid(guid) && !edit.members.contains(guid))
            guids.push_back(guid_text(guid));
    }
    return guids;
}

}  // namespace weft::control
