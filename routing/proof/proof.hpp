// The check that every routing must pass before it is programmed. It trusts nothing but the tables themselves.
//
// It follows the routes from every switch to every LID, adds their turns to a channel dependency graph for each VL,
// and looks for a cycle. It shares only the Graph with the engines, and reads and walks the tables with its own code.
#pragma once

#include "routing/model/tables.hpp"
#include "routing/proof/dependency_graph.hpp"

namespace weft::proof {

struct Options {
    /// A bit for each SL that the configured maps send to VL15. An engine's own maps replace those.
    std::uint16_t dropped_sls = 0;
};

/// What the proof learnt about the traffic. After a repair the dependencies may include some that are no longer used.
struct Evidence {
    std::shared_ptr<const Wiring> wiring;
    /// Of unicast between hosts and routers; nothing if that has a credit loop. Without maps of the engine's own all
    /// traffic counts as VL 0, which is safe whatever the configured maps are.
    std::optional<DependencyGraph> dependencies;
    /// The same with the routes from and to switches and aggregation nodes. It may have cycles.
    DependencySet with_management;
    /// By link, the pairs of hosts whose first LIDs are routed over it.
    std::vector<std::uint64_t> link_loads;
    /// Some dependencies come from frozen switches or LIDs that the network lacks, and no new proof would find them.
    bool has_foreign_turns = false;
};

struct Proof {
    /// A route that does not arrive, in names. If there is one, the other fields are not filled in.
    std::string fault;
    routing::Verdict verdict;
    std::shared_ptr<const Evidence> evidence;

    bool holds() const { return fault.empty() && verdict.credit_loop.empty(); }
};

/// One of the cycles, in names. Empty if there is none.
std::string describe_cycle(const DependencySet& edges);

/// The result does not depend on the number of threads.
Proof prove(const routing::Tables& tables, const Options& options = {});

/// Proves plain `tables` from the evidence of plain `previous`, following only the routes that differ. Where that
/// is not enough, it is `prove`.
Proof prove_change(const routing::Tables& tables, const routing::Tables& previous, const Renumbering& change,
                   const Options& options = {});

/// Completes the proof of the routes with that of the multicast tree and the QoS levels, and attaches the verdict and
/// evidence to the tables. Throws an Error with the witness if the proof has failed.
void certify(routing::Tables& tables, Proof proof, bool allow_credit_loops = false);

}  // namespace weft::proof
