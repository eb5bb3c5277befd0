#include "access/set_check.hpp"

#include "access/forwarding_blocks.hpp"
#include "plan/adaptive_plan.hpp"
#include "plan/pkey_plan.hpp"
#include "plan/qos_plan.hpp"

namespace weft {
namespace {

bool has_same_bytes(const Attribute& a, const Attribute& b, std::size_t first, std::size_t end) {
    return first >= end || std::equal(a.bytes.begin() + first, a.bytes.begin() + end, b.bytes.begin() + first);
}

/// The entry for LID 0 is undefined, and so are those above the top.
bool shows_lft(const Node& node, unsigned block, const Attribute& sent, const Attribute& held) {
    const std::size_t first = std::size_t{block} * kLidsPerBlock;
    const std::size_t end =
        std::clamp<std::size_t>(node.switch_info[IB_SW_LINEAR_FDB_TOP_F] + 1, first, first + kLidsPerBlock);
    return has_same_bytes(sent, held, block == 0 ? 1 : 0, end - first);
}

/// A protected port may show 0 in place of its key.
bool shows_m_key(const Attribute& sent, const Attribute& held) {
    const std::uint64_t shown = held.wide(IB_PORT_MKEY_F);
    return shown == sent.wide(IB_PORT_MKEY_F) || (shown == 0 && held[IB_PORT_MKEY_PROT_BITS_F] != 0);
}

/// A device may not keep every field, so only those count that links, addresses and protection rest on.
bool shows_port_info(const Fabric& fabric, PortRef port, const Attribute& sent, const Attribute& held) {
    if (state_of(sent) == PortState::down) return true;
    if (state_of(sent) != PortState::unchanged && state_of(held) == fabric[port].state()) return false;
    const auto shows = [&](MAD_FIELDS field) { return sent[field] == held[field]; };
    // A port cannot be armed while it disagrees with its peer on these.
    if (fabric[port].peer && !(shows(IB_PORT_NEIGHBOR_MTU_F) && shows(IB_PORT_OPER_VLS_F))) return false;
    if (!fabric.is_end_port(port)) return shows(IB_PORT_PART_EN_INB_F) && shows(IB_PORT_PART_EN_OUTB_F);
    return shows(IB_PORT_LID_F) && shows(IB_PORT_LMC_F) && shows(IB_PORT_SMLID_F) && shows(IB_PORT_MKEY_PROT_BITS_F) &&
           sent.wide(IB_PORT_GID_PREFIX_F) == held.wide(IB_PORT_GID_PREFIX_F) && shows_m_key(sent, held);
}

bool shows_pkeys(unsigned slots, unsigned block, const Attribute& sent, const Attribute& held) {
    for (unsigned slot = 0; slot < kPKeysPerBlock && block * kPKeysPerBlock + slot < slots; ++slot) {
        const auto key = static_cast<std::uint16_t>(pkey_slot(slot).read(held.bytes));
        const std::uint16_t valid = policy::partition_of(key) == 0 ? 0 : key;
        if (valid != pkey_slot(slot).read(sent.bytes)) return false;
    }
    return true;
}

}  // namespace

bool shows_values(const Fabric& fabric, PortRef port, SmpAttribute attribute, std::uint32_t modifier,
                  const Attribute& sent, const Attribute& held) {
    switch (attribute) {
        case SmpAttribute::lft: return shows_lft(fabric[port.node], modifier, sent, held);
        case SmpAttribute::ar_lft:
            return forwards_alike(sent, held, modifier, fabric[port.node].switch_info[IB_SW_LINEAR_FDB_TOP_F]);
        case SmpAttribute::ar_groups: return sent == held;
        case SmpAttribute::ar_info: return shows_ar_info(sent, held);
        case SmpAttribute::switch_info: return sent[IB_SW_LINEAR_FDB_TOP_F] == held[IB_SW_LINEAR_FDB_TOP_F];
        case SmpAttribute::port_info: return shows_port_info(fabric, port, sent, held);
        case SmpAttribute::pkey_table: return shows_pkeys(pkey_slots(fabric, port), modifier & 0xffff, sent, held);
        case SmpAttribute::sl2vl: return kVlMap.read(sent.bytes) == kVlMap.read(held.bytes);
        case SmpAttribute::vl_arbitration:
            return has_same_bytes(sent, held, 0, arbitration_bytes(fabric[port], modifier >> 16));
        default: return true;
    }
}

}  // namespace weft
