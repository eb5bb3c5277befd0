// The commands that break and mend a simulation's hardware.
#pragma once

#include <map>

#include "sim/network.hpp"
#include "tools/weft-sim/options.hpp"

namespace weft::sim {

class Faults {
public:
    explicit Faults(Network& network) : network_(network) {}

    /// Throws an Error, and changes nothing, if anything is wrong. The caller has checked the number of operands.
    /// Returns what to print.
    std::string apply(const std::string& command, const Words& operands);

private:
    void change_hardware(const std::string& command, const Words& operands);
    PortRef socket_named(const std::string& text) const;
    void cut(PortRef port);
    void restore(PortRef port);
    void plug(PortRef a, PortRef b);
    void raise_trap(const std::string& place, const std::string& number);

    Network& network_;
    /// Where the cable of each port led when it was cut.
    std::map<PortRef, PortRef> pulled_;
};

}  // namespace weft::sim
