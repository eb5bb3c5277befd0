// The dependencies of multicast. A group follows the smallest part of the tree that connects its members, so a group of
// all hosts, each of which sends, has the dependencies of every other.
#pragma once

#include "routing/model/tables.hpp"
#include "routing/proof/dependency_graph.hpp"

namespace weft::proof {

/// By switch, the link towards the root, or WEFT_NONE.
using Parents = std::vector<LinkId>;

bool is_spanning_tree(const routing::Graph& graph, const Parents& tree);

/// Traffic on the base multicast SL over a set of cables, each of which has hosts on both sides.
class Broadcast {
public:
    Broadcast(const routing::Graph& graph, const routing::Tables& tables)
        : Broadcast(graph, tables, tables.base_multicast_sl()) {}
    /// On another SL.
    Broadcast(const routing::Graph& graph, const routing::Tables& tables, unsigned sl);

    /// Takes the cables of a spanning tree that lie between hosts.
    void use_tree(const Parents& tree);
    void use(LinkId link, bool used) {
        used_[link] = used;
        used_[graph_.links[link].reverse] = used;
    }
    bool uses(LinkId link) const { return used_[link]; }
    /// Returns false if a map of that switch drops some of the packets.
    bool add_turns_at(SwitchId at, std::vector<Dependency>& turns) const;

private:
    unsigned class_of(LinkId link) const { return tables_.class_count > 0 ? tables_.port_classes[link] : 0; }
    unsigned mapped(unsigned in_class, unsigned out_class) const;
    unsigned vl_on(LinkId out, unsigned in_class) const;
    /// A mask.
    unsigned vls_on(LinkId out) const;

    const routing::Graph& graph_;
    const routing::Tables& tables_;
    const unsigned sl_;
    std::vector<std::uint8_t> used_;
};

/// In names. Both are empty if the tree is safe.
struct MulticastFinding {
    std::string fault;
    std::string credit_loop;

    bool is_safe() const { return fault.empty() && credit_loop.empty(); }
};

/// Checks the tree of `tables` together with the dependencies of their routes.
MulticastFinding check_multicast(const routing::Tables& tables, const DependencyGraph& unicast);

}  // namespace weft::proof
