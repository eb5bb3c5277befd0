#include "control/orders.hpp"
#include "model/hosts.hpp"

namespace weft::control {
namespace {

using policy::Member;
using policy::Partition;
using PortsByHost = std::map<std::string, std::vector<Guid>>;
using Fate = policy::PartitionEdit::Fate;

/// Null if there is none.
const Partition* partition_named(const policy::Partitions& partitions, const std::string& text) {
    if (const auto pkey = parse_number(text); pkey && *pkey <= 0xffff) return partitions.find(*pkey);
    const Partition* found = nullptr;
    for (const Partition& partition : partitions.all) {
        if (lower_case(partition.name) != lower_case(text)) continue;
        if (found)
            fail("{} is ambiguous; give the P_Key: {:#06x} or {:#06x}", quote(text), found->pkey, partition.pkey);
        found = &partition;
    }
    return found;
}

[[noreturn]] void fail_to_find_partition(const policy::Partitions& partitions, const std::string& text,
                                         const char* advice) {
    constexpr std::size_t kMostListed = 16;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < std::min(partitions.all.size(), kMostListed); ++i)
        names.push_back(fmt::format("{} ({:#06x})", printable(partitions.all[i].name), partitions.all[i].pkey));
    fail("no partition is called {}; there are: {}{}", quote(text), join(names, ", "), advice);
}

std::uint16_t free_pkey(const policy::Partitions& partitions, const std::string& text) {
    const auto pkey = parse_number(text);
    if (!pkey || *pkey > 0xffff || policy::partition_of(*pkey) == 0)
        fail("{} is not a P_Key from 0x0001 to 0x7ffe", quote(text));
    if (const Partition* owner = partitions.find(*pkey))
        fail("{} has the P_Key {:#06x} already", quote(owner->name), owner->pkey);
    return policy::partition_of(*pkey);
}

/// The members that a partition lists by GUID, under the names of their hosts as last seen, with and without a domain.
PortsByHost members_by_host(const Partition& partition, const Request& request) {
    const Status& status = request.status;
    PortsByHost hosts;
    for (const Member& member : partition.members) {
        if (!status.known_hosts || !status.known_hosts->contains(member.guid)) continue;
        const std::string& name = status.known_hosts->at(member.guid).name;
        // A host must not get another's place by taking its GUID or LID for a name.
        if (name.starts_with("0x") || parse_number(name, name.size() >= 16 ? 16 : 10)) continue;
        for (const std::string& key : std::set{name, name.substr(0, name.find('.'))}) hosts[key].push_back(member.guid);
    }
    const HostNames names(request.subnet().fabric());
    std::erase_if(hosts, [&](const auto& host) { return host.first.empty() || names.is_shared(host.first); });
    return hosts;
}

/// The absent members of whose hosts nothing is known.
Json members_of_unknown_hosts(const Partition& partition, const Request& request, const policy::PartitionEdit& edit) {
    const auto& known = request.status.known_hosts;
    Json guids = Json::array();
    for (const Member& member : partition.members) {
        const bool has_name = known && known->contains(member.guid) && !known->at(member.guid).name.empty();
        if (member.kind == Member::Kind::port && !has_name && !request.subnet().by_guid(member.guid) &&
            !edit.members.contains(member.guid))
            guids.push_back(guid_text(member.guid));
    }
    return guids;
}

/// A GUID need not be in the subnet yet. A name among `known` stands for those ports, whether they are up or not.
std::vector<Guid> member_ports(const Request& request, const PortsByHost& known) {
    const std::string list = request.text_or("members", "");
    const Fabric& fabric = request.subnet().fabric();
    std::vector<Guid> guids;
    std::vector<std::string> others;
    for (const std::string& item : expand_hostlist(list)) {
        const auto number = lower_case(item).starts_with("0x") ? parse_number(item) : std::nullopt;
        if (number > Guid{0xffff} && fabric.find(*number) == kNoNode)
            guids.push_back(*number);
        else if (known.contains(lower_case(item)))
            std::ranges::copy(known.at(lower_case(item)), std::back_inserter(guids));
        else
            others.push_back(item);
    }
    if (others.empty()) return guids;
    for (const std::vector<PortRef>& host : find_hosts(fabric, join(others, ",")))
        for (const PortRef port : host) guids.push_back(fabric[port].guid);
    return guids;
}

void check_removable(const Partition& partition, const Snapshot& snapshot, Guid guid) {
    const PortRef port = snapshot.by_guid(guid);
    const std::string name = port_owner(snapshot, guid);
    const NodeType type = port ? snapshot.fabric()[port.node].type : NodeType::adapter;
    const Member::Kind kind = type == NodeType::switch_node ? Member::Kind::switches
                              : type == NodeType::router    ? Member::Kind::routers
                                                            : Member::Kind::adapters;
    bool is_listed = false;
    for (const Member& member : partition.members) {
        is_listed |= member.kind == Member::Kind::port && member.guid == guid;
        const bool covers = member.kind == Member::Kind::all || member.kind == kind ||
                            (member.kind == Member::Kind::self && port == snapshot.fabric().local);
        if (covers && partition.pkey != policy::kDefaultPartition)
            fail("{} is in {} through a word such as ALL; change that in the configuration", name,
                 quote(partition.name));
    }
    if (!is_listed) fail("{} is not listed in {}", name, quote(partition.name));
}

}  // namespace

