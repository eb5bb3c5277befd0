// A fabric of simulated devices that speak in real MADs and are as strict as hardware.
// Programs reach it through SimTransport and Client, which it must outlive. Everything runs on the scheduler's loop.
#pragma once

#include <set>

#include "model/fabric.hpp"
#include "sim/adaptive_tables.hpp"
#include "sim/behaviour.hpp"
#include "sim/virtual_function.hpp"

namespace weft::sim {

struct World;
using GidBytes = std::array<std::uint8_t, 16>;

/// Called after a Set has taken effect, before its reply leaves. It may cause faults.
using SetHook = std::function<void(NodeId node, SmpAttribute attribute, std::uint32_t modifier)>;
/// Sees each request, response and trap that has a way to `to`, the end port that would receive it.
/// It may alter the MAD, and returns false to drop it.
using Filter = std::function<bool(PortRef from, PortRef to, Mad& mad)>;
/// A Get or Set that a device's agent has carried out.
struct ServedSmp {
    PortRef sender;
    /// The port by which it came in.
    PortRef entry;
    Time sent_at;
    const Mad& request;
    /// The attribute as it was, and as it is now. An SL2VL Set with a wildcard shows only zeros for `before`.
    const Attribute& before;
    const Attribute& after;

    bool is_set() const { return request.method() == Method::set; }
};
using SmpWatcher = std::function<void(const ServedSmp&)>;
using PortHook = std::function<void(PortRef port)>;
using PathSl = std::function<unsigned(PortRef source, Lid destination)>;

/// The function of an adapter's port that a program runs on.
struct Function {
    /// 0 is the physical one.
    std::uint16_t vport = 0;
    /// It sends nothing without a GRH, and nothing without one reaches it.
    bool requires_grh = false;
};

class Network {
public:
    /// Powers the fabric on, with its links in Init and any preset LIDs and LFTs. The seed decides every random event.
    Network(Fabric hardware, Scheduler& scheduler, std::uint64_t seed = 1);
    Network(const Network&) = delete;
    Network& operator=(const Network&) = delete;
    ~Network();

    /// What the devices hold now. Node ids never change; `peer` is set while a cable is plugged in.
    /// Its `virtualization` and `ar_info` stay as they were built: ask the functions below.
    const Fabric& fabric() const;
    /// The static port by which a switch sends `lid` on, or kNoPort. Honours LinearFDBTop and adaptive routing.
    std::uint8_t forward(NodeId node, Lid lid) const;
    /// In order, every port that the switch may choose: the static one, and the group of an entry that is not static.
    /// Fast recovery adds the group of a static entry, and takes away ports that are Down while another is left.
    Bytes choices(NodeId node, Lid lid) const;
    /// The SLs on which the switch spreads packets for `lid` over several ports, and so reorders them.
    std::uint16_t spread_sls(NodeId node, Lid lid) const;
    const AdaptiveTables& adaptive_tables(NodeId node) const;
    /// A host's OOOSLMask.
    std::uint16_t reordered_sls(PortRef port) const;
    /// VirtualizationEnable.
    bool is_virtualized(PortRef port) const;
    const VirtualFunctions& virtual_ports(PortRef port) const;
    /// Of index 0 too. Down if there is no such virtual port.
    PortState virtual_state(PortRef port, std::uint16_t vport) const;
    /// Its own or the one that it borrows; 0 if it has none.
    Lid virtual_lid(PortRef port, std::uint16_t vport) const;
    /// The SL2VL entry. Only a switch has an `in` port. Until written, every SL is on VL 0.
    unsigned vl(NodeId node, std::uint8_t in, std::uint8_t out, unsigned sl) const;
    /// Blocks 1 and 2 are the low-priority table, 3 and 4 the high. Zeros until written.
    Attribute vl_arbitration(PortRef port, unsigned block) const;
    /// Entries past the end of this are 0.
    const std::vector<std::uint16_t>& pkeys(PortRef port) const;
    /// GUIDInfo by slot: GUIDCap entries, the port's own first, and 0 where a slot is empty.
    std::vector<Guid> guids(PortRef port) const;
    GidBytes gid(PortRef port, std::uint16_t vport = 0) const;
    /// Whether a switch sends `mlid` out of this port. Honours MulticastFDBTop.
    bool forwards_multicast(PortRef out, Lid mlid) const;
    /// Those that any switch has a port for.
    std::set<Lid> mlids() const;
    /// The end ports that the MFTs deliver to, in order, once for each copy. Null if the packet would circulate.
    std::optional<std::vector<PortRef>> multicast_receivers(PortRef source, Lid mlid) const;

