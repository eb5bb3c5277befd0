#include "routing/proof/changed_groups.hpp"

#include <tbb/parallel_for.h>

#include <atomic>

#include "routing/model/differences.hpp"
#include "routing/proof/proof.hpp"

namespace weft::proof {
namespace {

bool is_complete_proof(const routing::Tables& tables) {
    const Evidence* evidence = tables.evidence.get();
    return tables.is_plain() && !tables.groups.empty() && evidence && !evidence->has_foreign_turns;
}

/// Finds the LIDs that may leave some switch by a port that they could not take before.
class NewChoices {
public:
    NewChoices(const routing::Tables& tables, const routing::Tables& previous, const Renumbering& change)
        : tables_(tables), previous_(previous), graph_(*change.after), lids_(graph_.lid_limit) {
        std::vector<routing::PortSet> lost_ports(graph_.switches.size());
        for (const LinkId lost : change.lost_links)
            lost_ports[change.before->links[lost].from].set(change.before->port(lost));
        tbb::parallel_for(std::size_t{0}, graph_.switches.size(), [&](std::size_t id) {
            compare_ports(id, lost_ports[id]);
            compare_groups(id, lost_ports[id]);
        });
        for (const Destination& to : change.arrived) lids_[to.lid] = true;
    }

    bool has(std::uint16_t lid) const { return lids_[lid]; }

private:
    void compare_ports(SwitchId id, const routing::PortSet& lost_ports) {
        const routing::Forwarding before = previous_.forwarding(id);
        const routing::Forwarding after = tables_.forwarding(id);
        const auto compare = [&](std::size_t lid) {
            const std::uint8_t port = after.port(lid);
            if (lid < lids_.size() && (lost_ports[port] || !before.sends(lid, port))) lids_[lid] = true;
        };
        if (lost_ports.none()) return routing::for_each_difference(before.entries(), after.entries(), compare);
        for (std::size_t lid = 0; lid < lids_.size(); ++lid) compare(lid);
    }

    void compare_groups(SwitchId id, const routing::PortSet& lost_ports) {
        const routing::Groups* after = tables_.groups[id].get();
        const routing::Groups* before = previous_.groups[id].get();
        if (!after || (after == before && lost_ports.none())) return;
        const auto entries = routing::entries_of(after);
        routing::for_each_difference(routing::entries_of(before), entries, [&](std::size_t lid) {
            if (lid < lids_.size() && after->entry(lid) != routing::kNoGroup) lids_[lid] = true;
        });
        std::vector<std::uint8_t> is_new(std::max(after->ports.size(), before ? before->ports.size() : 0));
        for (std::size_t group = 1; group < is_new.size(); ++group) {
            const routing::PortSet now = routing::mask_of(after, group);
            const routing::PortSet was = routing::mask_of(before, group);
            is_new[group] = now.none() ? was.any() : (now & (~was | lost_ports)).any();
        }
        if (std::ranges::count(is_new, 1) == 0) return;
        for (std::size_t lid = 0; lid < std::min(entries.size(), lids_.size()); ++lid)
            if (const unsigned group = entries[lid] & ~routing::kPinned; group < is_new.size() && is_new[group])
                lids_[lid] = true;
    }

    const routing::Tables& tables_;
    const routing::Tables& previous_;
    const routing::Graph& graph_;
    std::vector<std::atomic<bool>> lids_;
};

}  // namespace

std::optional<GroupTraffic> changed_group_traffic(const routing::Tables& tables, const routing::Tables& previous) {
    if (!is_complete_proof(tables) || !is_complete_proof(previous)) return std::nullopt;
    const Evidence& known = *previous.evidence;
    const Renumbering change(known.wiring, tables.evidence->wiring);
    const auto is_new_sender = [&](SwitchId id) { return change.before->hosts()[id] == 0; };
    if (!change.has_same_switches || std::ranges::any_of(change.changed_senders, is_new_sender)) return std::nullopt;

    const NewChoices new_choices(tables, previous, change);
    std::vector<Destination> changed = grouped_destinations(*change.after, tables);
    const std::size_t all = changed.size();
    std::erase_if(changed, [&](const Destination& to) { return !new_choices.has(to.lid); });
    if (changed.size() * 2 > all) return std::nullopt;
    GroupTraffic traffic = follow_groups(change.after, tables, changed);
    traffic.between_hosts.add_all(known.dependencies->edges().carried_over(change));
    traffic.with_management.add_all(known.with_management.carried_over(change));
    return traffic;
}

}  // namespace weft::proof