Json order_partition(const Request& request, Order& order) {
    const policy::Partitions& partitions = *request.status.settings->partitions;
    const std::string action = request.text("action");
    const std::string name = request.text("name");
    if (action != "add" && action != "remove") fail("expected add or remove, not {}", quote(action));
    const Partition* partition = partition_named(partitions, name);
    const bool removes = action == "remove" && partition;
    const std::vector<Guid> ports =
        member_ports(request, removes ? members_by_host(*partition, request) : PortsByHost{});
    const bool creates = action == "add" && request.fields.contains("pkey") &&
                         !(partition && partition == partition_named(partitions, request.text("pkey")));
    if (!partition && !creates) fail_to_find_partition(partitions, name, action == "add" ? "; --pkey creates one" : "");
    if (partition && creates) fail("{} exists, with the P_Key {:#06x}", quote(partition->name), partition->pkey);
    if (creates && (name.empty() || name.size() > 64 || printable(name) != name || parse_number(name)))
        fail("{} cannot be a partition's name", quote(name));
    if (!creates && request.flag("ipoib"))
        fail("{} exists, and --ipoib is for a new partition", quote(partition->name));

    order.kind = Order::Kind::edit_partition;
    order.pkey = creates ? free_pkey(partitions, request.text("pkey")) : partition->pkey;
    order.subject = fmt::format("partition {} ({:#06x})", creates ? name : printable(partition->name), order.pkey);
    if (creates) order.edit = {Fate::added, name, request.flag("ipoib")};
    if (action == "add" && !creates && ports.empty()) fail("{} exists; name the hosts to add", order.subject);
    if (action == "remove" && ports.empty()) {
        if (order.pkey == policy::kDefaultPartition) fail("the default partition cannot be removed");
        order.edit.fate = Fate::removed;
    }
    Json changed = Json::array();
    for (const Guid guid : ports) {
        const auto& known = request.status.known_hosts;
        const bool is_absent = !request.subnet().by_guid(guid) && known && known->contains(guid);
        changed.push_back(
            {{"name", is_absent ? known->at(guid).name + " (absent)" : port_owner(request.subnet(), guid)},
             {"guid", guid_text(guid)}});
        if (action == "remove") check_removable(*partition, request.subnet(), guid);
        order.edit.members[guid] = std::nullopt;
        if (action == "add")
            order.edit.members[guid] = request.flag("limited") ? policy::Membership::limited : policy::Membership::full;
    }
    Json result{{"name", order.subject}, {"pkey", fmt::format("{:#06x}", order.pkey)}, {"ports", std::move(changed)}};
    if (removes && !ports.empty())
        result["unknown_members"] = members_of_unknown_hosts(*partition, request, order.edit);
    return result;
}

}  // namespace weft::control
