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

/// A reload has a contrary adapter tried again, and its virtual ports have routes until that has failed.
bool serves_retrial(const Site& site, const sim::ServedSmp& smp) {
    if (!site.has_contrary_adapter || smp.request.smp_attribute() != SmpAttribute::ar_lft) return false;
    const Fabric& fabric = site.lab.fabric();
    const std::vector<Lid> lids = changed_lids(smp);
    const auto is_changed = [&](PortRef port) {
        const unsigned first = fabric[port].lid();
        return std::ranges::any_of(lids,
                                   [&](Lid lid) { return lid >= first && lid < first + fabric[port].lid_count(); });
    };
    return !lids.empty() && std::ranges::none_of(fabric.end_ports(), is_changed);
}

/// From now on.
std::shared_ptr<const unsigned> count_needless_adaptive_sets(Site& site) {
    constexpr std::array kAttributes{SmpAttribute::ar_info, SmpAttribute::ar_groups, SmpAttribute::ar_lft};
    const auto count = std::make_shared<unsigned>();
    site.lab.network.watch([&site, count, kAttributes](const sim::ServedSmp& smp) {
        if (!smp.is_set() || std::ranges::count(kAttributes, smp.request.smp_attribute()) == 0) return;
        if (serves_retrial(site, smp))
            ++site.tally["stillness: a Set for the virtual ports of an adapter that is tried again"];
        else
            ++*count;
    });
    return count;
}

/// A route that a drain has displaced does not go back to the very same detour.
bool has_detours(const ManagerHost& master) {
    const Status status = master->status();
    return !status.steering->drained.empty() ||
           (status.routing->displaced && !status.routing->displaced->links.empty());
}

/// The home ports of the entries that are displaced while something is drained. Some have made room for the detours,
/// so their home routes are whole, and any cable on those that returns may take them home.
Entries homes_beside_drains(const Site& site, const ManagerHost& master) {
    const Status status = master->status();
    if (status.steering->drained.empty() || !status.routing->displaced) return {};
    const routing::Displaced& displaced = *status.routing->displaced;
    const Fabric& fabric = site.lab.fabric();
    Entries homes;
    for (const PortRef to : fabric.end_ports())
        for (const routing::Displaced::Entry& entry : displaced.entries)
            if (entry.lid == fabric[to].lid()) homes[{fabric.find(displaced.switches[entry.at].guid), to}] = entry.port;
    return homes;
}

/// Those that the cable's loss had left alone.
std::size_t count_late_homecomings(const Entries& homes, const Entries& before, const Entries& during,
                                   const Entries& after) {
    return std::ranges::count_if(homes, [&](const auto& home) {
        const auto& [entry, port] = home;
        return after.contains(entry) && after.at(entry) == port && before.at(entry) != port &&
               during.at(entry) == before.at(entry);
    });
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
    const Entries homes = homes_beside_drains(site, master);
    site.lab.network.cut(trunk);
    const Entries during = settle(site);
    site.lab.restore(trunk);
    const Entries after = settle(site);
    const bool has_cause = count_causes(master) != causes;
    site.tally["stillness: the engine or rebalancing moved routes after a cable"] += has_cause;
    if (has_cause || after == before) return {};
    const std::size_t homecomings = count_late_homecomings(homes, before, during, after);
    site.tally["stillness: routes that were displaced beside a drain went home with a cable"] += homecomings > 0;
    const bool is_cheap = (count_differences(during, after) - homecomings) * 2 <= count_differences(before, during) * 3;
    return has_detours(master) && is_cheap ? "" : "routes did not go back when a cable returned";
}

}  // namespace

std::string find_needless_move(Site& site) {
    ManagerHost& master = *std::ranges::find_if(site.lab.managers, &ManagerHost::is_master);
    const Entries before = held_entries(site);
    site.note("stillness: a reload");
    const std::shared_ptr<const unsigned> needless_sets = count_needless_adaptive_sets(site);
    master.reload();
    if (settle(site) != before) return "routes moved at a reload that changed nothing";
    if (*needless_sets > 0 && !site.referee.saw_late_set())
        return "adaptive tables were written at a reload that changed nothing";
    const std::string fault = cycle_host(site, master, before);
    return fault.empty() ? cycle_trunk(site, master, before) : fault;
}

}  // namespace weft::torture
