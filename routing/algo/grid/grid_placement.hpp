// From the places of a few switches to the places of all.
#pragma once

#include <optional>

#include "routing/algo/grid/grid.hpp"
#include "routing/sdk/engine_api.hpp"

namespace weft::routing {

/// Places the remaining switches so that every link joins neighbouring places. Throws if it finds no way to.
Layout complete_layout(const Graph& graph, Layout seed);

/// Whether a link joins the last coordinate of this dimension to the first.
bool has_link_round(const Graph& graph, const Layout& layout, unsigned dimension);

/// `source` stands for the settings that led to the layout. A memo counts only as long as they stay the same.
void remember_layout(const Graph& graph, const Layout& layout, std::uint64_t source, Result& result);
/// The remembered layout with any new switches added, or nothing if it does not fit today's cables.
std::optional<Layout> recall_layout(const Graph& graph, const Previous& previous, std::uint64_t source);

}  // namespace weft::routing
