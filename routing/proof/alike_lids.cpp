#include "routing/proof/alike_lids.hpp"

#include <tbb/parallel_for.h>

#include <atomic>

#include "routing/proof/changed_entries.hpp"

namespace weft::proof {
namespace {

/// Compares the LIDs of each switch's hosts with the first of them.
class Likeness {
public:
    Likeness(const routing::Graph& graph, const routing::Tables& tables, std::size_t lid_limit)
        : graph_(graph), tables_(tables), differs_(lid_limit) {}

    void compare_at(SwitchId id, const std::vector<AlikeLids>& sets) {
        static const routing::Groups no_groups;
        const routing::Groups& groups = tables_.groups[id] ? *tables_.groups[id] : no_groups;
        const bool has_sls = tables_.class_count > 0 && !tables_.path_sls.empty();
        for (const AlikeLids& set : sets) {
            if (!is_within_group(id, groups, set)) compare_each(id, groups, set);
            if (!has_sls) continue;
            for (const Destination& to : set)
                if (sl_to(tables_, id, to.lid) != sl_to(tables_, id, set.front().lid)) differs_[to.lid] = true;
        }
    }
    bool differs(std::uint16_t lid) const { return differs_[lid]; }

private:
    /// The usual case, without a branch for each LID: all have one group, which holds their static ports.
    bool is_within_group(SwitchId id, const routing::Groups& groups, const AlikeLids& set) const {
        const routing::PortSet* group = groups.ports_for(set.front().lid);
        const std::vector<std::uint8_t>& ports = *tables_.lfts[id];
        if (!group || set.back().lid >= std::min(ports.size(), groups.entries->size())) return false;
        const std::vector<std::uint16_t>& entries = *groups.entries;
        const unsigned first = entries[set.front().lid];
        unsigned differences = (*group)[WEFT_NO_PORT];
        for (const Destination& to : set) differences |= (entries[to.lid] ^ first) | !(*group)[ports[to.lid]];
        return (differences & ~routing::kPinned) == 0;
    }

    void compare_each(SwitchId id, const routing::Groups& groups, const AlikeLids& set) {
        const std::uint8_t first_port = entry(tables_.lfts[id], set.front().lid);
        const routing::PortSet* first = first_port == WEFT_NO_PORT ? nullptr : groups.ports_for(set.front().lid);
        const auto adds_no_link = [&](std::uint8_t port) {
            return first ? (*first)[port] : graph_.link_at(id, port) == WEFT_NONE;
        };
        for (const Destination& to : set) {
            if (differs_[to.lid].load(std::memory_order_relaxed)) continue;
            const std::uint8_t port = entry(tables_.lfts[id], to.lid);
            const routing::PortSet* group = port == WEFT_NO_PORT ? nullptr : groups.ports_for(to.lid);
            const bool is_alike = port == first_port || (adds_no_link(port) && adds_no_link(first_port));
            if (group != first || !is_alike) differs_[to.lid] = true;
        }
    }

    const routing::Graph& graph_;
    const routing::Tables& tables_;
    std::vector<std::atomic<bool>> differs_;
};

}  // namespace

std::vector<AlikeLids> find_alike_lids(const routing::Graph& graph, const routing::Tables& tables,
                                       std::span<const Destination> destinations) {
    std::vector<AlikeLids> sets(graph.switches.size());
    std::vector<Destination> alone;
    std::size_t lid_limit = 0;
    for (const Destination& to : destinations) {
        (to.endpoint && to.is_host() ? sets[to.endpoint->attached_to] : alone).push_back(to);
        lid_limit = std::max<std::size_t>(lid_limit, to.lid + 1);
    }
    std::erase_if(sets, [](const AlikeLids& set) { return set.empty(); });
    for (AlikeLids& set : sets) std::ranges::sort(set, {}, &Destination::lid);
    Likeness likeness(graph, tables, lid_limit);
    tbb::parallel_for(std::size_t{0}, graph.switches.size(), [&](std::size_t id) { likeness.compare_at(id, sets); });
    const auto differs = [&](const Destination& to) { return likeness.differs(to.lid); };
    for (AlikeLids& set : sets) {
        std::ranges::copy_if(set, std::back_inserter(alone), differs);
        std::erase_if(set, differs);
    }
    for (const Destination& to : alone) sets.push_back({to});
    return sets;
}

}  // namespace weft::proof
