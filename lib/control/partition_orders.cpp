// Each of these orders says how a partition should be, so it succeeds if the partition is so already.
#include "control/orders.hpp"
#include "control/partition_members.hpp"
#include "control/partition_names.hpp"
#include "control/partition_warnings.hpp"
#include "mad/rate.hpp"

namespace weft::control {
namespace {

using policy::Member;
using policy::Membership;
using policy::Partition;
using Fate = policy::PartitionEdit::Fate;

const policy::Partitions& partitions_in_force(const Request& request) { return *request.status.settings->partitions; }

Order order_about(std::uint16_t pkey, const std::string& name) {
    return {.kind = Order::Kind::edit_partition,
            .subject = fmt::format("partition {} ({:#06x})", printable(name), pkey),
            .pkey = pkey};
}

Order order_to_create(std::uint16_t pkey, const std::string& name) {
    Order order = order_about(pkey, name);
    order.edit = {Fate::added, name};
    return order;
}

/// A mistyped name must not put hosts into a partition of their own, so a name close to another needs `--pkey`.
std::uint16_t new_pkey(const Request& request, const std::string& name) {
    const policy::Partitions& partitions = partitions_in_force(request);
    const bool gives_pkey = request.fields.contains("pkey");
    if (parse_number(name) && !gives_pkey) fail("{}; a new one needs a name", no_such_partition(partitions, name));
    if (trim(name).empty() || name.size() > 64 || printable(name) != name || parse_number(name))
        fail("{} cannot be a partition's name", quote(name));
    for (const Partition& other : partitions.all)
        if (!gives_pkey && is_slip_for(lower_case(name), lower_case(other.name)))
            fail("{}; if you do not mean {}, --pkey auto creates it", no_such_partition(partitions, name),
                 quote(other.name));
    const std::string text = request.text_or("pkey", "auto");
    if (text == "auto") return pick_pkey(request.status, name);
    const std::uint16_t pkey = parse_pkey(text);
    if (const Partition* owner = partitions.find(pkey))
        fail("{} has the P_Key {:#06x} already", quote(owner->name), owner->pkey);
    return pkey;
}

std::uint8_t parse_mtu(const std::string& text) {
    const auto number = parse_number(text, 10);
    for (unsigned code = 1; code <= 5; ++code)
        if (number == code || number == mtu_bytes(code)) return code;
    fail("expected an MTU of 256, 512, 1024, 2048 or 4096 bytes, or its code from 1 to 5, not {}", quote(text));
}

std::uint8_t parse_rate(const std::string& text) {
    const std::uint64_t code = parse_number(text, 10).value_or(0);
    if (code > 63 || rate_code_mbps(code) == 0)
        fail("expected a rate code, such as 3 (10 Gb/s), 7 (40 Gb/s) or 16 (100 Gb/s), not {}", quote(text));
    return code;
}

std::uint8_t parse_sl(const std::string& text) {
    const auto sl = parse_number(text, 10);
    if (!sl || *sl > 15) fail("expected an SL from 0 to 15, not {}", quote(text));
    return *sl;
}

/// Fills in the values and the members. Returns the answer.
Json add_ports(const Request& request, const std::vector<Guid>& ports, Order& order) {
    policy::PartitionEdit& edit = order.edit;
    edit.has_ipoib = request.flag("ipoib");
    if (request.fields.contains("mtu")) edit.mtu = parse_mtu(request.text("mtu"));
    if (request.fields.contains("rate")) edit.rate = parse_rate(request.text("rate"));
    if (request.fields.contains("sl")) edit.sl = parse_sl(request.text("sl"));
    for (const Guid guid : ports) edit.members[guid] = request.flag("limited") ? Membership::limited : Membership::full;
    if (request.flag("index0")) edit.at_index_0.insert(ports.begin(), ports.end());
    return {{"name", order.subject},
            {"pkey", fmt::format("{:#06x}", order.pkey)},
            {"created", edit.fate == Fate::added},
            {"ports", port_list(request, ports)},
            {"warnings", partition_warnings(request, order)}};
}

/// An earlier order may not have reached some ports, and then this one is not in force either.
void repeat_revocations(const Request& request, Order& order) {
    for (const auto& [guid, pkeys] : request.status.steering->revoked)
        if (pkeys.contains(order.pkey)) order.edit.members.emplace(guid, std::nullopt);
}

/// Takes out every member that the order does not add, and notes them in its answer.
void remove_others(const Request& request, const Partition& partition, Order& order, Json& result) {
    bool has_word = false;
    for (const Member& member : partition.members) {
        if (member.kind == Member::Kind::all || member.kind == Member::Kind::adapters)
            fail("{} has all hosts through a word such as ALL; change that in the configuration",
                 quote(partition.name));
        has_word |= member.kind != Member::Kind::port;
    }
    if (has_word)
        result["warnings"].push_back(
            "the members that the configuration gives as SELF, ALL_SWITCHES, ALL_ROUTERS or ALL_VCAS stay");
    std::vector<Guid> removed;
    for (const Guid guid : listed_ports(partition))
        if (order.edit.members.emplace(guid, std::nullopt).second) removed.push_back(guid);
    result["removed"] = port_list(request, removed);
    repeat_revocations(request, order);
}

Json add_to_partition(const Request& request, Order& order) {
    const std::string name = request.text("name");
    const Partition* partition = partition_named(partitions_in_force(request), name);
    const std::string pkey = request.text_or("pkey", "auto");
    if (partition && pkey != "auto" && parse_pkey(pkey) != partition->pkey)
        fail("{} exists, with the P_Key {:#06x}", quote(partition->name), partition->pkey);
    order = partition ? order_about(partition->pkey, partition->name) : order_to_create(new_pkey(request, name), name);
    const std::vector<Guid> ports = ports_to_add(request, partition);
    if (ports.empty() && request.flag("index0")) fail("--index0 is for the hosts that are named with it");
    Json result = add_ports(request, ports, order);
    if (partition && request.flag("exact")) remove_others(request, *partition, order, result);
    return result;
}

void check_removable(const Partition& partition, const std::vector<Member>& words, const Request& request, Guid guid,
                     bool is_listed) {
    // No port can leave the default partition. It can only lose the rights that it has by its GUID.
    const bool is_default = partition.pkey == policy::kDefaultPartition;
    for (const Member& word : words) {
        if (is_default && (is_listed || word.membership == Membership::limited)) continue;
        if (word_covers(word, request, guid))
            fail("{} is in {} through a word such as ALL; change that in the configuration",
                 port_owner(request.subnet(), guid), quote(partition.name));
    }
}

/// `partition` may be null. Returns the answer.
Json remove_ports(const Request& request, const Partition* partition, const std::vector<Guid>& ports, Order& order) {
    const std::set<Guid> listed = partition ? listed_ports(*partition) : std::set<Guid>{};
    std::vector<Member> words = partition ? partition->members : std::vector<Member>{};
    std::erase_if(words, [](const Member& member) { return member.kind == Member::Kind::port; });
    std::vector<Guid> removed;
    for (const Guid guid : ports) {
        if (partition) check_removable(*partition, words, request, guid, listed.contains(guid));
        if (listed.contains(guid)) removed.push_back(guid);
        // A port may hold a key that the policy does not give it: an earlier order has not reached it, it was silent
        // when the policy was adopted, or another master has added it in a split.
        if (partition || request.status.steering->has_revoked(guid, order.pkey))
            order.edit.members[guid] = std::nullopt;
    }
    return {{"name", order.subject},
            {"pkey", order.pkey ? Json(fmt::format("{:#06x}", order.pkey)) : Json()},
            {"was_absent", !partition || (removed.empty() && !ports.empty())},
            {"ports", port_list(request, removed)},
            {"warnings", Json::array()}};
}

Json remove_from_partition(const Request& request, Order& order) {
    for (const char* flag : {"exact", "index0", "mtu", "rate", "sl"})
        if (request.fields.contains(flag) && request.fields[flag] != false) fail("--{} is for partition add", flag);
    if (request.flag("ipoib")) fail("--ipoib is for partition add");
    const std::string name = request.text("name");
    const Partition* partition = partition_named(partitions_in_force(request), name);
    const std::vector<Guid> ports = ports_to_remove(request);
    order = {.kind = Order::Kind::edit_partition, .subject = "partition " + quote(name)};
    if (partition)
        order = order_about(partition->pkey, partition->name);
    else if (parse_number(name))
        order.pkey = parse_pkey(name);
    if (ports.empty() && order.pkey == policy::kDefaultPartition) fail("the default partition cannot be removed");
    if (ports.empty() && partition) order.edit.fate = Fate::removed;
    if (ports.empty() && !partition) repeat_revocations(request, order);
    Json result = remove_ports(request, partition, ports, order);
    if (!partition) result["warnings"].push_back(no_such_partition(partitions_in_force(request), name));
    if (partition && !ports.empty())
        result["unknown_members"] = members_of_unknown_hosts(*partition, request, order.edit);
    return result;
}

bool adds(const Request& request) {
    const std::string action = request.text("action");
    if (action != "add" && action != "remove") fail("expected add or remove, not {}", quote(action));
    return action == "add";
}

}  // namespace

Json order_partition(const Request& request, Order& order) {
    return adds(request) ? add_to_partition(request, order) : remove_from_partition(request, order);
}

Json order_pkey(const Request& request, Order& order) {
    require_master(request.status);
    const std::uint16_t pkey = parse_pkey(request.text("pkey"));
    const auto ports = request.fields.at("guids").get<std::vector<Guid>>();
    if (std::ranges::count(ports, 0) > 0) fail("0 is no GUID");
    const Partition* partition = partitions_in_force(request).find(pkey);
    const std::string name = partition ? partition->name : fmt::format("api_pkey_{:#06x}", pkey);
    order = adds(request) && !partition ? order_to_create(pkey, name) : order_about(pkey, name);
    return adds(request) ? add_ports(request, ports, order) : remove_ports(request, partition, ports, order);
}

}  // namespace weft::control
