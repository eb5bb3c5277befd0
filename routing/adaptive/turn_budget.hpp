// Decides which of the turns that groups add are free of credit loops, beside static routes and the multicast tree.
#pragma once

#include <functional>

#include "routing/proof/proof.hpp"

namespace weft::routing {

class TurnBudget {
public:
    /// Of two turns that do not fit together, the one of the lower rank is kept.
    using Rank = std::function<int(const proof::Dependency&)>;

    /// `proved` has no credit loop.
    TurnBudget(const Tables& proved, Rank rank);

    /// A quick test. Turns that fail it may still fit.
    bool fits_at_once(const proof::DependencySet& turns) const;
    /// Those of `turns` that must not be taken. The answer does not depend on how the tables came to be.
    std::vector<proof::Dependency> refused(const proof::DependencySet& turns);
    /// Those of the static routes, with `turns`, of which none was refused.
    proof::DependencyGraph with(const proof::DependencySet& turns) const;

private:
    void find_static_turns();

    const Tables& proved_;
    Rank rank_;
    proof::DependencySet static_turns_;
    std::vector<proof::Dependency> multicast_turns_;
    /// All of those, and what has been granted. Nothing until some turns have not fitted at once.
    std::optional<proof::DependencyGraph> granted_;
};

}  // namespace weft::routing
