#include "topology/random_graph.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <numeric>
#include <random>

#include "base/error.hpp"

namespace weft {
namespace {

/// std::shuffle differs between standard libraries, and a seed must not.
template <typename Item>
void shuffle(std::vector<Item>& items, std::mt19937_64& random) {
    for (std::size_t count = items.size(); count > 1; --count) std::swap(items[count - 1], items[random() % count]);
}

std::uint64_t key_of(Edge edge) {
    return std::uint64_t{std::min(edge.first, edge.second)} << 32 | std::max(edge.first, edge.second);
}

/// Exchanges the ends of random pairs of edges, which keeps every degree. The first `fixed` edges stay.
void rewire(std::vector<Edge>& edges, std::size_t fixed, std::mt19937_64& random) {
    constexpr std::size_t kExchangesPerEdge = 5;
    std::unordered_set<std::uint64_t> present;
    for (const Edge& edge : edges) present.insert(key_of(edge));
    const auto is_new = [&](Edge edge) { return edge.first != edge.second && !present.contains(key_of(edge)); };
    const std::size_t movable = edges.size() - fixed;
    for (std::size_t attempt = 0; attempt < movable * kExchangesPerEdge; ++attempt) {
        Edge& a = edges[fixed + random() % movable];
        Edge& b = edges[fixed + random() % movable];
        if (random() % 2) std::swap(b.first, b.second);
        if (!is_new({a.first, b.second}) || !is_new({b.first, a.second})) continue;
        present.erase(key_of(a));
        present.erase(key_of(b));
        std::swap(a.second, b.second);
        present.insert({key_of(a), key_of(b)});
    }
}

std::vector<PortRef> cables_between_switches(const Fabric& fabric) {
    std::vector<PortRef> cables;
    for (NodeId id = 0; id < fabric.nodes.size(); ++id)
        for (const PortRef port : fabric.linked_ports(id))
            if (port < fabric[port].peer && fabric.is_trunk(port)) cables.push_back(port);
    return cables;
}

}  // namespace

std::vector<Edge> random_regular_graph(unsigned vertices, unsigned degree, unsigned seed) {
    std::mt19937_64 random(seed);
    std::vector<unsigned> ring(vertices);
    std::iota(ring.begin(), ring.end(), 0);
    shuffle(ring, random);

    std::vector<Edge> edges;
    for (unsigned step = 1; step <= degree / 2; ++step)
        for (unsigned i = 0; i < vertices; ++i) edges.emplace_back(ring[i], ring[(i + step) % vertices]);
    if (degree % 2)
        for (unsigned i = 0; i < vertices / 2; ++i) edges.emplace_back(ring[i], ring[i + vertices / 2]);
    // The ring itself stays, and keeps the graph connected.
    rewire(edges, vertices, random);
    shuffle(edges, random);
    return edges;
}

void cut_cables(FabricBuilder& builder, unsigned count, unsigned seed) {
    if (count == 0) return;
    const Fabric& fabric = builder.cabling();
    std::mt19937_64 random(seed);
    std::vector<PortRef> cables = cables_between_switches(fabric);
    shuffle(cables, random);

    // Whatever a random spanning tree does not need may go.
    boost::disjoint_sets_with_storage<> parts(fabric.nodes.size());
    std::vector<PortRef> spare;
    for (const PortRef cable : cables) {
        const std::size_t here = parts.find_set(std::size_t{cable.node});
        const std::size_t there = parts.find_set(std::size_t{fabric[cable].peer.node});
        if (here == there)
            spare.push_back(cable);
        else
            parts.link(here, there);
    }
    if (count > spare.size()) fail("cut={} would split the fabric; at most {} cables can go", count, spare.size());
    for (unsigned i = 1; i <= count; ++i) builder.disconnect(spare[spare.size() - i]);
}

}  // namespace weft
