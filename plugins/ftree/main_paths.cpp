#include "plugins/ftree/main_paths.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "routing/graph/balancer.hpp"

namespace weft::routing {

MainPaths::MainPaths(const Orientation& orientation, NextHopRule rule)
    : orientation_(orientation),
      graph_(orientation.graph()),
      rule_(std::move(rule)),
      hops_(graph_, 0),
      plane_(graph_.switches.size()),
      hosts_over_(graph_.links.size()),
      paths_through_(graph_.switches.size()),
      tree_(graph_.switches.size()),
      joined_for_(graph_.switches.size()) {
    for (const SwitchId id : orientation.top_down()) {
        plane_[id] = orientation.up(id).empty() ? id : WEFT_NONE;
        for (const Hop parent : orientation.up(id)) plane_[id] = std::min(plane_[id], plane_[parent.to]);
    }
    aim_at(0);
}

const InTree& MainPaths::route_next_host(SwitchId leaf) {
    if (leaf != hops_.target()) aim_at(leaf);
    choose_any(hops_, ++host_number_, tree_);
    climb();
    gather();
    return tree_;
}

void MainPaths::aim_at(SwitchId leaf) {
    hops_ = rule_(leaf);
    allowed_.assign(graph_.links.size(), false);
    for (const SwitchId id : hops_.order())
        for (const Hop hop : hops_.from(id)) allowed_[hop.link] = true;
}

void MainPaths::climb() {
    const auto preference = [&](Hop down) {
        return std::tuple{usage(down.link), paths_through_[down.to], plane_[down.to]};
    };
    joined_.clear();
    for (Hop step{WEFT_NONE, hops_.target()}; step.to != WEFT_NONE;) {
        const SwitchId at = step.to;
        tree_[at] = step.link;
        joined_.push_back(at);
        joined_for_[at] = host_number_;
        ++paths_through_[at];
        step = {WEFT_NONE, WEFT_NONE};
        for (const Hop up : orientation_.up(at)) {
            const Hop down{graph_.links[up.link].reverse, up.to};
            if (allowed_[down.link] && (step.to == WEFT_NONE || preference(down) < preference(step))) step = down;
        }
    }
}

void MainPaths::gather() {
    const std::size_t path_length = joined_.size();
    const auto is_on_path = [&](SwitchId id) { return std::ranges::count(std::span(joined_).first(path_length), id); };
    for (std::size_t next = 0; next < joined_.size(); ++next) {
        for (const Hop child : orientation_.down(joined_[next])) {
            const LinkId up = graph_.links[child.link].reverse;
            if (!allowed_[up]) continue;
            if (std::exchange(joined_for_[child.to], host_number_) != host_number_) {
                joined_.push_back(child.to);
                tree_[child.to] = up;
            } else if (usage(up) < usage(tree_[child.to]) && !is_on_path(child.to)) {
                tree_[child.to] = up;
            }
        }
    }
    for (const SwitchId id : std::span(joined_).subspan(1)) ++hosts_over_[tree_[id]];
}

}  // namespace weft::routing
