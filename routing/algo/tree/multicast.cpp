#include "routing/algo/tree/multicast.hpp"

#include <algorithm>

namespace weft::routing {
namespace {

class GrowingTree {
public:
    GrowingTree(const Orientation& orientation, SwitchId root)
        : orientation_(orientation), parents_(orientation.top_down().size(), WEFT_NONE), joined_{root} {
        descend();
    }

    void climb_from(SwitchId id) {
        for (const Hop hop : orientation_.up(id)) {
            join(hop);
            descend();
        }
    }
    InTree finish() && {
        std::size_t next = 0;
        while (next < joined_.size()) climb_from(joined_[next++]);
        return std::move(parents_);
    }

private:
    void join(Hop hop) {
        if (hop.to == joined_.front() || parents_[hop.to] != WEFT_NONE) return;
        parents_[hop.to] = orientation_.graph().links[hop.link].reverse;
        joined_.push_back(hop.to);
    }
    void descend() {
        while (descended_ < joined_.size())
            for (const Hop hop : orientation_.down(joined_[descended_++])) join(hop);
    }

    const Orientation& orientation_;
    InTree parents_;
    std::vector<SwitchId> joined_;
    std::size_t descended_ = 0;
};

}  // namespace

InTree multicast_tree(const Orientation& orientation, SwitchId hub) {
    const std::vector<SwitchId> above = orientation.at_or_above(hub);
    const auto hosts_below = orientation.hosts_below();
    GrowingTree tree(orientation, std::ranges::max(above, {}, [&](SwitchId id) { return hosts_below[id]; }));
    for (const SwitchId id : above) tree.climb_from(id);
    return std::move(tree).finish();
}

}  // namespace weft::routing
