#include "routing/proof/proof.hpp"

#include <fmt/ranges.h>
#include <tbb/parallel_invoke.h>

#include <algorithm>

#include "base/error.hpp"
#include "routing/proof/broadcast.hpp"
#include "routing/proof/changed_traffic.hpp"
#include "routing/proof/levels.hpp"

namespace weft::proof {
namespace {

using routing::Tables;

constexpr std::size_t kLongestWitness = 24;

Proof conclude(Traffic traffic) {
    if (!traffic.fault.empty()) return {std::move(traffic.fault)};
    routing::Verdict verdict{.sls = traffic.sls, .vls = traffic.vls};
    traffic.management.add_all(traffic.between_hosts);
    std::optional<DependencyGraph> dependencies;
    tbb::parallel_invoke([&] { dependencies = DependencyGraph::from(traffic.between_hosts); },
                         [&] { verdict.management_is_safe = find_cycle(traffic.management).empty(); });
    if (!dependencies) verdict.credit_loop = describe_cycle(traffic.between_hosts);
    if (!traffic.loads.empty()) verdict.worst_link_load = std::ranges::max(traffic.loads);
    Evidence evidence{traffic.between_hosts.wiring(), std::move(dependencies), std::move(traffic.management),
                      std::move(traffic.loads)};
    return {{}, std::move(verdict), std::make_shared<const Evidence>(std::move(evidence))};
}

/// The routes of each switch that has other senders are followed one by one, which beats a pass over all only for few.
bool is_small(const Renumbering& change) {
    const std::size_t few = change.has_same_switches ? 1 + change.after->switches.size() / 64 : 0;
    return !change.has_new_switches && change.changed_senders.size() <= few;
}

Proof prove_all(const std::shared_ptr<const Wiring>& wiring, const Tables& tables, const Options& options) {
    Traffic traffic = no_traffic(wiring, tables);
    add_routes(traffic, tables, all_destinations(*wiring), options.dropped_sls);
    return conclude(std::move(traffic));
}

}  // namespace

std::string describe_cycle(const DependencySet& edges) {
    const std::vector<Lane> cycle = find_cycle(edges);
    std::vector<std::string> steps;
    for (const Lane lane : std::span(cycle).first(std::min(cycle.size(), kLongestWitness))) {
        const weft_link& link = edges.wiring()->links[lane.link];
        steps.push_back(fmt::format("{} port {} VL {}", edges.wiring()->switches[link.from].name, link.port, lane.vl));
    }
    if (cycle.size() > steps.size()) steps.push_back(fmt::format("{} more", cycle.size() - steps.size()));
    return fmt::format("{}", fmt::join(steps, " -> "));
}

Proof prove(const Tables& tables, const Options& options) {
    return prove_all(std::make_shared<const Wiring>(tables.network), tables, options);
}

Proof prove_change(const Tables& tables, const Tables& previous, const Renumbering& change, const Options& options) {
    const bool builds_on_previous =
        previous.evidence && previous.is_plain() && tables.is_plain() && is_small(change) && !(options.dropped_sls & 1);
    if (builds_on_previous)
        if (Proof proof = conclude(changed_traffic(tables, previous, change)); proof.holds()) return proof;
    return prove_all(change.after, tables, options);
}

void certify(Tables& tables, Proof proof, bool allow_credit_loops) {
    if (proof.holds()) {
        MulticastFinding multicast = check_multicast(tables, *proof.evidence->dependencies);
        proof.fault = std::move(multicast.fault);
        proof.verdict.credit_loop = std::move(multicast.credit_loop);
    }
    if (!proof.fault.empty()) throw Error(proof.fault);
    if (!proof.holds() && !allow_credit_loops) fail("there is a credit loop: {}", proof.verdict.credit_loop);
    tables.verdict = std::move(proof.verdict);
    tables.verdict.levels = find_safe_levels(tables, tables.verdict.sls);
    tables.evidence = std::move(proof.evidence);
}

}  // namespace weft::proof
