// Routing generated fabrics with the built-in engines, and a plain check that shares no code with them or the proof.
#pragma once

#include "model/fabric.hpp"
#include "routing/host/router.hpp"

namespace weft::routing {

std::shared_ptr<const Network> network_of(const Fabric& fabric, unsigned lmc = 0, unsigned max_op_vls = 5);
/// With that engine and no other.
Outcome route_with(const std::string& engine, const std::shared_ptr<const Network>& network,
                   std::vector<Option> options = {});
/// The same fabric, as if its nodes had been discovered in another order.
Fabric rediscovered(const Fabric& fabric, unsigned seed);

bool have_same_routes(const Tables& a, const Tables& b);
/// Empty if every switch reaches every LID, path SLs are symmetric, and no VL has a credit loop among hosts.
/// `with_multicast` adds a broadcast on SL 0.
std::string find_fault(const Tables& tables, bool with_multicast = true);

}  // namespace weft::routing
