// Dimension order on tori and meshes, with two QoS levels, and with path SLs that no fault changes.
#include "plugins/torus-2QoS/torus_layout.hpp"
#include "routing/algo/grid/grid_placement.hpp"
#include "routing/algo/grid/grid_routing.hpp"
#include "routing/sdk/hints.hpp"

namespace weft::routing {
namespace {

constexpr unsigned kLevelBit = 3;

std::optional<TorusConfig> read_config(const Options& options) {
    const auto file = file_of(options, "torus_config");
    return file ? parse_torus_config(*file) : std::nullopt;
}

/// In up to three dimensions, each has the SL bit of its number. With four, only rings that need a bit get one, and
/// if all do, the last takes that of the QoS level. No path on a ring of 3 goes straight on, so it needs none.
Lanes choose_lanes(const Shape& shape) {
    Lanes lanes{.rules = {}, .marks_back_turns = true};
    unsigned bit = 0;
    for (const Axis& axis : shape.axes()) {
        const bool needs_bit = axis.wraps && axis.radix > 3;
        lanes.rules.push_back({needs_bit ? RingGuard::dateline : RingGuard::none, bit});
        if (needs_bit || shape.axes().size() <= kLevelBit) ++bit;
    }
    if (bit > kLevelBit + 1) fail("the {} has more datelines than an SL has bits", shape.name());
    lanes.has_two_levels = bit <= kLevelBit;
    return lanes;
}

void route(const Graph& graph, const Options& options, const Previous& previous, Result& result) {
    const std::optional<TorusConfig> config = read_config(options);
    const std::uint64_t source = config ? config->fingerprint() : 0;
    std::optional<Layout> layout = recall_layout(graph, previous, source);
    if (!layout) layout = config ? configured_layout(graph, *config) : unconfigured_layout(graph);

    GridSettings settings{choose_lanes(layout->shape), {}, " found from the cables"};
    if (config) {
        settings.port_order = config->port_order;
        settings.origin = " as in " + config->file;
    }
    if (!settings.lanes.has_two_levels) settings.origin += "; one QoS level";
    route_grid(Grid(graph, *layout), settings, result);
    remember_layout(graph, *layout, source, result);
    // Its own way round a fault stays in the ring, and keeps both QoS levels.
    result.leave_to_host(WEFT_LEAVE_PORTS);
}

void check(const Options& options) { read_config(options); }

}  // namespace
}  // namespace weft::routing

WEFT_ENGINE("torus-2QoS", weft::routing::route, weft::routing::check)
