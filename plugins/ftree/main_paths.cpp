#include "plugins/ftree/main_paths.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "routing/sdk/balancer.hpp"

namespace weft::routing {

MainPaths::Batch::Batch(const Graph& graph, NextHops to_leaf, std::uint32_t first, std::size_t hosts)
    : hops(std::move(to_leaf)), allowed(graph.links.size()), trees(hosts, InTree(graph.switches.size())) {
    for (const SwitchId id : hops.order())
        for (const Hop hop : hops.from(id)) allowed[hop.link] = true;
    for (InTree& tree : trees) choose_any(hops, first++, tree);
}

MainPaths::MainPaths(const Orientation& orientation)
    : orientation_(orientation),
      graph_(orientation.graph()),
      children_(graph_.switches.size()),
      plane_(graph_.switches.size()),
      hosts_over_(graph_.links.size()),
      paths_through_(graph_.switches.size()),
      joined_for_(graph_.switches.size()) {
    for (const SwitchId id : orientation.top_down()) {
        plane_[id] = orientation.up(id).empty() ? id : WEFT_NONE;
        for (const Hop parent : orientation.up(id)) plane_[id] = std::min(plane_[id], plane_[parent.to]);
        for (const Hop child : orientation.down(id))
            children_[id].push_back({graph_.links[child.link].reverse, child.to});
    }
}

void MainPaths::route(Batch& batch) {
    for (InTree& tree : batch.trees) {
        ++host_number_;
        climb(batch, tree);
        gather(batch, tree);
    }
}

void MainPaths::climb(const Batch& batch, InTree& tree) {
    const auto preference = [&](Hop down) {
        return std::tuple{usage(down.link), paths_through_[down.to], plane_[down.to]};
    };
    joined_.clear();
    for (Hop step{WEFT_NONE, batch.hops.target()}; step.to != WEFT_NONE;) {
        const SwitchId at = step.to;
        tree[at] = step.link;
        joined_.push_back(at);
        joined_for_[at] = host_number_;
        ++paths_through_[at];
        step = {WEFT_NONE, WEFT_NONE};
        for (const Hop up : orientation_.up(at)) {
            const Hop down{graph_.links[up.link].reverse, up.to};
            if (batch.allowed[down.link] && (step.to == WEFT_NONE || preference(down) < preference(step))) step = down;
        }
    }
}

void MainPaths::gather(const Batch& batch, InTree& tree) {
    const std::size_t path_length = joined_.size();
    const auto is_on_path = [&](SwitchId id) { return std::ranges::count(std::span(joined_).first(path_length), id); };
    for (std::size_t next = 0; next < joined_.size(); ++next) {
        for (const Hop child : children_[joined_[next]]) {
            const LinkId up = child.link;
            if (!batch.allowed[up]) continue;
            if (joined_for_[child.to] != host_number_) {
                joined_for_[child.to] = host_number_;
                joined_.push_back(child.to);
                tree[child.to] = up;
            } else if (usage(up) < usage(tree[child.to]) && !is_on_path(child.to)) {
                tree[child.to] = up;
            }
        }
    }
    for (const SwitchId id : std::span(joined_).subspan(1)) ++hosts_over_[tree[id]];
}

}  // namespace weft::routing
