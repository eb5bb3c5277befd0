#include "routing/repair/multicast_tree.hpp"

#include <algorithm>
#include <array>
#include <deque>

#include "routing/graph/distances.hpp"

namespace weft::repair {
namespace {

using proof::Parents;
using routing::Graph;
using routing::LinkId;
using routing::SwitchId;

constexpr std::size_t kRootsToTry = 16;
/// Refused branches times links, for one attempt, since each refusal may search all dependencies.
constexpr std::size_t kSearchEffort = 5'000'000;

bool has_cable(const Graph& graph, const Parents& forest, LinkId id) {
    const weft_link& link = graph.links[id];
    return forest[link.from] == id || forest[link.to] == link.reverse;
}

/// Links in three ranks, of which 0 is taken first, and within a rank in the order in which they came.
class Offers {
public:
    void add(LinkId link, unsigned rank) { queues_.at(rank).push_back(link); }
    /// WEFT_NONE if none is left.
    LinkId take() {
        for (std::deque<LinkId>& queue : queues_) {
            if (queue.empty()) continue;
            const LinkId link = queue.front();
            queue.pop_front();
            return link;
        }
        return WEFT_NONE;
    }

private:
    std::array<std::deque<LinkId>, 3> queues_;
};

/// A spanning tree with all cables of the connected set `needed`, and then as many of `wanted` as fit.
template <typename Predicate>
Parents span(const Graph& graph, SwitchId root, Predicate needed, const Parents& wanted) {
    Parents tree(graph.switches.size(), WEFT_NONE);
    Offers offers;
    const auto offer_from = [&](SwitchId id) {
        for (const LinkId link : graph.links_from(id))
            offers.add(link, needed(link) ? 0 : has_cable(graph, wanted, link) ? 1 : 2);
    };
    offer_from(root);
    for (std::size_t joined = 1; joined < tree.size();) {
        const weft_link& link = graph.links[offers.take()];
        if (link.to == root || tree[link.to] != WEFT_NONE) continue;
        tree[link.to] = link.reverse;
        offer_from(link.to);
        ++joined;
    }
    return tree;
}

/// The root of the piece of a forest with the most hosts, and a switch with hosts, in that piece if possible.
std::pair<SwitchId, SwitchId> find_main_piece(const Graph& graph, const Parents& forest) {
    std::vector<SwitchId> largest{0};
    std::pair<std::uint32_t, std::size_t> largest_size;
    for (const SwitchId root : graph.switch_ids()) {
        if (forest[root] != WEFT_NONE) continue;
        std::vector<SwitchId> piece{root};
        for (std::size_t next = 0; next < piece.size(); ++next)
            for (const LinkId down : graph.links_from(piece[next]))
                if (forest[graph.links[down].to] == graph.links[down].reverse) piece.push_back(graph.links[down].to);
        std::pair<std::uint32_t, std::size_t> size{0, piece.size()};
        for (const SwitchId id : piece) size.first += graph.hosts()[id];
        if (size <= largest_size) continue;
        largest_size = size;
        largest = std::move(piece);
    }
    const auto found = std::ranges::find_if(largest, [&](SwitchId id) { return graph.hosts()[id] > 0; });
    if (found != largest.end()) return {largest.front(), *found};
    return {largest.front(), graph.host_count() > 0 ? graph.switches_with_hosts().front() : 0};
}

/// Joins the switches with hosts one by one, each by a branch whose turns close no cycle. Branches are searched breadth
/// first over links, so a switch without hosts can be tried from each side. The cables of `wanted` go first.
class MulticastTreeBuilder {
public:
    MulticastTreeBuilder(const routing::Tables& tables, const proof::DependencyGraph& unicast, const Parents& wanted)
        : graph_(*unicast.edges().wiring()),
          has_maps_(tables.class_count > 0),
          wanted_(wanted),
          dependencies_(unicast),
          broadcast_(graph_, tables),
          joined_(graph_.switches.size()),
          before_(graph_.links.size(), kUnseen) {}

    /// Nothing if some hosts cannot be joined, or it takes more than `refusals`.
    std::optional<Parents> grow(std::size_t refusals) && {
        const auto [root, seed] = find_main_piece(graph_, wanted_);
        std::size_t missing = graph_.switches_with_hosts().size() - (graph_.hosts()[seed] > 0);
        joined_[seed] = true;
        offer_from(seed, WEFT_NONE);
        while (missing > 0) {
            const LinkId link = offers_.take();
            if (link == WEFT_NONE || refusals == 0) return std::nullopt;
            const SwitchId to = graph_.links[link].to;
            const std::vector<LinkId> branch = branch_over(link);
            if (branch.empty()) continue;
            if (graph_.hosts()[to] == 0)
                offer_from(to, link);
            else
                --(join(branch) ? missing : refusals);
        }
        const auto is_used = [&](LinkId link) { return broadcast_.uses(link); };
        return span(graph_, root, is_used, wanted_);
    }

private:
    static constexpr LinkId kUnseen = WEFT_NONE - 1;

