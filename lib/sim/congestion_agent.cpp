// Settings are stored and shown again. No traffic is marked or slowed.
#include "sim/congestion_agent.hpp"

#include "mad/congestion.hpp"

namespace weft::sim {
namespace {

constexpr unsigned kCongestionTableBlocks = 2;

std::uint16_t access_congestion(World& world, PortRef port, Mad& mad) {
    const bool is_switch = port.number == 0;
    const unsigned attribute = mad.attribute_id();
    if (!mad.has_known_version()) return status::kBadVersion;
    if (!world.behaviour(port).has_congestion_control) return status::kUnsupported;
    if (attribute == IB_CC_ATTR_CONGESTION_INFO && mad.method() == Method::get) {
        congestion::Data info;
        info.set(IB_CC_CONGESTION_INFO_CONTROL_TABLE_CAP_F, is_switch ? 0 : kCongestionTableBlocks);
        congestion::put_data(mad, info);
        return status::kOk;
    }
    const bool is_table = attribute == IB_CC_ATTR_CONGESTION_CONTROL_TABLE;
    if (is_switch ? attribute != IB_CC_ATTR_SWITCH_CONGESTION_SETTING
                  : attribute != IB_CC_ATTR_CA_CONGESTION_SETTING && !is_table)
        return status::kUnsupported;
    const congestion::Data sent = congestion::data_of(mad);
    const bool overruns =
        is_table && mad.method() == Method::set &&
        sent[IB_CC_CONGESTION_CONTROL_TABLE_CCTI_LIMIT_F] >= kCongestionTableBlocks * congestion::kEntriesPerBlock;
    if (overruns || mad.modifier() >= (is_table ? kCongestionTableBlocks : 1)) return status::kInvalidValue;
    congestion::Data& held = world.memory(port).congestion[{attribute, mad.modifier()}];
    if (mad.method() == Method::set) held = sent;
    congestion::put_data(mad, held);
    return status::kOk;
}

}  // namespace

std::optional<Mad> answer_congestion(World& world, PortRef port, Mad request) {
    const Behaviour& behaviour = world.behaviour(port);
    const bool has_key = behaviour.cc_key == 0 || request.wide(IB_CC_CCKEY_F) == behaviour.cc_key;
    if (behaviour.silent || (!has_key && request.method() == Method::set)) return std::nullopt;
    request.set(IB_MAD_STATUS_F, access_congestion(world, port, request));
    request.set_method(Method::get_response);
    return request;
}

}  // namespace weft::sim
