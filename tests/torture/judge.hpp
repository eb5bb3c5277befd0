#pragma once

#include "tests/torture/spreading.hpp"
#include "tests/torture/tenants.hpp"

namespace weft::torture {

/// Compares what the devices hold at rest with what the configuration and the orders ask for.
class Judge {
public:
    Judge(Site& site, const Orders& orders, Tenants& tenants, Spreading& spreading);

    /// The LIDs that ports have now must last.
    void note_lids();
    /// The first fault, or nothing.
    std::string verdict();

private:
    void see(const sim::ServedSmp& smp);
    bool is_sound_without_some(const ManagerHost& master, const std::set<NodeId>& drained,
                               const sim::PathSl& sl_of) const;
    std::string changed_lid(PortRef port);
    std::string wrong_m_key(PortRef port);
    std::string locked_out(const ManagerHost& master, PortRef port) const;
    std::string wrong_pkeys(const ManagerHost& master, PortRef host);
    std::string used_drains(const ManagerHost& master, const Inspection& inspection);
    std::string traffic_on(PortRef out, const Inspection& inspection) const;

    Site& site_;
    const Orders& orders_;
    Tenants& tenants_;
    Spreading& spreading_;
    const Fabric& fabric_;
    std::map<PortRef, Lid> lasting_lids_;
};

}  // namespace weft::torture
