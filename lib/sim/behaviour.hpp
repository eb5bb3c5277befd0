// The knobs of a simulation: how each device behaves, and how the wire treats MADs.
#pragma once

#include <string_view>

#include "base/scheduler.hpp"
#include "sim/quirks.hpp"

namespace weft::sim {

/// Quote the profile's name with any simulated time.
struct Profile {
    std::string_view name;
    /// What a device's agent takes for one SMP.
    Duration service_time;
    /// Driver and adapter, each way.
    Duration host_latency;
    Duration hop_latency;
};
/// A guess at current switches. The default.
constexpr Profile kFastProfile{"fast", 50us, 5us, 200ns};
/// After published figures for InfiniScale IV.
constexpr Profile kSlowProfile{"slow", 255us, 22us, 200ns};

/// What a switch does with the Sets of its multicast table.
enum class MftFault { none, refuses, loses, forgets };

/// One device's habits. The defaults are a healthy device that forgives nothing. They survive a reboot.
struct Behaviour : Quirks {
    Duration service_time = kFastProfile.service_time;
    /// What an SL2VL Set with a wildcard takes, if that is longer.
    Duration wildcard_sl2vl_time{};
    /// SMPs that can wait while one is served. Any more are dropped.
    unsigned vl15_buffer = 4;

    /// The agent answers nothing. A switch still forwards.
    bool silent = false;
    /// Sets are neither executed nor answered.
    bool ignores_sets = false;
    /// Sets get status 0x001C.
    bool refuses_sets = false;
    /// Sets are answered with status 0 and the old values.
    bool forgets_sets = false;
    MftFault mft_fault = MftFault::none;
    /// This many of the next requests get the Busy status. It counts down.
    unsigned busy_replies = 0;
    /// In place of status 0x000C.
    bool silent_on_unknown_attribute = false;
    /// The extended speed fields read 0 unless bit 31 of the PortInfo modifier is set.
    bool hides_extended_speed = false;
    bool rejected_set_applies_lid = false;
    bool rejects_multicast_top = false;
    /// Sets of these tables get status 0x001C.
    bool refuses_sl2vl = false;
    bool refuses_vl_arbitration = false;
    /// An adapter refuses a VL arbitration modifier that carries a port number.
    bool rejects_arbitration_port = false;
    /// Unless this is 0, a Get or Set of this port's PortInfo gets status 0x001C. Its link still works.
    unsigned failing_port = 0;
    /// A Set of an LFT block that is wholly above LinearFDBTop gets status 0x001C.
    bool needs_top_before_blocks = false;
    /// Even in Init, an external port changes its MTU and VLs only in a Set that also says Down.
    bool needs_down_for_mtu_and_vls = false;
    /// The LFT's entry for LID 0 never reads as it was set.
    bool garbles_lid_0 = false;
    /// The reply to a PortInfo Set shows ClientReregister as it was sent.
    bool echoes_reregister = true;
    /// The reply to a Set that takes a link down leaves first. Otherwise it is lost if it needs that link.
    bool replies_before_link_drops = false;
    /// When off, a link in Init that is only told to go Down is back in Init at once, and loses nothing.
    bool retrains_from_init = true;

    bool has_wide_counters = true;
    /// Also for errors and XmitWait.
    bool has_wide_errors = false;
    unsigned busy_counter_replies = 0;
    bool ignores_counter_queries = false;
    /// With another, counter queries are redirected there.
    unsigned counter_qp = 1;
    bool has_congestion_control = true;
    /// Unless this is 0, congestion control Sets without it are dropped.
    std::uint64_t cc_key = 0;

    bool sends_traps = true;
    /// How often a trap is sent until it is repressed. Zero sends it once.
    Duration trap_interval = 1s;

    // Each of these turns one check off.
    bool checks_version = true;
    bool checks_m_key = true;
    bool checks_pkeys = true;
    bool checks_port_states = true;
    bool checks_port_values = true;
    /// When off, a block past the end of a table is acknowledged and dropped.
    bool checks_table_bounds = true;
    /// When off, SL2VL and VL arbitration tables are only stored.
    bool checks_lanes = true;
};

/// Rates are probabilities from 0 to 1, drawn for each MAD in each direction. SMPs to one's own port are exempt.
struct Conditions {
    double loss = 0;
    double repeat = 0;
    /// Held back for `delay_time`.
    double delay = 0;
    Duration delay_time = 300ms;
    /// Held back for a random time up to `reorder_time`, so that others overtake it.
    double reorder = 0;
    Duration reorder_time = 1ms;
    /// For each copy of a trap, on top of `loss`.
    double trap_loss = 0;
    /// A manager's send times out and it is not told.
    double missing_timeout_notice = 0;
    /// The share of its link's rate that each host sends, to all hosts alike. Only counters show it.
    double load = 0;
    /// From plugging, enabling or downing a link until it is in Init.
    Duration training_time = 2s;
};

/// What an earlier manager left behind.
struct Leftovers {
    /// Clashing and invalid LIDs, and a wrong SM LID.
    bool lids = true;
    /// Random ports, so loops and dead ends.
    bool forwarding = true;
    /// Random lanes, VL15 included, for every SL but 0.
    bool sl2vl = true;
    /// Some end ports lack the default P_Key, or are limited members.
    bool pkeys = true;
    /// If not 0, every end port is fully protected by this key.
    std::uint64_t m_key = 0;
};

struct DeviceCounters {
    /// Requests that the agent took up, whatever its answer.
    std::uint64_t gets = 0;
    std::uint64_t sets = 0;
    std::uint64_t lft_sets = 0;
    /// Of ARInfo, ARGroupTable and the AR LFT.
    std::uint64_t adaptive_sets = 0;
    /// Of any attribute from 0xFF00 up.
    std::uint64_t vendor_gets = 0;
    std::uint64_t vendor_sets = 0;
    /// Requests answered with an error other than Busy. It is no fault to ask whether a device has one of NVIDIA's
    /// newer attributes.
    std::uint64_t rejections = 0;
    std::uint64_t vl15_drops = 0;
    /// Every copy counts.
    std::uint64_t traps_sent = 0;
    std::uint64_t traps_repressed = 0;
};

}  // namespace weft::sim
