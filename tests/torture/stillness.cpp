#include "tests/torture/stillness.hpp"

#include "routing/model/displaced.hpp"

namespace weft::torture {
namespace {

/// The port of each switch for each end port's base LID.
using Entries = std::map<std::pair<NodeId, PortRef>, unsigned>;

Entries held_entries(const Site& site) {
    const Fabric& fabric = site.lab.fabric();
    Entries entries;
    for (const NodeId node : site.switches)
        for (const PortRef to : fabric.end_ports())
            entries[{node, to}] = site.lab.network.forward(node, fabric[to].lid());
    return entries;
}

std::size_t count_differences(const Entries& before, const Entries& after) {
    return std::ranges::count_if(before, [&](const auto& entry) { return after.at(entry.first) != entry.second; });
}

/// The causes that the manual allows after a change of cables, each of which the master announces.
std::size_t count_causes(const ManagerHost& master) {
    return master.log.count("rebalancing:") + master.log.count("routing with ") + master.log.count(" flaps, ");
}

Entries settle(Site& site) {
    site.lab.run_for(5s + 10 * site.setting.routing_time);
    site.lab.run_until_quiet();
    site.referee.catch_up();
    return held_entries(site);
}

/// A route that a drain has displaced does not go back to the very same detour.
bool has_detours(const ManagerHost& master) {
    const Status status = master->status();
    return !status.steering->drained.empty() ||
           (status.routing->displaced && !status.routing->displaced->links.empty());
}

std::string cycle_host(Site& site, const ManagerHost& master, const Entries& before) {
    site.note("stillness: a host goes and returns");
    const PortRef host = site.plain_hosts.at(site.dice.below(site.plain_hosts.size()));
    site.lab.network.cut(host);
    for (const auto& [entry, port] : settle(site))
        if (entry.second != host && port != before.at(entry)) return "routes moved when a host went";
    site.lab.restore(host);
    for (const auto& [entry, port] : settle(site))
        if (port != before.at(entry) && (entry.second != host || !has_detours(master)))
            return "routes moved when a host returned";
    return {};
}

std::string cycle_trunk(Site& site, const ManagerHost& master, const Entries& before) {
    site.note("stillness: a cable goes and returns");
    const PortRef trunk = site.trunks.at(site.dice.below(site.trunks.size()));
    const std::size_t causes = count_causes(master);
    site.lab.network.cut(trunk);
    const Entries during = settle(site);
    site.lab.restore(trunk);
    const Entries after = settle(site);
    const bool has_cause = count_causes(master) != causes;
    site.tally["stillness: the engine or rebalancing moved routes after a cable"] += has_cause;
    if (has_cause || after == before) return {};
    const bool is_cheap = count_differences(during, after) * 2 <= count_differences(before, during) * 3;
    return has_detours(master) && is_cheap ? "" : "routes did not go back when a cable returned";
}

}  // namespace

std::string find_needless_move(Site& site) {
    ManagerHost& master = *std::ranges::find_if(site.lab.managers, &ManagerHost::is_master);
    const Entries before = held_entries(site);
    site.note("stillness: a reload");
    const std::uint64_t adaptive_sets = site.lab.counters().adaptive_sets;
    master.reload();
    if (settle(site) != before) return "routes moved at a reload that changed nothing";
    if (site.lab.counters().adaptive_sets != adaptive_sets && !site.referee.saw_late_set())
        return "adaptive tables were written at a reload that changed nothing";
    const std::string fault = cycle_host(site, master, before);
    return fault.empty() ? cycle_trunk(site, master, before) : fault;
}

}  // namespace weft::torture
