// Where traffic goes if each switch divides it evenly among the ports that it may choose. That is a model: a switch
// chooses by load. Static routes are the case of one choice.
#pragma once

#include <span>

#include "model/routes.hpp"

namespace weft {

/// A port by which a switch sends a LID on.
struct Choice {
    PortRef exit;
    /// The switch behind it, or kNoNode.
    NodeId next = kNoNode;
    /// Of what the switch gets for that LID. 0 for a static port outside the group, which only ordered packets take.
    double share = 1;
};

class RouteSpread {
public:
    /// A switch, and how much it gets from its hosts.
    using Source = std::pair<NodeId, double>;

    explicit RouteSpread(const Fabric& fabric);

    /// Calls `visit(exit, amount)` once for each cable that the traffic to `lid` may take, upstream ones first.
    template <typename Visit>
    void follow(std::span<const Source> sources, Lid lid, Visit visit) {
        trace(sources, lid);
        for (const auto& [node, amount] : sources)
            if (node != kNoNode) amounts_[node] += amount;
        for (std::size_t left = choices_.size(); left > 0; --left) {
            const auto& choice = choices_[left - 1];
            const double amount = amounts_[choice.exit.node] * choice.share;
            if (choice.next != kNoNode) amounts_[choice.next] += amount;
            visit(choice.exit, amount);
        }
    }

    /// For each source, the share of its traffic to `lid` that leaves by `exit`, or for port 0 by any port of that
    /// switch. Nothing where no packet can.
    std::vector<std::optional<double>> shares_through(std::span<const Source> sources, Lid lid, PortRef exit);

private:
    void trace(std::span<const Source> sources, Lid lid);
    void trace_from(NodeId node, Lid lid, std::size_t depth);

    const Fabric& fabric_;
    std::vector<routing::Forwarding> lfts_;
    /// Of the last trace. Those of a switch come after those of all the switches that it leads to.
    std::vector<Choice> choices_;
    /// By node: the number of the last trace that reached it, and what that has brought there.
    std::vector<std::uint64_t> reached_;
    std::vector<double> amounts_;
    std::uint64_t traces_ = 0;
};

struct AdaptiveCounts {
    /// Switches that have groups.
    std::size_t adaptive = 0;
    /// Those that offer adaptive routing, and are left static since they did not do as expected.
    std::size_t refused = 0;
};
AdaptiveCounts count_adaptive_switches(const Fabric& fabric);

}  // namespace weft
