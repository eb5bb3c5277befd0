// The tables of `lfts_file`. The proof decides whether they are complete and safe.
#include <unordered_map>

#include "plugins/file/hop_matrix.hpp"
#include "plugins/file/lft_dump.hpp"
#include "routing/algo/tree/tree_shape.hpp"
#include "routing/algo/tree/up_down.hpp"
#include "routing/sdk/balancer.hpp"
#include "routing/sdk/hints.hpp"

namespace weft::routing {
namespace {

class TableLoader {
public:
    TableLoader(const Graph& graph, const std::string& file) : graph_(graph), file_(file) {
        for (const weft_endpoint& endpoint : graph.endpoints) endpoints_[endpoint.guid] = &endpoint;
    }

    void load(const DumpedTable& table, const weft_switch& node, std::span<std::uint8_t> lft) const {
        std::ranges::fill(lft, WEFT_NO_PORT);
        // Entries that name their port come last, so that they win over a stale LID.
        for (const bool named : {false, true}) {
            for (const DumpedEntry& entry : table.entries) {
                if (named != (entry.port_guid != 0) || entry.port == WEFT_NO_PORT) continue;
                if (entry.port > node.port_count)
                    fail("{}:{}: {} has no port {}", file_, entry.line, node.name, entry.port);
                if (const unsigned lid = current_lid(entry); lid != 0 && lid < graph_.lid_limit) lft[lid] = entry.port;
            }
        }
    }

private:
    /// 0 if the entry's port is gone.
    unsigned current_lid(const DumpedEntry& entry) const {
        if (entry.port_guid == 0) return entry.lid;
        const auto found = endpoints_.find(entry.port_guid);
        return found == endpoints_.end() ? 0 : found->second->lid + entry.lid % found->second->lid_count;
    }

    const Graph& graph_;
    const std::string& file_;
    std::unordered_map<std::uint64_t, const weft_endpoint*> endpoints_;
};

/// A switch is added once all its best ports lead to switches that have been, so a matrix with a loop is incomplete.
NextHops hops_of_matrix(const Graph& graph, const HopMatrix& matrix, const std::string& file, SwitchId target) {
    NextHops hops(graph, target);
    if (graph.endpoints_on(target).empty()) fail("{} has no LID", graph.switches[target].name);
    const unsigned lid = graph.endpoints_on(target).front().lid;
    for (std::size_t known = 0; !hops.is_complete(); known = hops.order().size()) {
        for (const SwitchId id : graph.switch_ids()) {
            const auto ports = matrix.find({graph.switches[id].guid, lid});
            if (hops.reaches(id) || ports == matrix.end()) continue;
            std::vector<Hop> best;
            for (const LinkId link : graph.links_from(id))
                if (ports->second[graph.links[link].port]) best.push_back({link, graph.links[link].to});
            if (!best.empty() && std::ranges::all_of(best, [&](Hop hop) { return hops.reaches(hop.to); }))
                hops.add(id, best);
        }
        if (hops.order().size() == known) fail("in {}, not every switch has a way to LID {}", file, lid);
    }
    return hops;
}

/// OpenSM's ftree leaves its roots without routes to each other. They follow the nearest switch that has one.
void complete_management_routes(const Graph& graph, Result& result) {
    for (const weft_endpoint& to : graph.endpoints) {
        if (is_host(to)) continue;
        std::vector<SwitchId> routed;
        for (const SwitchId id : graph.switch_ids())
            if (result.lft(id)[to.lid] != WEFT_NO_PORT) routed.push_back(id);
        for (std::size_t next = 0; next < routed.size() && routed.size() < graph.switches.size(); ++next) {
            for (const LinkId id : graph.links_from(routed[next])) {
                const weft_link& link = graph.links[id];
                if (result.lft(link.to)[to.lid] != WEFT_NO_PORT) continue;
                std::ranges::fill(result.lft(link.to).subspan(to.lid, to.lid_count), link.peer_port);
                routed.push_back(link.to);
            }
        }
    }
}

void route(const Graph& graph, const Options& options, const Previous& /*previous*/, Result& result) {
    result.leave_to_host(0);
    result.set_multicast_tree(UpDown(rank_any_graph(graph, options).orientation).multicast());
    const auto file = file_of(options, "lfts_file");
    if (const auto counts = file_of(options, "lid_matrix_dump_file"); counts && !file) {
        const HopMatrix matrix = read_hop_matrix(*counts);
        route_balanced(
            graph, options, [&](SwitchId target) { return hops_of_matrix(graph, matrix, counts->name, target); },
            result);
        return result.explain(fmt::format("balanced over the hop counts of {}", counts->name));
    }
    if (!file) fail("there is no lfts_file to read");
    const TableLoader loader(graph, file->name);
    std::vector<bool> loaded(graph.switches.size());
    for (const DumpedTable& table : read_lft_dump(*file)) {
        const SwitchId id = graph.find_switch(table.switch_guid);
        if (id == WEFT_NONE) continue;
        loader.load(table, graph.switches[id], result.lft(id));
        loaded[id] = true;
    }
    for (const SwitchId id : graph.switch_ids())
        if (!loaded[id])
            fail("{} has no table for {} ({:#018x})", file->name, graph.switches[id].name, graph.switches[id].guid);
    complete_management_routes(graph, result);
    result.explain(fmt::format("the tables of {}", file->name));
}

void check(const Options& options) {
    if (const auto file = file_of(options, "lfts_file")) read_lft_dump(*file);
    if (const auto file = file_of(options, "lid_matrix_dump_file")) read_hop_matrix(*file);
}

}  // namespace
}  // namespace weft::routing

WEFT_ENGINE("file", weft::routing::route, weft::routing::check)
