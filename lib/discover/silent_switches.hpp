#pragma once

#include "discover/walk.hpp"

namespace weft {

class CableTracer;

/// The part of discovery that judges, between the rounds, why switches have not answered.
class SilentSwitches {
public:
    SilentSwitches(Walk& walk, CableTracer& cables)
        : walk_(walk), fabric_(walk.fabric()), context_(walk.context()), cables_(cables) {}

    void note(NodeId node, const Route& route) { silent_.emplace(node, route); }
    bool is_in_doubt(NodeId node) const { return silent_.contains(node) || silences_.contains(node); }
    /// `inspected` has the switches of the round that has ended.
    void judge(const std::map<NodeId, Depth>& inspected);

private:
    void judge_silent_switch(NodeId node);
    void leave_out_silent_switch(NodeId id);

    Walk& walk_;
    Fabric& fabric_;
    const SweepContext& context_;
    CableTracer& cables_;
    /// In this round, with the route on which they did not answer.
    std::map<NodeId, Route> silent_;
    std::map<NodeId, unsigned> silences_;
};

}  // namespace weft
