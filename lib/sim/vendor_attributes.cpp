// NVIDIA's attributes: which device answers which, and those that only say what a device is.
#include "sim/attributes.hpp"

namespace weft::sim {
namespace {

constexpr std::uint32_t kCapabilitiesModifier = 4;
constexpr unsigned kAdaptiveRoutingBit = 2;
constexpr unsigned kVirtualizationBit = 15;
constexpr unsigned kVPortGuidInfoBit = 22;
constexpr unsigned kOutOfOrderBit = 30;
constexpr unsigned kMultiPlaneAdapter = 2;
constexpr unsigned kXdrAdapterTemplate = 5;

Outcome access_general_info(World& world, const Access& access) {
    const PortRef port = world.fabric.end_port_of(access.entry);
    std::uint32_t first_word = 0;
    if (world.devices[port.node].adaptive_abilities) first_word |= 1U << kAdaptiveRoutingBit;
    if (world.hardware(port).virtualization) first_word |= 1U << kVirtualizationBit | 1U << kVPortGuidInfoBit;
    if (world.fabric[port].takes_reordered) first_word |= 1U << kOutOfOrderBit;
    if (first_word == 0 || access.written || world.behaviour(port).lacks_general_info) return {status::kUnsupported};
    if (access.modifier > kCapabilitiesModifier) return {status::kInvalidValue};
    Attribute data;
    if (access.modifier == kCapabilitiesModifier) bytes_at(0, 4).write(data.bytes, first_word);
    return {status::kOk, data};
}

Outcome access_extended_node_info(const World& world, const Access& access) {
    if (!world.devices[access.entry.node].has_planes || access.written) return {status::kUnsupported};
    Attribute data;
    data.bytes[15] = kMultiPlaneAdapter;
    return {status::kOk, data};
}

Outcome access_known_attribute(World& world, SmpAttribute attribute, const Access& access) {
    const auto id = static_cast<unsigned>(attribute);
    if (id == 0xff17) return access_general_info(world, access);
    if (id == 0xff20 || id == 0xff21 || id == 0xff23) return access_adaptive_routing(world, attribute, access);
    if (id == 0xff91) return access_extended_node_info(world, access);
    if (id >= 0xffb0 && id <= 0xffb6) return access_virtualization(world, attribute, access);
    return {status::kUnsupported};
}

}  // namespace

Outcome access_vendor_attribute(World& world, SmpAttribute attribute, const Access& access) {
    const Behaviour& behaviour = world.behaviour(access.entry);
    Outcome outcome{status::kUnsupported};
    if (!behaviour.lacks_vendor_attributes) outcome = access_known_attribute(world, attribute, access);
    if (outcome.status == status::kUnsupported && behaviour.zeros_for_unknown_attributes) return {};
    return outcome;
}

/// How a level is encoded is not known, so none is active.
Outcome access_hierarchy_info(World& world, const Access& access) {
    if (!world.devices[access.entry.node].has_planes || access.written) return {status::kUnsupported};
    Attribute data;
    bytes_at(0, 8).write(data.bytes, kXdrAdapterTemplate);
    return {status::kOk, data};
}

}  // namespace weft::sim
