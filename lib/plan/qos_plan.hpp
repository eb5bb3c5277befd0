// SL2VL maps and VL arbitration. They are left alone unless `qos` is on or the engine brings its own maps: a
// routing that is safe on one VL is safe under any.
#pragma once

#include "plan/plan.hpp"

namespace weft {

bool programs_qos(const Plan& plan);
/// A base port 0 has none.
bool has_qos_tables(const Fabric& fabric, PortRef port);
/// A device without IsSLMappingSupported is asked only if it is a switch with several VLs that the engine needs.
bool has_vl_maps(const Fabric& fabric, const Plan& plan, PortRef out);
/// Whether the routing could deadlock without the engine's maps towards this port.
bool proof_rests_on_maps(const Fabric& fabric, const Plan& plan, PortRef out);
/// The `qos_*` values for this kind of port. All are unset while `qos` is off.
QosSettings qos_settings_for(const Fabric& fabric, PortRef port, const Settings& settings);
/// A mask of the SLs that the configured maps do not drop anywhere.
std::uint16_t deliverable_sls(const Settings& settings);

constexpr BitField kVlMap{0, 64};

/// The SL2VL maps of one node, each as the 64 bits that go on the wire.
class NodeVlMaps {
public:
    NodeVlMaps(const Fabric& fabric, const Plan& plan, NodeId node);

    /// An adapter ignores `in`.
    std::uint64_t map(std::uint8_t in, std::uint8_t out) const;
    /// Changes whenever a map into or out of this port does, other than through the second port. Never 0.
    std::uint64_t fingerprint(std::uint8_t port) const;

private:
    weft_vl_map unwrapped(std::uint8_t in, std::uint8_t out) const;

    const Fabric& fabric_;
    const Plan& plan_;
    NodeId node_;
    std::array<std::uint8_t, 256> classes_{};
    std::uint64_t engine_fingerprint_;
};

struct ArbitrationBlock {
    std::uint32_t modifier;
    Attribute data;
};
/// How much of a block the port has. Blocks 1 and 2 are the low-priority table, 3 and 4 the high.
std::size_t arbitration_bytes(const Port& port, unsigned block);
std::vector<ArbitrationBlock> arbitration_blocks(const Fabric& fabric, const Plan& plan, PortRef port);

}  // namespace weft
