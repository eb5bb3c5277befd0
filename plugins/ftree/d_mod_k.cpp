#include "plugins/ftree/d_mod_k.hpp"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <algorithm>

namespace weft::routing {
namespace {

using Lids = std::span<const NumberedLid>;

constexpr std::size_t kTablesAhead = 4;

/// Routes the LIDs of one switch at a time, all of them in one visit to each table.
class DigitRouter {
public:
    DigitRouter(const TreeLevels& tree, Result& result, bool counts_loads)
        : tree_(tree),
          graph_(tree.graph()),
          result_(result),
          counts_loads_(counts_loads),
          loads_(graph_, {}),
          allowed_for_(graph_.links.size(), WEFT_NONE) {}

    void route(const NextHops& hops, Lids lids) {
        find_digits(lids);
        chosen_.resize(lids.size());
        if (counts_loads_) flows_.assign(graph_.switches.size() * lids.size(), 0);
        const std::vector<SwitchId>& order = hops.order();
        for (std::size_t left = order.size(); left > 0; --left) {
            const SwitchId id = order[left - 1];
            // Each table is in another page, and waiting for those would take most of the time.
            if (left > kTablesAhead) {
                const std::uint8_t* const later = result_.lft(order[left - 1 - kTablesAhead]).data();
                __builtin_prefetch(later + lids.front().lid, 1);
                __builtin_prefetch(later + lids.back().lid, 1);
            }
            choose(hops, id);
            std::uint8_t* const row = result_.lft(id).data();
            const Hop* hop = chosen_.data();
            for (const NumberedLid& to : lids) row[to.lid] = graph_.port((hop++)->link);
            if (counts_loads_) pass_flows_on(id);
        }
        for (const NumberedLid& to : lids) result_.lft(hops.target())[to.lid] = to.host->port;
    }
    const LinkLoads& loads() const { return loads_; }

private:
    /// What one LID's number means at one level.
    struct Digit {
        std::uint32_t uplink = 0;
        /// Goes up by one from each LID with this uplink to the next.
        std::uint32_t turn = 0;
        /// Picks among the ways down from a switch that is not on the main path.
        std::uint32_t cable = 0;
        /// The switch that the digits lead to from the LID's own, and the link back.
        SwitchId on_main_path = WEFT_NONE;
        LinkId down = WEFT_NONE;
    };

    void find_digits(Lids lids) {
        const auto& levels = tree_.levels();
        digits_.assign(levels.size() * lids.size(), {});
        for (std::size_t n = 0; n < lids.size(); ++n) {
            std::uint32_t rest = lids[n].number;
            SwitchId at = lids[n].host->attached_to;
            for (std::size_t level = 0; level + 1 < levels.size(); ++level) {
                Digit& digit = digits_[level * lids.size() + n];
                Digit& next = digits_[(level + 1) * lids.size() + n];
                digit.uplink = rest % levels[level].uplinks;
                digit.turn = rest / levels[level].uplinks + digit.uplink;
                next.cable = digit.uplink / levels[level].parents;
                rest /= levels[level].parents;
                if (tree_.level_of(at) != level || tree_.uplinks(at)[digit.uplink] == WEFT_NONE) continue;
                const weft_link& up = graph_.links[tree_.uplinks(at)[digit.uplink]];
                at = up.to;
                next.on_main_path = at;
                next.down = up.reverse;
            }
        }
    }

    void choose(const NextHops& hops, SwitchId id) {
        const std::span<const Hop> candidates = hops.from(id);
        if (candidates.size() == 1) {
            std::ranges::fill(chosen_, candidates.front());
            return;
        }
        const std::uint32_t count = candidates.size();
        const Digit* digit = &digits_[tree_.level_of(id) * chosen_.size()];
        if (tree_.level_of(candidates.front().to) < tree_.level_of(id)) {
            for (Hop& hop : chosen_) {
                hop = digit->on_main_path == id ? along(digit->down) : candidates[digit->cable % count];
                ++digit;
            }
            return;
        }
        const SwitchId target = hops.target();
        for (const Hop hop : candidates) allowed_for_[hop.link] = target;
        const std::span<const LinkId> uplinks = tree_.uplinks(id);
        for (Hop& hop : chosen_) {
            const LinkId link = uplinks[digit->uplink];
            const bool is_allowed = link != WEFT_NONE && allowed_for_[link] == target;
            hop = is_allowed ? along(link) : candidates[(digit->turn + tree_.place_in_plane(id)) % count];
            ++digit;
        }
    }

    Hop along(LinkId link) const { return {link, graph_.to(link)}; }

    void pass_flows_on(SwitchId id) {
        const std::size_t count = chosen_.size();
        const auto own = static_cast<std::int32_t>(graph_.hosts()[id]);
        for (std::size_t n = 0; n < count; ++n) {
            const std::int32_t flow = flows_[id * count + n] + own;
            if (flow == 0) continue;
            flows_[chosen_[n].to * count + n] += flow;
            loads_.add(chosen_[n].link, flow);
        }
    }

    const TreeLevels& tree_;
    const Graph& graph_;
    Result& result_;
    bool counts_loads_;
    LinkLoads loads_;
    /// By link, the last target for which it was a candidate.
    std::vector<SwitchId> allowed_for_;
    /// By level, then LID.
    std::vector<Digit> digits_;
    /// By LID, for one switch.
    std::vector<Hop> chosen_;
    /// By switch, then LID: the senders whose traffic arrives from other switches.
    std::vector<std::int32_t> flows_;
};

LinkLoads route_switch_by_switch(const DigitRouter& model, const NextHopRule& rule, Lids lids) {
    std::vector<Lids> batches;
    while (!lids.empty()) {
        std::size_t count = 1;
        while (count < lids.size() && lids[count].host->attached_to == lids[0].host->attached_to) ++count;
        batches.push_back(lids.first(count));
        lids = lids.subspan(count);
    }
    tbb::enumerable_thread_specific<DigitRouter> routers(model);
    tbb::parallel_for(std::size_t{0}, batches.size(), [&](std::size_t n) {
        const NextHops hops = rule(batches[n].front().host->attached_to);
        routers.local().route(hops, batches[n]);
    });
    LinkLoads loads = model.loads();
    for (const DigitRouter& router : routers) loads.add(router.loads());
    return loads;
}

}  // namespace

void route_d_mod_k(const TreeLevels& tree, const NextHopRule& rule, Lids lids, Result& result) {
    route_switch_by_switch(DigitRouter(tree, result, /*counts_loads=*/false), rule, lids);
}

LinkLoads route_d_mod_k_with_loads(const TreeLevels& tree, const NextHopRule& rule, Lids lids, Result& result) {
    return route_switch_by_switch(DigitRouter(tree, result, /*counts_loads=*/true), rule, lids);
}

}  // namespace weft::routing
