#include "plan/qos_plan.hpp"

#include "base/digest.hpp"

namespace weft {
namespace {

constexpr unsigned kDataVls = 15;
constexpr unsigned kWeightsPerBlock = 32;
constexpr unsigned kFirstHighBlock = 3;
constexpr std::array<std::uint8_t, 16> kDefaultMap{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 7};

const QosSettings& group_of(const Fabric& fabric, PortRef port, const Settings& settings) {
    if (fabric[port.node].is_switch()) return port.number == 0 ? settings.qos_sw0 : settings.qos_swe;
    return fabric[port.node].type == NodeType::router ? settings.qos_rtr : settings.qos_ca;
}

unsigned operational_vls(const Port& port) { return vl_count(port.info[IB_PORT_OPER_VLS_F]); }

/// OpenSM's default serves VL 0 first. An engine's VLs are all the same traffic, so they get equal shares.
std::vector<VlWeight> default_weights(bool high, bool engine_uses_vls) {
    std::vector<VlWeight> weights;
    for (std::uint8_t vl = 0; vl < kDataVls; ++vl) {
        const unsigned weight = engine_uses_vls ? (high ? 0 : 64) : (high == (vl == 0) ? 4 : 0);
        weights.push_back({vl, static_cast<std::uint8_t>(weight)});
    }
    return weights;
}

}  // namespace

bool programs_qos(const Plan& plan) { return plan.settings->qos || plan.tables->class_count > 0; }

bool has_qos_tables(const Fabric& fabric, PortRef port) {
    return port.number != 0 || fabric[port.node].switch_info[IB_SW_ENHANCED_PORT0_F];
}

bool has_vl_maps(const Fabric& fabric, const Plan& plan, PortRef out) {
    const bool needs_them =
        plan.tables->class_count > 0 && fabric[out.node].is_switch() && fabric[out].info[IB_PORT_VL_CAP_F] > 1;
    return has_qos_tables(fabric, out) && (needs_them || fabric.can(out, capability::kSlMapping));
}

bool proof_rests_on_maps(const Fabric& fabric, const Plan& plan, PortRef out) {
    return plan.tables->class_count > 0 && fabric.is_trunk(out);
}

QosSettings qos_settings_for(const Fabric& fabric, PortRef port, const Settings& settings) {
    if (!settings.qos) return {};
    QosSettings result = group_of(fabric, port, settings);
    if (!result.high_limit) result.high_limit = settings.qos_all.high_limit;
    if (!result.vlarb_high) result.vlarb_high = settings.qos_all.vlarb_high;
    if (!result.vlarb_low) result.vlarb_low = settings.qos_all.vlarb_low;
    if (!result.sl2vl) result.sl2vl = settings.qos_all.sl2vl;
    return result;
}

std::uint16_t deliverable_sls(const Settings& settings) {
    std::uint16_t mask = 0xffff;
    if (!settings.qos) return mask;
    for (const QosSettings* group : {&settings.qos_ca, &settings.qos_swe, &settings.qos_sw0, &settings.qos_rtr}) {
        const auto map = group->sl2vl.value_or(settings.qos_all.sl2vl.value_or(kDefaultMap));
        for (unsigned sl = 0; sl < map.size(); ++sl)
            if (map.at(sl) == kManagementVl) mask &= ~(1U << sl);
    }
    return mask;
}

NodeVlMaps::NodeVlMaps(const Fabric& fabric, const Plan& plan, NodeId node)
    : fabric_(fabric), plan_(plan), node_(node) {
    const routing::Tables& tables = *plan.tables;
    Digest digest;
    for (const weft_vl_map& map : tables.vl_maps) digest.add(ByteView(map.vl));
    engine_fingerprint_ = digest.value();
    const std::uint32_t number = plan.number_of(fabric[node]);
    if (tables.class_count == 0 || number == WEFT_NONE) return;
    const weft_switch& entry = tables.network->switches[number];
    for (std::uint32_t link = entry.first_link; link < entry.first_link + entry.link_count; ++link)
        classes_.at(tables.network->links[link].port) = tables.port_classes[link];
}

weft_vl_map NodeVlMaps::unwrapped(std::uint8_t in, std::uint8_t out) const {
    const routing::Tables& tables = *plan_.tables;
    if (tables.class_count > 0) return tables.vl_maps[classes_.at(in) * tables.class_count + classes_.at(out)];
    const Settings& settings = *plan_.settings;
    weft_vl_map map{};
    std::ranges::copy(
        group_of(fabric_, {node_, out}, settings).sl2vl.value_or(settings.qos_all.sl2vl.value_or(kDefaultMap)), map.vl);
    return map;
}

std::uint64_t NodeVlMaps::map(std::uint8_t in, std::uint8_t out) const {
    const unsigned vls = operational_vls(fabric_[node_].ports[out]);
    std::uint64_t packed = 0;
    for (const std::uint8_t vl : unwrapped(in, out).vl) packed = packed << 4 | routing::wrap_vl(vl, vls);
    return packed;
}

std::uint64_t NodeVlMaps::fingerprint(std::uint8_t port) const {
    const unsigned vls = operational_vls(fabric_[node_].ports[port]);
    return Digest().add(engine_fingerprint_).add(map(0, port)).add(classes_.at(port) << 8 | vls).value() | 1;
}

std::size_t arbitration_bytes(const Port& port, unsigned block) {
    const unsigned capacity =
        port.info[block >= kFirstHighBlock ? IB_PORT_VL_ARBITRATION_HIGH_CAP_F : IB_PORT_VL_ARBITRATION_LOW_CAP_F];
    const unsigned first = (block - 1) % 2 * kWeightsPerBlock;
    return 2 * (std::clamp(capacity, first, first + kWeightsPerBlock) - first);
}

std::vector<ArbitrationBlock> arbitration_blocks(const Fabric& fabric, const Plan& plan, PortRef port) {
    std::vector<ArbitrationBlock> blocks;
    if (fabric[port].info[IB_PORT_VL_CAP_F] <= 1) return blocks;
    const QosSettings qos = qos_settings_for(fabric, port, *plan.settings);
    // An adapter speaks for the port by which it is asked.
    const unsigned port_field = fabric[port.node].is_switch() ? port.number : 0;
    for (unsigned number = 1; number <= kFirstHighBlock + 1; ++number) {
        const std::size_t count = arbitration_bytes(fabric[port], number) / 2;
        if (count == 0) continue;
        const bool high = number >= kFirstHighBlock;
        const auto& configured = high ? qos.vlarb_high : qos.vlarb_low;
        const auto weights = configured ? *configured : default_weights(high, plan.tables->class_count > 0);
        Attribute data;
        for (std::size_t slot = 0; slot < count; ++slot) {
            const std::size_t entry = (number - 1) % 2 * kWeightsPerBlock + slot;
            if (entry >= weights.size() || weights[entry].vl == kManagementVl) continue;
            data.bytes.at(2 * slot) = routing::wrap_vl(weights[entry].vl, operational_vls(fabric[port]));
            data.bytes.at(2 * slot + 1) = weights[entry].weight;
        }
        blocks.push_back({number << 16 | port_field, data});
    }
    return blocks;
}

}  // namespace weft
