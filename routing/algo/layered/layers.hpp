// Layers: each has an SL, a VL, and no credit loop of its own. A connection has one SL for both directions, so all
// paths between two switches lie in the same layer.
#pragma once

#include "routing/sdk/engine_api.hpp"

namespace weft::routing {

/// The VLs that layers may use. Layer n has SL n and VL `first` + n.
struct LaneRange {
    unsigned first = 0;
    unsigned count = 1;
};

/// The data VLs that every link has.
unsigned common_vls(const Graph& graph);
/// From VL 0, at most `limit` of those, or all if it is 0.
LaneRange lanes_up_to(const Graph& graph, unsigned limit);
/// Throws unless the option is unset or a number from 0 to 15.
unsigned vl_option(const Options& options, std::string_view key, unsigned otherwise);

/// The layer of every two switches, at first 0.
class PairLayers {
public:
    explicit PairLayers(const Graph& graph) : graph_(&graph), layers_(graph.switches.size() * graph.switches.size()) {}

    unsigned of(SwitchId a, SwitchId b) const { return layers_[a * graph_->switches.size() + b]; }
    void set(SwitchId a, SwitchId b, unsigned layer);
    unsigned count() const { return count_; }
    /// Sets the path SLs and VL maps, unless everything is on VL 0.
    void publish(LaneRange lanes, Result& result) const;

private:
    const Graph* graph_;
    std::vector<std::uint8_t> layers_;
    unsigned count_ = 1;
};

/// Puts the routes that `result` has into layers, keeping the SLs of `previous` where they still fit, and sets the
/// SLs, VL maps, multicast tree and explanation. Returns false, and sets nothing, if the hosts need more lanes.
bool assign_layers(const Graph& graph, LaneRange lanes, const Previous& previous, std::string_view description,
                   Result& result);

}  // namespace weft::routing
