#include "model/hardware_limits.hpp"

#include <algorithm>
#include <vector>

#include "model/dismissals.hpp"

namespace weft {
namespace {

template <typename Map>
std::size_t count_gone(const Map& map) {
    return std::ranges::count_if(map, [](const auto& entry) { return entry.second.gone.has_value(); });
}

/// A spanning tree of all nodes, in which each comes after its parent. Those that no cable leads to share a branch.
class Branches {
public:
    Branches(const Hardware& hardware, Guid root) {
        std::map<Guid, std::vector<Guid>> neighbours;
        for (const auto& [near, cable] : hardware.cables) {
            neighbours[near.first].push_back(cable.far.first);
            neighbours[cable.far.first].push_back(near.first);
        }
        add(root, kTop);
        for (std::size_t at = kLoose + 1; at < guids_.size(); ++at)
            for (const Guid neighbour : neighbours[guids_[at]]) add(neighbour, at);
        for (const auto& [guid, node] : hardware.nodes) add(guid, kLoose);
    }

    std::size_t size() const { return guids_.size(); }
    std::size_t index_of(Guid guid) const { return indices_.at(guid); }

    /// How much of what each node `asks` it gets. A node comes before what is behind it.
    std::vector<std::size_t> share_out(const std::vector<std::size_t>& asks, std::size_t total) const {
        std::vector<std::size_t> needs = asks;
        for (std::size_t at = size(); at-- > 0;)
            for (const std::size_t child : children_[at]) needs[at] += needs[child];
        std::vector<std::size_t> shares(size());
        shares[kTop] = total;
        for (std::size_t at = 0; at < size(); ++at) {
            std::size_t left = shares[at];
            shares[at] = std::min(asks[at], left);
            left -= shares[at];
            std::vector<std::size_t> children = children_[at];
            std::ranges::stable_sort(children, {}, [&](std::size_t child) { return needs[child]; });
            for (std::size_t i = 0; i < children.size(); ++i) {
                shares[children[i]] = std::min(needs[children[i]], left / (children.size() - i));
                left -= shares[children[i]];
            }
        }
        return shares;
    }

private:
    static constexpr std::size_t kTop = 0;
    static constexpr std::size_t kLoose = 1;

    void add(Guid guid, std::size_t parent) {
        if (!indices_.emplace(guid, size()).second) return;
        children_[parent].push_back(size());
        children_.emplace_back();
        guids_.push_back(guid);
    }

    std::vector<Guid> guids_{0, 0};
    std::vector<std::vector<std::size_t>> children_{{kLoose}, {}};
    std::map<Guid, std::size_t> indices_;
};

/// `owner` gives the index in `branches` that an entry counts against.
template <typename Map, typename Owner>
void drop_beyond_shares(Map& map, std::size_t most, const Branches& branches, Owner owner) {
    std::vector<std::size_t> asks(branches.size());
    for (const auto& entry : map)
        if (entry.second.gone) ++asks[owner(entry)];
    std::vector<std::size_t> shares = branches.share_out(asks, most);
    std::erase_if(map, [&](const auto& entry) {
        if (!entry.second.gone) return false;
        std::size_t& share = shares[owner(entry)];
        if (share == 0) return true;
        --share;
        return false;
    });
}

}  // namespace

bool is_full(const Hardware& hardware) {
    return count_gone(hardware.nodes) >= kMostMissingNodes || count_gone(hardware.cables) >= kMostMissingCables;
}

void keep_within_limits(Hardware& hardware, Guid root) {
    if (!is_full(hardware)) return;
    const Branches branches(hardware, root);
    drop_beyond_shares(hardware.nodes, kMostMissingNodes, branches,
                       [&](const auto& node) { return branches.index_of(node.first); });
    drop_loose_cables(hardware);
    drop_beyond_shares(hardware.cables, kMostMissingCables, branches, [&](const auto& cable) {
        return std::max(branches.index_of(cable.first.first), branches.index_of(cable.second.far.first));
    });
}

}  // namespace weft
