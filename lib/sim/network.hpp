// A fabric of simulated devices that speak in real MADs and are as strict as hardware.
#pragma once

#include <random>

#include "base/scheduler.hpp"
#include "fabric/fabric.hpp"

namespace weft::sim {

class Network {
public:
    /// Powers the fabric on. The seed decides every random event.
    Network(Fabric hardware, Scheduler& scheduler, std::uint64_t seed = 1);

    /// What the devices hold now. Node ids never change; `peer` is set while a cable is plugged in.
    const Fabric& fabric() const;
};

}  // namespace weft::sim
