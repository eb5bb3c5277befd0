#pragma once

#include "tests/torture/orders.hpp"

namespace weft::torture {

/// Adaptive routing in a site: reloads that change its keys, and what the devices must hold at rest.
class Spreading {
public:
    Spreading(Site& site, const Orders& orders);

    void play_one();
    /// The first fault, or nothing.
    std::string verdict(const ManagerHost& master, const Inspection& inspection);
    /// The same before any fault.
    std::string first_verdict();
    /// Takes the key from a master that runs adaptive routing, and returns what it leaves behind.
    std::string give_up();

private:
    unsigned model_of(NodeId node) const;
    void choose_keys();
    std::string leftovers(const Inspection& inspection, bool hosts_count);
    std::string wrong_sls(const Settings& settings, const Inspection& inspection);
    /// On a whole tree a leaf must spread over all its uplinks, if nothing keeps it from it.
    std::string unused_uplinks(const ManagerHost& master);

    Site& site_;
    const Orders& orders_;
    Dice& dice_;
    const sim::Network& network_;
    /// Those of which a host has lost its link at a Set of OOOSLMask, so that no other may get one.
    std::set<unsigned> harmed_models_;
};

}  // namespace weft::torture
