#include "routing/proof/route_tree.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>

namespace weft::proof {
namespace {

/// Tables are stored by switch and walked by LID, so they are transposed a cache line's worth of LIDs at a time.
constexpr std::size_t kLidsAtOnce = 64;
constexpr std::size_t kRowsAhead = 4;

void visit_batch(const routing::Graph& graph, const std::vector<routing::Row>& lfts, std::span<const Destination> batch,
                 const std::function<void(const RouteTree&)>& visit) {
    // An odd number of cache lines, or the columns of 4,096 switches would all compete for one set of the cache.
    const std::size_t stride = ((lfts.size() / kLidsAtOnce + 1) | 1) * kLidsAtOnce;
    std::vector<std::uint8_t> columns(batch.size() * stride);
    std::array<std::uint16_t, kLidsAtOnce> lids{};
    std::ranges::transform(batch, lids.begin(), &Destination::lid);
    const std::size_t count = batch.size();
    // Rows lie far apart, so the processor cannot guess which memory is next.
    const std::size_t prefetch_step = lids[count - 1] - lids[0] < 2 * int{kLidsAtOnce} ? kLidsAtOnce / 2 : 2;
    for (std::size_t id = 0; id < lfts.size(); ++id) {
        const std::uint8_t* ahead = lfts[std::min(id + kRowsAhead, lfts.size() - 1)]->data();
        for (std::size_t n = 0; n < count; n += prefetch_step) __builtin_prefetch(ahead + lids[n]);
        __builtin_prefetch(ahead + lids[count - 1]);
        const std::uint8_t* row = lfts[id]->data();
        std::uint8_t* entry = &columns[id];
#pragma GCC unroll 8
        for (std::size_t n = 0; n < count; ++n) entry[n * stride] = row[lids[n]];
    }
    RouteTree tree(graph);
    for (std::size_t n = 0; n < batch.size(); ++n) {
        tree.trace(batch[n], &columns[n * stride]);
        visit(tree);
    }
}

}  // namespace

RouteTree::RouteTree(const routing::Graph& graph)
    : graph_(graph),
      nowhere_(graph.switches.size()),
      slots_(nowhere_),
      next_(nowhere_),
      children_(nowhere_ + 1),
      order_(nowhere_ + 1) {}

void RouteTree::trace(Destination destination, const std::uint8_t* ports) {
    destination_ = destination;
    ports_ = ports;
    std::ranges::fill(children_, 0);
    const SwitchId nowhere = nowhere_;
    for (SwitchId id = 0; id < nowhere; ++id) {
        const std::uint32_t slot = graph_.slot(id, ports[id]);
        slots_[id] = slot;
        next_[id] = graph_.beyond(slot);
    }
    // In a loop of its own, or each look-up above would wait for the address of this store.
    for (const SwitchId next : next_) ++children_[next];
    const bool ends_only_at_target = children_[nowhere] == 1 && ports[target()] == destination.endpoint->port;
    sort_leaves_first();
    cut_off_.clear();
    if (!ends_only_at_target || order_size_ + 1 < nowhere) drop_cut_off();
}

/// Leaves out the target and the switches on loops. There are no branches here, since they would be hard to predict.
void RouteTree::sort_leaves_first() {
    ++children_[target()];
    ++children_[nowhere_];
    const SwitchId count = nowhere_;
    std::size_t size = 0;
    for (SwitchId id = 0; id < count; ++id) {
        order_[size] = id;
        size += children_[id] == 0;
    }
    for (std::size_t done = 0; done < size; ++done) {
        const SwitchId parent = next_[order_[done]];
        order_[size] = parent;
        size += --children_[parent] == 0;
    }
    order_size_ = size;
}

void RouteTree::drop_cut_off() {
    std::vector<std::uint8_t> arrives(nowhere_ + 1);
    arrives[target()] = ports_[target()] == destination_.endpoint->port;
    for (std::size_t n = order_size_; n-- > 0;) arrives[order_[n]] = arrives[next_[order_[n]]];
    for (const SwitchId id : graph_.switch_ids())
        if (!arrives[id]) cut_off_.push_back(id);
    const auto end =
        std::remove_if(order_.begin(), order_.begin() + order_size_, [&](SwitchId id) { return !arrives[id]; });
    order_size_ = end - order_.begin();
}

std::string RouteTree::describe_fault() const {
    const auto name = [&](SwitchId id) { return graph_.switches[id].name; };
    const std::string pair = fmt::format("{} cannot reach {} (LID {})", name(cut_off_.front()),
                                         destination_.endpoint->name, destination_.lid);
    std::vector<bool> seen(nowhere_);
    SwitchId at = cut_off_.front();
    for (; next_[at] != nowhere_ && !seen[at]; at = next_[at]) seen[at] = true;
    if (ports_[at] == WEFT_NO_PORT) return fmt::format("{}: {} has no route to it", pair, name(at));
    if (next_[at] == nowhere_)
        return fmt::format("{}: {} sends it to port {}, which does not lead there", pair, name(at), ports_[at]);
    std::string loop = fmt::format("{} port {}", name(at), ports_[at]);
    for (SwitchId id = next_[at]; id != at; id = next_[id]) loop += fmt::format(" -> {} port {}", name(id), ports_[id]);
    return fmt::format("{}: the route loops through {}", pair, loop);
}

void for_each_tree(const routing::Graph& graph, const std::vector<routing::Row>& lfts,
                   std::span<const Destination> destinations, const std::function<void(const RouteTree&)>& visit) {
    const std::size_t batches = (destinations.size() + kLidsAtOnce - 1) / kLidsAtOnce;
    tbb::parallel_for(std::size_t{0}, batches, [&](std::size_t batch) {
        const auto rest = destinations.subspan(batch * kLidsAtOnce);
        visit_batch(graph, lfts, rest.first(std::min(rest.size(), kLidsAtOnce)), visit);
    });
}

}  // namespace weft::proof
