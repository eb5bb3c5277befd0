#pragma once

#include "manager/role.hpp"

namespace weft {

/// Answers traps, passes them on to subscribers, and turns them into requests for sweeps.
class Traps {
public:
    /// A port has news of its virtual ports: of their states, or of the one with that index.
    using OnVirtualPorts = std::function<void(const Place&, std::optional<std::uint16_t> index)>;

    Traps(const Services& services, Transport& transport, OnVirtualPorts on_virtual_ports)
        : services_(services), transport_(transport), on_virtual_ports_(std::move(on_virtual_ports)) {}

    void receive(const Address& from, const Mad& trap);
    std::uint64_t count() const { return count_; }

private:
    bool admit_key_trap(Lid issuer);
    void repress(const Address& to, Mad trap, PortRef sender);
    void act_on_vendor_notice(const Attribute& notice, PortRef sender);
    void act_on(const Attribute& notice, PortRef issuer, bool is_genuine);

    const Services& services_;
    Transport& transport_;
    OnVirtualPorts on_virtual_ports_;
    std::uint64_t count_ = 0;
    std::map<Lid, Time> key_traps_paused_until_;
};

}  // namespace weft
