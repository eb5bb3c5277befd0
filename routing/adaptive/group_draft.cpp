#include "routing/adaptive/group_draft.hpp"

#include <tbb/parallel_for.h>

#include "routing/adaptive/tree_groups.hpp"
#include "routing/algo/tree/tree_shape.hpp"
#include "routing/model/proposed_groups.hpp"
#include "routing/model/trunks.hpp"

namespace weft::routing {
namespace {

using DraftEntries = std::vector<std::uint16_t>;

/// Each LID of a host or router has the group of its switch.
DraftEntries entries_by_destination(const Graph& graph, const Adaptivity& adaptivity) {
    DraftEntries entries(graph.lid_limit, kNoGroup);
    std::uint16_t group = kNoGroup;
    for (const SwitchId id : graph.switches_with_hosts()) {
        ++group;
        for (const weft_endpoint& to : graph.endpoints_on(id))
            if (is_host(to))
                std::fill_n(&entries[to.lid], to.lid_count,
                            group | (adaptivity.in_order.contains(to.guid) ? kPinned : 0));
    }
    return entries;
}

/// A switch that has lost its own ways to some hosts keeps a group for them, so that its entries need not change.
PortSet static_ports(const Graph& graph, const Tables& tables, SwitchId at, SwitchId target) {
    PortSet ports;
    for (const weft_endpoint& to : graph.endpoints_on(target)) {
        for (unsigned lid = to.lid; is_host(to) && lid < unsigned{to.lid} + to.lid_count; ++lid) {
            const std::uint8_t port = tables.forwarding(at).port(lid);
            if (graph.link_at(at, port) != WEFT_NONE) ports.set(port);
        }
    }
    return ports;
}

void take_proposed_groups(const Graph& graph, const Tables& tables, SwitchId id, DraftGroups& groups) {
    const auto proposed = tables.proposed_groups->ports.find(graph.switches[id].guid);
    if (proposed == tables.proposed_groups->ports.end()) return;
    PortSet linked;
    for (const LinkId link : graph.links_from(id)) linked.set(graph.port(link));
    for (std::size_t group = 1; group < groups.mask_of.size(); ++group) {
        const SwitchId target = graph.switches_with_hosts()[group - 1];
        const auto found = proposed->second.find(graph.switches[target].guid);
        if (found == proposed->second.end() || found->second.none()) continue;
        const PortSet left = found->second & linked;
        groups.set_ports(group, left.any() ? left : static_ports(graph, tables, id, target));
    }
}

void fill_detours(const Graph& graph, const Tables& tables, SwitchId id, DraftGroups& groups) {
    for (std::size_t group = 1; group < groups.mask_of.size(); ++group)
        if (groups.ports(group).none())
            groups.set_ports(group, static_ports(graph, tables, id, graph.switches_with_hosts()[group - 1]));
}

/// Each LID gets the trunk of its static port.
DraftGroups parallel_links(const Graph& graph, const Tables& tables, SwitchId id, DraftEntries entries) {
    DraftGroups groups{.mask_of = {0}};
    std::map<TrunkKey, std::uint16_t> by_trunk;
    std::array<std::uint16_t, WEFT_NO_PORT + 1> by_port{};
    for (const LinkId link : graph.links_from(id)) {
        const auto [found, is_new] = by_trunk.emplace(trunk_of(tables, link), groups.masks.size());
        if (is_new) {
            groups.mask_of.push_back(groups.masks.size());
            groups.masks.emplace_back();
        }
        groups.masks[found->second].set(graph.port(link));
        by_port[graph.port(link)] = found->second;
    }
    const Forwarding forwarding = tables.forwarding(id);
    for (std::size_t lid = 0; lid < entries.size(); ++lid)
        if (entries[lid] != kNoGroup) entries[lid] = by_port[forwarding.port(lid)] | (entries[lid] & kPinned);
    groups.entries = std::make_shared<DraftEntries>(std::move(entries));
    return groups;
}

bool has_parallel_links(const Graph& graph) {
    std::size_t neighbours = 0;
    for (const auto& list : find_neighbours(graph)) neighbours += list.size();
    return neighbours < graph.links.size();
}

bool takes_groups(const Adaptivity& adaptivity, std::uint64_t guid) {
    const auto found = adaptivity.switches.find(guid);
    if (found == adaptivity.switches.end() || adaptivity.frozen.contains(guid)) return false;
    return found->second.group_capacity > 1 && (found->second.spreads || found->second.recovers);
}

}  // namespace

bool GroupDraft::remove(SwitchId id, std::uint16_t lid, const PortSet& unwanted) {
    const PortSet before = ports(id, lid);
    if ((before & unwanted).none()) return false;
    // Parallel links serve many destinations, which should not all lose one for the sake of a few.
    if (is_by_destination)
        switches[id].set_ports(group(id, lid), before & ~unwanted);
    else
        (*switches[id].entries)[lid] = kNoGroup;
    return true;
}

GroupDraft draft_groups(const Graph& graph, const Tables& tables, const Adaptivity& adaptivity) {
    GroupDraft draft{std::vector<DraftGroups>(graph.switches.size())};
    if (graph.host_count() == 0 || graph.links.empty()) return draft;
    // The VLs of an engine's own maps are made for its routes, and fit no other paths.
    const bool may_be_tree = !tables.proposed_groups && tables.class_count == 0;
    const std::optional<Orientation> tree = may_be_tree ? orient_as_tree(graph) : std::nullopt;
    draft.is_by_destination = tree || tables.proposed_groups;
    if (!draft.is_by_destination && !has_parallel_links(graph)) return draft;
    if (tree) add_tree_groups(*tree, draft);
    const auto entries = std::make_shared<DraftEntries>(entries_by_destination(graph, adaptivity));
    tbb::parallel_for(std::size_t{0}, graph.switches.size(), [&](std::size_t id) {
        DraftGroups& groups = draft.switches[id];
        if (!takes_groups(adaptivity, graph.switches[id].guid)) {
            groups = {};
        } else if (!draft.is_by_destination) {
            groups = parallel_links(graph, tables, id, *entries);
        } else {
            groups.entries = entries;
            groups.mask_of.resize(graph.switches_with_hosts().size() + 1);
            (tree ? fill_detours : take_proposed_groups)(graph, tables, id, groups);
        }
    });
    return draft;
}

}  // namespace weft::routing
