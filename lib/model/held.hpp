// What the devices hold, as far as we know. Whoever sends a Get or a Set notes the answer here.
#pragma once

#include <memory>
#include <vector>

#include "mad/constants.hpp"
#include "mad/mad.hpp"
#include "routing/model/groups.hpp"

namespace weft {

struct Virtualization;

/// A switch's output port by destination LID. Rows are shared until they change.
using LftRow = std::shared_ptr<const Bytes>;

/// A port's P_Keys by index, without the zeros at the end. Equal tables are shared.
using PKeyTable = std::shared_ptr<const std::vector<std::uint16_t>>;

/// Fingerprints of what we last wrote to a port, so that it is not written again.
struct Written {
    std::uint64_t port_info = 0;
    std::uint64_t sl2vl = 0;
    std::uint64_t vl_arbitration = 0;
    std::uint64_t pkeys = 0;
    std::uint64_t congestion = 0;
    /// `HeldPort::pkeys` is still true.
    bool pkeys_known = false;
    /// So are `HeldPort::takes_reordered` and `HeldPort::reordered_sls`.
    bool reordering_known = false;
    /// Of a switch port: its P_Key table is meant for enforcement in this direction.
    bool filters_in = false;
    bool filters_out = false;
    /// Of a switch's port 0: what we remember of its multicast table is still true.
    bool mft = false;
    /// The port has refused a new MTU or VLs. Some devices take those only in a Set that also says Down.
    bool needs_down = false;

    bool operator==(const Written&) const = default;
};

struct HeldPort {
    Attribute info;
    /// Of an end port: the M_Key that it answers to.
    std::uint64_t m_key = 0;
    /// Null while unknown.
    PKeyTable pkeys;
    /// Of an adapter's port. Null if it has no virtual ports to offer, or has not been asked.
    std::shared_ptr<const Virtualization> virtualization;
    Written written;
    /// Of a host: the SLs on which it has been told to expect packets out of order.
    std::uint16_t reordered_sls = 0;
    /// It can take those.
    bool takes_reordered = false;
    /// It says that it can, but does not keep what it is told.
    bool refuses_reordered_sls = false;
    /// `info` has been read.
    bool known = false;
    bool fdr10 = false;
    /// It supports FDR10, and does not offer it.
    bool fdr10_disabled = false;
    /// The port works without our maps or arbitration, which it does not take.
    bool refuses_sl2vl = false;
    bool refuses_vl_arbitration = false;

    PortState state() const { return known ? state_of(info) : PortState::down; }
    Lid lid() const { return info[IB_PORT_LID_F]; }
    unsigned lid_count() const { return 1U << info[IB_PORT_LMC_F]; }
    bool operator==(const HeldPort&) const = default;
};

struct HeldSwitch {
    Attribute switch_info;
    /// Null while unknown.
    LftRow lft;
    /// While `lft` is unknown: what it was, with the Sets that were acknowledged since. Null after a reset.
    LftRow presumed_lft;
    /// Set while the switch is on adaptive routing. It goes with `likely_lft()`, which then has the static ports.
    routing::GroupRow groups;
    /// ARInfo: null while unknown, and zeros if the switch has no adaptive routing.
    std::shared_ptr<const Attribute> ar_info;
    /// Why the switch is left static although it offers more. Null if nothing speaks against it.
    std::shared_ptr<const std::string> adaptive_refusal;
    /// A manager other than Weft wrote `lft`, and may have left the switch on adaptive routing, which ignores it.
    bool has_foreign_lft = false;
    /// It advertises SL2VL Sets for all ports, and refuses them.
    bool refuses_sl2vl_wildcards = false;

    const LftRow& likely_lft() const { return lft ? lft : presumed_lft; }
    void forget_tables() {
        lft = nullptr;
        presumed_lft = nullptr;
        groups = nullptr;
        ar_info = nullptr;
    }
};

}  // namespace weft
