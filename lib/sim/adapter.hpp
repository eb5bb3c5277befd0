// A host's port as a driver sees it: single packets, firmware commands and events. Here the MAD layer is not simulated,
// as it is by Endpoint, but belongs to a real kernel.
#pragma once

#include "sim/endpoint.hpp"

namespace weft::sim {

struct Datagram {
    Address peer;
    std::uint32_t local_qp = 0;
    std::uint32_t qkey = 0;
    Bytes payload;
    // A received packet also shows what it was sent to.
    Lid local_lid = 0;
    GidBytes local_gid{};
    std::uint16_t pkey = 0;
};

/// Those of mlx5, which has none for a new SM LID.
struct PortEvents {
    bool down = false;
    bool lid = false;
    bool gids = false;
    bool pkeys = false;
    bool active = false;
    bool reregister = false;
    bool operator==(const PortEvents&) const = default;
};

struct Driver {
    std::function<void(const Datagram&)> receive;
    /// Called after each change to PortInfo, the GUIDs or the P_Keys, even one that raises no event.
    std::function<void(const PortEvents&)> port_changed;
};

/// What firmware tells the driver of a physical or virtual port.
struct PortView {
    Attribute info;
    /// Without the empty slots at the end.
    std::vector<std::uint16_t> pkeys;
    std::vector<Guid> guids;
    unsigned reregistrations = 0;
    unsigned partition_cap = 0;
    Guid node_guid = 0;
    std::string description;
};

class Adapter {
public:
    /// `vport` 0 is the physical function. It must have no other Adapter. A virtual port has no QP0, needs a GRH in
    /// every packet that it sends, and is Down while its function is missing.
    Adapter(Network& network, PortRef port, Driver driver, std::uint16_t vport = 0);
    Adapter(const Adapter&) = delete;
    Adapter& operator=(const Adapter&) = delete;
    ~Adapter();

    /// A directed route has its hop pointer as on the wire, here and in what the driver receives.
    void send(const Datagram& datagram);
    /// Gives an SMP to the port's own agent. `done` gets nothing if the agent does not answer.
    void run_smp(const Mad& smp, const std::function<void(const std::optional<Mad>&)>& done);
    /// False, and nothing changes, if the driver wants IsSM on a virtual port, or while a simulated program holds it.
    bool change_capabilities(std::uint32_t set, std::uint32_t clear);

    void receive(const Address& from, const Packet& packet) const;
    PortView look() const;
    /// Tells the driver what has changed since the last call.
    void report_changes();

private:
    bool change_virtual_capabilities(std::uint32_t set, std::uint32_t clear);

    Network& network_;
    World& world_;
    PortRef port_;
    std::uint16_t vport_;
    Driver driver_;
    PortView seen_;
    Endpoint firmware_;
    std::uint32_t last_command_ = 0;
    std::optional<Endpoint> is_sm_;
    std::uint32_t added_capabilities_ = 0;
};

/// Call after anything that may have changed one of the node's ports.
void tell_drivers(World& world, NodeId node);

}  // namespace weft::sim
