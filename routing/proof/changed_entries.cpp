#include "routing/proof/changed_entries.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cstring>

namespace weft::proof {
namespace {

/// Bounds the lists of differences, which can be as long as the rows.
constexpr std::size_t kRowsAtOnce = 256;

void find_differences(const routing::Row& was, const routing::Row& is, std::size_t lid_limit,
                      std::vector<std::uint16_t>& lids) {
    constexpr std::size_t kLidsAtOnce = 256;
    lids.clear();
    if (!was || was == is) return;
    const std::size_t common = std::min(was->size(), is->size());
    for (std::size_t first = 0; first < lid_limit; first += kLidsAtOnce) {
        const std::size_t end = std::min(first + kLidsAtOnce, lid_limit);
        if (end <= common && std::memcmp(&(*was)[first], &(*is)[first], end - first) == 0) continue;
        for (std::size_t lid = first; lid < end; ++lid)
            if (entry(was, lid) != entry(is, lid)) lids.push_back(lid);
    }
}

}  // namespace

ChangedEntries::ChangedEntries(const routing::Graph& graph, std::size_t lid_limit)
    : graph_(graph), few_(std::clamp<std::size_t>(graph.switches.size() / 16, 8, 64)), by_lid_(lid_limit) {}

void ChangedEntries::compare(const std::vector<routing::Row>& was, const std::vector<routing::Row>& is) {
    std::vector<std::vector<std::uint16_t>> lids(std::min(was.size(), kRowsAtOnce));
    for (std::size_t first = 0; first < was.size(); first += kRowsAtOnce) {
        const std::size_t end = std::min(first + kRowsAtOnce, was.size());
        tbb::parallel_for(first, end,
                          [&](std::size_t id) { find_differences(was[id], is[id], by_lid_.size(), lids[id - first]); });
        for (std::size_t id = first; id < end; ++id)
            for (const std::uint16_t lid : lids[id - first]) add(id, lid);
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
