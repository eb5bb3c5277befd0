#pragma once

#include "manager/role.hpp"

namespace weft {

/// Answers traps, passes them on to subscribers, and turns them into requests for sweeps.
class Traps {
public:
    Traps(const Services& services, Transport& transport) : services_(services), transport_(transport) {}

    void receive(const Address& from, const Mad& trap);
    std::uint64_t count() const { return count_; }

private:
    bool admit_key_trap(Lid issuer);
    void repress(const Address& to, Mad trap, PortRef sender);
    void act_on(const Attribute& notice, PortRef issuer, bool is_genuine);

    const Services& services_;
    Transport& transport_;
    std::uint64_t count_ = 0;
    std::map<Lid, Time> key_traps_paused_until_;
};

}  // namespace weft
