#include "plugins/auto/draft.hpp"

namespace weft::routing {
namespace {

/// A switch passes its flows on once it has those of all its children.
void add_flows(const Graph& graph, const InTree& tree, std::vector<std::uint64_t>& pairs) {
    std::vector<std::uint32_t> flows = graph.hosts();
    std::vector<std::uint32_t> children(tree.size());
    for (const LinkId link : tree)
        if (link != WEFT_NONE) ++children[graph.to(link)];
    for (const SwitchId start : graph.switch_ids()) {
        for (SwitchId at = start; children[at] == 0 && tree[at] != WEFT_NONE; at = graph.to(tree[at])) {
            children[at] = WEFT_NONE;
            pairs[tree[at]] += flows[at];
            flows[graph.to(tree[at])] += flows[at];
            --children[graph.to(tree[at])];
        }
    }
}

}  // namespace

Draft::Draft(const Graph& graph)
    : graph_(graph),
      lfts_(graph.switches.size(), std::vector<std::uint8_t>(graph.lid_limit, WEFT_NO_PORT)),
      multicast_(graph.switches.size(), WEFT_NONE),
      result_(graph, abi_) {
    for (auto& lft : lfts_) rows_.push_back(lft.data());
    abi_ = {sizeof abi_, this, rows_.data(), multicast_.data()};
    abi_.path_sls = [](void*, std::uint32_t) -> std::uint8_t* { fail("a draft cannot use SLs"); };
    abi_.set_vl_maps = [](void* host, const std::uint8_t* classes, const weft_vl_map* maps, std::uint32_t count) {
        Draft& draft = *static_cast<Draft*>(host);
        draft.port_classes_.assign(classes, classes + draft.graph_.links.size());
        draft.maps_.assign(maps, maps + count * count);
        draft.class_count_ = count;
    };
    abi_.add_root = [](void* draft, SwitchId root) { static_cast<Draft*>(draft)->roots_.push_back(root); };
    abi_.explain = [](void* draft, const char* text) { static_cast<Draft*>(draft)->explanation_ = text; };
    abi_.remember = [](void*, const std::uint8_t*, std::size_t) {};
}

float Draft::worst_weighted_load() const {
    std::vector<std::uint64_t> pairs(graph_.links.size());
    InTree tree;
    for (const weft_endpoint& to : graph_.endpoints) {
        if (!is_host(to)) continue;
        result_.get_routes(to, tree);
        add_flows(graph_, tree, pairs);
    }
    float worst = 0;
    for (const LinkId link : graph_.link_ids())
        worst = std::max(worst, static_cast<float>(pairs[link]) * graph_.slowness(link));
    return worst;
}

void Draft::submit(std::string_view preface, Result& result) const {
    for (const SwitchId id : graph_.switch_ids()) std::ranges::copy(lfts_[id], result.lft(id).begin());
    if (class_count_ > 0) result.set_vl_maps(port_classes_, maps_, class_count_);
    result.set_multicast_tree(multicast_);
    for (const SwitchId root : roots_) result.add_root(root);
    result.explain(fmt::format("{}{}", preface, explanation_));
}

}  // namespace weft::routing
