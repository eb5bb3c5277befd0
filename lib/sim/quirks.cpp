#include "sim/quirks.hpp"

#include <array>

namespace weft::sim {

std::span<const NamedQuirk> all_quirks() {
    using enum NamedQuirk::Subject;
    static constexpr auto kQuirks = std::to_array<NamedQuirk>({
        {"silent_on_vendor_attributes", &Quirks::silent_on_vendor_attributes, any},
        {"lacks_vendor_attributes", &Quirks::lacks_vendor_attributes, any},
        {"lacks_general_info", &Quirks::lacks_general_info, any},
        {"zeros_for_unknown_attributes", &Quirks::zeros_for_unknown_attributes, any},
        {"zero_disables_xdr", &Quirks::zero_disables_xdr, any},
        {"lacks_vport_attributes", &Quirks::lacks_vport_attributes, virtual_ports},
        {"hides_virtualization_bit", &Quirks::hides_virtualization_bit, virtual_ports},
        {"other_virtualization_revision", &Quirks::other_virtualization_revision, virtual_ports},
        {"index_top_above_cap", &Quirks::index_top_above_cap, virtual_ports},
        {"vport_index_in_low_bits", &Quirks::vport_index_in_low_bits, virtual_ports},
        {"pkey_index_in_low_bits", &Quirks::pkey_index_in_low_bits, virtual_ports},
        {"state_block_in_high_bits", &Quirks::state_block_in_high_bits, virtual_ports},
        {"numbers_vfs_from_0", &Quirks::numbers_vfs_from_0, virtual_ports},
        {"hides_vports_while_disabled", &Quirks::hides_vports_while_disabled, virtual_ports},
        {"first_vport_guid_is_empty", &Quirks::first_vport_guid_is_empty, virtual_ports},
        {"state_change_clears_on_0", &Quirks::state_change_clears_on_0, virtual_ports},
        {"state_change_never_clears", &Quirks::state_change_never_clears, virtual_ports},
        {"state_change_never_shows", &Quirks::state_change_never_shows, virtual_ports},
        {"activation_is_state_change", &Quirks::activation_is_state_change, virtual_ports},
        {"vport_traps_are_generic", &Quirks::vport_traps_are_generic, virtual_ports},
        {"odd_vport_trap_header", &Quirks::odd_vport_trap_header, virtual_ports},
        {"refuses_same_vport_state", &Quirks::refuses_same_vport_state, virtual_ports},
        {"refuses_vport_state_0", &Quirks::refuses_vport_state_0, virtual_ports},
        {"forgets_virtualization_enable", &Quirks::forgets_virtualization_enable, virtual_ports},
        {"forgets_vport_lid", &Quirks::forgets_vport_lid, virtual_ports},
        {"forgets_vport_state", &Quirks::forgets_vport_state, virtual_ports},
        {"forgets_vport_pkeys", &Quirks::forgets_vport_pkeys, virtual_ports},
        {"link_loss_disables_virtualization", &Quirks::link_loss_disables_virtualization, virtual_ports},
        {"index_0_gates_port", &Quirks::index_0_gates_port, virtual_ports},
        {"filters_by_physical_pkeys", &Quirks::filters_by_physical_pkeys, virtual_ports},
        {"refuses_ar_lft_while_off", &Quirks::refuses_ar_lft_while_off, adaptive_switch},
        {"refuses_groups_while_off", &Quirks::refuses_groups_while_off, adaptive_switch},
        {"drops_ar_lft_while_off", &Quirks::drops_ar_lft_while_off, adaptive_switch},
        {"drops_groups_while_off", &Quirks::drops_groups_while_off, adaptive_switch},
        {"enable_wipes_ar_tables", &Quirks::enable_wipes_ar_tables, adaptive_switch},
        {"enable_copies_standard_lft", &Quirks::enable_copies_standard_lft, adaptive_switch},
        {"keeps_standard_lft", &Quirks::keeps_standard_lft, adaptive_switch},
        {"lft_set_leaves_ar_on", &Quirks::lft_set_leaves_ar_on, adaptive_switch},
        {"forgets_ar_info", &Quirks::forgets_ar_info, adaptive_switch},
        {"forgets_ar_masks", &Quirks::forgets_ar_masks, adaptive_switch},
        {"forgets_groups", &Quirks::forgets_groups, adaptive_switch},
        {"forgets_ar_lft", &Quirks::forgets_ar_lft, adaptive_switch},
        {"has_fewer_groups", &Quirks::has_fewer_groups, adaptive_switch},
        {"is_on_by_hashing", &Quirks::is_on_by_hashing, adaptive_switch},
        {"unwritten_entries_have_no_route", &Quirks::unwritten_entries_have_no_route, adaptive_switch},
        {"spreads_excluded_traffic", &Quirks::spreads_excluded_traffic, adaptive_switch},
        {"supports_notifications", &Quirks::supports_notifications, adaptive_switch},
        {"has_two_sub_groups", &Quirks::has_two_sub_groups, adaptive_switch},
        {"has_ar_version_1", &Quirks::has_ar_version_1, adaptive_switch},
        {"lacks_ar_masks", &Quirks::lacks_ar_masks, adaptive_switch},
        {"lacks_fast_recovery", &Quirks::lacks_fast_recovery, adaptive_switch},
        {"forgets_reordered_sls", &Quirks::forgets_reordered_sls, reordering},
        {"extended_port_info_retrains", &Quirks::extended_port_info_retrains, reordering},
        {"extended_port_info_flips_bit", &Quirks::extended_port_info_flips_bit, reordering},
    });
    static_assert(kQuirks.size() == sizeof(Quirks), "every quirk needs a name");
    return kQuirks;
}

}  // namespace weft::sim
