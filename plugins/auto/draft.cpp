#include "plugins/auto/draft.hpp"

namespace weft::routing {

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
    abi_.place_switch = [](void* draft, SwitchId id, const char* place) {
        static_cast<Draft*>(draft)->places_.emplace_back(id, place);
    };
    abi_.leave_to_host = [](void* draft, std::uint32_t changes) {
        static_cast<Draft*>(draft)->left_to_host_ = changes;
    };
}

void Draft::submit(std::string_view preface, Result& result) const {
    for (const SwitchId id : graph_.switch_ids()) std::ranges::copy(lfts_[id], result.lft(id).begin());
    if (class_count_ > 0) result.set_vl_maps(port_classes_, maps_, class_count_);
    result.set_multicast_tree(multicast_);
    for (const SwitchId root : roots_) result.add_root(root);
    for (const auto& [id, place] : places_) result.place_switch(id, place);
    if (left_to_host_) result.leave_to_host(*left_to_host_);
    result.explain(fmt::format("{}{}", preface, explanation_));
}

}  // namespace weft::routing
