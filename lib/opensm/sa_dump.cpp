#include "opensm/sa_dump.hpp"

#include <ctime>

#include "mad/registrations.hpp"

namespace weft::dump {
namespace {

/// A field of more than 64 bits is two numbers around a colon.
struct Field {
    std::string_view name;
    BitField bits;
};
using Fields = std::vector<Field>;

constexpr unsigned kServiceNameAt = 48;
constexpr unsigned kServiceNameSize = 64;

const Fields kGroupFields{{"mgid", {0, 128}},         {"port_gid", {128, 128}},  {"qkey", {256, 32}},
                          {"mlid", {288, 16}},        {"mtu", {304, 8}},         {"tclass", {312, 8}},
                          {"pkey", {320, 16}},        {"rate", {336, 8}},        {"pkt_life", {344, 8}},
                          {"sl_flow_hop", {352, 32}}, {"scope_state", {384, 8}}, {"proxy_join", {392, 1}}};
const Fields kMemberFields{{"port_gid", {128, 128}}, {"scope_state", {384, 8}}, {"proxy_join", {392, 1}}};
const Fields kAliasFields{{"lid", {0, 16}},     {"block_num", {16, 8}}, {"guid0", {64, 64}},  {"guid1", {128, 64}},
                          {"guid2", {192, 64}}, {"guid3", {256, 64}},   {"guid4", {320, 64}}, {"guid5", {384, 64}},
                          {"guid6", {448, 64}}, {"guid7", {512, 64}}};
const Fields kServiceFields{
    {"id", {0, 64}}, {"gid", {64, 128}}, {"pkey", {192, 16}}, {"lease", {224, 32}}, {"key", {256, 128}}};
const Fields kServiceData{
    {"data8", {896, 128}}, {"data16", {1024, 128}}, {"data32", {1152, 128}}, {"data64", {1280, 128}}};
const Fields kSubscriberFields{{"subscriber_gid", {0, 128}}, {"subscriber_enum", {128, 16}}};
const Fields kInformFields{{"gid", {192, 128}},      {"lid_range_begin", {320, 16}},   {"lid_range_end", {336, 16}},
                           {"is_generic", {368, 8}}, {"subscribe", {376, 8}},          {"trap_type", {384, 16}},
                           {"trap_num", {400, 16}},  {"qpn_resp_time_val", {416, 32}}, {"node_type", {456, 24}}};

std::string text_of(ByteView record, const Fields& fields) {
    std::string text;
    for (const auto& [name, bits] : fields) {
        const unsigned width = std::min(bits.width, 64U);
        text += fmt::format(" {}=0x{:0{}x}", name, BitField{bits.offset, width}.read(record), (width + 3) / 4);
        if (bits.width > width) text += fmt::format(":0x{:016x}", BitField{bits.offset + 64, 64}.read(record));
    }
    return text;
}

std::string group_lines(const Records& records) {
    std::string text;
    std::optional<Gid> last;
    for (const Bytes& member : records.registrations->members) {
        const Gid mgid = member_record::kMgid.read(member);
        if (last != mgid) {
            last = mgid;
            Bytes group = member;
            member_record::kPortGid.write(group, {});
            member_record::kJoinState.write(group, join_state::kFull);
            const bool is_configured =
                member_record::kJoinState.read(member) == 0 || mgid == Gid::broadcast(mgid.pkey(), mgid.scope());
            text += fmt::format("MC Group {:#06x} {}:{}\n\n", member_record::kMlid.read(group),
                                is_configured ? " (well known)" : "", text_of(group, kGroupFields));
        }
        if (member_record::kJoinState.read(member) != 0) text += "mcm_port:" + text_of(member, kMemberFields) + "\n\n";
    }
    return text;
}

/// The format has no escapes, so a name that would break its line is changed.
std::string service_name(ByteView record) {
    const ByteView field = record.subspan(kServiceNameAt, kServiceNameSize);
    std::string name(field.begin(), std::ranges::find(field, 0));
    std::ranges::replace_if(
        name, [](unsigned char sign) { return sign < ' ' || sign > '~' || sign == '\''; }, '_');
    return name;
}

class FieldReader {
public:
    explicit FieldReader(const Line& line) : line_(line), rest_(line.text) {}

