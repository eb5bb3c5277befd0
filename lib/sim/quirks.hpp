// Nobody has tried NVIDIA's attributes on hardware. For each assumption about them, a switch here makes a device that
// behaves the other way. docs/simulator.md lists them.
#pragma once

#include <span>
#include <string_view>

namespace weft::sim {

struct Quirks {
    // Any device.
    /// Except for ExtendedPortInfo, which is older.
    bool silent_on_vendor_attributes = false;
    bool lacks_vendor_attributes = false;
    bool lacks_general_info = false;
    /// A vendor attribute that it lacks gets status 0 and zeros.
    bool zeros_for_unknown_attributes = false;
    /// A 0 in LinkSpeedExtEnabled2 does not mean "no change".
    bool zero_disables_xdr = false;

    // An adapter with virtual ports.
    /// It shows the capability, and knows the attributes only by the annex's IDs, which are not simulated.
    bool lacks_vport_attributes = false;
    /// Only GeneralInfo shows the capability, and CapabilityMask2 does not.
    bool hides_virtualization_bit = false;
    bool other_virtualization_revision = false;
    bool index_top_above_cap = false;
    /// The halves of the modifier change places: in all attributes, only for P_Keys, or only for VPortState.
    bool vport_index_in_low_bits = false;
    bool pkey_index_in_low_bits = false;
    bool state_block_in_high_bits = false;
    /// Index 0 is the first virtual function, and the physical one is not listed.
    bool numbers_vfs_from_0 = false;
    bool hides_vports_while_disabled = false;
    bool first_vport_guid_is_empty = false;
    bool state_change_clears_on_0 = false;
    bool state_change_never_clears = false;
    bool state_change_never_shows = false;
    /// The manager's own activation counts as a change, and raises trap 1146.
    bool activation_is_state_change = false;
    /// Traps 1144 and 1146 have IsGeneric set.
    bool vport_traps_are_generic = false;
    /// They are urgent, name no vendor, and have 128 for a DeviceID.
    bool odd_vport_trap_header = false;
    /// A Set of VPortInfo must not name the present state, or must not give 0 for "no change".
    bool refuses_same_vport_state = false;
    bool refuses_vport_state_0 = false;
    /// These are acknowledged as they were sent, and not kept.
    bool forgets_virtualization_enable = false;
    bool forgets_vport_lid = false;
    bool forgets_vport_state = false;
    bool forgets_vport_pkeys = false;
    bool link_loss_disables_virtualization = false;
    /// While virtualization is on, the physical function has no traffic unless index 0 is Active.
    bool index_0_gates_port = false;
    /// A virtual port's partition must be in the physical port's table too.
    bool filters_by_physical_pkeys = false;

    // A switch with adaptive routing.
    /// While adaptive routing is off, Sets of these tables get status 0x001C, or are acknowledged and not kept.
    bool refuses_ar_lft_while_off = false;
    bool refuses_groups_while_off = false;
    bool drops_ar_lft_while_off = false;
    bool drops_groups_while_off = false;
    /// Enable zeroes the groups and the AR LFT, or fills the AR LFT from the standard one.
    bool enable_wipes_ar_tables = false;
    bool enable_copies_standard_lft = false;
    /// Enable leaves the standard LFT as it was, where it would be emptied.
    bool keeps_standard_lft = false;
    bool lft_set_leaves_ar_on = false;
    /// These are acknowledged as they were sent, and not kept. The masks are those of SLs and transports.
    bool forgets_ar_info = false;
    bool forgets_ar_masks = false;
    bool forgets_groups = false;
    bool forgets_ar_lft = false;
    /// Only groups 0 and 1 are kept, whatever GroupCap says.
    bool has_fewer_groups = false;
    /// NVIDIA's manager leaves it on by hashing, with Enable clear.
    bool is_on_by_hashing = false;
    bool unwritten_entries_have_no_route = false;
    bool spreads_excluded_traffic = false;
    /// Other models. The first wants bits 12 and 13 in the modifier of ARGroupTable.
    bool supports_notifications = false;
    bool has_two_sub_groups = false;
    bool has_ar_version_1 = false;
    bool lacks_ar_masks = false;
    bool lacks_fast_recovery = false;

    // An adapter that takes packets out of order.
    /// OOOSLMask is acknowledged as it was sent, and not kept.
    bool forgets_reordered_sls = false;
    /// Any Set of ExtendedPortInfo retrains the link, or flips another of its bits.
    bool extended_port_info_retrains = false;
    bool extended_port_info_flips_bit = false;
};

struct NamedQuirk {
    enum class Subject { any, virtual_ports, adaptive_switch, reordering };

    std::string_view name;
    bool Quirks::*flag;
    Subject subject;
};

std::span<const NamedQuirk> all_quirks();

}  // namespace weft::sim
