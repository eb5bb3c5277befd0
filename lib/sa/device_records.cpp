// The records that describe devices: ClassPortInfo, NodeRecord and PortInfoRecord.
#include "model/virtual_ports.hpp"
#include "sa/handlers.hpp"

namespace weft::sa {
namespace {

constexpr std::array<std::uint16_t, 15> kNodeRecordWidths{16, 16, 8, 8, 8, 8, 64, 64, 64, 16, 16, 32, 8, 24, 512};

constexpr std::array<std::uint16_t, 58> kPortInfoRecordWidths{
    16, 8, 8, 64, 64, 16, 16, 32, 16, 16, 8,  8,  8,  8, 4, 4, 4, 4, 2, 3, 3, 4,  4, 4,  4,  4, 4, 8, 8,
    8,  4, 4, 3,  5,  4,  1,  1,  1,  1,  16, 16, 16, 8, 1, 2, 5, 3, 5, 4, 4, 16, 8, 24, 16, 4, 4, 3, 5};

std::array<std::uint8_t, node_record::kSize> make_node_record(const Fabric& fabric, const EndPort& port) {
    std::array<std::uint8_t, node_record::kSize> record{};
    const Node& node = fabric[port.physical.node];
    Attribute info = node.info;
    info.set_wide(IB_NODE_PORT_GUID_F, port.guid);
    info.set(IB_NODE_LOCAL_PORT_F, port.physical.number);
    const VirtualPort* function = port.virtual_port;
    if (function) {
        info.set_wide(IB_NODE_GUID_F, function->node_guid);
        info.set(IB_NODE_PARTITION_CAP_F, function->partition_cap);
    }
    const std::string& description = function ? function->description : node.description;
    node_record::kLid.write(record, port.lids.first);
    std::copy_n(info.bytes.begin(), node_record::kDescriptionAt - node_record::kNodeInfoAt,
                record.begin() + node_record::kNodeInfoAt);
    std::copy_n(description.begin(), std::min(description.size(), sizeof(Attribute)),
                record.begin() + node_record::kDescriptionAt);
    return record;
}

/// Puts what is the virtual port's own into its physical port's PortInfo.
void show_virtual_port(const VirtualPort& port, Attribute& info) {
    // The bits of PortInfo for those of VPortInfo: CM, SNMP, device management, vendor class, boot management and IsSM.
    constexpr std::array kCapabilityBits{16U, 17U, 19U, 20U, 23U, 1U};
    std::uint32_t capabilities = info[IB_PORT_CAPMASK_F];
    for (unsigned bit = 0; bit < kCapabilityBits.size(); ++bit) {
        capabilities &= ~(1U << kCapabilityBits.at(bit));
        capabilities |= (port.capabilities >> bit & 1U) << kCapabilityBits.at(bit);
    }
    info.set(IB_PORT_CAPMASK_F, capabilities);
    info.set(IB_PORT_LID_F, port.lid);
    info.set(IB_PORT_STATE_F, static_cast<unsigned>(port.state));
    info.set_wide(IB_PORT_MKEY_F, 0);
    for (const auto field : {IB_PORT_LMC_F, IB_PORT_MKEY_VIOL_F, IB_PORT_PKEY_VIOL_F, IB_PORT_QKEY_VIOL_F})
        info.set(field, 0);
}

/// `port` is that of `owner`, or one of its switch.
std::array<std::uint8_t, port_info_record::kSize> make_port_info_record(const Query& query, const EndPort& owner,
                                                                        PortRef port) {
    constexpr unsigned kUnderstandsExtendedSpeeds = 0x80;
    constexpr unsigned kQdr = 4;
    const Fabric& fabric = query.fabric();
    Attribute info = fabric[port].info;
    if (!query.trusted) info.set_wide(IB_PORT_MKEY_F, 0);
    if (owner.virtual_port) show_virtual_port(*owner.virtual_port, info);
    const bool is_old_client =
        !query.has(port_info_record::kOptions) || !(query[port_info_record::kOptions] & kUnderstandsExtendedSpeeds);
    if (is_old_client && fabric.rate(port).speed >= Speed::fdr) {
        info.set(IB_PORT_LINK_SPEED_ACTIVE_F, kQdr);
        for (const auto field : {IB_PORT_LINK_SPEED_SUPPORTED_F, IB_PORT_LINK_SPEED_ENABLED_F})
            info.set(field, info[field] | kQdr);
    }
    std::array<std::uint8_t, port_info_record::kSize> record{};
    port_info_record::kLid.write(record, owner.lids.first);
    port_info_record::kPortNumber.write(record, port.number);
    port_info_record::kOptions.write(record, is_old_client ? 0 : kUnderstandsExtendedSpeeds);
    std::ranges::copy(info.bytes, record.begin() + port_info_record::kPortInfoAt);
    return record;
}

}  // namespace

Answer class_port_info(const Query& query) {
    constexpr std::size_t kSize = 72;
    constexpr unsigned kNotices = 1U << 1, kMulticast = 1U << 9, kMultiPath = 1U << 10, kMaskMatching = 1U << 13;
    constexpr unsigned kQos = 1U << 1, kMulticastTop = 1U << 3, kSendOnlyFullMember = 1U << 12;
    // Alias GUIDs, full PortInfoRecord, extended speeds, matching by CapabilityMask2, 2x links and HDR.
    constexpr unsigned kAlways2 = 1U << 5 | 1U << 6 | 1U << 7 | 1U << 10 | 1U << 13 | 1U << 15;
    constexpr unsigned kExtendedSpeeds2 = 1U << 19, kXdr = 1U << 20;
    constexpr unsigned kResponseTime = 16;
    const Settings& settings = query.settings();
    const bool has_multicast = !settings.disable_multicast;
    WireBytes<kSize> info;
    info.set(IB_CPI_BASEVER_F, 1);
    info.set(IB_CPI_CLASSVER_F, 2);
    info.set(IB_CPI_CAPMASK_F, kNotices | kMultiPath | kMaskMatching | (has_multicast ? kMulticast : 0));
    info.set(IB_CPI_CAPMASK2_F, kAlways2 | kExtendedSpeeds2 | kXdr | (settings.qos ? kQos : 0) |
                                    (has_multicast ? kSendOnlyFullMember : 0) |
                                    (has_multicast && settings.use_mfttop ? kMulticastTop : 0));
    info.set(IB_CPI_RESP_TIME_VALUE_F, kResponseTime);
    info.set(IB_CPI_REDIRECT_QP_F, 1);
    for (const auto field : {IB_CPI_REDIRECT_QKEY_F, IB_CPI_TRAP_QKEY_F}) info.set(field, kGeneralQKey);
    return Answer::of(info.bytes);
}

Answer node_records(const Query& query) {
    Answer answer(node_record::kSize);
    const bool only_guid = query.has(node_record::kPortGuid) && !query.has(node_record::kLid);
    const auto ports = only_guid ? std::vector{query.end_ports().by_guid(query[node_record::kPortGuid])}
                                 : query.visible_ports(node_record::kLid, Among::listed);
    for (const EndPort* port : ports) {
        if (!port || !query.is_among(*port, Among::listed) || !query.sees(*port)) continue;
        const auto record = make_node_record(query.fabric(), *port);
        if (query.matches(record, kNodeRecordWidths, query.mask & ~node_record::kLid.mask())) answer.add(record);
    }
    return answer;
}

Answer port_info_records(const Query& query) {
    using namespace port_info_record;
    constexpr std::uint32_t kMatchCapabilityBits = 1U << 31;
    constexpr std::uint32_t kMatchCapability2Bits = 1U << 30;
    const std::uint64_t by_bits = query.mask & ((query.modifier & kMatchCapabilityBits ? kCapabilities.mask() : 0) |
                                                (query.modifier & kMatchCapability2Bits ? kCapabilities2.mask() : 0));
    const auto has_bits = [&](ByteView record, const Component& bits) {
        return !(by_bits & bits.mask()) || (bits.read(record) & query[bits]) == query[bits];
    };
    const std::uint64_t compared = query.mask & ~(kLid.mask() | kOptions.mask() | by_bits);
    const Fabric& fabric = query.fabric();
    Answer answer(kSize);
    for (const EndPort* visible : query.visible_ports(kLid, Among::listed)) {
        const PortRef end_port = visible->physical;
        const unsigned last = end_port.number == 0 ? fabric[end_port.node].port_count() : end_port.number;
        for (unsigned number = end_port.number; number <= last; ++number) {
            const PortRef port{end_port.node, static_cast<std::uint8_t>(number)};
            if (!fabric[port].known || (port != end_port && !query.sees_physical(port))) continue;
            const auto record = make_port_info_record(query, *visible, port);
            if (has_bits(record, kCapabilities) && has_bits(record, kCapabilities2) &&
                query.matches(record, kPortInfoRecordWidths, compared))
                answer.add(record);
        }
    }
    return answer;
}

}  // namespace weft::sa
