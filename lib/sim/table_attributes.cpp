#include "sim/adaptive.hpp"
#include "sim/attributes.hpp"

namespace weft::sim {
namespace {

Outcome out_of_bounds(const World& world, const Access& access) {
    return {world.behaviour(access.entry).checks_table_bounds ? status::kInvalidValue : status::kOk};
}

/// A switch's modifier names the port. Any other node speaks for the port by which it was asked.
PortRef table_owner(const World& world, PortRef entry, unsigned number) {
    const Node& node = world.fabric[entry.node];
    if (!node.is_switch()) return entry;
    return number <= node.port_count() ? PortRef{entry.node, static_cast<std::uint8_t>(number)} : PortRef{};
}

unsigned pkey_capacity(const World& world, PortRef port) {
    const Node& node = world.fabric[port.node];
    return world.holds_lid(port) ? node.info[IB_NODE_PARTITION_CAP_F] : node.switch_info[IB_SW_PARTITION_ENFORCE_CAP_F];
}

struct PortRange {
    unsigned first;
    unsigned last;
};

Outcome access_lane_maps(World& world, const Access& access, PortRange inputs, PortRange outputs) {
    const NodeId node = access.entry.node;
    for (unsigned in = inputs.first; access.written && in <= inputs.last; ++in) {
        for (unsigned out = outputs.first; out <= outputs.last; ++out)
            std::copy_n(access.written->bytes.begin(), sizeof(LaneMap), world.writable_lane_map(node, in, out).begin());
    }
    Outcome outcome;
    std::ranges::copy(world.lane_map(node, inputs.first, outputs.first), outcome.data.bytes.begin());
    return outcome;
}

}  // namespace

Outcome access_lft(World& world, const Access& access) {
    const Node& node = world.fabric[access.entry.node];
    if (!node.is_switch()) return {status::kUnsupported};
    const std::size_t first = std::size_t{access.modifier} * kLidsPerBlock;
    if (first >= node.switch_info[IB_SW_LINEAR_FDB_CAP_F]) return out_of_bounds(world, access);
    Device& device = world.devices[access.entry.node];
    if (access.written) {
        if (device.behaviour.needs_top_before_blocks && first > node.switch_info[IB_SW_LINEAR_FDB_TOP_F])
            return {status::kInvalidValue};
        ++device.counters.lft_sets;
        if (!device.behaviour.lft_set_leaves_ar_on) switch_off(device.adaptive);
        std::ranges::copy(access.written->bytes, &world.writable_lft(access.entry.node, first + kLidsPerBlock)[first]);
    }
    Outcome outcome;
    outcome.data.bytes.fill(kNoPort);
    if (node.lft && first < node.lft->size())
        std::copy_n(&(*node.lft)[first], std::min<std::size_t>(kLidsPerBlock, node.lft->size() - first),
                    outcome.data.bytes.begin());
    if (first == 0 && device.behaviour.garbles_lid_0) outcome.data.bytes[0] ^= 0xff;
    return outcome;
}

Outcome access_mft(World& world, const Access& access) {
    const Node& node = world.fabric[access.entry.node];
    if (!node.is_switch()) return {status::kUnsupported};
    const std::uint64_t block = access.modifier & ((1U << kMftPositionShift) - 1);
    if (block * kMlidsPerBlock >= node.switch_info[IB_SW_MCAST_FDB_CAP_F] ||
        (access.modifier >> kMftPositionShift) * kPortsPerMask > node.port_count())
        return out_of_bounds(world, access);
    Attribute& held = world.devices[access.entry.node].mft[access.modifier];
    if (access.written) held = *access.written;
    return {status::kOk, held};
}

Outcome access_pkeys(World& world, const Access& access) {
    const PortRef port = table_owner(world, access.entry, access.modifier >> 16);
    const unsigned block = access.modifier & 0xffff;
    if (!port || block * kPKeysPerBlock >= pkey_capacity(world, port)) return out_of_bounds(world, access);
    return access_pkey_block(world.memory(port).pkeys, pkey_capacity(world, port), block, access.written);
}

Outcome access_pkey_block(std::vector<std::uint16_t>& keys, unsigned capacity, unsigned block,
                          const Attribute* written) {
    const unsigned first = block * kPKeysPerBlock;
    const unsigned end = std::min(first + kPKeysPerBlock, capacity);
    if (written && keys.size() < end) keys.resize(end);
    Outcome outcome;
    for (unsigned index = first; index < end && index < keys.size(); ++index) {
        if (written) keys[index] = pkey_slot(index - first).read(written->bytes);
        pkey_slot(index - first).write(outcome.data.bytes, keys[index]);
    }
    return outcome;
}

Outcome access_guids(World& world, const Access& access) {
    const PortRef port = world.fabric.end_port_of(access.entry);
    std::vector<Guid> guids = world.guids(port);
    const std::size_t first = std::size_t{access.modifier} * kGuidsPerBlock;
    if (first >= guids.size()) return out_of_bounds(world, access);
    Outcome outcome;
    for (unsigned slot = 0; slot < kGuidsPerBlock && first + slot < guids.size(); ++slot) {
        const BitField field{slot * 64, 64};
        if (access.written && first + slot != 0) guids[first + slot] = field.read(access.written->bytes);
        field.write(outcome.data.bytes, guids[first + slot]);
    }
    if (access.written) world.memory(port).guids = std::move(guids);
    return outcome;
}

Outcome access_sl2vl(World& world, const Access& access) {
    if (access.written && world.behaviour(access.entry).refuses_sl2vl) return {status::kInvalidValue};
    const Node& node = world.fabric[access.entry.node];
    if (!node.is_switch()) {
        if (!world.fabric.can(access.entry, capability::kSlMapping)) return {status::kUnsupported};
        return access_lane_maps(world, access, {0, 0}, {access.entry.number, access.entry.number});
    }
    const bool has_wildcard = (access.modifier & (kAllInputPorts | kAllOutputPorts)) != 0;
    if (has_wildcard && (!access.written || !node.switch_info[IB_SW_OPT_SLTOVL_MAPPING_F]))
        return {status::kInvalidValue};
    const auto range = [&](std::uint32_t wildcard, unsigned port) {
        return access.modifier & wildcard ? PortRange{0, node.port_count()} : PortRange{port, port};
    };
    const PortRange inputs = range(kAllInputPorts, access.modifier >> 8 & 0xff);
    const PortRange outputs = range(kAllOutputPorts, access.modifier & 0xff);
    if (std::max(inputs.last, outputs.last) > node.port_count()) return out_of_bounds(world, access);
    return access_lane_maps(world, access, inputs, outputs);
}

Outcome access_vl_arbitration(World& world, const Access& access) {
    const Behaviour& behaviour = world.behaviour(access.entry);
    const unsigned number = access.modifier & 0xffff;
    if (access.written && behaviour.refuses_vl_arbitration) return {status::kInvalidValue};
    if (number != 0 && behaviour.rejects_arbitration_port && !world.fabric[access.entry.node].is_switch())
        return {status::kInvalidValue};
    const PortRef port = table_owner(world, access.entry, number);
    const unsigned block = access.modifier >> 16;
    if (!port || world.is_base_port_0(port) || block < 1 || block > 4) return out_of_bounds(world, access);
    const unsigned capacity =
        world.fabric[port].info[block <= 2 ? IB_PORT_VL_ARBITRATION_LOW_CAP_F : IB_PORT_VL_ARBITRATION_HIGH_CAP_F];
    const unsigned first = (block - 1) % 2 * kArbitrationEntriesPerBlock;
    if (first >= capacity) return out_of_bounds(world, access);
    auto& blocks = world.memory(port).vl_arbitration;
    if (access.written) {
        const unsigned entries = std::min(capacity - first, kArbitrationEntriesPerBlock);
        std::copy_n(access.written->bytes.begin(), entries * 2, blocks[block].bytes.begin());
    }
    const auto held = blocks.find(block);
    return {status::kOk, held == blocks.end() ? Attribute{} : held->second};
}

}  // namespace weft::sim
