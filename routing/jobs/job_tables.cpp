#include "routing/jobs/job_tables.hpp"

#include <unordered_map>

#include "base/error.hpp"
#include "routing/proof/proof.hpp"
#include "routing/transition/multicast_turns.hpp"

namespace weft::routing {
namespace {

/// `moves` are in order of LID. Returns those of the LIDs for which `is_kept` holds.
template <typename IsKept>
JobMoves filter_by_lid(const JobMoves& moves, IsKept is_kept) {
    JobMoves kept;
    for (auto first = moves.begin(); first != moves.end();) {
        const auto end = std::ranges::upper_bound(first, moves.end(), first->lid, {}, &JobMove::lid);
        if (is_kept(std::span(first, end))) kept.insert(kept.end(), first, end);
        first = end;
    }
    return kept;
}

std::vector<proof::Dependency> turns_of_hosts(const Graph& graph, std::span<const Row> lfts, std::uint16_t lid) {
    std::vector<proof::Dependency> turns;
    std::vector<bool> is_followed(graph.switches.size());
    for (const SwitchId source : graph.switches_with_hosts()) {
        LinkId before = WEFT_NONE;
        walk_route(graph, lfts, source, lid, [&](LinkId link) {
            if (before != WEFT_NONE) turns.push_back({{before, 0}, {link, 0}});
            before = link;
            const SwitchId at = graph.links[link].from;
            const bool is_new = !is_followed[at];
            is_followed[at] = true;
            return is_new;
        });
    }
    return turns;
}

}  // namespace

JobTables::JobTables(std::shared_ptr<const Tables> engine, std::size_t job_count)
    : engine_(std::move(engine)),
      graph_(*engine_->evidence->wiring),
      draft_(engine_->lfts, graph_.lid_limit),
      moves_(job_count) {}

void JobTables::write(std::span<const JobMove> moves, bool are_wanted) {
    for (const JobMove& move : moves)
        draft_.set(move.at, move.lid, are_wanted ? move.port : engine_->forwarding(move.at).port(move.lid));
}

void JobTables::set_moves(std::size_t job, JobMoves moves) {
    write(moves_[job], false);
    write(moves, true);
    std::erase_if(moves, [&](const JobMove& move) {
        return move.port != draft_.port(move.at, move.lid) || move.port == engine_->forwarding(move.at).port(move.lid);
    });
    std::ranges::sort(moves);
    moves.erase(std::unique(moves.begin(), moves.end()), moves.end());
    moves_[job] = std::move(moves);
}

bool JobTables::keep_moves(std::size_t job, JobMoves moves, std::span<const Rail> rails) {
    std::unordered_map<std::uint16_t, const weft_endpoint*> own;
    for (const Rail& rail : rails)
        for (const JobPort& port : rail)
            if (port.is_own) own[port.endpoint->lid] = port.endpoint;
    const auto is_short = [&](const JobMove& move) {
        const weft_endpoint& to = *own.at(move.lid);
        const std::size_t hops = links_of_route(graph_, lfts(), move.at, to).size();
        return hops > 0 && hops <= links_of_route(graph_, engine_->lfts, move.at, to).size();
    };
    const auto fits = [&](std::span<const JobMove> of_lid) {
        if (!own.contains(of_lid.front().lid) || !engine_->verdict.credit_loop.empty()) return false;
        write(of_lid, true);
        const bool is_valid = std::ranges::all_of(of_lid, is_short);
        if (!is_valid) write(of_lid, false);
        return is_valid;
    };
    std::ranges::sort(moves);
    JobMoves kept = filter_by_lid(moves, fits);
    const bool keeps_all = kept.size() == moves.size();
    set_moves(job, std::move(kept));
    return keeps_all;
}

std::shared_ptr<Tables> JobTables::try_proof(const Tables& proved) const try {
    auto tables = std::make_shared<Tables>(*engine_);
    tables->lfts = draft_.rows();
    const proof::Renumbering change(proved.evidence->wiring, engine_->evidence->wiring);
    proof::certify(*tables, proof::prove_change(*tables, proved, change));
    return tables;
} catch (const Error&) {
    return nullptr;
}

/// Beside the detours of a repair, a path that goes up and then down can close a cycle too.
void JobTables::drop_unsafe_lids() {
    proof::DependencyGraph dependencies = *engine_->evidence->dependencies;
    add_tree_turns(*engine_, dependencies);
    const auto is_safe = [&](std::span<const JobMove> of_lid) {
        return dependencies.try_add(turns_of_hosts(graph_, lfts(), of_lid.front().lid));
    };
    for (std::size_t job = 0; job < moves_.size(); ++job) set_moves(job, filter_by_lid(moves_[job], is_safe));
}

void JobTables::drop_unsafe_jobs() {
    const std::vector<JobMoves> wanted = moves_;
    for (std::size_t job = 0; job < moves_.size(); ++job) set_moves(job, {});
    for (std::size_t job = 0; job < moves_.size(); ++job) {
        set_moves(job, wanted[job]);
        if (!wanted[job].empty() && !try_proof(*engine_)) set_moves(job, {});
    }
}

bool JobTables::is_near(const Tables& last) const {
    return engine_->is_plain() && last.is_plain() &&
           std::ranges::equal(last.network->switches, graph_.switches, {}, &weft_switch::guid, &weft_switch::guid);
}

std::shared_ptr<const Tables> JobTables::prove(const Tables* last, bool is_urgent) {
    const auto moves_nothing = [&] { return std::ranges::all_of(moves_, &JobMoves::empty); };
    if (moves_nothing()) return engine_;
    // From the last tables fewer routes differ, but their evidence may have turns that are no longer taken.
    std::shared_ptr<Tables> tables = last && is_near(*last) ? try_proof(*last) : nullptr;
    if (!tables) tables = try_proof(*engine_);
    if (!tables && is_urgent) {
        for (std::size_t job = 0; job < moves_.size(); ++job) set_moves(job, {});
        return engine_;
    }
    if (!tables && engine_->is_plain()) {
        drop_unsafe_lids();
        tables = try_proof(*engine_);
    }
    if (!tables) {
        drop_unsafe_jobs();
        tables = try_proof(*engine_);
    }
    if (moves_nothing()) return engine_;
    for (std::size_t id = 0; last && id < std::min(last->lfts.size(), tables->lfts.size()); ++id)
        if (tables->lfts[id] != engine_->lfts[id] && *tables->lfts[id] == *last->lfts[id])
            tables->lfts[id] = last->lfts[id];
    return tables;
}

}  // namespace weft::routing
