#include "routing/proof/changed_traffic.hpp"

#include <tbb/parallel_invoke.h>

#include "routing/proof/changed_entries.hpp"
#include "routing/proof/proof.hpp"

namespace weft::proof {
namespace {

/// An entry that leads over a lost link counts too, although it may still be the same.
ChangedEntries find_changes(const routing::Tables& tables, const routing::Tables& previous, const Renumbering& change) {
    ChangedEntries changes(*change.after, std::max(change.before->lid_limit, change.after->lid_limit));
    std::vector<routing::Row> earlier(tables.lfts.size());
    for (const SwitchId id : change.before->switch_ids())
        if (const SwitchId now = change.switches[id]; now != WEFT_NONE) earlier[now] = previous.lfts[id];
    changes.compare(earlier, tables.lfts);
    for (const LinkId lost : change.lost_links) {
        const weft_link& link = change.before->links[lost];
        if (change.switches[link.from] == WEFT_NONE) continue;
        const auto& row = *previous.lfts[link.from];
        for (std::size_t lid = 0; lid < row.size(); ++lid)
            if (row[lid] == link.port) changes.add(change.switches[link.from], lid);
    }
    for (const Destination& destination : change.departed) changes.add_everywhere(destination.lid);
    for (const Destination& destination : change.arrived) changes.add_everywhere(destination.lid);
    return changes;
}

/// Returns whether the route arrives.
bool add_route(Traffic& traffic, const routing::Tables& tables, SwitchId source, const Destination& to) {
    const routing::Graph& graph = *traffic.management.wiring();
    const std::uint32_t senders = to.is_host() ? graph.hosts()[source] : 0;
    DependencySet& turns = senders > 0 ? traffic.between_hosts : traffic.management;
    SwitchId at = source;
    LinkId before = WEFT_NONE;
    for (std::size_t hops = 0; at != to.endpoint->attached_to; ++hops) {
        const LinkId link = graph.link_at(at, (*tables.lfts[at])[to.lid]);
        if (link == WEFT_NONE || hops == graph.switches.size()) return false;
        if (before != WEFT_NONE) turns.add({{before, 0}, {link, 0}});
        if (to.counts_as_load()) traffic.loads[link] += senders;
        before = link;
        at = graph.to(link);
    }
    return (*tables.lfts[at])[to.lid] == to.endpoint->port;
}

void withdraw_route(Traffic& traffic, const routing::Tables& previous, const Renumbering& change, SwitchId source,
                    const Destination& to) {
    const routing::Graph& graph = *change.before;
    for (SwitchId at = source; to.counts_as_load() && at != to.endpoint->attached_to;) {
        const LinkId link = graph.link_at(at, (*previous.lfts[at])[to.lid]);
        if (change.links[link] != WEFT_NONE) traffic.loads[change.links[link]] -= graph.hosts()[source];
        at = graph.to(link);
    }
}

/// For routes that have stayed as they were, from a switch that has gained or lost some of its hosts.
void recount_routes(Traffic& traffic, const routing::Tables& tables, const Renumbering& change, SwitchId source,
                    const std::vector<Destination>& destinations) {
    const routing::Graph& graph = *change.after;
    const std::uint64_t more = std::uint64_t{graph.hosts()[source]} - change.before->hosts()[source];
    // All take one hop at a time, so that the look-ups of different routes overlap.
    std::vector<std::pair<SwitchId, const Destination*>> under_way;
    for (const Destination& to : destinations)
        if (to.counts_as_load()) under_way.emplace_back(source, &to);
    std::vector<std::uint8_t> ports;
    const auto has_arrived = [](const auto& route) { return route.first == route.second->endpoint->attached_to; };
    for (std::erase_if(under_way, has_arrived); !under_way.empty(); std::erase_if(under_way, has_arrived)) {
        ports.clear();
        for (const auto& [at, to] : under_way) ports.push_back((*tables.lfts[at])[to->lid]);
        for (std::size_t n = 0; n < under_way.size(); ++n) {
            const LinkId link = graph.link_at(under_way[n].first, ports[n]);
            traffic.loads[link] += more;
            under_way[n].first = graph.to(link);
        }
    }
}

/// `stayed` has, for each of the changed senders, the hosts to which its routes are as they were.
void follow_changed_senders(Traffic& traffic, const routing::Tables& tables, const Renumbering& change,
                            const std::vector<std::vector<Destination>>& stayed) {
    for (std::size_t n = 0; n < stayed.size(); ++n) {
        const SwitchId sender = change.changed_senders[n];
        if (stayed[n].empty()) continue;
        if (change.before->hosts()[sender] > 0)
            recount_routes(traffic, tables, change, sender, stayed[n]);
        else
            for (const Destination& to : stayed[n]) add_route(traffic, tables, sender, to);
    }
}

}  // namespace

Traffic changed_traffic(const routing::Tables& tables, const routing::Tables& previous, const Renumbering& change) {
    const ChangedEntries changes = find_changes(tables, previous, change);
    const Evidence& known = *previous.evidence;
    Traffic traffic{known.dependencies->edges().carried_over(change), known.with_management.carried_over(change),
                    change.carry(known.link_loads)};
    std::vector<Destination> whole_trees;
    std::vector<std::vector<Destination>> stayed(change.changed_senders.size());
    std::vector<bool> is_done(std::max(change.before->lid_limit, change.after->lid_limit));
    for (const Destination& to : all_destinations(*change.after)) {
        std::optional<std::vector<SwitchId>> sources = std::vector<SwitchId>{};
        // Single routes are followed through both tables, which needs the switches to have kept their numbers.
        if (changes.contains(to.lid))
            sources = change.has_same_switches ? changes.affected(to.lid, tables.lfts) : std::nullopt;
        if (!sources) {
            whole_trees.push_back(to);
            continue;
        }
        is_done[to.lid] = true;
        for (std::size_t n = 0; n < stayed.size(); ++n)
            if (to.is_host() && std::ranges::count(*sources, change.changed_senders[n]) == 0) stayed[n].push_back(to);
        for (const SwitchId source : *sources) {
            if (!add_route(traffic, tables, source, to)) traffic.fault = "a route does not arrive";
            withdraw_route(traffic, previous, change, source, to);
        }
    }
    follow_changed_senders(traffic, tables, change, stayed);

    std::vector<Destination> old_trees = all_destinations(*change.before);
    std::erase_if(old_trees, [&](const Destination& to) {
        return !changes.contains(to.lid) || is_done[to.lid] || !to.counts_as_load();
    });
    std::vector<std::uint64_t> withdrawn;
    tbb::parallel_invoke([&] { withdrawn = change.carry(link_loads(*change.before, previous, old_trees)); },
                         [&] { add_routes(traffic, tables, whole_trees, 0); });
    std::ranges::transform(traffic.loads, withdrawn, traffic.loads.begin(), std::minus());
    return traffic;
}

}  // namespace weft::proof