    const DeviceCounters& counters(NodeId node) const;
    DeviceCounters total_counters() const;
    /// How many Sets carried ClientReregister.
    unsigned reregistrations(PortRef port) const;
    /// Where the host sends its queries. A running host does not notice a new SM LID until it gets ClientReregister,
    /// a new LID or a new link.
    Lid sm_lid_of_host(PortRef port) const;
    /// Traps that are being repeated because nobody has repressed them.
    std::size_t unrepressed_traps() const;
    /// Whether any link is on its way up.
    bool training() const;
    bool is_powered(NodeId node) const;
    bool is_adaptive(NodeId node) const;
    /// Whether the port offers FDR10 at its next training.
    bool fdr10_enabled(PortRef port) const;

    Behaviour& behaviour(NodeId node);
    Conditions& conditions();
    /// Also sets every device's service time.
    void use_profile(const Profile& profile);
    const Profile& profile() const;
    void on_set(SetHook hook);
    /// There may be several, and each stays for the life of the network. They must cause no faults.
    void watch(SmpWatcher watcher);
    void on_reregister(PortHook hook);
    void filter(Filter filter);

    /// Pulls the cable out of both ends.
    void cut(PortRef port);
    /// Pulls any other cable out of the two ports. The link is in Init after the training time.
    void plug(PortRef a, PortRef b);
    /// Tables, LIDs and keys are lost and links go down. A manager on the node loses its device.
    void power_off(NodeId node);
    void power_on(NodeId node);
    void reboot(NodeId node);
    /// The node sends this trap to its SM LID. On a switch, traps 129 to 131 name `port`, which need not exist.
    void raise_trap(PortRef port, unsigned number);
    /// The port counts this many symbol errors a second, and under traffic receive errors too, until it is cut.
    void set_error_rate(PortRef port, double per_second);
    /// The host starts a function, at the lowest free index unless one is given, which is returned. A GUID of 0 is made
    /// up; any other is taken, even a duplicate. This and the next two raise traps, and throw an Error if they cannot.
    std::uint16_t add_virtual_port(PortRef port, VirtualFunction function = {}, std::uint16_t index = 0);
    /// Add the result to another port, and it has migrated.
    VirtualFunction remove_virtual_port(PortRef port, std::uint16_t index);
    void rename_virtual_port(PortRef port, std::uint16_t index, std::string description);
    /// See `make_running`.
    void run_as_found();
    void scramble(const Leftovers& leftovers = {});
    /// Loads the present tables with traffic between all adapters. Lanes that wait on a credit loop stall, and pass
    /// no MAD until `stop_traffic`. Returns how many did.
    std::size_t start_traffic(const PathSl& sl_of);
    void stop_traffic();

    // Changes behind the manager's back. None raises a trap.
    /// For PortInfo, SwitchInfo, NodeInfo and descriptions. Leave cables to `cut` and `plug`.
    Fabric& mutable_fabric();
    /// LinearFDBTop stays as it is.
    void set_forward(NodeId node, Lid lid, std::uint8_t port);
    void set_vl(NodeId node, std::uint8_t in, std::uint8_t out, unsigned sl, unsigned vl);
    void set_pkeys(PortRef port, std::vector<std::uint16_t> pkeys);
    /// As NVIDIA's manager leaves a switch, which from now on is one that can: its AR LFT has the present routes, with
    /// groups and fast recovery, until a Set of any LFT block or a reboot. Hosts that take reordered packets are told,
    /// and get them. Gets, `fabric` and `set_forward` still see the standard LFT.
    void enable_adaptive_routing(NodeId node);
    /// The switch must have adaptive routing.
    AdaptiveTables& mutable_adaptive_tables(NodeId node);
    /// Makes the ports of an adapter the planes of one port: they share its GUID, and the vendor's attributes say so.
    void join_planes(NodeId adapter);
    /// The port still supports FDR10, but its link is at QDR, as if it had trained without.
    void disable_fdr10(PortRef port);

private:
    friend class SimTransport;
    friend class Endpoint;
    friend class Adapter;

    std::unique_ptr<World> world_;
};

}  // namespace weft::sim
