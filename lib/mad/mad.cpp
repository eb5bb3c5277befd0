#include "mad/mad.hpp"

#include <endian.h>
#include <fmt/core.h>
#include <infiniband/umad_str.h>

#include <algorithm>

namespace weft {
namespace {
unsigned version_of(MadClass mad_class) {
    return mad_class == MadClass::administration || mad_class == MadClass::congestion ? 2 : 1;
}
}  // namespace

Mad Mad::from(ByteView message) {
    Mad mad;
    std::copy_n(message.begin(), std::min(message.size(), kMadSize), mad.bytes.begin());
    return mad;
}

Mad Mad::request(MadClass mad_class, Method method, std::uint16_t attribute, std::uint32_t modifier) {
    Mad mad;
    mad.set(IB_MAD_BASEVER_F, 1);
    mad.set(IB_MAD_MGMTCLASS_F, static_cast<std::uint8_t>(mad_class));
    mad.set(IB_MAD_CLASSVER_F, version_of(mad_class));
    mad.set_method(method);
    mad.set(IB_MAD_ATTRID_F, attribute);
    mad.set(IB_MAD_ATTRMOD_F, modifier);
    return mad;
}

Mad Mad::directed(const Route& route, Method method, SmpAttribute attribute, std::uint32_t modifier) {
    Mad mad = request(MadClass::directed, method, static_cast<std::uint16_t>(attribute), modifier);
    mad.set(IB_DRSMP_HOPCNT_F, route.hops());
    mad.set(IB_DRSMP_DRSLID_F, kPermissiveLid);
    mad.set(IB_DRSMP_DRDLID_F, kPermissiveLid);
    std::ranges::copy(route.ports(), mad.bytes.begin() + kInitialPathOffset + 1);
    return mad;
}

bool Mad::has_known_version() const {
    return (*this)[IB_MAD_BASEVER_F] == 1 && (*this)[IB_MAD_CLASSVER_F] == version_of(mad_class());
}

Attribute Mad::smp_data() const {
    Attribute data;
    std::copy_n(bytes.begin() + kSmpDataOffset, data.bytes.size(), data.bytes.begin());
    return data;
}

void Mad::set_smp_data(const Attribute& data) { std::ranges::copy(data.bytes, bytes.begin() + kSmpDataOffset); }

Mad Mad::smp_response(std::uint16_t status, const Attribute& data) const {
    Mad response = *this;
    response.set_method(Method::get_response);
    response.set(IB_MAD_STATUS_F, status);
    if (mad_class() == MadClass::directed) response.set(IB_DRSMP_DIRECTION_F, 1);
    response.set_smp_data(data);
    return response;
}

std::string attribute_name(SmpAttribute attribute) {
    // libibumad does not know NVIDIA's.
    switch (attribute) {
        case SmpAttribute::general_info: return "GeneralInfo";
        case SmpAttribute::ar_info: return "ARInfo";
        case SmpAttribute::ar_groups: return "ARGroupTable";
        case SmpAttribute::ar_lft: return "ARLinearForwardingTable";
        case SmpAttribute::mellanox_port_info: return "ExtendedPortInfo";
        case SmpAttribute::extended_node_info: return "ExtendedNodeInfo";
        case SmpAttribute::virtualization_info: return "VirtualizationInfo";
        case SmpAttribute::vport_info: return "VPortInfo";
        case SmpAttribute::vnode_info: return "VNodeInfo";
        case SmpAttribute::vport_state: return "VPortState";
        case SmpAttribute::vnode_description: return "VNodeDescription";
        case SmpAttribute::vport_pkey_table: return "VPortPKeyTable";
        default: return umad_attribute_str(IB_SMI_CLASS, htobe16(static_cast<std::uint16_t>(attribute)));
    }
}

std::string status_text(std::uint16_t status) {
    // libibumad names only the bits that all classes share.
    if ((status & 0x1f) == 0) return fmt::format("status {:#06x}", status);
    return fmt::format("status {:#06x} ({})", status, umad_common_mad_status_str(htobe16(status)));
}

}  // namespace weft