    void read(const Fields& fields, Bytes& record) {
        for (const auto& [name, bits] : fields) {
            skip_to(name);
            const std::vector<std::string_view> halves = split(rest_.substr(0, rest_.find_first_of(" \t")), ":");
            if (halves.size() != (bits.width > 64 ? 2 : 1)) line_.fail("{} has the wrong length", name);
            for (unsigned half = 0; half < halves.size(); ++half) {
                const auto number = parse_number(halves[half], 16);
                if (!number || (bits.width < 64 && *number >> bits.width != 0))
                    line_.fail("{} is not a hexadecimal number that fits", name);
                BitField{bits.offset + 64 * half, std::min(bits.width, 64U)}.write(record, *number);
            }
        }
    }
    void read_name(Bytes& record) {
        skip_to("name");
        const std::size_t end = rest_.rfind('\'');
        if (!rest_.starts_with('\'') || end == 0 || end > kServiceNameSize + 1) line_.fail("expected name='...'");
        std::ranges::copy(rest_.substr(1, end - 1), record.begin() + kServiceNameAt);
        rest_.remove_prefix(end);
    }

private:
    void skip_to(std::string_view name) {
        const std::size_t at = lower_case(rest_).find(std::string(name) + "=");
        if (at == std::string::npos) line_.fail("{} is missing", name);
        rest_.remove_prefix(at + name.size() + 1);
    }

    const Line& line_;
    std::string_view rest_;
};

}  // namespace

std::string sa_dump_text(const Records& records) {
    std::string text;
    for (const Bytes& record : records.registrations->aliases)
        if (const PortRef port =
                records.snapshot ? records.snapshot->by_lid(guid_info_record::kLid.read(record)) : PortRef{})
            text += fmt::format("GUIDInfo Record: base_guid={:#018x}{}\n\n", records.snapshot->fabric()[port].guid,
                                text_of(record, kAliasFields));
    text += group_lines(records);
    for (const Bytes& record : records.registrations->subscriptions) {
        const Guid guid = inform_info_record::kSubscriber.read(record).guid;
        const EndPort* port = records.snapshot ? records.snapshot->end_port_table().by_guid(guid) : nullptr;
        if (!port) continue;
        const Port& subscriber = records.snapshot->fabric()[port->physical];
        text += fmt::format(
            "InformInfo Record:{} InformInfo:{} rep_addr: lid={:#x} path_bits=0x00 static_rate=0x00 remote_qp={:#010x} "
            "remote_qkey={:#010x} pkey_ix=0x0000 sl={:#04x}\n\n",
            text_of(record, kSubscriberFields), text_of(record, kInformFields), port->lids.first,
            inform_info::kQp.read(ByteView(record).subspan(inform_info_record::kInformInfoAt)), kGeneralQKey,
            subscriber.info[IB_PORT_SMSL_F]);
    }
    for (const Bytes& record : records.registrations->services)
        text += fmt::format("Service Record:{} name='{}'{} modified_time={:#x} lease_period={:#x}\n\n",
                            text_of(record, kServiceFields), service_name(record), text_of(record, kServiceData),
                            std::time(nullptr), service_record::kLease.read(record));
    return text;
}

Registrations read_sa_dump(const TextFile& file) {
    Registrations result;
    for (const Line& line : file.lines()) {
        const std::string kind = lower_case(split(line.text, " \t:").empty() ? "" : split(line.text, " \t:").front());
        FieldReader reader(line);
        if (kind == "mc") {
            Bytes& group = result.members.emplace_back(member_record::kSize);
            reader.read(kGroupFields, group);
            member_record::kJoinState.write(group, 0);
        } else if (kind == "mcm_port") {
            if (result.members.empty()) line.fail("a member comes before the first group");
            Bytes member = result.members.back();
            reader.read(kMemberFields, member);
            result.members.push_back(std::move(member));
        } else if (kind == "guidinfo") {
            reader.read(kAliasFields, result.aliases.emplace_back(guid_info_record::kSize));
        } else if (kind == "service") {
            Bytes& service = result.services.emplace_back(service_record::kSize);
            reader.read(kServiceFields, service);
            reader.read_name(service);
            reader.read(kServiceData, service);
        } else if (kind == "informinfo") {
            reader.read(kSubscriberFields, result.subscriptions.emplace_back(inform_info_record::kSize));
            reader.read(kInformFields, result.subscriptions.back());
        } else if (!kind.starts_with('#')) {
            line.fail("this is no record of an opensm-sa.dump");
        }
    }
    return result;
}

}  // namespace weft::dump