    void offer_from(SwitchId id, LinkId arrival) {
        for (const LinkId link : graph_.links_from(id)) {
            const weft_link& cable = graph_.links[link];
            const bool turns_back = arrival != WEFT_NONE && cable.to == graph_.links[arrival].from;
            if (joined_[cable.to] || turns_back || (before_[link] != kUnseen && arrival != WEFT_NONE)) continue;
            before_[link] = arrival;
            // A piece that is entered at its root keeps its turns, which are likely to be safe still.
            offers_.add(link, has_cable(graph_, wanted_, link) ? 0 : wanted_[cable.to] == WEFT_NONE ? 1 : 2);
        }
    }

    /// From `last` back to the tree. Empty if it ends in the tree or passes a switch twice.
    std::vector<LinkId> branch_over(LinkId last) const {
        const SwitchId end = graph_.links[last].to;
        if (joined_[end]) return {};
        std::vector<LinkId> branch{last};
        for (SwitchId at = graph_.links[last].from; !joined_[at]; at = graph_.links[branch.back()].from) {
            if (at == end) return {};
            branch.push_back(before_[branch.back()]);
        }
        return branch;
    }

    bool join(const std::vector<LinkId>& branch) {
        for (const LinkId link : branch) broadcast_.use(link, true);
        const SwitchId fork = graph_.links[branch.back()].from;
        std::vector<proof::Dependency> turns;
        bool fits = broadcast_.add_turns_at(fork, turns);
        for (const LinkId link : branch) fits &= broadcast_.add_turns_at(graph_.links[link].to, turns);
        // Packets from the branch may leave the fork on VLs that none did before.
        for (const LinkId link : graph_.links_from(fork))
            if (has_maps_ && broadcast_.uses(link)) fits &= broadcast_.add_turns_at(graph_.links[link].to, turns);
        if (!fits || !dependencies_.try_add(turns)) {
            for (const LinkId link : branch) broadcast_.use(link, false);
            return false;
        }
        for (const LinkId link : branch) joined_[graph_.links[link].to] = true;
        for (const LinkId link : branch) offer_from(graph_.links[link].to, WEFT_NONE);
        return true;
    }

    const Graph& graph_;
    const bool has_maps_;
    const Parents& wanted_;
    proof::DependencyGraph dependencies_;
    proof::Broadcast broadcast_;
    std::vector<std::uint8_t> joined_;
    /// By link, the one before it on its branch.
    std::vector<LinkId> before_;
    Offers offers_;
};

/// The engine's, and then the most central.
std::vector<SwitchId> roots_to_try(const Graph& graph, std::vector<SwitchId> roots) {
    const auto eccentricity = routing::eccentricities_from(graph, graph.switches_with_hosts());
    std::vector<SwitchId> central(graph.switch_ids().begin(), graph.switch_ids().end());
    std::ranges::stable_sort(central, {}, [&](SwitchId id) { return eccentricity[id]; });
    roots.resize(std::min(roots.size(), kRootsToTry));
    roots.insert(roots.end(), central.begin(), central.begin() + std::min(central.size(), kRootsToTry));
    return roots;
}

std::optional<Parents> search_tree(const routing::Tables& tables, const proof::DependencyGraph& unicast) {
    const Graph& graph = *unicast.edges().wiring();
    const auto grow = [&](const Parents& wanted) {
        return MulticastTreeBuilder(tables, unicast, wanted).grow(kSearchEffort / (graph.links.size() + 1) + 1);
    };
    const Parents& remains = tables.multicast_parent;
    if (std::ranges::count(remains, WEFT_NONE) < std::ssize(remains))
        if (auto tree = grow(remains)) return tree;
    for (const SwitchId root : roots_to_try(graph, tables.roots))
        if (auto tree = grow(routing::spanning_tree(graph, root))) return tree;
    return std::nullopt;
}

}  // namespace

void fit_multicast_tree(routing::Tables& tables, const proof::Evidence& unicast) {
    const Graph& graph = *unicast.wiring;
    Parents& tree = tables.multicast_parent;
    tree.resize(graph.switches.size(), WEFT_NONE);
    if (unicast.dependencies) {
        if (proof::check_multicast(tables, *unicast.dependencies).is_safe()) return;
        if (auto found = search_tree(tables, *unicast.dependencies)) tree = std::move(*found);
    }
    const auto none = [](LinkId) { return false; };
    if (!proof::is_spanning_tree(graph, tree)) tree = span(graph, find_main_piece(graph, tree).first, none, tree);
}

}  // namespace weft::repair
