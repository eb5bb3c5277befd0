#include "routing/proof/traffic.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>

#include "routing/proof/lane_walk.hpp"
#include "routing/proof/route_bundle.hpp"

namespace weft::proof {
namespace {

/// The hosts whose routes to one LID pass each switch, and one thread's part of the link loads.
class Flows {
public:
    explicit Flows(const routing::Graph& graph) : graph_(graph), loads_(graph.slot_count()) {}

    void follow(const RouteTree& tree) {
        senders_ = graph_.hosts();
        const std::uint32_t counted = tree.destination().counts_as_load() ? ~0U : 0;
        for (const SwitchId id : tree.order()) {
            const std::uint32_t senders = senders_[id];
            senders_[tree.next(id)] += senders;
            loads_[tree.slot(id)] += senders & counted;
        }
    }
    void follow(const RouteBundle& bundle) {
        const std::size_t count = bundle.destinations().size();
        RouteBundle::ByLid<std::uint16_t> counted{};
        for (std::size_t n = 0; n < count; ++n) counted[n] = bundle.destinations()[n].counts_as_load() ? UINT16_MAX : 0;
        bundle_senders_.resize(graph_.switches.size());
        with_senders_.resize(graph_.switches.size());
        const std::uint32_t all = ~0U >> (RouteBundle::kMostLids - count);
        for (const SwitchId id : graph_.switch_ids()) {
            bundle_senders_[id].fill(graph_.hosts()[id]);
            with_senders_[id] = graph_.hosts()[id] > 0 ? all : 0;
        }
        for (const SwitchId id : bundle.order()) {
            const std::uint32_t first_slot = graph_.slot(id, 0);
            for (std::uint32_t left = with_senders_[id]; left != 0; left &= left - 1) {
                const unsigned n = std::countr_zero(left);
                const std::uint16_t senders = bundle_senders_[id][n];
                const std::uint32_t slot = first_slot + bundle.ports(id)[n];
                bundle_senders_[graph_.beyond(slot)][n] += senders;
                with_senders_[graph_.beyond(slot)] |= 1U << n;
                loads_[slot] += senders & counted[n];
            }
        }
    }
    /// A bit for each LID of the bundle.
    std::uint32_t lids_with_senders(SwitchId id) const { return with_senders_[id]; }
    bool carries_hosts(SwitchId id) const { return senders_[id] > 0; }
    void add_loads_to(std::vector<std::uint64_t>& total) const {
        for (const LinkId link : graph_.link_ids())
            total[link] += loads_[graph_.slot(graph_.links[link].from, graph_.port(link))];
    }

private:
    const routing::Graph& graph_;
    std::vector<std::uint32_t> senders_;
    std::vector<RouteBundle::ByLid<std::uint16_t>> bundle_senders_;
    std::vector<std::uint32_t> with_senders_;
    /// By slot. Even the square of the number of LIDs fits.
    std::vector<std::uint32_t> loads_;
};

/// One thread's part of the turns of routes that are all on SL 0 and VL 0.
class Turns {
public:
    explicit Turns(const routing::Graph& graph)
        : graph_(graph), words_per_slot_(graph.slot(0, WEFT_NO_PORT) / 64 + 1) {}

    void follow(const RouteTree& tree, const Flows& flows) {
        words_.resize(std::size_t{2} * graph_.slot_count() * words_per_slot_);
        const bool to_host = tree.destination().is_host();
        const SwitchId target = tree.target();
        for (const SwitchId id : tree.order()) {
            const SwitchId next = tree.next(id);
            if (next == target) continue;
            const unsigned port = tree.port(next);
            words_[first_word(tree.slot(id), to_host && flows.carries_hosts(id)) + port / 64] |= std::uint64_t{1}
                                                                                                 << port % 64;
        }
    }

    void follow(const RouteBundle& bundle, const Flows& flows) {
        words_.resize(std::size_t{2} * graph_.slot_count() * words_per_slot_);
        const std::size_t count = bundle.destinations().size();
        // A copy, since the compiler must assume that a word written below changes the member.
        const std::size_t words_per_slot = words_per_slot_;
        for (const SwitchId id : bundle.order()) {
            if (bundle.is_last_hop(id)) break;
            const std::uint32_t with_senders = flows.lids_with_senders(id);
            const std::uint32_t first_slot = graph_.slot(id, 0);
            for (std::size_t n = 0; n < count; ++n) {
                const std::size_t slot = first_slot + bundle.ports(id)[n];
                const unsigned port = bundle.ports(graph_.beyond(slot))[n];
                const unsigned of_hosts = with_senders >> n & 1;
                // Nearly all turns are known already, and a write would make the next LID wait.
                std::uint64_t& word = words_[(slot * 2 + of_hosts) * words_per_slot + port / 64];
                if (!(word >> port % 64 & 1)) word |= std::uint64_t{1} << port % 64;
            }
        }
    }

