// All the state of a simulation. The other files of this folder are the rules that act on it.
#pragma once

#include <map>
#include <random>
#include <set>

#include "mad/congestion.hpp"
#include "mad/counters.hpp"
#include "sim/adaptive_tables.hpp"
#include "sim/events.hpp"
#include "sim/network.hpp"

namespace weft::sim {

class Adapter;
class Endpoint;

/// A big-endian field of whole bytes.
constexpr BitField bytes_at(unsigned offset, unsigned size) { return {offset * 8, size * 8}; }

// PortInfo's LinkSpeedExt2 fields, whose masks in byte 56 are 0x60, 0x18 and 0x07. Bit 0 of each is XDR.
constexpr BitField kSpeed2Active{449, 2};
constexpr BitField kSpeed2Supported{451, 2};
constexpr BitField kSpeed2Enabled{453, 3};

/// What a port holds beyond PortInfo, and loses with the power.
struct PortMemory {
    std::vector<std::uint16_t> pkeys{kDefaultPKey};
    /// Empty until written.
    std::vector<Guid> guids;
    /// By block.
    std::map<unsigned, Attribute> vl_arbitration;
    /// Set while the M_Key lease is running out.
    std::optional<TimerId> lease;
    bool fdr10_disabled = false;
    /// ExtendedPortInfo's OOOSLMask, and a bit that no manager means to change.
    std::uint16_t reordered_sls = 0;
    bool has_flipped_bit = false;
    /// Set while the host has not been told that the SM LID is no longer this.
    std::optional<Lid> stale_sm_lid;
    /// PortCounters and PortCountersExtended are cleared separately.
    std::array<double, perf::kCounters.size()> counts{};
    std::array<double, perf::kCounters.size()> wide_counts{};
    /// By attribute and modifier.
    std::map<std::pair<unsigned, std::uint32_t>, congestion::Data> congestion;
};

struct VirtualHardware {
    /// The highest index.
    std::uint16_t cap = 0;
    VirtualFunctions functions;
    bool is_enabled = false;
    bool has_state_change = false;
    /// Of index 0.
    PortState own_state = PortState::down;
    /// How many GUIDs the host has made up.
    std::uint16_t inventions = 0;
};

struct PortHardware {
    PortMemory memory;
    /// Set if the port can have virtual ports.
    std::optional<VirtualHardware> virtualization;
    /// The program that holds IsSM.
    Endpoint* manager = nullptr;
    /// The programs that have claimed requests.
    std::vector<Endpoint*> listeners;
    /// Set while a real kernel drives the port.
    Adapter* adapter = nullptr;
    /// The same for virtual ports, by index. An entry outlives its function.
    std::map<std::uint16_t, Adapter*> virtual_adapters;
    unsigned reregistrations = 0;
    bool supports_fdr10 = false;
    double errors_per_second = 0;
    /// What the routes would send out of this port in a second, if it could carry it.
    double offered_bytes = 0;
    Time counted_until{};

    bool offers_fdr10() const { return supports_fdr10 && !memory.fdr10_disabled; }
};

struct PendingTrap {
    std::uint8_t port;
    unsigned number;
    Attribute notice;
    TimerId next_copy;
};

/// Four bits for each SL.
using LaneMap = std::array<std::uint8_t, 8>;

struct Device {
    Behaviour behaviour;
    DeviceCounters counters;
    std::vector<PortHardware> ports;
    bool powered = true;
    /// SMPs accepted before the last loss of power are never served.
    unsigned boots = 0;
    /// SMPs waiting or being served, and when the agent will have finished them.
    unsigned backlog = 0;
    Time idle_at{};
    /// The writable side of `Node::lft`.
    std::shared_ptr<Bytes> lft;
    /// Set if it is a switch that can route adaptively.
    std::optional<AdaptiveAbilities> adaptive_abilities;
    AdaptiveTables adaptive;
    bool has_planes = false;
    /// By input and output port. Empty until written.
    std::vector<LaneMap> lane_maps;
    /// By attribute modifier.
    std::map<std::uint32_t, Attribute> mft;
    /// By TID.
    std::map<std::uint64_t, PendingTrap> traps;
};

/// One direction of one VL of a link, named by the port that sends.
using Lane = std::pair<PortRef, unsigned>;

struct World {
    World(Fabric hardware, Scheduler& scheduler, std::uint64_t seed);

    Fabric fabric;
    std::vector<Device> devices;
    Events events;
    std::mt19937_64 random;
    /// For a switch's choice among the ports of a group, which changes nothing else.
    mutable std::minstd_rand spray;
    Conditions conditions;
    Profile profile = kFastProfile;
    SetHook on_set;
    std::vector<SmpWatcher> watchers;
    PortHook on_reregister;
    Filter filter;
    /// By agent number, the top half of a TID.
    std::map<std::uint32_t, Endpoint*> endpoints;
    std::uint32_t last_agent = 0;
    std::uint64_t last_trap_tid = 0;
    /// Links on their way up, by their lower port.
    std::map<PortRef, TimerId> training;
    std::set<Lane> stalled;
    /// The count of table writes, and the load, for which `offered_bytes` were worked out.
    std::pair<std::uint64_t, double> spread_for;
    Time spread_at{};

    PortHardware& hardware(PortRef port) { return devices[port.node].ports[port.number]; }
    const PortHardware& hardware(PortRef port) const { return devices[port.node].ports[port.number]; }
    PortMemory& memory(PortRef port) { return hardware(port).memory; }
    const PortMemory& memory(PortRef port) const { return devices[port.node].ports[port.number].memory; }
    const Behaviour& behaviour(PortRef port) const { return devices[port.node].behaviour; }

    // The standard distributions differ between libraries, and a seed must replay anywhere.
    std::uint64_t below(std::uint64_t bound) { return random() % bound; }
    bool happens(double rate) { return rate > 0 && static_cast<double>(random() >> 11) * 0x1p-53 < rate; }

    /// Includes a switch's port 0.
    std::vector<PortRef> ports_of(NodeId node) const;
    bool holds_lid(PortRef port) const { return fabric[port.node].is_switch() == (port.number == 0); }
    bool is_base_port_0(PortRef port) const;
    bool is_physical_lid(PortRef end_port, Lid lid) const;
    /// Also for the LIDs of its Active virtual ports.
    bool answers_to(PortRef end_port, Lid lid) const;
    std::vector<Guid> guids(PortRef end_port) const;
    /// Zeros if the slot is empty.
    GidBytes gid(PortRef port, unsigned slot = 0, std::uint16_t vport = 0) const;

    const VirtualFunctions& functions(PortRef port) const;
    /// Null if there is none.
    const VirtualFunction* function(PortRef port, std::uint16_t vport) const;
    // For these two, `vport` 0 is the physical function. One that is missing has no LID and no keys.
    Lid lid_of(PortRef port, std::uint16_t vport) const;
    const std::vector<std::uint16_t>& pkeys(PortRef port, std::uint16_t vport) const;

    /// The static port of the table that is in force.
    std::uint8_t forward(NodeId node, Lid lid) const;
    /// Copies the row first if anyone else holds it.
    Bytes& writable_lft(NodeId node, std::size_t least_size);
    LaneMap lane_map(NodeId node, std::uint8_t in, std::uint8_t out) const;
    LaneMap& writable_lane_map(NodeId node, std::uint8_t in, std::uint8_t out);
    unsigned vl(NodeId node, std::uint8_t in, std::uint8_t out, unsigned sl) const;
};

/// The violation counters of PortInfo stop at their maximum.
void count_violation(Attribute& port_info, MAD_FIELDS counter);

}  // namespace weft::sim
