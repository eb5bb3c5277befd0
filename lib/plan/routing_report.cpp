#include "plan/routing_report.hpp"

#include "base/text.hpp"
#include "plan/network_builder.hpp"
#include "routing/host/same_maps.hpp"
#include "routing/proof/proof.hpp"

namespace weft {
namespace {

/// Between hosts that are in both.
bool changes_path_sls(const routing::Tables& before, const routing::Tables& after) {
    if (before.path_sls.empty() && after.path_sls.empty()) return false;
    std::vector<Guid> owners(before.network->lid_limit);
    for (const weft_endpoint& port : before.network->endpoints)
        std::fill_n(&owners[port.lid], port.lid_count, port.guid);
    for (std::uint32_t source = 0; source < after.network->switches.size(); ++source) {
        const std::uint32_t old_source = switch_number(*before.network, after.network->switches[source].guid);
        if (old_source == WEFT_NONE || after.network->switches[source].endpoint_count == 1) continue;
        for (const weft_endpoint& port : after.network->endpoints) {
            const bool counts = port.kind != WEFT_SWITCH && port.lid < owners.size() && owners[port.lid] == port.guid;
            if (counts && before.path_sl(old_source, port.lid) != after.path_sl(source, port.lid)) return true;
        }
    }
    return false;
}

/// Routes that were safe on one VL stay so under any maps.
bool changes_lanes(const routing::Tables& before, const routing::Tables& after) {
    if (before.class_count == 0) return false;
    if (!routing::has_same_vl_maps(before, after)) return true;
    if (!before.evidence || !after.evidence) return false;
    return !routing::has_same_port_classes(before, after, {before.evidence->wiring, after.evidence->wiring});
}

std::string disruption(const routing::Outcome& outcome, const routing::Tables* previous) {
    if (!previous) return outcome.note;
    if (!previous->verdict.credit_loop.empty()) return "the old tables could deadlock";
    if (changes_path_sls(*previous, *outcome.tables)) return "path SLs change, and open connections keep the old ones";
    return changes_lanes(*previous, *outcome.tables) ? "the SL2VL maps change" : "";
}

std::string roots_text(const routing::Tables& tables) {
    constexpr std::size_t kMostNamed = 4;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < std::min(tables.roots.size(), kMostNamed); ++i)
        names.emplace_back(tables.network->switches[tables.roots[i]].name);
    if (tables.roots.size() > kMostNamed) names.push_back(fmt::format("and {} more", tables.roots.size() - kMostNamed));
    return join(names, ", ");
}

}  // namespace

void report_refused_sls(EventSink& events, const routing::Tables& tables, std::uint16_t refused) {
    std::vector<std::string> sls;
    for (unsigned sl = 0; sl < WEFT_SLS; ++sl)
        if (refused >> sl & 1) sls.push_back(std::to_string(sl));
    const bool has_upper_level = !tables.path_sls.empty() && tables.level(routing::kUpperLevel) != 0;
    events.emit(
        event::kRoutingProblem,
        "the partitions or the QoS policy ask for SL {}, which {} cannot grant without risk of deadlock; paths and "
        "groups get the engine's SL instead{}",
        join(sls, ", "), tables.engine, has_upper_level ? ", on the second QoS level for SL 8 and above" : "");
}

void report_routing(EventSink& events, const routing::Outcome& outcome, const Background& background) {
    const auto& [previous, is_takeover, is_foreign] = background;
    for (const auto& [engine, reason, hangs] : outcome.passed_over)
        events.emit(event::kEnginePassedOver, "routing engine {} passed over: {}", engine, reason);
    if (!outcome.tables)
        return events.emit(event::kRoutingFailed,
                           "no routing engine can route this fabric, so its tables stay as they are; mend the "
                           "fabric or change routing_engine");
    const routing::Tables& tables = *outcome.tables;
    if (previous && !outcome.note.empty()) events.emit(event::kRouting, "routing anew: {}", outcome.note);
    if (const std::string reason = disruption(outcome, previous); !reason.empty())
        events.emit(event::kDisruptiveChange, "disruptive change: {}", reason);
    if (!tables.verdict.credit_loop.empty())
        events.emit(event::kRoutingProblem, "{} can deadlock, and is kept under allow_credit_loops: {}", tables.engine,
                    tables.verdict.credit_loop);
    const bool is_proved = tables.verdict.credit_loop.empty();
    if (is_takeover && tables.adopted) {
        events.emit(
            event::kRouting, "{}; they {} the proof, with at most {} host pairs on a link",
            is_foreign ? "adopted the running tables of another manager" : "kept the running tables of the last run",
            is_proved ? "pass" : "fail", tables.verdict.worst_link_load);
    } else if ((is_takeover || !outcome.mended) && !tables.network->switches.empty()) {
        events.emit(
            event::kRouting, "routing with {}: {}{}{}; {}, with at most {} host pairs on a link{}", tables.engine,
            tables.explanation, tables.roots.empty() ? "" : ", rooted at ", roots_text(tables),
            is_proved ? "proved" : "not proved", tables.verdict.worst_link_load,
            tables.verdict.management_is_safe || !is_proved ? "" : ", but routes to switches may form a credit loop");
    }
}

}  // namespace weft
