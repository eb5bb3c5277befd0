// Fabrics, faults and groups for the tests of adaptive routing.
#pragma once

#include <set>

#include "routing/adaptive/spread.hpp"
#include "tests/unit/routing/cabling.hpp"

namespace weft::routing {

using SharedTables = std::shared_ptr<const Tables>;
using HeldGroups = std::unordered_map<std::uint64_t, GroupRow>;

Cabling grid(unsigned side, unsigned trunk, bool wraps);
/// Without the cables of `links` and the hosts with those GUIDs. All else keeps its port and LID. Null if that is not
/// connected.
std::shared_ptr<const Network> without(const std::shared_ptr<const Network>& network, const std::set<unsigned>& links,
                                       const std::set<std::uint64_t>& hosts = {});
SharedTables routed(const std::string& engine, const Cabling& cabling);
/// Loses up to `count` cables one by one, mending the routes each time.
SharedTables damaged(const Router& router, SharedTables tables, unsigned count, std::mt19937& random);

Adaptivity all_adaptive(const Network& network, Adaptivity::Switch ability = {.group_capacity = 1024});
/// Static switches, small ones, ones that only recover, and hosts that need their packets in order.
Adaptivity mixed_abilities(const Network& network, std::mt19937& random);
SharedTables spread_all(const SharedTables& tables);
/// Copies, as a manager has them that has read them from the switches.
HeldGroups held_by(const Tables& tables);
/// A random group for one host in `rarity` on each switch, whether it leads there or not.
std::vector<GroupRow> random_groups(const Tables& tables, unsigned rarity, std::mt19937& random);

/// A small fabric of some kind, routed by an engine that suits it.
struct Sample {
    Router router;
    SharedTables tables;
};
Sample random_sample(std::mt19937& random);

bool have_same_groups(const GroupRow& a, const GroupRow& b);

}  // namespace weft::routing
