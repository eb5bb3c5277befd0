#include "config/partition_builder.hpp"

#include <bitset>

#include "config/values.hpp"

namespace weft::config {
namespace {

constexpr std::size_t kMostPartitionWords = 1'000'000;
constexpr std::size_t kLongestPartitionWord = 255;
/// There are no more multicast LIDs.
constexpr std::size_t kMostGroups = 16383;

bool switch_at(const Line& line, std::string_view name, PartitionBuilder::FlagValue value) {
    const auto truth = parse_boolean(value.value_or("true"));
    if (!truth) line.fail("{}: expected true or false, not {}", name, quote(*value));
    return *truth;
}

/// Nothing for `NONE`.
std::optional<policy::Member> member_named(const Line& line, std::string_view word) {
    using Who = policy::Member::Kind;
    for (std::size_t kind = 1; kind < policy::kMemberWords.size(); ++kind)
        if (is_keyword(word, policy::kMemberWords.at(kind))) return policy::Member{static_cast<Who>(kind)};
    if (is_keyword(word, "NONE")) return std::nullopt;
    const Guid guid = parse_guid(word).value_or(0);
    if (guid == 0)
        line.fail("expected a port GUID, ALL, ALL_CAS, ALL_VCAS, ALL_SWITCHES, ALL_ROUTERS, SELF or NONE, not {}",
                  quote(word));
    return policy::Member{Who::port, guid};
}

}  // namespace

bool is_keyword(std::string_view word, std::string_view keyword) {
    return !word.empty() &&
           (keyword.starts_with(word) || (word.size() == keyword.size() && lower_case(word) == lower_case(keyword)));
}

/// YAML's aliases can say much in few bytes, so the size of the file is no bound.
void PartitionBuilder::count(const Line& line, std::string_view word) {
    if (++words_ > kMostPartitionWords)
        line.fail("more than the limit of {} definitions, flags and members", kMostPartitionWords);
    if (word.size() > kLongestPartitionWord)
        line.fail("{} is longer than the limit of {} bytes", quote(word), kLongestPartitionWord);
}

void PartitionBuilder::define(const Line& line, std::string_view name, FlagValue pkey) {
    count(line, name);
    Definition& definition = definitions_.emplace_back(Definition{std::string(name), {}, {line}});
    if (!pkey) return;
    count(line, *pkey);
    const std::uint64_t number = parse_number(*pkey).value_or(0);
    if (number > 0xffff || policy::partition_of(number) == 0)
        line.fail("expected a P_Key from 0x0001 to 0x7fff, with or without the bit 0x8000, not {}", quote(*pkey));
    definition.pkey = policy::partition_of(number);
}

bool PartitionBuilder::flag(const Line& line, std::string_view name, FlagValue value) {
    Definition& definition = definitions_.back();
    if (set(definition.flags, line, name, value)) return true;
    if (is_keyword(name, "ipoib"))
        definition.has_ipoib = switch_at(line, "ipoib", value);
    else if (lower_case(name) == "indx0")
        definition.at_index_0 = switch_at(line, "indx0", value);
    else if (is_keyword(name, "defmember"))
        definition.membership = membership(line, value.value_or(""));
    else
        return false;
    return true;
}

bool PartitionBuilder::set(GroupFlags& flags, const Line& line, std::string_view name, FlagValue value) {
    const std::string_view text = value.value_or("");
    count(line, std::max(name, text, [](auto a, auto b) { return a.size() < b.size(); }));
    if (is_keyword(name, "mtu")) {
        flags.group.mtu = mtu_code_at(line, "mtu", text);
    } else if (is_keyword(name, "rate")) {
        flags.group.rate = rate_code_at(line, "rate", text);
    } else if (is_keyword(name, "scope")) {
        if (!flags.gives_scope) flags.scopes = 0;
        flags.gives_scope = true;
        flags.scopes |= 1U << number_at(line, "scope", text, 1, 15);
    } else if (is_keyword(name, "sl")) {
        flags.group.sl = number_at(line, "sl", text, 0, 15);
        flags.gives_sl = true;
    } else if (is_keyword(name, "Q_Key")) {
        flags.qkey = number_at(line, "Q_Key", text, 0, 0xffffffff);
    } else if (is_keyword(name, "TClass")) {
        flags.group.traffic_class = number_at(line, "TClass", text, 0, 255);
    } else if (is_keyword(name, "FlowLabel")) {
        flags.group.flow_label = number_at(line, "FlowLabel", text, 0, 0xfffff);
    } else {
        return false;
    }
    return true;
}

policy::Membership PartitionBuilder::membership(const Line& line, std::string_view word) {
    if (is_keyword(word, "full")) return policy::Membership::full;
    if (is_keyword(word, "both")) return policy::Membership::both;
    if (is_keyword(word, "limited")) return policy::Membership::limited;
    // Whatever follows would be lost with it.
    if (word.find_first_of(" \t=:") != std::string_view::npos)
        line.fail("expected full, limited or both, not {}; is a ',' or ';' missing?", quote(word));
    remarks_.add(line, "{} is not full, limited or both, and counts as limited", quote(word));
    return policy::Membership::limited;
}

void PartitionBuilder::member(const Line& line, std::string_view text) {
    count(line, text);
    Definition& definition = definitions_.back();
    const std::size_t equals = text.find('=');
    std::optional<policy::Member> member = member_named(line, trim(text.substr(0, equals)));
    const policy::Membership rights =
        equals == std::string_view::npos ? definition.membership : membership(line, trim(text.substr(equals + 1)));
    if (member) definition.members.push_back({member->kind, member->guid, rights, definition.at_index_0});
}

void PartitionBuilder::group(const Line& line, std::string_view mgid) {
    count(line, mgid);
    const auto gid = Gid::parse(mgid);
    if (!gid || !gid->is_multicast())
        line.fail("mgid: expected a multicast address, such as ff12:401b::1, not {}", quote(mgid));
    Definition& definition = definitions_.back();
    GroupFlags& flags = definition.groups.emplace_back(definition.flags);
    flags.line = line;
    flags.group.mgid = *gid;
    flags.group.traffic_class = 0;
    flags.gives_scope = false;
}

bool PartitionBuilder::group_flag(const Line& line, std::string_view name, FlagValue value) {
    return set(definitions_.back().groups.back(), line, name, value);
}

/// A key that any line names is never handed out, or two partitions would become one.
void PartitionBuilder::choose_pkeys() {
    std::bitset<kFullMember> taken;
    for (const Definition& definition : definitions_) taken[definition.pkey.value_or(0)] = true;
    std::map<std::string, std::uint16_t> by_name{{"Default", policy::kDefaultPartition}};
    std::uint16_t next = 1;
    for (Definition& definition : definitions_) {
        if (const auto named = by_name.find(definition.name); !definition.pkey && named != by_name.end())
            definition.pkey = named->second;
        if (!definition.pkey && lower_case(definition.name) == "default") definition.pkey = policy::kDefaultPartition;
        if (!definition.pkey) {
            while (next < policy::kDefaultPartition && taken[next]) ++next;
            if (next == policy::kDefaultPartition) definition.flags.line.fail("no P_Key is left for this partition");
            definition.pkey = next++;
        }
        if (!definition.name.empty()) by_name.emplace(definition.name, *definition.pkey);
    }
}

void PartitionBuilder::add_group(GroupFlags flags, policy::Partition& partition) {
    policy::Group& group = flags.group;
    group.pkey = partition.pkey | kFullMember;
    group.qkey = flags.qkey.value_or(group.mgid.is_ip() ? policy::Group{}.qkey : 0);
    if (group.mgid.is_ip()) group.mgid.prefix |= std::uint64_t{group.pkey} << 16;
    for (unsigned scope = 1; scope < 16; ++scope) {
        if ((flags.scopes >> scope & 1) == 0) continue;
        group.scope = scope;
        group.mgid.prefix = (group.mgid.prefix & ~(std::uint64_t{0xf} << 48)) | std::uint64_t{scope} << 48;
        const auto [earlier, is_new] = groups_.emplace(group.mgid, group);
        if (is_new)
            partition.groups.push_back(group);
        else if (earlier->second != group)
            remarks_.add(flags.line, "group {} stays as an earlier line defines it", group.mgid.text());
    }
    if (groups_.size() > kMostGroups) flags.line.fail("more than the limit of {} groups", kMostGroups);
}

void PartitionBuilder::add_groups(const Definition& definition, policy::Partition& partition) {
    GroupFlags broadcast = definition.flags;
    broadcast.group.mgid = Gid::broadcast(partition.pkey);
    if (definition.has_ipoib) add_group(broadcast, partition);
    // Hosts join an IP group with the values of the broadcast group.
    const auto first = groups_.find(broadcast.group.mgid);
    const policy::Group& model = first == groups_.end() ? broadcast.group : first->second;
    for (const GroupFlags& flags : definition.groups) {
        const Gid& mgid = flags.group.mgid;
        if (mgid.is_ip() && mgid.pkey() != 0 && policy::partition_of(mgid.pkey()) != partition.pkey)
            remarks_.add(flags.line, "group {} is left out: its address has another partition's P_Key", mgid.text());
        else if (mgid.is_ip() && (flags.group.mtu != model.mtu || flags.group.rate != model.rate))
            remarks_.add(flags.line, "group {} is left out: an IP group needs its partition's mtu and rate",
                         mgid.text());
        else
            add_group(flags, partition);
    }
}

std::shared_ptr<const policy::Partitions> PartitionBuilder::finish() {
    if (definitions_.empty()) return nullptr;
    choose_pkeys();
    std::map<std::uint16_t, policy::Partition> by_pkey{{policy::kDefaultPartition, {}}};
    for (const Definition& definition : definitions_) {
        policy::Partition& partition = by_pkey[definition.pkey.value_or(0)];
        partition.pkey = definition.pkey.value_or(0);
        if (partition.name.empty()) partition.name = definition.name;
        if (definition.flags.gives_sl) {
            partition.sl = definition.flags.group.sl;
            partition.sl_place = definition.flags.line.place();
        }
        partition.members.insert(partition.members.end(), definition.members.begin(), definition.members.end());
        add_groups(definition, partition);
    }
    policy::Partitions result;
    for (auto& [pkey, partition] : by_pkey) {
        const bool is_default = pkey == policy::kDefaultPartition;
        partition.pkey = pkey;
        if (partition.name.empty()) partition.name = is_default ? "Default" : fmt::format("{:#06x}", pkey);
        if (is_default || !partition.members.empty()) result.all.push_back(std::move(partition));
    }
    return std::make_shared<const policy::Partitions>(std::move(result));
}

}  // namespace weft::config
