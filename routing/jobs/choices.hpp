// The paths that a job's routes may move to. None is longer than the engine's, and none needs another SL.
//
// On a tree these are the shortest paths that go up and then down. On any other fabric, and under an engine's own SLs
// or VL maps, a route may only change to a parallel cable.
#pragma once

#include <functional>

#include "routing/algo/tree/tree_levels.hpp"
#include "routing/jobs/job.hpp"
#include "routing/model/tables.hpp"
#include "routing/sdk/orientation.hpp"

namespace weft::routing {

class PathChoices {
public:
    /// `tables` are proved, and must outlive this.
    explicit PathChoices(const Tables& tables);

    const Graph& graph() const { return graph_; }
    /// Why no route can move, or empty.
    std::string obstacle() const;
    /// Null unless the fabric is a tree whose cables all join one level to the next.
    const TreeLevels* levels() const { return levels_ ? &*levels_ : nullptr; }
    /// The links that a switch may take instead of `link`, and that one.
    void find_alternatives(LinkId link, Links& found) const;
    /// `path` is the engine's, and not empty. `costs` are by link.
    Links cheapest_instead_of(const Links& path, std::span<const float> costs);

private:
    /// The cheapest of the shortest ways up from one end of a path.
    struct Climb {
        struct Step {
            std::uint32_t hops = WEFT_NONE;
            float cost = 0;
            /// The link up to this switch.
            LinkId link = WEFT_NONE;
        };
        std::vector<Step> steps;
        /// The lowest first.
        std::vector<SwitchId> reached;
        std::size_t left_behind = 0;

        void start(SwitchId from);
    };

    bool climb_one_level(Climb& climb, bool packets_descend, std::span<const float> costs) const;
    Links cheapest_up_and_down(SwitchId from, SwitchId to, std::span<const float> costs);

    const Tables& tables_;
    const Graph& graph_;
    std::optional<Orientation> tree_;
    std::optional<TreeLevels> levels_;
    /// By link.
    std::vector<bool> leads_up_;
    Links reverse_;
    Climb from_source_, from_destination_;
};

}  // namespace weft::routing
