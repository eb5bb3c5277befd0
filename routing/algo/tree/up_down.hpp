// Up*/down* routing of every LID, for any orientation.
//
// With several roots, some switches have no legal path to others: one root to the next, and in a badly damaged tree
// even two leaves. Those entries follow a second orientation, which has a single leaf on top, until they meet a legal
// path. That gathers the forbidden turns near that leaf, where they seldom close a cycle. If they could, the second
// orientation is used throughout, which on a fat-tree still allows nearly all shortest paths.
#pragma once

#include <optional>

#include "routing/sdk/engine_api.hpp"
#include "routing/sdk/next_hops.hpp"

namespace weft::routing {

/// Whichever of these candidates are picked, unicast and multicast between hosts have no credit loop.
class UpDown {
public:
    explicit UpDown(Orientation wanted);

    /// The one that was wanted, unless that could deadlock.
    const Orientation& orientation() const { return orientation_; }
    bool is_as_wanted() const { return detours_.has_value(); }
    NextHops hops_to(SwitchId target) const;
    /// Refers to this object.
    NextHopRule rule() const {
        return [this](SwitchId target) { return hops_to(target); };
    }
    const InTree& multicast() const { return multicast_; }
    /// Sets the roots, the multicast tree and the explanation, which starts with `description`.
    void describe(const std::string& description, Result& result) const;

private:
    bool may_deadlock(bool has_detours) const;

    Orientation orientation_;
    std::optional<Orientation> detours_;
    InTree multicast_;
    std::string remark_;
};

}  // namespace weft::routing
