#include "routing/proof/route_bundle.hpp"

#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>

#include <cstring>
#include <numeric>

namespace weft::proof {

RouteBundle::RouteBundle(const routing::Graph& graph)
    : graph_(graph),
      ports_(graph.switches.size()),
      first_ports_(graph.switches.size()),
      first_(graph),
      hops_(graph.switches.size() + 1, UINT16_MAX) {}

void RouteBundle::copy_entries(const std::vector<routing::Row>& lfts) {
    constexpr std::size_t kPrefetchedRows = 8;
    const std::size_t count = destinations_.size();
    const std::size_t first = destinations_.front().lid;
    const std::size_t last = destinations_.back().lid;
    const bool is_one_piece = last - first + 1 == count && first + kMostLids <= graph_.lid_limit;
    for (std::size_t id = 0; id < lfts.size(); ++id) {
        const std::uint8_t* ahead = lfts[std::min(id + kPrefetchedRows, lfts.size() - 1)]->data();
        __builtin_prefetch(ahead + first);
        __builtin_prefetch(ahead + last);
        const std::uint8_t* row = lfts[id]->data();
        if (is_one_piece) std::memcpy(ports_[id].data(), row + first, kMostLids);
        for (std::size_t n = 0; n < count && !is_one_piece; ++n) ports_[id][n] = row[destinations_[n].lid];
        first_ports_[id] = row[first];
    }
}

void RouteBundle::sort_by_hops() {
    const auto tree = first_.order();
    std::vector<std::uint32_t> places(1);
    hops_[first_.target()] = 0;
    for (std::size_t n = tree.size(); n-- > 0;) {
        const std::size_t hops = hops_[first_.next(tree[n])] + 1;
        hops_[tree[n]] = hops;
        if (hops == places.size()) places.push_back(0);
        ++places[hops];
    }
    std::exclusive_scan(places.rbegin(), places.rend(), places.rbegin(), 0U);
    order_.resize(tree.size());
    for (const SwitchId id : graph_.switch_ids())
        if (hops_[id] > 0) order_[places[hops_[id]]++] = id;
}

bool RouteBundle::trace(const std::vector<routing::Row>& lfts, std::span<const Destination> destinations) {
    destinations_ = destinations;
    copy_entries(lfts);
    first_.trace(destinations.front(), first_ports_.data());
    if (!first_.cut_off().empty()) return false;
    sort_by_hops();
    const std::size_t count = destinations.size();
    for (std::size_t n = 0; n < count; ++n)
        if (ports_[first_.target()][n] != destinations[n].endpoint->port) return false;
    for (const SwitchId id : order_) {
        const unsigned nearer = hops_[id] - 1;
        unsigned differences = 0;
        for (std::size_t n = 0; n < count; ++n)
            differences |= hops_[graph_.beyond(graph_.slot(id, ports_[id][n]))] ^ nearer;
        if (differences != 0) return false;
    }
    return true;
}

std::vector<Destination> for_each_bundle(const routing::Graph& graph, const std::vector<routing::Row>& lfts,
                                         std::span<const Destination> destinations,
                                         const std::function<void(const RouteBundle&)>& visit) {
    constexpr std::size_t kFewestWorthIt = 3;
    struct Run {
        std::size_t first, count;
        bool is_done = false;
    };
    std::vector<Run> runs;
    for (std::size_t n = 0; n < destinations.size(); ++n) {
        const bool goes_on = n > 0 && runs.back().count < RouteBundle::kMostLids && destinations[n].is_host() &&
                             destinations[n - 1].is_host() &&
                             destinations[n].endpoint->attached_to == destinations[n - 1].endpoint->attached_to;
        if (!goes_on) runs.push_back({n, 0});
        ++runs.back().count;
    }
    tbb::enumerable_thread_specific<RouteBundle> bundles([&] { return RouteBundle(graph); });
    tbb::parallel_for(std::size_t{0}, runs.size(), [&](std::size_t number) {
        Run& run = runs[number];
        run.is_done =
            run.count >= kFewestWorthIt && bundles.local().trace(lfts, destinations.subspan(run.first, run.count));
        if (run.is_done) visit(bundles.local());
    });
    std::vector<Destination> rest;
    for (const Run& run : runs)
        if (!run.is_done) std::ranges::copy(destinations.subspan(run.first, run.count), std::back_inserter(rest));
    return rest;
}

}  // namespace weft::proof
