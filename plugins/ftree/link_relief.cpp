#include "plugins/ftree/link_relief.hpp"

#include <algorithm>
#include <limits>

namespace weft::routing {
namespace {

constexpr unsigned kMostLimits = 10;
/// Nearer than this to a load that cannot be reached, more splitting is not worth while.
constexpr float kNearEnough = 1.03F;
constexpr float kNoPath = std::numeric_limits<float>::infinity();

class LinkRelief {
public:
    LinkRelief(const TreeLevels& tree, const Destinations& hosts, LinkLoads& loads, Result& result)
        : tree_(tree), graph_(tree.graph()), loads_(loads), result_(result) {
        for (const weft_endpoint* host : hosts) lids_.push_back(host->lid);
        std::ranges::reverse(lids_);
    }

    /// Returns false at the first link that stays above `limit`.
    bool lower_to(float limit) {
        limit_ = limit;
        std::vector<LinkId> overloaded;
        for (const LinkId link : graph_.link_ids())
            if (is_overloaded(link)) overloaded.push_back(link);
        std::ranges::stable_sort(overloaded, std::greater(), [&](LinkId link) { return loads_.weighted_load(link); });
        return std::ranges::all_of(overloaded, [&](LinkId link) { return relieve(link); });
    }

private:
    /// A switch whose route crosses the overloaded link.
    struct Feeder {
        SwitchId id;
        /// The next one on that route, by its index.
        std::uint32_t next;
        /// Hops to the start of the link.
        std::uint32_t depth;
        std::int32_t flow;
        bool has_moved = false;
    };

    bool is_overloaded(LinkId link) const { return loads_.weighted_load(link) > limit_; }
    LinkId next_link(SwitchId at) const { return result_.next_link(at, lid_); }

    bool relieve(LinkId link) {
        const std::span<const std::uint8_t> row = result_.lft(graph_.links[link].from);
        const std::uint8_t port = graph_.port(link);
        for (const std::uint16_t lid : lids_) {
            if (row[lid] != port) continue;
            if (!is_overloaded(link)) break;
            lid_ = lid;
            find_feeders(graph_.links[link].from);
            // The nearest come first, so traffic is split into few parts.
            for (Feeder& feeder : feeders_) {
                if (!is_overloaded(link)) break;
                feeder.has_moved = feeders_[feeder.next].has_moved || (feeder.flow > 0 && move(feeder));
            }
        }
        return !is_overloaded(link);
    }

    void find_feeders(SwitchId start) {
        const auto hosts_on = [&](SwitchId id) { return static_cast<std::int32_t>(graph_.hosts()[id]); };
        feeders_.assign(1, {start, 0, 0, hosts_on(start)});
        for (std::uint32_t index = 0; index < feeders_.size(); ++index) {
            const Feeder at = feeders_[index];
            const std::uint32_t level = tree_.level_of(at.id);
            // No traffic between hosts comes down to a switch that sends it up.
            const bool climbs = tree_.level_of(graph_.to(next_link(at.id))) > level;
            if (climbs && level == 0) continue;
            for (const LinkId link : graph_.links_from(at.id)) {
                const SwitchId from = graph_.to(link);
                if (climbs && tree_.level_of(from) > level) continue;
                if (result_.lft(from)[lid_] == graph_.links[link].peer_port)
                    feeders_.push_back({from, index, at.depth + 1, hosts_on(from)});
            }
        }
        for (std::size_t index = feeders_.size() - 1; index > 0; --index)
            feeders_[feeders_[index].next].flow += feeders_[index].flow;
    }

    bool move(const Feeder& feeder) {
        path_.clear();
        for (LinkId link = next_link(feeder.id); link != WEFT_NONE; link = next_link(graph_.to(link)))
            path_.push_back(link);
        LinkId best = WEFT_NONE;
        float least = limit_;
        for (const LinkId link : graph_.links_from(feeder.id)) {
            const float load = worst_load_over(link, feeder, least);
            if (load > least) continue;
            best = link;
            least = load;
        }
        if (best == WEFT_NONE) return false;
        for (const LinkId link : path_) loads_.add(link, -feeder.flow);
        result_.lft(feeder.id)[lid_] = graph_.port(best);
        for (LinkId link = best; link != WEFT_NONE; link = next_link(graph_.to(link))) loads_.add(link, feeder.flow);
        return true;
    }

    /// With the feeder's flow, from `link` to where it meets `path_`. kNoPath if that is above `most`, strays from the
    /// levels of `path_`, or meets it before the overloaded link.
    float worst_load_over(LinkId link, const Feeder& feeder, float most) const {
        float worst = 0;
        for (std::size_t hop = 0; hop < path_.size(); ++hop) {
            const SwitchId to = graph_.to(link);
            const SwitchId was = graph_.to(path_[hop]);
            if (tree_.level_of(to) != tree_.level_of(was)) break;
            worst = std::max(worst, loads_.weighted_load(link, feeder.flow));
            if (worst > most) break;
            if (to == was) return hop >= feeder.depth ? worst : kNoPath;
            link = next_link(to);
            if (link == WEFT_NONE) break;
        }
        return kNoPath;
    }

    const TreeLevels& tree_;
    const Graph& graph_;
    LinkLoads& loads_;
    Result& result_;
    std::vector<std::uint16_t> lids_;
    float limit_ = 0;
    /// The LID whose traffic is being moved.
    unsigned lid_ = 0;
    std::vector<Feeder> feeders_;
    /// The route that one feeder has now.
    std::vector<LinkId> path_;
};

}  // namespace

void relieve_links(const TreeLevels& tree, const Destinations& hosts, LinkLoads& loads, Result& result) {
    LinkRelief relief(tree, hosts, loads, result);
    float too_low = tree.least_worst_load();
    for (unsigned tries = 0; tries < kMostLimits; ++tries) {
        const float worst = loads.worst_weighted_load();
        if (worst <= too_low * kNearEnough) return;
        const float limit = (too_low + worst) / 2;
        if (!relief.lower_to(limit)) too_low = limit;
    }
}

}  // namespace weft::routing
