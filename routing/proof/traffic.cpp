#include "routing/proof/traffic.hpp"

#include <tbb/enumerable_thread_specific.h>

#include <algorithm>

#include "routing/proof/lane_walk.hpp"

namespace weft::proof {
namespace {

/// The hosts whose routes to one LID pass each switch, and one thread's part of the link loads.
class Flows {
public:
    explicit Flows(const routing::Graph& graph) : graph_(graph), loads_(graph.links.size()) {}

    void follow(const RouteTree& tree) {
        senders_ = graph_.hosts();
        for (const SwitchId id : tree.order()) senders_[tree.next(id)] += senders_[id];
        if (!tree.destination().counts_as_load()) return;
        for (const SwitchId id : tree.order()) loads_[tree.link(id)] += senders_[id];
    }
    bool carries_hosts(SwitchId id) const { return senders_[id] > 0; }
    void add_loads_to(std::vector<std::uint64_t>& total) const {
        std::ranges::transform(total, loads_, total.begin(), std::plus());
    }

private:
    const routing::Graph& graph_;
    std::vector<std::uint32_t> senders_;
    /// Even the square of the number of LIDs fits.
    std::vector<std::uint32_t> loads_;
};

/// What one thread has found.
struct Findings {
    Flows flows;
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

/// For routes that are all on SL 0 and VL 0.
void add_turns(const RouteTree& tree, const Flows& flows, Traffic& traffic) {
    const bool to_host = tree.destination().is_host();
    const SwitchId target = tree.target();
    for (const SwitchId id : tree.order()) {
        if (tree.next(id) == target) continue;
        DependencySet& set = to_host && flows.carries_hosts(id) ? traffic.between_hosts : traffic.management;
        set.add({tree.link(id), 0}, tree.port(tree.next(id)), 0);
    }
}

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
        return Findings{Flows(wiring), LaneWalk(wiring, tables, dropped_sls)};
    });
    for_each_tree(wiring, tables.lfts, destinations, [&](const RouteTree& tree) {
        Findings& mine = threads.local();
        if (tree.destination().is_host()) mine.flows.follow(tree);
        if (on_one_lane) add_turns(tree, mine.flows, traffic);
        const bool dropped = !on_one_lane && !mine.lanes.follow(tree, traffic.between_hosts, traffic.management);
        if (dropped || !tree.cut_off().empty()) mine.note_fault(tree);
        if (gaps && !tree.cut_off().empty()) mine.gaps.push_back({tree.destination(), tree.cut_off()});
    });
    traffic.sls |= on_one_lane && !wiring.switches.empty();
    traffic.vls |= on_one_lane && !wiring.links.empty();
    std::uint32_t faulty_lid = WEFT_NONE;
    for (Findings& part : threads) {
        part.flows.add_loads_to(traffic.loads);
        traffic.sls |= part.lanes.sls();
        traffic.vls |= part.lanes.vls();
        if (part.faulty_lid < faulty_lid) traffic.fault = part.fault;
        faulty_lid = std::min(faulty_lid, part.faulty_lid);
        if (gaps) std::ranges::move(part.gaps, std::back_inserter(*gaps));
    }
    if (gaps) std::ranges::sort(*gaps, {}, [](const Gap& gap) { return gap.destination.lid; });
}

std::vector<std::uint64_t> link_loads(const routing::Graph& graph, const routing::Tables& tables,
                                      std::span<const Destination> destinations) {
    tbb::enumerable_thread_specific<Flows> threads([&] { return Flows(graph); });
    for_each_tree(graph, tables.lfts, destinations, [&](const RouteTree& tree) { threads.local().follow(tree); });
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
