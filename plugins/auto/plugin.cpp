// Recognises the fabric and picks the best routing that is safe when every application sends on SL 0.
#include <tbb/parallel_for_each.h>

#include <limits>
#include <memory>

#include "plugins/auto/draft.hpp"
#include "plugins/dragonfly/dragonfly.hpp"
#include "plugins/ftree/fat_tree.hpp"
#include "plugins/nue/nue.hpp"
#include "routing/algo/grid/grid_routing.hpp"
#include "routing/algo/tree/up_down.hpp"
#include "routing/sdk/balancer.hpp"

namespace weft::routing {
namespace {

/// Dragonfly+ would pass for a tree too. With only two groups, it is one.
std::optional<Groups> find_dragonfly(const Graph& graph, const TreeShape& shape) {
    if (!shape.objection.empty()) return find_groups(graph);
    if (shape.roots_given) return std::nullopt;
    auto groups = find_tree_groups(graph);
    return groups && groups->count() > 2 ? groups : std::nullopt;
}

/// Routings that are made side by side, and chosen from by their worst link. Of equals the first wins.
class Candidates {
public:
    explicit Candidates(const Graph& graph) : graph_(graph) {}

    /// `route` fills in a Result, and returns false if it has not. `preface` goes before its explanation.
    void enter(std::string preface, std::function<bool(Result&)> route) {
        entries_.push_back({std::move(preface), std::move(route), std::make_unique<Draft>(graph_)});
    }
    void submit_best(Result& result) {
        tbb::parallel_for_each(entries_, [](Entry& entry) {
            if (entry.route(entry.draft->result())) entry.weighted_load = entry.draft->worst_weighted_load();
        });
        const Entry& best = *std::ranges::min_element(entries_, {}, &Entry::weighted_load);
        best.draft->submit(best.preface, result);
    }

private:
    struct Entry {
        std::string preface;
        std::function<bool(Result&)> route;
        std::unique_ptr<Draft> draft;
        float weighted_load = std::numeric_limits<float>::infinity();
    };

    const Graph& graph_;
    std::vector<Entry> entries_;
};

/// `dragonfly` is null unless the graph is a damaged one.
void route_any_graph(const Graph& graph, const Options& options, const TreeShape& shape, const Groups* dragonfly,
                     const std::string& finding, Result& result) {
    Candidates candidates(graph);
    if (dragonfly) {
        candidates.enter("", [&](Result& draft) { return route_dragonfly(graph, *dragonfly, options, draft); });
        candidates.enter("", [&](Result& draft) {
            route_damaged_dragonfly(graph, *dragonfly, draft);
            return true;
        });
    }
    candidates.enter(finding + "; routed as by updn: ", [&](Result& draft) {
        const UpDown paths(shape.orientation);
        route_balanced(graph, options, paths.rule(), draft);
        paths.describe(shape.description, draft);
        return true;
    });
    candidates.enter(finding + "; routed as by nue: ", [&](Result& draft) {
        route_nue(graph, 1, draft);
        return true;
    });
    candidates.submit_best(result);
}

/// Minimal routes detour only through groups that need no detour themselves. If those are few, their links are
/// overloaded.
bool most_groups_need_detours(const Groups& groups) {
    const auto is_complete = [&](const auto& others) { return others.size() + 1 == groups.count(); };
    return std::ranges::count_if(groups.neighbours, is_complete) * 2 < std::ssize(groups.neighbours);
}

void route(const Graph& graph, const Options& options, const Previous& /*previous*/, Result& result) {
    const TreeShape shape = rank_any_graph(graph, options);
    const bool is_tree = shape.objection.empty();
    std::string finding = "no tree, dragonfly or grid that SL 0 can serve";
    std::optional<Groups> groups = find_dragonfly(graph, shape);
    if (groups) {
        try {
            const bool try_minimal = is_tree || !most_groups_need_detours(*groups);
            if (try_minimal && route_dragonfly(graph, *groups, options, result)) return;
            require_two_vls(graph, *groups);
            finding = "a dragonfly that lacks many cables";
        } catch (const Error& refusal) {
            finding = fmt::format("a dragonfly, but {}", refusal.what());
            groups.reset();
        }
    }
    if (is_tree) return route_fat_tree(shape, options, result);
    try {
        route_grid_on_sl0(graph, result);
    } catch (const Error&) {
        route_any_graph(graph, options, shape, groups ? &*groups : nullptr, finding, result);
    }
}

}  // namespace
}  // namespace weft::routing

WEFT_ENGINE("auto", weft::routing::route)
