#pragma once

#include "tests/torture/orders.hpp"

namespace weft::torture {

/// The virtual machines of a site: what happens to their virtual ports, and what those must hold at rest.
class Tenants {
public:
    Tenants(Site& site, const Orders& orders);

    void play_one();
    /// The LIDs that virtual ports have now must last.
    void note_lids();
    /// Ends the migrations that are under way, and lets traps through again.
    void heal();
    /// The first fault, or nothing.
    std::string verdict(const Inspection& inspection);

private:
    struct Seat {
        PortRef host;
        std::uint16_t index;
    };

    std::vector<Seat> seats() const;
    const sim::VirtualFunction& at(Seat seat) const { return network_.virtual_ports(seat.host).at(seat.index); }
    /// At the lowest free index, or one in the second block of VPortState.
    void start(PortRef host, const sim::VirtualFunction& function);
    void arrive();
    void migrate(Seat seat);
    void end_migrations();
    void change_members();

    std::string wrong_pkeys(Seat seat);
    std::string changed_lid(Seat seat);
    std::string wrong_path(Seat from, Seat to);

    Site& site_;
    const Orders& orders_;
    Dice& dice_;
    sim::Network& network_;
    /// Machines that do not run.
    std::vector<sim::VirtualFunction> stopped_;
    /// Where a machine still shows, although it already runs elsewhere.
    std::vector<Seat> left_behind_;
    std::vector<Guid> guids_;
    /// Those that have left a host.
    std::set<Guid> moved_;
    std::map<Guid, Lid> lasting_lids_;
};

}  // namespace weft::torture
