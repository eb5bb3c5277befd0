#include "routing/algo/layered/lane_graph.hpp"

namespace weft::routing {

LaneGraph::LaneGraph(const Graph& fabric, TurnLanes lanes) : lanes_(std::move(lanes)), graph_(multiply(fabric)) {}

weft_fabric LaneGraph::multiply(const Graph& fabric) {
    for (weft_switch node : fabric.switches) {
        node.first_link *= lanes_.count;
        node.link_count *= lanes_.count;
        switches_.push_back(node);
    }
    for (weft_link link : fabric.links) {
        link.reverse = first(link.reverse);
        links_.insert(links_.end(), lanes_.count, link);
    }
    return {sizeof(weft_fabric),
            switches_.data(),
            links_.data(),
            fabric.endpoints.data(),
            static_cast<std::uint32_t>(switches_.size()),
            static_cast<std::uint32_t>(links_.size()),
            static_cast<std::uint32_t>(fabric.endpoints.size()),
            fabric.lid_limit};
}

}  // namespace weft::routing
