#include "routing/adaptive/tree_groups.hpp"

#include <boost/range/adaptor/reversed.hpp>
#include <tbb/parallel_for.h>

#include <cmath>
#include <numbers>

namespace weft::routing {
namespace {

/// A neighbour keeps all its ports while it can pass on this much of what they would bring it.
constexpr double kEnoughWidth = 0.8;

/// All the links from one switch to one neighbour.
struct Trunk {
    SwitchId to = 0;
    /// In links of the fastest kind.
    double width = 0;
    PortSet ports;
    /// Its lowest port at the neighbour, which tells it from the neighbour's other trunks whatever else fails.
    std::uint8_t peer_port = WEFT_NO_PORT;
};

struct Trunks {
    std::vector<Trunk> up, down;
};

std::vector<Trunk> trunks_of(const Graph& graph, std::span<const Hop> hops) {
    std::vector<Trunk> trunks;
    trunks.reserve(hops.size());
    for (const Hop hop : hops) {
        auto trunk = std::ranges::lower_bound(trunks, hop.to, {}, &Trunk::to);
        if (trunk == trunks.end() || trunk->to != hop.to) trunk = trunks.insert(trunk, {hop.to});
        trunk->width += 1.0 / graph.slowness(hop.link);
        trunk->ports.set(graph.port(hop.link));
        trunk->peer_port = std::min(trunk->peer_port, graph.links[hop.link].peer_port);
    }
    return trunks;
}

/// About `share` of the ports. What is rounded up for some of a neighbour's trunks is rounded down for others.
PortSet some_ports(const Trunk& trunk, double share) {
    const std::size_t count = trunk.ports.count();
    const double rounding = std::fmod(trunk.peer_port * std::numbers::phi, 1.0);
    auto wanted = static_cast<std::size_t>(share * static_cast<double>(count) + rounding);
    PortSet ports;
    for (std::size_t port = 0; port < ports.size() && wanted > 0; ++port) {
        ports[port] = trunk.ports[port];
        wanted -= ports[port];
    }
    return ports;
}

/// The paths to any switch that has the same neighbours as `target`, as the leaves of a pod do.
class PathsTo {
public:
    PathsTo(const Orientation& orientation, const std::vector<Trunks>& trunks, SwitchId target) : ways_(trunks.size()) {
        for (const Trunk& trunk : trunks[target].up) ways_[trunk.to] = {1, trunk.width};
        for (const SwitchId id : boost::adaptors::reverse(orientation.top_down())) choose(id, trunks[id].down);
        for (const Trunk& trunk : trunks[target].down) ways_[trunk.to] = {1, trunk.width};
        for (const SwitchId id : orientation.top_down()) choose(id, trunks[id].up);
    }

    /// Empty for the target's neighbours.
    const PortSet& ports(SwitchId id) const { return ways_[id].ports; }

private:
    struct Way {
        std::uint32_t hops = WEFT_NONE;
        /// How much can pass from here. It compares only with that of switches which are as many hops away.
        double width = 0;
        PortSet ports;
    };

    void choose(SwitchId id, const std::vector<Trunk>& trunks) {
        Way& way = ways_[id];
        if (way.hops != WEFT_NONE) return;
        std::uint32_t nearest = WEFT_NONE;
        for (const Trunk& trunk : trunks) nearest = std::min(nearest, ways_[trunk.to].hops);
        if (nearest == WEFT_NONE) return;
        double widest_trunk = 0;
        double widest_way = 0;
        for (const Trunk& trunk : trunks) {
            if (ways_[trunk.to].hops != nearest) continue;
            widest_trunk = std::max(widest_trunk, trunk.width);
            widest_way = std::max(widest_way, ways_[trunk.to].width);
        }
        for (const Trunk& trunk : trunks) {
            if (ways_[trunk.to].hops != nearest) continue;
            const double offered = trunk.width * widest_way;
            const double passed = widest_trunk * ways_[trunk.to].width;
            way.ports |= passed < offered * kEnoughWidth ? some_ports(trunk, passed / offered) : trunk.ports;
            way.width += std::min(offered, passed);
        }
        way.hops = nearest + 1;
    }

    std::vector<Way> ways_;
};

/// By group, a number from 1 on that is the same for targets with the same neighbours. `firsts` gets one of each.
std::vector<std::uint32_t> find_twins(const Graph& graph, const std::vector<Trunks>& trunks,
                                      std::vector<SwitchId>& firsts) {
    std::map<std::vector<std::pair<SwitchId, double>>, std::uint32_t> by_neighbours;
    std::vector<std::uint32_t> twins{0};
    for (const SwitchId target : graph.switches_with_hosts()) {
        std::vector<std::pair<SwitchId, double>> neighbours;
        for (const Trunk& trunk : trunks[target].up) neighbours.emplace_back(trunk.to, trunk.width);
        for (const Trunk& trunk : trunks[target].down) neighbours.emplace_back(trunk.to, -trunk.width);
        const auto [found, is_new] = by_neighbours.emplace(std::move(neighbours), firsts.size() + 1);
        if (is_new) firsts.push_back(target);
        twins.push_back(found->second);
    }
    return twins;
}

}  // namespace

void add_tree_groups(const Orientation& orientation, GroupDraft& draft) {
    const Graph& graph = orientation.graph();
    std::vector<Trunks> trunks;
    for (const SwitchId id : graph.switch_ids())
        trunks.push_back({trunks_of(graph, orientation.up(id)), trunks_of(graph, orientation.down(id))});
    std::vector<SwitchId> firsts;
    const std::vector<std::uint32_t> twins = find_twins(graph, trunks, firsts);
    for (DraftGroups& groups : draft.switches) {
        groups.mask_of = twins;
        groups.masks.resize(firsts.size() + 1);
    }
    tbb::parallel_for(std::size_t{0}, firsts.size(), [&](std::size_t n) {
        const PathsTo paths(orientation, trunks, firsts[n]);
        for (const SwitchId id : graph.switch_ids()) draft.switches[id].masks[n + 1] = paths.ports(id);
    });

    std::vector<std::uint32_t> group_of(graph.switches.size(), kNoGroup);
    for (std::size_t n = 0; n < graph.switches_with_hosts().size(); ++n)
        group_of[graph.switches_with_hosts()[n]] = n + 1;
    for (const SwitchId id : graph.switch_ids()) {
        DraftGroups& groups = draft.switches[id];
        groups.mask_of[group_of[id]] = 0;
        for (const auto* side : {&trunks[id].up, &trunks[id].down})
            for (const Trunk& trunk : *side)
                if (group_of[trunk.to] != kNoGroup) groups.set_ports(group_of[trunk.to], trunk.ports);
    }
    draft.depths.resize(graph.switches.size());
    for (const std::uint32_t depth : graph.switch_ids()) draft.depths[orientation.top_down()[depth]] = depth;
}

}  // namespace weft::routing
