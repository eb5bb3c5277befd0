// A network with its indexes, and how the numbers of one network translate to those of a later one.
#pragma once

#include <memory>

#include "routing/graph/graph.hpp"
#include "routing/model/network.hpp"

namespace weft::proof {

using routing::LinkId;
using routing::SwitchId;

/// A graph that keeps its network alive.
struct Wiring : routing::Graph {
    explicit Wiring(std::shared_ptr<const routing::Network> owner) : Graph(owner->view()), network(std::move(owner)) {}

    const std::shared_ptr<const routing::Network> network;
};

/// One LID of an endpoint.
struct Destination {
    const weft_endpoint* endpoint = nullptr;
    std::uint16_t lid = 0;

    bool is_host() const { return routing::is_host(*endpoint); }
    /// Link loads count each pair of hosts once.
    bool counts_as_load() const { return is_host() && lid == endpoint->lid; }
};

/// By LID. `endpoint` is null where the LID is not in use.
std::vector<Destination> destinations_by_lid(const routing::Graph& graph);

struct Renumbering {
    Renumbering(std::shared_ptr<const Wiring> earlier, std::shared_ptr<const Wiring> later);

    const std::shared_ptr<const Wiring> before, after;
    /// By the number `before`, the number `after`, or WEFT_NONE for what was lost.
    std::vector<SwitchId> switches;
    std::vector<LinkId> links;
    /// By the number `before`.
    std::vector<LinkId> lost_links;
    /// The LIDs that no longer lead to the same port, as they were `before`, and the new ones as they are `after`.
    std::vector<Destination> departed, arrived;
    /// Whether a switch or link is new, or a link has another rate.
    bool has_new_paths = false;
    /// Whether every switch has kept its number, and none is new.
    bool has_same_switches = true;
    bool has_new_switches = false;
    /// By the number `before`, the switches that have gained or lost hosts, or have been lost with them.
    std::vector<SwitchId> changed_senders;

    /// By the number `after`, the values of the links that remain, and zero for new ones.
    std::vector<std::uint64_t> carry(const std::vector<std::uint64_t>& by_link) const;

private:
    void match_switches();
    void match_links();
    void match_lids();
};

}  // namespace weft::proof