    void add_to(DependencySet& set, bool of_hosts) const {
        for (LinkId link = 0; link < graph_.links.size() && !words_.empty(); ++link) {
            const std::size_t first = first_word(graph_.slot(graph_.links[link].from, graph_.port(link)), of_hosts);
            set.add_on_vl0(link, std::span(words_).subspan(first, words_per_slot_));
        }
    }

private:
    std::size_t first_word(std::size_t slot, bool of_hosts) const { return (slot * 2 + of_hosts) * words_per_slot_; }

    const routing::Graph& graph_;
    std::size_t words_per_slot_;
    /// A bit for each port by which packets from a slot leave the next switch.
    std::vector<std::uint64_t> words_;
};

/// What one thread has found.
struct Findings {
    Flows flows;
    Turns turns;
    LaneWalk lanes;
    std::uint32_t faulty_lid = WEFT_NONE;
    std::string fault;
    std::vector<Gap> gaps;

    void note_fault(const RouteTree& tree) {
        if (tree.destination().lid >= faulty_lid) return;
        faulty_lid = tree.destination().lid;
        fault = tree.cut_off().empty() ? lanes.describe_drop(tree) : tree.describe_fault();
    }
};

}  // namespace

Traffic no_traffic(const std::shared_ptr<const Wiring>& wiring, const routing::Tables& tables) {
    unsigned asked = 1;
    for (const weft_vl_map& map : tables.vl_maps)
        for (const unsigned vl : map.vl)
            if (vl != kDroppingVl) asked = std::max(asked, vl + 1);
    unsigned offered = 1;
    for (const weft_link& link : wiring->links) offered = std::max<unsigned>(offered, link.vls);
    const DependencySet empty(wiring, std::min(asked, offered));
    return {empty, empty, std::vector<std::uint64_t>(wiring->links.size())};
}

void add_routes(Traffic& traffic, const routing::Tables& tables, std::span<const Destination> destinations,
                std::uint16_t dropped_sls, std::vector<Gap>* gaps) {
    const Wiring& wiring = *traffic.management.wiring();
    const bool on_one_lane = tables.path_sls.empty() && tables.class_count == 0 && !(dropped_sls & 1);
    tbb::enumerable_thread_specific<Findings> threads([&] {
        return Findings{Flows(wiring), Turns(wiring), LaneWalk(wiring, tables, dropped_sls)};
    });
    const auto follow_bundle = [&](const RouteBundle& bundle) {
        Findings& mine = threads.local();
        mine.flows.follow(bundle);
        mine.turns.follow(bundle, mine.flows);
    };
    const std::vector<Destination> singles = on_one_lane
                                                 ? for_each_bundle(wiring, tables.lfts, destinations, follow_bundle)
                                                 : std::vector(destinations.begin(), destinations.end());
    for_each_tree(wiring, tables.lfts, singles, [&](const RouteTree& tree) {
        Findings& mine = threads.local();
        if (tree.destination().is_host()) mine.flows.follow(tree);
        if (on_one_lane) mine.turns.follow(tree, mine.flows);
        const bool dropped = !on_one_lane && !mine.lanes.follow(tree, traffic.between_hosts, traffic.management);
        if (dropped || !tree.cut_off().empty()) mine.note_fault(tree);
        if (gaps && !tree.cut_off().empty()) mine.gaps.push_back({tree.destination(), tree.cut_off()});
    });
    traffic.sls |= on_one_lane && !wiring.switches.empty();
    traffic.vls |= on_one_lane && !wiring.links.empty();
    std::uint32_t faulty_lid = WEFT_NONE;
    for (Findings& part : threads) {
        part.flows.add_loads_to(traffic.loads);
        part.turns.add_to(traffic.between_hosts, true);
        part.turns.add_to(traffic.management, false);
        traffic.sls |= part.lanes.sls();
        traffic.vls |= part.lanes.vls();
        if (part.faulty_lid < faulty_lid) traffic.fault = part.fault;
        faulty_lid = std::min(faulty_lid, part.faulty_lid);
        if (gaps) std::ranges::move(part.gaps, std::back_inserter(*gaps));
    }
    if (gaps) std::ranges::sort(*gaps, {}, [](const Gap& gap) { return gap.destination.lid; });
}

std::vector<std::uint64_t> link_loads(const routing::Graph& graph, const routing::Tables& tables,
                                      std::span<const Destination> destinations,
                                      const std::function<void(const RouteTree&)>& on_gap) {
    tbb::enumerable_thread_specific<Flows> threads([&] { return Flows(graph); });
    const std::vector<Destination> singles = for_each_bundle(
        graph, tables.lfts, destinations, [&](const RouteBundle& bundle) { threads.local().follow(bundle); });
    for_each_tree(graph, tables.lfts, singles, [&](const RouteTree& tree) {
        threads.local().follow(tree);
        if (on_gap && !tree.cut_off().empty()) on_gap(tree);
    });
    std::vector<std::uint64_t> loads(graph.links.size());
    for (const Flows& part : threads) part.add_loads_to(loads);
    return loads;
}

std::vector<Destination> all_destinations(const routing::Graph& graph) {
    std::vector<Destination> all = destinations_by_lid(graph);
    std::erase_if(all, [](const Destination& destination) { return !destination.endpoint; });
    return all;
}

}  // namespace weft::proof
