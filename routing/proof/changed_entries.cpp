#include "routing/proof/changed_entries.hpp"

#include <algorithm>
#include <cstring>

namespace weft::proof {

ChangedEntries::ChangedEntries(const routing::Graph& graph, std::size_t lid_limit)
    : graph_(graph), few_(std::clamp<std::size_t>(graph.switches.size() / 16, 8, 64)), by_lid_(lid_limit) {}

void ChangedEntries::compare(SwitchId id, const routing::Row& was, const routing::Row& is) {
    if (was == is) return;
    constexpr std::size_t kAtOnce = 128;
    const std::size_t common = std::min(was->size(), is->size());
    for (std::size_t first = 0; first < by_lid_.size(); first += kAtOnce) {
        const std::size_t end = std::min(first + kAtOnce, by_lid_.size());
        if (end <= common && std::memcmp(&(*was)[first], &(*is)[first], end - first) == 0) continue;
        for (std::size_t lid = first; lid < end; ++lid)
            if (entry(was, lid) != entry(is, lid)) add(id, lid);
    }
}

std::optional<std::vector<SwitchId>> ChangedEntries::affected(std::size_t lid,
                                                              const std::vector<routing::Row>& lfts) const {
    if (by_lid_[lid].size() > few_) return std::nullopt;
    std::vector<SwitchId> found;
    const auto note = [&](SwitchId id) {
        if (std::ranges::count(found, id) == 0) found.push_back(id);
    };
    for (const SwitchId id : by_lid_[lid]) note(id);
    for (std::size_t next = 0; next < found.size(); ++next) {
        for (const LinkId back : graph_.links_from(found[next]))
            if (entry(lfts[graph_.to(back)], lid) == graph_.links[back].peer_port) note(graph_.to(back));
        if (found.size() > few_) return std::nullopt;
    }
    std::ranges::sort(found);
    return found;
}

}  // namespace weft::proof
