#include "routing/proof/proof.hpp"

#include <fmt/format.h>
#include <tbb/parallel_invoke.h>

#include <algorithm>

#include "base/error.hpp"
#include "routing/proof/broadcast.hpp"
#include "routing/proof/levels.hpp"
#include "routing/proof/traffic.hpp"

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

Proof prove_all(const std::shared_ptr<const Wiring>& wiring, const Tables& tables, const Options& options) {
    Traffic traffic = no_traffic(wiring, tables);
    add_routes(traffic, tables, all_destinations(*wiring), options.dropped_sls);
    return conclude(std::move(traffic));
}

/// By LID, whether it has an entry that differs, or that led over a link that is lost.
std::vector<std::uint8_t> find_changed_lids(const Tables& tables, const Tables& previous, const Renumbering& change) {
    const std::size_t common = std::min(change.before->lid_limit, change.after->lid_limit);
    std::vector<std::uint8_t> changed(std::max(change.before->lid_limit, change.after->lid_limit));
    for (const SwitchId id : change.before->switch_ids()) {
        if (change.switches[id] == WEFT_NONE) continue;
        const auto& was = *previous.lfts[id];
        const auto& is = *tables.lfts[change.switches[id]];
        constexpr std::size_t kStep = 64;
        for (std::size_t first = 0; &was != &is && first < common; first += kStep) {
            const std::size_t end = std::min(first + kStep, common);
            if (std::equal(was.begin() + first, was.begin() + end, is.begin() + first)) continue;
            for (std::size_t lid = first; lid < end; ++lid) changed[lid] |= was[lid] != is[lid];
        }
    }
    for (const LinkId lost : change.lost_links) {
        const weft_link& link = change.before->links[lost];
        if (change.switches[link.from] == WEFT_NONE) continue;
        const auto& row = *previous.lfts[link.from];
        for (std::size_t lid = 0; lid < common; ++lid) changed[lid] |= row[lid] == link.port;
    }
    for (const Destination& destination : change.departed) changed[destination.lid] = true;
    for (const Destination& destination : change.arrived) changed[destination.lid] = true;
    return changed;
}

Proof prove_changed_lids(const Tables& tables, const Tables& previous, const Renumbering& change,
                         const Options& options) {
    const std::vector<std::uint8_t> changed = find_changed_lids(tables, previous, change);
    std::vector<Destination> before = all_destinations(*change.before);
    std::erase_if(before, [&](const Destination& to) { return !changed[to.lid] || !to.counts_as_load(); });
    std::vector<Destination> after = all_destinations(*change.after);
    std::erase_if(after, [&](const Destination& to) { return !changed[to.lid]; });

    const Evidence& known = *previous.evidence;
    Traffic traffic{known.dependencies->edges().carried_over(change), known.with_management.carried_over(change),
                    change.carry(known.link_loads)};
    std::vector<std::uint64_t> withdrawn;
    tbb::parallel_invoke([&] { withdrawn = change.carry(link_loads(*change.before, previous, before)); },
                         [&] { add_routes(traffic, tables, after, options.dropped_sls); });
    std::ranges::transform(traffic.loads, withdrawn, traffic.loads.begin(), std::minus());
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
    // With other senders or new switches, even a LID whose entries are the same has other traffic.
    const bool builds_on_previous = previous.evidence && previous.is_plain() && tables.is_plain() &&
                                    change.has_same_senders && !change.has_new_paths && !(options.dropped_sls & 1);
    if (builds_on_previous)
        if (Proof proof = prove_changed_lids(tables, previous, change, options); proof.holds()) return proof;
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
