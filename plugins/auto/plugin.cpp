// Recognises the fabric and picks the best routing that is safe when every application sends on SL 0.
#include "plugins/auto/draft.hpp"
#include "plugins/dragonfly/dragonfly.hpp"
#include "plugins/ftree/fat_tree.hpp"
#include "plugins/nue/nue.hpp"
#include "routing/graph/balancer.hpp"
#include "routing/graph/grid_routing.hpp"
#include "routing/graph/up_down.hpp"

namespace weft::routing {
namespace {

/// Dragonfly+ would pass for a tree too. With only two groups, it is one.
std::optional<Groups> find_dragonfly(const Graph& graph, const TreeShape& shape) {
    if (!shape.objection.empty()) return find_groups(graph);
    if (shape.roots_given) return std::nullopt;
    auto groups = find_tree_groups(graph);
    return groups && groups->count() > 2 ? groups : std::nullopt;
}

void route_any_graph(const Graph& graph, const Options& options, const TreeShape& shape, const std::string& finding,
                     Result& result) {
    Draft up_down(graph);
    const UpDown paths(shape.orientation);
    route_balanced(graph, options, paths.rule(), up_down.result());
    paths.describe(shape.description, up_down.result());
    Draft nue(graph);
    route_nue(graph, 1, nue.result());
    if (nue.worst_strain() < up_down.worst_strain())
        nue.submit(finding + "; routed as by nue: ", result);
    else
        up_down.submit(finding + "; routed as by updn: ", result);
}

void route(const Graph& graph, const Options& options, const Previous& /*previous*/, Result& result) {
    const TreeShape shape = rank_any_graph(graph, options);
    std::string finding = "no tree, dragonfly or grid that SL 0 can serve";
    if (const auto groups = find_dragonfly(graph, shape)) {
        try {
            return route_dragonfly(graph, *groups, options, result);
        } catch (const Error& refusal) {
            finding = fmt::format("a dragonfly, but {}", refusal.what());
        }
    }
    if (shape.objection.empty()) return route_fat_tree(shape, options, result);
    try {
        route_grid_on_sl0(graph, result);
    } catch (const Error&) {
        route_any_graph(graph, options, shape, finding, result);
    }
}

}  // namespace
}  // namespace weft::routing

WEFT_ENGINE("auto", weft::routing::route)
